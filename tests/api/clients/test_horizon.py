"""Horizon's orchestration pages (heat-dashboard), in Chromium."""

import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.api.service import eventually
from tests.report.browser import CHROMIUM, in_chromium

pytestmark = [pytest.mark.full, pytest.mark.clients, pytest.mark.timeout(900), *in_chromium]

HERE = Path(__file__).parent


@pytest.fixture
def horizon(python, cloud, tmp_path):
    keystone = cloud.accounts["sandbox"]["auth"]["auth_url"]
    command = [python, "-Wignore", HERE / "horizon_server.py", keystone, tmp_path]
    with subprocess.Popen(command, env=cloud.environment, stdout=subprocess.PIPE, text=True) as run:
        try:
            url = run.stdout.readline().strip()
            assert url, "Horizon did not start: see the captured stderr"
            yield url
        finally:
            run.terminate()


@pytest.fixture
def page(horizon, cloud):
    auth = cloud.accounts["sandbox"]["auth"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM) as chromium,
    ):
        page = chromium.new_page(base_url=horizon)
        page.set_default_timeout(180_000)  # The first page compiles Horizon's style sheets.
        page.goto("/auth/login/?next=/project/stacks/")
        page.fill("#id_username", auth["username"])
        page.fill("#id_password", auth["password"])
        page.click("#loginBtn")
        page.wait_for_url(f"{horizon}/project/stacks/")
        yield page


def submit_template(page, path, **fields):
    page.goto(path)
    page.set_input_files("#id_template_upload", HERE / "words.yaml")
    page.click("form [type=submit].btn-primary")
    for name, value in fields.items():
        page.fill(f"#id_{name}", value)
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.click("form [type=submit].btn-primary")


def shows(page, path, *texts):
    page.goto(path)
    for text in texts:
        expect(page.locator("#content_body")).to_contain_text(text)
    expect(page.locator(".alert-danger:visible")).to_have_count(0)


def act_on_stack(page, action):
    page.goto("/project/stacks/")
    page.click("tbody .actions_column .dropdown-toggle")
    page.click(f"tbody button[value^=stacks__{action}__]")


def test_a_user_manages_a_stack(page, cloud):
    api, password = cloud.client(), cloud.accounts["sandbox"]["auth"]["password"]
    submit_template(page, "/project/stacks/preview_template", stack_name="words")
    expect(page.locator("body")).to_contain_text("OS::Heat::TestResource")
    assert api.names() == []

    fields = {"stack_name": "words", "password": password, "__param_word": "one"}
    submit_template(page, "/project/stacks/select_template", **fields)
    [listed] = api.get("/stacks")["stacks"]
    stack, detail = listed["links"][0]["href"], f"/project/stacks/stack/{listed['id']}/"
    api.settles(stack, "CREATE_COMPLETE")
    shows(page, "/project/stacks/", "words", "Create Complete")
    shows(page, f"{detail}?tab=stack_details__overview", "Repeats a word.", "one-0 one-1", "******")
    shows(page, f"{detail}?tab=stack_details__resources", "speaker", "OS::Heat::ResourceGroup")
    shows(page, f"{detail}?tab=stack_details__events", "Stack CREATE completed successfully")
    shows(page, f"{detail}?tab=stack_details__stack_template", "heat_template_version")
    shows(page, f"{detail}?tab=stack_details__topology")
    expect(page.locator("#heat_resource_topology svg .node")).to_have_count(2)
    shows(page, f"{detail}speaker/", api.ids(stack)["speaker"])
    group = f"/project/stacks/stack/{api.ids(stack)['echoes']}/"
    shows(page, f"{group}?tab=stack_details__overview", "refs_map")

    fields = {"password": password, "__param_word": "two", "__param_copies": "1"}
    submit_template(page, f"/project/stacks/{listed['id']}/change_template", **fields)
    api.settles(stack, "UPDATE_COMPLETE")
    assert api.outputs(stack) == {"heard": "two-0"}

    def reaches(status):
        eventually(lambda: api.show(stack)["stack_status"] == status)

    for action in ("check", "suspend", "resume"):
        act_on_stack(page, action)
        reaches(f"{action.upper()}_COMPLETE")
    act_on_stack(page, "delete")
    page.click(".modal-footer .btn-danger")
    reaches("DELETE_COMPLETE")

    shows(page, "/project/resource_types/", "OS::Nova::Server")
    shows(page, "/project/resource_types/OS::Heat::RandomString/", "character_classes")
    shows(page, "/project/template_versions/", "heat_template_version.2021-04-16")
    shows(page, "/project/template_versions/heat_template_version.2021-04-16/", "get_attr")
