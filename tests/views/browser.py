"""What the tests in a browser share."""

import shutil
from pathlib import Path

import pytest

from tests.support import run_json

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
DESK, PHONE = {"width": 1000, "height": 600}, {"width": 320, "height": 640}


def write_report():
    run_json("report fleet.yaml plan --out r.html")
    return Path("r.html").resolve().as_uri()


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


def visit(page, fragment):
    """Follow a fragment, and wait until the page has drawn it."""
    page.evaluate(
        """(hash) => new Promise((done) => {
            addEventListener("hashchange", done, { once: true });
            location.hash = hash;
        })""",
        fragment,
    )
