"""The routes that need no stack: types, versions, validation and software configs."""

import json
import re

import pytest

from stoker.api.users import ROUTES
from stoker.sandbox import Sandbox
from tests.api.templates import INNER, NESTED, value
from tests.support.world import hot, resource


def test_every_listed_type_has_a_schema(service):
    service.sandbox = Sandbox(without=["dns"])
    api = service.start().client()
    names = api.get("/resource_types")["resource_types"]
    assert "OS::Nova::Server" in names
    assert "OS::Designate::Zone" not in names, "its service is not in the catalog"
    assert api("GET", "/resource_types?name=.*(Server|Port)").status == 400
    assert api.get("/resource_types?name=OS::Neutron::Rout[^a]r$")["resource_types"]
    assert api.get("/resource_types?name=OS::Neutron::Rout.r$")["resource_types"] == [
        "OS::Neutron::Router"
    ]
    for name in names:
        assert api.get(f"/resource_types/{name}")["resource_type"] == name
    assert api("GET", "/resource_types/Stoker::Template").status == 404


@pytest.mark.parametrize("dialect", ["hot", "cfn"])
def test_a_types_starter_template_is_valid(api, dialect):
    template = api.get(f"/resource_types/OS::Heat::RandomString/template?template_type={dialect}")
    length = api("POST", "/validate", {"template": template}, 200).json["Parameters"]["length"]
    assert (length["Type"], length["Default"], length["MaxValue"]) == ("Number", 32, 512)


def test_every_function_of_every_version_is_described(api):
    for version in api.get("/template_versions")["template_versions"]:
        for name in (version["version"], *version["aliases"]):
            listed = api.get(f"/template_versions/{name}/functions?with_condition_func=true")
            assert all(each["description"] for each in listed["template_functions"])
    assert api("GET", "/template_versions/other/functions").status == 404


def test_validation_describes_nested_parameters(api):
    body = {"template": NESTED, "files": {"inner.yaml": json.dumps(INNER)}}
    assert "NestedParameters" not in api("POST", "/validate", body, 200).json
    group = api("POST", "/validate?show_nested=true", body, 200).json["NestedParameters"]["group"]
    parameters = group["NestedParameters"]["0"]["Parameters"]
    assert (parameters["word"]["Value"], parameters["pin"]["NoEcho"]) == ("w0", "true")


def test_validation_allows_only_a_nested_templates_missing_properties(api):
    files = {"inner.yaml": json.dumps(INNER)}
    api("POST", "/validate", {"template": hot({"it": resource("inner.yaml")}), "files": files}, 200)
    api("POST", "/validate", {"template": hot({"it": value(valeu=1)})}, 400)


def test_software_configs_and_deployments(api):
    ids = [
        api("POST", "/software_configs", {"name": name, "config": "x"}).json["software_config"][
            "id"
        ]
        for name in "abc"
    ]
    page = api.get(f"/software_configs?limit=1&marker={ids[2]}")["software_configs"]
    assert [each["name"] for each in page] == ["b"]
    made = api("POST", "/software_deployments", {"config_id": ids[0], "server_id": "s"}, 200)
    deployment = f"/software_deployments/{made.json['software_deployment']['id']}"
    assert api("DELETE", f"/software_configs/{ids[0]}").status == 400
    api("PUT", deployment, {"config_id": ids[1]}, 200)
    assert [each["name"] for each in api.get("/software_deployments/metadata/s")["metadata"]] == [
        "b"
    ]
    assert api.get("/software_deployments?server_id=other") == {"software_deployments": []}
    api("DELETE", f"/software_configs/{ids[0]}", status=204)
    api("DELETE", deployment, status=204)
    assert api("GET", deployment).status == 404


@pytest.mark.shared
def test_each_of_heats_routes_is_served(shared):
    text = (shared / "reference/heat-api-routes.txt").read_text()
    arn = "arn:openstack:heat::p:stacks/name/id"
    listed = re.findall(r"^([A-Z]+) +(/v1/\S+)", text, re.MULTILINE)
    assert len(listed) > 70
    for method, path in listed:
        filled = path.replace("{stack_arn}", arn).replace("{arn}", f"{arn}/resources/r")
        route, _ = ROUTES.match(method, filled)
        assert re.sub(r"{\w+}", "", path).count("/") <= route.name.count("/")
