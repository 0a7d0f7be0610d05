"""The main uses of the page, in Firefox. Mozilla's Marionette drives Debian's build."""

import shutil

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from stoker.report.page import page
from tests.report.review_samples import review_reports

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")

pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(not FIREFOX, reason="needs Firefox on PATH: apt-get install firefox-esr"),
]


class Firefox:
    def __init__(self, driver, folder):
        self.driver = driver
        self._folder = folder

    def open(self, name, fragment=""):
        file = self._folder / f"{name}.html"
        file.write_text(page(review_reports(name)[name]), encoding="utf-8")
        self.driver.navigate("about:blank")
        self.driver.navigate(f"{file.as_uri()}#{fragment}")

    def find(self, selector, text=""):
        """Waits for an element that shows the text."""

        def showing(driver):
            found = driver.find_elements(By.CSS_SELECTOR, selector)
            return next((element for element in found if text in element.text), None)

        passing = (NoSuchElementException, StaleElementException)
        wait = Wait(self.driver, timeout=60, ignored_exceptions=passing)
        return wait.until(showing, message=f"no {selector} shows {text!r}")

    def reload_at(self, fragment):
        Wait(self.driver, timeout=60).until(lambda now: now.get_url().endswith(f"#{fragment}"))
        self.driver.refresh()

    def search(self, text):
        box = self.find("input[type=search]")
        box.clear()
        box.send_keys(text + Keys.ENTER)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firefox")
    driver = Marionette(
        bin=FIREFOX, port=0, headless=True, workspace=str(folder), gecko_log=str(folder)
    )
    try:
        driver.start_session()
        yield Firefox(driver, folder)
    finally:
        driver.cleanup()


def test_a_plan_is_reviewed(firefox):
    firefox.open("risky")
    firefox.find("header .badge", "Data loss: 1").click()
    firefox.find("[aria-pressed=true]", "data loss 1")
    assert len(firefox.driver.find_elements(By.CSS_SELECTOR, ".entry")) == 1
    firefox.search("firewall")
    firefox.find(".entry.selected[open]", "opens tcp/22 on port to 0.0.0.0/0")
    firefox.find("aside .badge", "Exposure")


def test_diagrams_are_drawn_and_searched(firefox):
    firefox.open("addressed")
    firefox.find("#network .card", "public")
    firefox.search("10.3.0.33")
    firefox.find("aside", "10.3.0.33 on storage")
    firefox.find("[role=tab]", "Dependencies").click()
    firefox.find("#dependencies .card.selected", "server")


def test_the_timeline_survives_a_reload(firefox):
    firefox.open("rolled", "timeline")
    firefox.find(".row .who", "application/3/server").click()
    firefox.reload_at("timeline?resource=application/3/server")
    firefox.find(".row.selected", "application/3/server")
    firefox.find("aside", "the group's max_batch_size")


def test_failures_and_a_killed_run(firefox):
    firefox.open("repeated")
    firefox.find(".cause h2", "and 99 more")
    firefox.open("killed", "timeline")
    firefox.find(".cause", "interrupted")
    firefox.find(".row", "unfinished")
