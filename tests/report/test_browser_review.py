"""A reviewer approves a change from the page, and an operator looks things up, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.report.browser import PHONE, TIMES, card, find, in_chromium
from tests.report.review_samples import review_reports

pytestmark = in_chromium


@pytest.fixture(scope="module")
def reports():
    return review_reports()


def entry(page, text):
    return page.locator(".entry", has=page.get_by_text(text, exact=True))


def reload_at(page, fragment):
    """The browser learns of the page's new address only after the action that set it returns."""
    expect(page).to_have_url(re.compile(f"#{re.escape(fragment)}$"))
    page.reload()


def test_risks_are_on_the_first_screen_without_scripts(show):
    risks = show("risky", java_script_enabled=False, viewport=PHONE).locator("header .risks li")
    expect(risks).to_have_text(
        [
            "Data loss: 1volume",
            "Downtime: 1app",
            "Exposure: 1firewall opens tcp/22 on port to 0.0.0.0/0",
        ]
    )
    expect(risks.last).to_be_in_viewport()


def test_a_link_to_a_tab_does_not_scroll_the_risks_away(show):
    page = show("risky", "network", viewport={"width": 900, "height": 300})
    expect(card(page, "app")).to_be_attached()
    assert page.evaluate("scrollY") == 0


def test_risks_have_filters(show):
    page = show("risky")
    page.get_by_role("link", name="Data loss: 1").click()
    expect(page.locator(".entry strong")).to_have_text(["volume"])
    page.get_by_role("button", name="exposure 1").click()
    reload_at(page, "changes?show=exposure")
    expect(page.locator(".entry strong")).to_have_text(["firewall"])


def test_risks_are_in_the_details_on_every_tab(show):
    page = show("risky")
    risks = {
        "volume": "Data loss",
        "app": "Downtime",
        "firewall": "opens tcp/22 on port to 0.0.0.0/0",
    }
    for tab in ("Network", "Dependencies", "Changes"):
        page.get_by_role("tab", name=tab).click()
        for path, risk in risks.items():
            expect(find(page, path)).to_contain_text(risk)


def test_outputs_policies_and_hand_changes_are_shown(show):
    page = show("drifted")
    expect(page.locator("header")).to_contain_text("1 output to change")
    expect(page.locator(".risks")).to_have_text("Overwrites a hand change: 1renamed")
    expect(entry(page, "url")).to_contain_text("+ (known after port.mac_address)")
    expect(entry(page, "update in the state only")).to_contain_text("+ Retain")
    expect(entry(page, "missing")).to_contain_text("gone")
    expect(find(page, "kept")).to_contain_text(re.compile("left alone.*kept-by-hand"))
    expect(find(page, "renamed")).to_contain_text("overwritten by this plan")


def test_search_ranks_exact_matches_first_and_says_why(show, reports):
    page = show("fleet")
    wanted = next(resource for resource in reports["fleet"].resources if resource.name == "web-437")
    address = wanted.addresses[0].address
    for text, why in {
        "web-437": "name: web-437",
        "437": "path: web/437",
        address: f"address: {address}",
        wanted.physical_id[:13].upper(): f"ID: {wanted.physical_id}",
    }.items():
        page.get_by_role("searchbox").fill(text)
        expect(page.locator("aside li").first).to_have_text(f"web/437{why}")
        page.keyboard.press("Enter")
        expect(page.locator("aside h2")).to_have_text("web/437")
    expect(find(page, "web-4").locator("h2")).to_have_text("web/4")


def test_a_group_lists_all_of_its_members(show):
    page = show("fleet")
    card(page, f"500 {TIMES} server").click()
    expect(page.locator("aside li")).to_have_text([f"web/{n}" for n in range(500)])
    expect(find(page, "web").get_by_role("button", name="web/499")).to_be_attached()


def test_a_hit_on_the_changes_tab_is_marked_and_opened(show):
    page = show("risky", "changes?show=update")
    find(page, "net37")
    hit = page.locator(".entry.selected")
    expect(hit).to_contain_text("net37")
    expect(hit).to_have_attribute("open", "")
    expect(hit).to_be_in_viewport()
    find(page, "customer-records")  # The name of the volume that the plan deletes.
    expect(hit.locator("strong")).to_have_text("volume")


def test_a_rolling_update_explains_its_waits(show):
    page = show("rolled", "timeline")
    row = page.locator(".row", has=page.get_by_text("application/3/server", exact=True))
    expect(row).to_contain_text("after all of application/2 (the group's max_batch_size)")
    expect(row.locator(".pause")).to_be_visible()
    row.click()
    expect(page.locator("aside")).to_contain_text("application/3 waited for all of application/2")
    expect(page.locator("aside")).to_contain_text("Paused for 20 s between batches")


def test_a_diagram_says_that_it_is_being_laid_out(show):
    page = show("addressed", "timeline")
    # The layout is asynchronous, so it cannot end before this script does.
    while_busy = page.evaluate("""() => {
        document.querySelector("[aria-controls=network]").click();
        return document.querySelector("#network").innerText;
    }""")
    assert "Laying out the diagram" in while_busy
    expect(card(page, "server")).to_be_visible()
    expect(page.get_by_role("status")).to_be_hidden()


def test_addresses_and_outside_networks_are_named(show):
    page = show("addressed")
    expect(card(page, "public")).to_be_visible()  # The template gives its ID.
    lines = find(page, "server").locator("dt:text-is('Address') + dd div")
    networks = ("front", "back", "storage")
    expect(lines).to_have_text(
        [re.compile(rf"10\.{n}\.0\.\d+ on {name}") for n, name in enumerate(networks, 1)]
    )
    expect(find(page, "address")).to_contain_text(re.compile(r"198\.18\.\d+\.\d+ on public"))


def test_a_phone_shows_the_whole_network(show):
    page = show("rolled", viewport=PHONE)
    expect(card(page, "public")).to_be_visible()
    for element in page.locator(".card").all():
        expect(element).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_phone_shows_details_below_the_timeline(show):
    page = show("rolled", "timeline", viewport=PHONE)
    page.locator(".row").last.click()
    row, panel = page.locator(".row.selected"), page.locator("aside")
    for element in (row, row.locator(".work"), panel):
        expect(element).to_be_in_viewport(ratio=0.99)
    assert row.bounding_box()["y"] < panel.bounding_box()["y"]
    lines = "element => element.clientHeight / parseFloat(getComputedStyle(element).lineHeight)"
    for word in ("Template", "UPDATE_COMPLETE", "OS::Nova::Server"):
        assert round(panel.get_by_text(word, exact=True).first.evaluate(lines)) == 1


def test_a_reload_keeps_the_tab_and_the_selection(show):
    page = show("rolled")
    page.get_by_role("tab", name="Timeline").click()
    find(page, "application/2/server")
    reload_at(page, "timeline?resource=application/2/server")
    expect(page.locator(".row.selected .who")).to_have_text("application/2/server")
    expect(page.locator("aside h2")).to_have_text("application/2/server")


def test_a_link_to_an_unknown_resource_opens_the_page(show):
    page = show("rolled", "nothing?resource=%E0%A4&show=constructor")
    expect(card(page, "public")).to_be_visible()
    expect(page.locator("aside")).to_be_hidden()


def test_like_failures_share_a_card(show):
    page = show("repeated")
    expect(page.locator(".cause")).to_have_count(2)
    shared = page.locator(".cause", has_text="and 99 more")
    shared.get_by_text("99 other resources").click()
    shared.get_by_role("link", name="web/57").click()
    expect(page.locator("aside .trouble")).to_contain_text("57")


def test_the_root_cause_keeps_its_line_after_a_rollback(show):
    expect(show("undone").locator(".cause .source")).to_have_text("main.yaml:4broken:")


def test_a_killed_run(show):
    page = show("killed", "timeline")
    expect(page.locator("header .badge")).to_have_text("INTERRUPTED")
    expect(page.locator(".cause")).to_contain_text("Run the same command again")
    expect(page.locator(".row", has_text="unfinished").locator(".who")).to_have_text("two")
    page.get_by_role("tab", name="Dependencies").click()
    expect(page.locator(".card.unstarted")).to_contain_text("three")
