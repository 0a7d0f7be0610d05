"""No reply to a reader, and no line of the service's log, holds a hidden value."""

import json
import logging
from urllib.parse import quote, urlencode

import pytest

from tests.api.service import eventually, send
from tests.api.templates import server
from tests.support import canaries
from tests.support.canaries import CANARY, leaks, param
from tests.support.world import hot, ref, resource

STACK_PARTS = ["", "/template", "/environment", "/files", "/outputs", "/snapshots"]
STACK_PARTS += ["/resources?with_detail=true", "/events?nested_depth=5"]
QUERY_ACTIONS = ["DescribeStacks", "DescribeStackEvents", "DescribeStackResources"]
QUERY_ACTIONS += ["ListStackResources", "GetTemplate"]


def paths_of(api):
    """Every page about every stack, nested ones included."""
    yield from ("/stacks/detail", "/stacks?show_nested=true", "/software_deployments")
    for config in api.get("/software_configs")["software_configs"]:
        yield f"/software_configs/{config['id']}"
    for listed in api.get("/stacks?show_nested=true")["stacks"]:
        stack = f"/stacks/{listed['stack_name']}/{listed['id']}"
        yield from (stack + part for part in STACK_PARTS)
        for output in api.get(f"{stack}/outputs")["outputs"]:
            yield f"{stack}/outputs/{quote(output['output_key'])}"
        names = api.resources(stack)
        for name in names:
            yield f"{stack}/resources/{name}?with_attr=show&with_attr=networks"
            yield f"{stack}/resources/{name}/metadata"
        events = {each["resource_name"]: each["links"][0]["href"] for each in api.events(stack)}
        yield from (url for name, url in events.items() if name in names)


def leaks_to(client, api):
    pages = {path: client("GET", path, status=200).body for path in paths_of(api)}
    for stack in api.get("/stacks?show_nested=true")["stacks"]:
        for action in QUERY_ACTIONS:
            url = f"{api.url}/v1/?{urlencode({'Action': action, 'StackName': stack['id']})}"
            reply = send("GET", url, headers={"X-Auth-Token": client.token})
            assert reply.status == 200, reply.body
            pages[url] = reply.body
    return {path: found for path, body in pages.items() if (found := leaks(body.decode()))}


def inputs(version="1"):
    files = canaries.FILES | {"env.yaml": json.dumps(canaries.environment(version))}
    return {"files": files, "environment_files": ["env.yaml"]}


def test_a_reader_sees_no_hidden_value_from_create_to_delete(service, api, caplog):
    caplog.set_level(logging.DEBUG, "stoker")
    stack, reader = api.create(canaries.TEMPLATE, **inputs()), service.user_with("reader")
    assert leaks_to(reader, api) == {}
    assert reader.outputs(stack)["cidr"] == "10.9.0.0/24"
    api.update(stack, canaries.TEMPLATE, **inputs("2"))
    assert leaks_to(reader, api) == {}
    api.delete(stack)
    assert leaks(json.dumps(reader.events(stack))) == leaks(caplog.text) == []


def test_a_member_still_gets_outputs_and_ids(service, api):
    stack, given = api.create(canaries.TEMPLATE, **inputs()), canaries.values()
    assert api.outputs(stack)["password"] == given["password"]
    assert api.outputs(api.nested(stack, "child"))["given"] == given["password"]
    assert api.ids(stack)["key"] == given["key_name"]
    by_id = f"physical_resource_id={given['key_name']}"
    assert list(api.resources(stack, by_id)) == ["key"]
    assert service.user_with("reader").resources(stack, by_id) == {}


@pytest.mark.parametrize(
    "mistake", [each for each in canaries.INVALID_RESOURCES if each != "a path"]
)
def test_a_template_error_shows_no_hidden_value(service, api, caplog, mistake):
    caplog.set_level(logging.DEBUG, "stoker")
    names = ["net", "keys"]
    resources = {name: canaries.RESOURCES[name] for name in names}
    stack = api.create(hot(resources, parameters=canaries.PARAMETERS), **inputs())
    wrong = hot(
        resources | {"extra": canaries.INVALID_RESOURCES[mistake]}, parameters=canaries.PARAMETERS
    )
    reply = api("PUT", stack, {"template": wrong, **inputs()})
    if reply.status != 400:
        api.settles(stack, "UPDATE_FAILED")
    assert leaks(reply.body.decode()) == leaks(caplog.text) == []
    assert leaks_to(service.user_with("reader"), api) == {}


def test_a_reader_is_not_shown_a_default_that_no_template_declares(service, api):
    stack = api.create(hot({}), environment={"parameter_defaults": {"pasword": CANARY}})
    assert leaks(json.dumps(api.get(f"{stack}/environment")))
    assert leaks_to(service.user_with("reader"), api) == {}


def test_a_reader_is_not_shown_what_a_script_printed(service, api):
    resources = {
        "server": server(user_data_format="SOFTWARE_CONFIG"),
        "config": resource("OS::Heat::SoftwareConfig", config=param("fallback")),
        "deploy": resource(
            "OS::Heat::SoftwareDeployment", server=ref("server"), config=ref("config")
        ),
    }
    stack = api.begin(hot(resources, parameters={"fallback": canaries.PARAMETERS["fallback"]}))
    eventually(lambda: api.get("/software_deployments")["software_deployments"])
    answer = {"deploy_stdout": f"default-{CANARY}", "deploy_status_code": 0}
    api("POST", f"{stack}/resources/deploy/signal", answer, 200)
    api.settles(stack, "CREATE_COMPLETE")
    reader = service.user_with("reader")
    assert leaks_to(reader, api) == {}
    [deployment] = reader.get("/software_deployments")["software_deployments"]
    assert deployment["output_values"]["deploy_status_code"] == 0
