"""The operator's rules apply to every request."""

import json

from click.testing import CliRunner

from stoker.cli.app import stoker
from stoker.project import load_project

RULES = """\
rules:
- {name: small volumes, each: resource, assert: $.properties.size <= 100}
- {name: keep prod, each: change, where: $stack.name = prod, assert: $.action != delete}
"""


def volume(size):
    data = {"type": "OS::Cinder::Volume", "properties": {"size": size}}
    return {"heat_template_version": "wallaby", "resources": {"data": data}}


def test_a_request_that_breaks_a_rule_is_refused(service, tmp_path):
    (file := tmp_path / "rules.yaml").write_text(RULES)
    api = service.start(rules=tuple(load_project(file).rules)).client()
    refused = api("POST", "/stacks", {"stack_name": "prod", "template": volume(101)}, 400)
    assert '"small volumes": expected at most 100, got 101' in refused.message
    assert str(tmp_path) not in refused.body.decode()
    stack = api.create(volume(1), "prod")
    api("PUT", stack, {"template": volume(101)}, 400)
    assert "keep prod" in api("DELETE", stack, status=400).message
    assert api.show(stack)["stack_status"] == "CREATE_COMPLETE"
    api.delete(api.create(volume(1), "dev"))


def test_an_adoption_that_breaks_a_rule_fails_and_leaves_the_object(service, tmp_path):
    (file := tmp_path / "rules.yaml").write_text(RULES)
    api = service.start(rules=tuple(load_project(file).rules)).client()
    made = service.sandbox.call("block-storage", "POST", "/v3/volumes", {"volume": {"size": 101}})
    data = {"template": volume(101), "resources": {"data": {"resource_id": made["volume"]["id"]}}}
    body = {"stack_name": "dev", "adopt_stack_data": json.dumps(data)}
    stack = f"/stacks/dev/{api('POST', '/stacks', body, 201).json['stack']['id']}"
    assert "small volumes" in api.settles(stack, "ADOPT_FAILED")["stack_status_reason"]
    api.delete(stack)
    assert len(service.sandbox.inventory()["volume"]) == 1


def test_a_file_with_no_rules_stops_the_service_from_starting(tmp_path):
    (file := tmp_path / "rules.yaml").write_text("stacks: {}\n")
    result = CliRunner().invoke(stoker, ["serve", "--sandbox", "--rules", str(file)])
    assert result.exit_code == 2 and "has no `rules:`" in result.output
