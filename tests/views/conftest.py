import pytest

from tests.views.browser import CHROMIUM, DESK


@pytest.fixture(scope="module")
def tab():
    """One for all the tests, as a new one takes longer than most of them."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        page, surprises = browser.new_page(), []
        page.on("pageerror", lambda error: surprises.append(error))
        page.on("dialog", lambda dialog: surprises.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda asked: "/r.html" in asked.url or surprises.append(asked.url))
        yield page, surprises


@pytest.fixture
def page(tab):
    """It fails its test on an error, a dialogue or a request."""
    page, surprises = tab
    surprises.clear()
    page.set_viewport_size(DESK)
    yield page
    assert not surprises
