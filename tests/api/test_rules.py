"""The operator's rules apply to every request."""

import json

from click.testing import CliRunner

from stoker.cli.app import stoker
from stoker.project import load_project
from tests.api.service import eventually
from tests.api.test_cluster_clients import scaled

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


def test_a_scaling_signal_that_breaks_a_rule_leaves_the_stack_as_it_was(service, tmp_path):
    (file := tmp_path / "rules.yaml").write_text(
        "rules: [{name: four at most, assert: '$.resources.len() <= 4'}]"
    )
    api = service.start(rules=tuple(load_project(file).rules)).client()
    before = api.show(stack := api.create(scaled()))

    def signal():
        api("POST", f"{stack}/resources/out/signal", status=200)
        eventually(lambda: not service.app.jobs.unfinished())
        return api.get(f"{stack}/resources/out/events?limit=1&sort_dir=desc")["events"][0]

    event = signal()
    assert event["resource_status"] == "SIGNAL_FAILED"
    assert "four at most" in event["resource_status_reason"]
    assert api.show(stack) == before
    service.start()
    assert signal()["resource_status_reason"] == "the group's size is now 3"
