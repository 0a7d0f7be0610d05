"""Reports of runs on real OpenStack, in Chromium: addresses, retries, blockers and a kill."""

import re

import pytest
from playwright.sync_api import expect

from stoker.cloud.http import HttpTransport
from tests.cli.conftest import CommandLine
from tests.report.browser import card, find, in_chromium
from tests.report.review_samples import on_three_networks
from tests.support.projects import own_project
from tests.support.world import hot, resource

pytestmark = [pytest.mark.lab, pytest.mark.full, *in_chromium]


@pytest.fixture(scope="module")
def reports(lab_clouds, tmp_path_factory):
    """The pages by name, and as `ports` the addresses that Neutron gave the server."""
    folder, stoker = tmp_path_factory.mktemp("lab"), CommandLine()
    with own_project(lab_clouds) as project, pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        own_files = {"XDG_DATA_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
        for name in ("OS_CLOUD", "STOKER_STATE"):
            patch.delenv(name, raising=False)
        for name, value in (project.environment | own_files).items():
            patch.setenv(name, value)
        refuse_first_router(patch)
        try:
            ports = run_and_report(stoker, project)
        finally:
            for process in stoker.processes:
                with process:
                    process.kill()
            for port in project.call("network", "GET", "/v2.0/ports?name=stranger")["ports"]:
                project.call("network", "DELETE", f"/v2.0/ports/{port['id']}")
            stoker(f"{sweep_command(project)} --yes")
    return {"ports": ports, **{file.stem: file.read_text() for file in folder.glob("*.html")}}


def sweep_command(project):
    name = project.cloud["auth"]["project_name"]
    return f"sweep --project {name} --stacks --skip-service orchestration"


def refuse_first_router(patch):
    """The lab never fails by itself, so one connection is made to fail."""
    real_send, refusals = HttpTransport.send, [ConnectionRefusedError("connection refused")]

    async def send(transport, method, url, headers, body):
        if refusals and method == "POST" and url.endswith("/routers"):
            raise refusals.pop()
        return await real_send(transport, method, url, headers, body)

    patch.setattr(HttpTransport, "send", send)


def run_and_report(stoker, project):
    [public] = project.call("network", "GET", "/v2.0/networks?name=public")["networks"]
    resources = on_three_networks(public["id"])
    stoker.write(hot(resources))
    stoker("up demo -t main.yaml --yes --report up.html")
    ids = stoker.ids()
    ports = project.call("network", "GET", f"/v2.0/ports?device_id={ids['server']}")["ports"]
    [floating] = project.call("network", "GET", "/v2.0/floatingips")["floatingips"]
    paths = {id: path for path, id in ids.items()}
    addresses = {paths[port["network_id"]]: port["fixed_ips"][0]["ip_address"] for port in ports}

    stoker.write(hot(resources | {"slow": resource("OS::Heat::Delay", min_wait=600)}))
    process = stoker.start("up demo -t main.yaml --yes")
    stoker.wait_for_event("slow", "IN_PROGRESS")
    process.kill()
    process.wait()
    stoker("report demo -o killed.html")

    stoker(f"{sweep_command(project)} --dry-run --report sweep.html")
    stranger = {"port": {"network_id": ids["back"], "name": "stranger"}}
    project.call("network", "POST", "/v2.0/ports", stranger)
    stoker("down demo --yes --report down.html", status=1)
    return addresses | {"public": floating["floating_ip_address"]}


def test_addresses_are_those_that_neutron_gave(show, reports):
    page, addresses = show("up"), reports["ports"]
    expect(card(page, "public")).to_be_visible()
    lines = find(page, addresses["back"]).locator("dt:text-is('Address') + dd div")
    expect(lines).to_have_count(3)
    own = ("front", "back", "storage")
    assert set(lines.all_text_contents()) == {f"{addresses[name]} on {name}" for name in own}
    expect(find(page, addresses["public"])).to_contain_text(f"{addresses['public']} on public")


def test_a_retry_is_on_the_timeline(show):
    page = show("up", "timeline")
    page.locator(".row", has=page.get_by_text("router", exact=True)).locator(".retry").click()
    expect(page.locator("aside .retried")).to_contain_text("connection refused")


def test_a_killed_process(show):
    page = show("killed", "timeline")
    expect(page.locator("header .badge")).to_have_text("INTERRUPTED")
    expect(page.locator(".row", has_text="unfinished")).to_contain_text("slow")


def test_a_sweep_names_the_external_network_and_its_data_loss(show):
    page = show("sweep", "network")
    expect(card(page, "public")).to_be_visible()
    expect(page.locator(".risks")).to_contain_text(re.compile("Data loss: 1server demo-server"))


def test_a_blocker_is_named(show):
    page = show("down")
    cause = page.locator(".cause", has_text="stranger").first
    expect(cause).to_contain_text("Blocked by port")
    expect(cause).to_contain_text("openstack port delete")
    cause.get_by_role("link").first.click()
    expect(page.locator("aside")).to_contain_text("DELETE_FAILED")
