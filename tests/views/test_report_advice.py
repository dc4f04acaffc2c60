"""In the browser: the ways out, the lists that come from live state, and finding things."""

import json
import shlex
from pathlib import Path

from tests.live.rig import Rig, on
from tests.live.turns import turn_at
from tests.support import allocate, ask, pod, run, run_json, write_fleet, write_requests
from tests.views.browser import PHONE, needs_chromium, texts, visit, write_report

pytestmark = needs_chromium

RACKS = [f"us-central2-b-rack-a{n}-tpu-cube" for n in range(59, 65)]


def trouble():
    racks = [{"name": name, "port": port} for port, name in enumerate(RACKS, 1)]
    write_fleet(pod(cubes=racks))
    gang, big = ask("g", "4x4x4", count=2), ask("big", "4x4x16", priority=1)
    allocate(gang, big, ask("next", "4x4x12", owner="speech"), code=3)
    first, second = run_json("status fleet.yaml --slice big")["slices"][0]["cubes"][:2]
    run(f"mark fleet.yaml failed east/{first}/h1")
    run(f"mark fleet.yaml cordoned east/{second} --note 'loose fan'")
    allocate(code=4)
    return write_report(), second


def test_the_page_has_the_advice_of_status_and_each_command_runs(page):
    page.goto(trouble()[0])
    advice = run_json("status fleet.yaml")["advice"]
    lines = [line for way in advice for line in way["commands"]]
    assert texts(page, "#ways-out li code") == lines
    assert texts(page, "#ways-out .count") == [str(len(advice))]
    visit(page, "slice=big")
    own = [line for way in advice if "big" in way["about"] for line in way["commands"]]
    assert texts(page, "#detail code") == own != []
    for line in texts(page, "#concerns .hint code") + own[:2]:
        assert run(shlex.join(shlex.split(line)[1:])).exit_code in (0, 3, 4), line


def test_notes_names_gangs_owners_and_states_can_be_found(page):
    address, cordoned = trouble()
    page.goto(f"{address}#pod=east&cube={cordoned}")
    assert "loose fan" in page.inner_text("#detail") and "loose fan" in page.inner_text("#pod")
    assert texts(page, "#cubes .name") == [f"…b-rack-a{n}…" for n in range(59, 65)]
    visit(page, "slice=g")
    assert page.locator("#cubes .picked").count() == 2
    for query, found in ("speech", "next"), ("BROKEN", "big"), ("cordoned", f"east/{cordoned}"):
        page.fill("#search", query)
        assert texts(page, "#results .name") == [found]
    visit(page, "pod=east&switch=x99")
    assert "no switch x99" in page.inner_text("#detail") and not texts(page, "#circuits .tile")


def test_on_a_phone_changes_come_first_and_nothing_floats_over_text(page):
    write_fleet(pod(cubes=64))
    allocate(ask("a", "4x4x4", count=63))
    run("mark fleet.yaml failed east/c50/h1")
    allocate()
    page.set_viewport_size(PHONE)
    page.goto(f"{write_report()}#pod=east&switch=x00")
    assert [text[0] for text in texts(page, "#circuits .tile")[:3]] == ["\u2212", "+", "N"]
    bar = page.locator("footer").bounding_box()
    page.evaluate("scrollTo(0, 1e6)")
    main = page.locator("main").bounding_box()
    assert bar["width"] == PHONE["width"] and main["y"] + main["height"] <= bar["y"]


def test_the_lists_that_come_from_live_state(page):
    with Rig("sonic") as rig:
        rig.fleet("east", "west", count=2)
        write_requests(on("a", 1, pods=["east"]), on("b", 1, pods=["west"]))
        rig.fail("west/x00")
        turn_at(0)
    blocker = json.loads(Path("plan/applied/sync.json").read_text())["blockers"][0]["message"]
    page.goto(write_report())
    assert texts(page, "#not-applied .name") == ["west"]
    assert texts(page, "#not-applied code") == ["tpuplan apply fleet.yaml"]
    assert blocker in page.inner_text("#sync") and "mark fleet.yaml failed west/x00" in blocker
    page.click("#not-applied a")
    page.locator("#pod h2", has_text="west").wait_for()
    for path in Path("plan/applied/pods").iterdir():
        path.write_text("{")
    page.goto("about:blank")
    page.goto(write_report())
    assert texts(page, "#unread li")
