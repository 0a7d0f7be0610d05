"""The operator's global environment, restricted types, role names and configuration file."""

import json

import click
import pytest

from stoker.cli.app import stoker
from stoker.model.errors import TemplateError
from stoker.service.global_environment import read_global_environment

GREETER = """\
heat_template_version: wallaby
parameters:
  whom: {type: string}
outputs:
  text: {value: {list_join: [" ", [{get_file: word.txt}, {get_param: whom}]]}}
"""


def template(type, outputs=(), **properties):
    return {
        "heat_template_version": "wallaby",
        "resources": {"one": {"type": type, "properties": properties}},
        "outputs": {name: {"value": {"get_attr": ["one", name]}} for name in outputs},
    }


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "environment.d").mkdir()
    (tmp_path / "greeter.yaml").write_text(GREETER)
    (tmp_path / "word.txt").write_text("hello")
    registry = {
        "Site::Greeter": (tmp_path / "greeter.yaml").as_uri(),
        "Old::*": "OS::Heat::*",
        "OS::Nova::KeyPair": None,
    }
    (folder / "default.yaml").write_text(json.dumps({"resource_registry": registry}))
    (folder / "empty.yaml").write_text("# Nothing yet.\n")
    return folder


@pytest.fixture
def api(service, folder):
    return service.start(global_environment=read_global_environment(str(folder))).client()


def test_every_stack_may_use_the_operators_types(api):
    stack = api.create(template("Site::Greeter", ["text"], whom="you"))
    assert api.outputs(stack) == {"text": "hello you"}
    assert api.get(f"{stack}/files") == {}
    assert api.get(f"{stack}/environment")["resource_registry"] == {"resources": {}}
    assert api.outputs(api.create(template("Old::Value", ["value"], value=1), "old")) == {
        "value": 1
    }
    assert "Site::Greeter" in api.get("/resource_types")["resource_types"]
    assert api.get("/resource_types/Site::Greeter")["properties"]["whom"]["required"]
    body = {"stack_name": "key", "template": template("OS::Nova::KeyPair", name="key")}
    assert api("POST", "/stacks", body).error == (403, "Forbidden")


def test_a_stacks_own_mapping_comes_first_and_may_wrap_the_operators(api):
    wrapper = template("Site::Greeter", ["text"], whom="wrapped")
    stack = api.create(
        template("Site::Greeter", ["text"]),
        environment={"resource_registry": {"Site::Greeter": "own.yaml"}},
        files={"own.yaml": json.dumps(wrapper)},
    )
    assert api.outputs(stack) == {"text": "hello wrapped"}


def test_an_edit_reaches_a_stack_with_its_next_update(service, api, folder):
    stack = api.create(template("Site::Greeter", ["text"], whom="you"))
    (folder.parent / "word.txt").write_text("goodbye")

    async def plan_existing(stacks):
        return await stacks.plan("demo", stacks.gather(None, existing="demo"))

    assert not service.use_stacks(plan_existing).has_changes
    api = service.start(global_environment=read_global_environment(str(folder))).client()
    api("PATCH", stack, {}, 202)
    api.settles(stack, "UPDATE_COMPLETE")
    assert api.outputs(stack) == {"text": "goodbye you"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("resource_registry: {A::B: missing.yaml}", "cannot read"),
        ("resource_registry: {OS::Nova::Flavor: null}\nresource_registry: {}", "also on line 1"),
        ("resource_registry: [", "not valid YAML"),
        ("resource_registry: {resources: {a: {hooks: pre-create}}}", "under `resources`"),
    ],
)
def test_a_broken_global_environment_is_refused(folder, text, message):
    (folder / "more.yaml").write_text(text)
    with pytest.raises(TemplateError, match=message):
        read_global_environment(str(folder))


def test_a_restricted_type_needs_its_role_under_any_name_and_at_any_depth(service):
    api = service.start(restricted_types={"OS::Heat::Random*": frozenset({"admin"})}).client()
    random = template("OS::Heat::RandomString")
    group = template("OS::Heat::ResourceGroup", resource_def={"type": "My::Alias"})
    alias = {"resource_registry": {"My::Alias": "OS::Heat::RandomString"}}
    for each in (random, group):
        refused = api(
            "POST", "/stacks", {"stack_name": "a", "template": each, "environment": alias}
        )
        assert refused.error == (403, "Forbidden")
        assert "You are not authorized to use OS::Heat::RandomString." in refused.message
    stack = api.create(template("OS::Heat::None"))
    api("PUT", stack, {"template": random}, 403)
    api("GET", "/resource_types/OS::Heat::RandomString", status=403)
    assert "OS::Heat::RandomString" not in api.get("/resource_types")["resource_types"]
    service.client("lab-admin").create(random)


def test_a_restricted_type_is_refused_in_a_template_that_only_the_run_knows(service):
    api = service.start(restricted_types={"OS::Heat::RandomString": frozenset()}).client()
    data = [json.dumps(template("OS::Heat::RandomString")), {"get_attr": ["net", "status"]}]
    whole = template(
        "OS::Heat::Stack", template={"yaql": {"expression": "$.data[0]", "data": data}}
    )
    whole["resources"]["net"] = {"type": "OS::Neutron::Net"}
    assert "may not use" in api.settles(api.begin(whole), "CREATE_FAILED")["stack_status_reason"]


def test_the_operators_own_type_is_restricted_under_any_name(service, folder):
    environment = read_global_environment(str(folder))
    restricted = {"Site::Greeter": frozenset({"admin"})}
    api = service.start(global_environment=environment, restricted_types=restricted).client()
    alias = {"resource_registry": {"My::Alias": "Site::Greeter"}}
    body = {"stack_name": "a", "template": template("My::Alias", whom="me"), "environment": alias}
    assert "to use Site::Greeter" in api("POST", "/stacks", body, 403).message


def test_a_type_may_be_mapped_again_after_a_pattern_has_removed_it(service, folder):
    registry = {"OS::Cinder::*": None, "OS::Cinder::VolumeType": "OS::Heat::None"}
    (folder / "more.yaml").write_text(json.dumps({"resource_registry": registry}))
    api = service.start(global_environment=read_global_environment(str(folder))).client()
    api.create(template("OS::Cinder::VolumeType"))
    body = {"stack_name": "a", "template": template("OS::Cinder::Volume", size=1)}
    api("POST", "/stacks", body, 403)


def test_a_role_that_no_trust_has_does_not_lift_a_restriction(service):
    restricted = {"OS::Heat::None": frozenset({"admin"})}
    service.start(restricted_types=restricted, delegated_roles=frozenset({"member"}))
    body = {"stack_name": "a", "template": template("OS::Heat::None")}
    service.client("lab-admin")("POST", "/stacks", body, 403)


def test_another_role_may_count_as_admin(service):
    service.client().create(template("OS::Heat::None"))
    service.client("lab-alt")("GET", "/stacks?global_tenant=true", status=403)
    service.start(admin_roles=frozenset({"Member"}))
    assert service.client("lab-alt").names("global_tenant=true") == ["demo"]


def test_a_trust_has_only_the_delegated_roles(service):
    api = service.start(delegated_roles=frozenset({"member"})).client("lab-admin")
    api.create(template("OS::Heat::None"))
    (trust,) = service.sandbox.inventory()["trust"]
    assert [role["name"] for role in trust["roles"]] == ["member"]
    api = service.start(delegated_roles=frozenset({"heat_stack_owner"})).client()
    refused = api(
        "POST", "/stacks", {"stack_name": "a", "template": template("OS::Heat::None")}, 403
    )
    assert "heat_stack_owner" in refused.message


def parsed(command, *words):
    root = click.Context(stoker)
    return stoker.get_command(root, command).make_context(command, list(words), root).params


def test_one_file_configures_the_service_and_its_workers(folder):
    (file := folder.parent / "service.yaml").write_text(
        "temporal: 127.0.0.1:7233\nconcurrency: 7\nmax-stacks: 9\nenvironment-dir: environment.d\n"
        "member-role: [tenant, 'dev, ops']\nrestrict-type: OS::Keystone::*=Admin\n"
    )
    serve = parsed("serve", "--config", str(file), "--max-stacks", "3")
    worker = parsed("worker", "--config", str(file))
    assert (serve["max_stacks"], serve["member_roles"]) == (3, {"tenant", "dev", "ops"})
    assert (worker["concurrency"], worker["address"]) == (7, ("127.0.0.1", 7233))
    for given in (serve, worker):
        assert given["restricted_types"] == {"OS::Keystone::*": {"admin"}}
        assert "Site::Greeter" in given["global_environment"].types.registry


def test_a_misspelt_setting_is_refused(tmp_path):
    (file := tmp_path / "service.yaml").write_text("max-stacks: 9\nmember-roles: [a]\n")
    with pytest.raises(TemplateError, match=r'yaml:2:1: .*did you mean "member-role"'):
        parsed("serve", "--config", str(file))
    with pytest.raises(click.BadParameter, match="No type matches"):
        parsed("serve", "--restrict-type", "OS::Nova::Flavour=admin")


def test_a_heat_conf_is_named_as_such(tmp_path):
    (file := tmp_path / "heat.conf").write_text("[DEFAULT]\r\nmax_stacks_per_tenant = 9\r\n")
    with pytest.raises(click.BadParameter, match="format of heat"):
        parsed("serve", "--config", str(file))
