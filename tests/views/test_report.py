"""The report in a real browser."""

import shutil
from contextlib import chdir
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.support import ROOT, allocate, ask, cubes, dump, pod, read, write_fleet
from tests.views.browser import PHONE, needs_chromium, texts, visit, write_report

pytestmark = needs_chromium
MARKUP = "<img src=x onerror=alert(1)>\"'&#%<!--<script>"
NOTE = "</script><b>DIMM</b>"
LONG = [f"{'recommendation' * 6}_{day}_{'baseline' * 6}" for day in ("mon", "tue")]


@pytest.fixture(scope="module")
def incident(tmp_path_factory):
    """Of 25 pods, east has had a bad night, and a host of p17 has just died."""

    def fleet(failures, **changes):
        east = pod(cubes=cubes(16, c2={"hosts": f"{'tpu' * 20}-[01-16].example"}, **changes))
        pods = [east, *(pod(f"p{n}", 16) for n in range(2, 26))]
        dump("fleet.yaml", read(write_fleet(*pods)) | {"history": True, "failures": failures})

    def pinned(name, shape, *numbers):
        return ask(name, shape, cubes=[f"east/c{n}" for n in numbers], pods=["east"])

    with chdir(tmp_path_factory.mktemp("incident")):
        fleet([])
        allocate(
            pinned(MARKUP, "4x4x8_T", 1, 2) | {"owner": NOTE, "priority": 1},
            pinned("__proto__", "4x4x16", 3, 4, 5, 6),
            pinned("graph", "4x4x12_synthesized", 7, 8, 9),
            *(pinned(name, "4x4x4", number) for number, name in enumerate(LONG, 10)),
            ask("gang", "4x4x4", count=12, pods=["p17"]),
            ask("<b>", "16x16x16"),
            code=3,
        )
        failures = [{"host": "east/c2/h5", "note": NOTE}, {"cube": "east/c3"}]
        closed = {"c13": {"state": "cordoned"}, "c14": {"state": "draining"}}
        closed |= {"c15": {"held_by": f"not {MARKUP}"}, "c16": {"state": "installing"}}
        fleet(failures, **closed)
        allocate(flags=f"-m '{NOTE}\udc80'", code=4)
        fleet([*failures, {"host": "p17/c16/h3"}], **closed)
        return write_report()


def expect_focus(page, selector, text=""):
    page.locator(f"{selector}:focus", has_text=text).wait_for()
    box = page.locator(":focus").bounding_box()
    assert 0 <= box["y"] < page.viewport_size["height"]


def test_it_leads_with_what_needs_a_person_even_with_no_script(page, incident):
    html = Path(incident.removeprefix("file://")).read_text(encoding="utf-8")
    page.goto("about:blank")
    page.set_content(html.partition('<script id="data"')[0])
    assert texts(page, "#concerns h2") == [
        "Broken 1",
        "Ways out 3",
        "Must restart 1",
        "Waiting 1",
        "Failed parts 3",
    ]
    assert "cube east/c3 failed" in page.inner_text("#broken")
    assert "host east/c2/h5 failed; now on c12" in page.inner_text("#restarts")
    assert page.inner_text("#totals").startswith(
        "25 pods · 16 slices on 1,216 of 25,600 chips · 1 slice (256 chips) cannot run"
    )


def test_one_failed_host_stands_out_and_a_pod_needs_no_hover(page, incident):
    page.goto(incident)
    assert texts(page, "#overview .tile.bad .name") == ["east", "p17"]
    assert texts(page, "[data-pod=p17] .said") == ["1 faulty cube"]
    assert page.locator("[data-pod=p17] path.failed").bounding_box()["width"] >= 6
    page.click("[data-pod=east]")
    expect_focus(page, "#pod h2", "Pod east")
    tiles = [text.split("\n") for text in texts(page, "#cubes .tile")]
    assert tiles[1] == ["c2", "h5 failed"] and tiles[3] == ["c4", "__proto__", "broken"]
    assert [tile[-1] for tile in tiles[12:]] == ["cordoned", "draining", "held", "installing"]
    assert "mon" in tiles[9][1] and "tue" in tiles[10][1]
    remarks = texts(page, "#pod li")
    assert remarks[0] == f"host east/c2/h5 failed ({'tpu' * 20}-05.example): {NOTE}"
    assert remarks[-1] == f"held by not {MARKUP}: c15"
    assert not page.locator("body [title], svg title").count()


def test_a_slice_is_marked_everywhere_and_drawn_as_it_is_wired(page, incident):
    page.goto(incident)
    page.click("#restarts .name")
    expect_focus(page, "#detail h2", MARKUP)
    assert texts(page, "#cubes .picked .name") == ["c1", "c12"]
    assert texts(page, "#detail .concern h3") == ["Must restart"]
    assert [page.locator(f"#axes path.{kind}").count() for kind in ("twist", "wrap")] == [4, 1]
    page.select_option("#switch select", "z00")
    assert texts(page, "#circuits .picked.add .name") == ["+ N1 → S12", "+ N12 → S1"]
    visit(page, "slice=__proto__")
    assert "lost c3, c4, c5, c6" in page.inner_text("#detail dl")
    assert "null" not in page.locator("main").text_content()
    visit(page, "slice=graph")
    assert not page.locator("#axes").count() and "Twist" not in page.inner_text("#detail")
    for meets, switches in (row.split("\t")[1:] for row in texts(page, "#ring tbody tr")):
        program = Path(incident.removeprefix("file://")).parent / "plan/switches/east"
        circuits = read(program / f"{switches.split()[0]}.yaml")["cross_connects"]
        assert {"north": 7, "south": int(meets[1:]), "slice": "graph"} in circuits
    assert len(" ".join(texts(page, "#ring td:last-child")).split()) == 48


def test_the_search_finds_slices_hosts_cubes_and_notes(page, incident):
    page.goto(incident)
    for query, first in {
        "GRAPH": "graph",
        "<b>": "<b>",
        "p2/c1": "p2/c1",
        "p17/c16/h3": "p17/c16/h3",
        "east/x12": "east/x12",
        "dimm</b>": MARKUP,
        "tpu-05": f"{'tpu' * 20}-05.example",
    }.items():
        page.fill("#search", query)
        assert texts(page, "#results a")[0] == first
    page.keyboard.press("Enter")
    expect_focus(page, "#detail h2", "Cube east/c2")
    assert texts(page, "#detail .hosts .picked") == [f"h5 {first} failed"]


def test_the_address_keeps_the_selection(page, incident):
    page.goto(incident)
    page.click("#restarts .name")
    page.select_option("#switch select", "y21")
    page.click("#cubes .tile >> nth=1")
    expect_focus(page, "#detail h2", "Cube east/c2")
    page.reload()
    expect_focus(page, "#detail h2", "Cube east/c2")
    page.go_back()
    page.locator("#detail h2", has_text=MARKUP).wait_for()
    assert page.input_value("#switch select") == "y21"
    page.go_back()
    page.locator("#detail").wait_for(state="hidden")
    page.go_forward()
    page.locator("#detail h2", has_text=MARKUP).wait_for()


def test_the_keyboard_never_loses_its_place(page, incident):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    page.goto(incident)
    press("/", "p", "1", "7", "Enter")
    expect_focus(page, "#pod h2", "Pod p17")
    press("Tab", "ArrowRight", "ArrowRight", "Enter")
    expect_focus(page, "#detail h2", "Cube p17/c3")
    press("Tab", "Enter")  # a link in the very panel that is drawn anew
    expect_focus(page, "#detail h2", "gang/3")
    page.go_back()
    expect_focus(page, "#detail a", "gang/3")
    page.go_back()
    expect_focus(page, "#cubes a", "c3")
    press("Tab")
    expect_focus(page, "#pod li a", "p17/c16/h3")
    page.focus("#switch select")
    press("ArrowDown", "ArrowDown")
    assert page.input_value("select:focus") == "x02"
    page.focus("#top-link")
    press("Enter")
    expect_focus(page, "h1")
    page.focus("#slices .more")
    press("Enter")
    expect_focus(page, "#slices tr:nth-child(11) a")
    assert not page.locator("#slices .more").count()


def test_it_is_readable_on_a_phone(page, incident):
    page.set_viewport_size(PHONE)
    page.goto(incident)
    assert page.locator("#broken li").bounding_box()["y"] < PHONE["height"]
    slices = (f"slice={quote(name)}" for name in (MARKUP, LONG[0], "graph"))
    for fragment in ("q=tpu", "pod=east&cube=c2", *slices):
        visit(page, fragment)
        unreadable = page.evaluate(
            """() => [...document.querySelectorAll("header *, main *")].filter((node) => {
                const style = getComputedStyle(node);
                const isCut = style.display !== "inline" && node.scrollWidth > node.clientWidth + 1;
                const isOff = node.getBoundingClientRect().right > innerWidth;
                const isTiny = parseFloat(style.fontSize) < 12;
                const mayScroll = node.closest("figure");
                return node.checkVisibility() && (isTiny || ((isCut || isOff) && !mayScroll));
            }).map((node) => node.outerHTML.slice(0, 80))"""
        )
        assert not unreadable, fragment
    expect_focus(page, "#detail h2", "graph")


def test_names_notes_messages_and_fragments_stay_text(page, incident):
    page.goto(incident)
    visit(page, f"slice={quote(NOTE)}")
    assert page.inner_text("#detail h2") == f"This report has no slice {NOTE}"
    page.click("#history summary >> nth=0")
    page.locator("#history li a", has_text=MARKUP).wait_for()
    assert NOTE in texts(page, "#history summary")[0]
    hostile = quote(MARKUP)
    for fragment in (
        *(f"{key}={hostile}" for key in ("slice", "pod", "q", "pod=east&cube", "pod=east&switch")),
        "pod=constructor&cube=__proto__",
        "pod=east&cube=c15&host=-1e9",
        "%E0%A4%A&slice=%",
        "results",
    ):
        visit(page, fragment)
        assert not page.locator("img, b, main script").count()
        assert page.locator("main :focus, header :focus").count() == 1, fragment


@pytest.mark.parametrize("sample", ["v1-incident", "gke-v1"])
def test_every_link_of_a_released_plan_leads_somewhere(page, sample):
    shutil.copytree(ROOT / "tests/compatibility" / sample, ".", dirs_exist_ok=True)
    page.goto(write_report())
    shown = page.evaluate(
        """async () => {
            const [targets, shown] = [new Set(["#slices"]), []];
            for (const target of targets) {
                location.hash = target;
                await new Promise((done) => addEventListener("hashchange", done, { once: true }));
                shown.push(document.querySelector("main").textContent);
                const links = document.querySelectorAll("main a:not(#circuits a)");
                links.forEach((link) => targets.add(link.hash));
            }
            return shown;
        }"""
    )
    assert len(shown) > 10
    for word in ("null", "undefined", "NaN", "false", "[object", "This report has no"):
        assert not any(word in text for text in shown), word
