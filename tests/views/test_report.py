"""The report in a real browser."""

import shutil
from pathlib import Path

import pytest

from tests.support import allocate, ask, pod, run_json, write_fleet

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
MARKUP = "<img src=x onerror=alert(1)><!--<script>"


@pytest.fixture
def open_report():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        surprises = []
        page.on("pageerror", lambda error: surprises.append(error))
        page.on(
            "request",
            lambda request: request.url.endswith("r.html") or surprises.append(request.url),
        )

        def load():
            run_json("report fleet.yaml plan --out r.html")
            page.goto(Path("r.html").resolve().as_uri())
            return page

        yield load
        assert not surprises


def test_picking_a_slice_marks_it_everywhere_and_names_stay_text(open_report):
    write_fleet(pod(cubes=5))
    allocate(ask(MARKUP, "4x4x8_T"), ask("b", "4x4x4"))
    write_fleet(pod(cubes=5), failed=["host east/c1/h1"])
    allocate(ask("<b>", "8x8x8"), code=3)
    page = open_report()
    page.locator("#slices tr", has_text=MARKUP).click()
    assert page.locator("#cubes .picked > span:first-child").all_inner_texts() == ["c2", "c4"]
    assert page.locator("#slice h2").inner_text().startswith(MARKUP)
    assert [page.locator(f"#axes path.{kind}").count() for kind in ("twist", "wrap")] == [4, 1]
    page.select_option("#switch select", label="east/z00 (4 pending)")
    assert [page.locator(f"#circuits .picked.{kind}").count() for kind in ("remove", "add")] == [
        2,
        2,
    ]
    assert page.locator("#unplaced dt").inner_text() == "<b>"
    assert page.locator("img, b").count() == 0


def test_a_large_fleet_opens_on_an_overview_and_a_stale_plan_says_so(open_report):
    pods = [pod(f"p{n}") for n in range(6)]
    write_fleet(*pods)
    allocate(ask("a", "4x4x8", pods=["p4"]))
    write_fleet(*pods, failed=["cube p4/c1"])
    page = open_report()
    assert page.locator("#overview").is_visible() and not page.locator("#pod").is_visible()
    assert "p4/c1" in page.locator("#problems").inner_text()
    page.locator("#pods .faulty").click()
    assert page.locator("#pod h2").inner_text().startswith("Pod p4")
