"""Fixtures that open reports in Chromium. A page must fetch nothing and throw nothing.

A test module supplies the fixture `reports`. Playwright keeps an event loop running, so the
reports are all made before it starts.
"""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from stoker.report.page import page as page_of

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
TIMES = "\N{MULTIPLICATION SIGN}"
PHONE = {"width": 375, "height": 667}

in_chromium = [
    pytest.mark.browser,
    pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH: apt-get install chromium"),
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(reports):
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM) as chromium,
    ):
        yield chromium


@pytest.fixture
def show(browser, reports, tmp_path):
    """Opens a report by name. `reports` holds `ReportData`, or a page's text."""
    contexts, requests, errors = [], [], []

    def show(name, fragment="", **options):
        file, report = tmp_path / f"{name}.html", reports[name]
        file.write_text(report if isinstance(report, str) else page_of(report), encoding="utf-8")
        contexts.append(browser.new_context(offline=True, **options))
        contexts[-1].on("request", lambda request: requests.append(request.url))
        page = contexts[-1].new_page()
        page.on("pageerror", errors.append)
        page.on("console", lambda message: errors.append(message.text))
        page.goto(f"{file.as_uri()}#{fragment}")
        return page

    yield show
    for context in contexts:
        context.close()
    assert errors == []
    assert requests
    assert [url for url in requests if not url.startswith((tmp_path.as_uri(), "blob:"))] == []


def card(page, name):
    named = f'[aria-label="{name}"], [aria-label^="{name},"]'
    return page.locator(f"[role=tabpanel]:visible .card:is({named})")


def find(page, text):
    """Searches, opens the best hit, and returns the panel."""
    page.get_by_role("searchbox").fill(text)
    page.keyboard.press("Enter")
    return page.locator("aside")
