"""A secret appears in no plan, event, error, log or state file."""

from dataclasses import asdict

import pytest

from stoker.stacks import TemplateError
from tests.support.world import World, attr, hot, ref, resource

PASSWORD = "correct-horse-battery"
HIDDEN = {"password": {"type": "string", "hidden": True}}
GIVEN = {"password": PASSWORD}
LOGIN = {"str_replace": {"template": "user:PW", "params": {"PW": {"get_param": "password"}}}}


@pytest.fixture
def world(tmp_path):
    world = World(f"sqlite:///{tmp_path}/state.db")
    yield world
    world.close()


def all_that_is_shown(world, tmp_path, caplog, *more):
    stacks = world.stacks
    shown = [stacks.show("demo"), stacks.resources("demo", nested=True), stacks.events("demo")]
    files = [path.read_bytes() for path in tmp_path.glob("state.db*") if path.is_file()]
    return repr([shown, files, caplog.text, more])


def test_a_hidden_parameter_stays_hidden_through_functions_and_nested_stacks(
    world, tmp_path, caplog
):
    caplog.set_level("DEBUG", "stoker")
    inner = hot(
        {"user": resource("OS::Heat::TestResource", value={"get_param": "login"})},
        {"echo": attr("user", "output")},
        parameters={"login": {"type": "string"}},
    )
    template = hot(
        {
            "inner": resource("inner.yaml", login=LOGIN),
            "net": resource("OS::Neutron::Net", value_specs={"description": attr("inner", "echo")}),
        },
        {"exposed": attr("inner", "echo")},
        parameters=HIDDEN,
    )
    given = {"files": {"inner.yaml": inner}, "parameters": GIVEN}
    creating = world.plan(template, **given)
    assert world.up(template, **given) == {"exposed": f"user:{PASSWORD}"}
    changing = world.plan(template, **{**given, "parameters": {"password": "another-secret"}})
    assert len(changing.changes) == 2
    shown = all_that_is_shown(world, tmp_path, caplog, asdict(creating), asdict(changing))
    assert PASSWORD not in shown and "another-secret" not in shown


def test_a_cloud_error_that_echoes_a_secret_is_scrubbed(world, tmp_path, caplog):
    caplog.set_level("DEBUG", "stoker")
    net = resource("OS::Neutron::Net", value_specs={"mtu": {"get_param": "password"}})
    outcome = world.try_up(hot({"net": net}, parameters=HIDDEN), parameters=GIVEN)
    assert PASSWORD.encode() in world.sandbox.requests.refused_writes[0].refusal
    assert "******" in outcome.failures[0].message
    assert PASSWORD not in all_that_is_shown(world, tmp_path, caplog, outcome)


def test_a_name_that_is_not_found_is_not_repeated_if_it_is_secret(world):
    port = resource("OS::Neutron::Port", network={"get_param": "password"})
    with pytest.raises(TemplateError) as raised:
        world.plan(hot({"port": port}, parameters=HIDDEN), parameters=GIVEN)
    assert PASSWORD not in str(raised.value) + repr(
        [diagnostic.message for diagnostic in raised.value.diagnostics]
    )


def test_generated_secrets_are_hidden(world, tmp_path, caplog):
    resources = {
        "word": resource("OS::Heat::RandomString"),
        "key": resource("OS::Nova::KeyPair", name="made", save_private_key=True),
    }
    outputs = {"word": attr("word", "value"), "key": attr("key", "private_key")}
    secrets = world.up(hot(resources, outputs))
    copy = resource("OS::Heat::Value", value=[ref("word"), *outputs.values()])
    plan = world.plan(hot({**resources, "copy": copy}))
    shown = all_that_is_shown(world, tmp_path, caplog, asdict(plan))
    assert secrets["word"] not in shown and secrets["key"].splitlines()[2] not in shown


@pytest.mark.parametrize("unquoted", [f"*{PASSWORD}", f"!{PASSWORD}", f"{PASSWORD}: x"])
@pytest.mark.parametrize("as_default", [False, True])
def test_a_password_that_is_not_valid_yaml_is_not_repeated(world, unquoted, as_default):
    template = (
        "heat_template_version: wallaby\nparameters:\n  pw:\n    type: string\n    hidden: true\n"
    )
    template += f"    default: {unquoted}\n" * as_default
    environment = None if as_default else f"parameters:\n  pw: {unquoted}\n"
    with pytest.raises(TemplateError) as raised:
        world.plan(template, environment=environment)
    assert PASSWORD not in repr(raised.value.diagnostics)


def test_an_earlier_value_of_a_parameter_that_is_now_hidden_is_not_shown(world):
    world.up(hot({}, parameters={"password": {"type": "string"}}), parameters=GIVEN)
    hidden = {"password": HIDDEN["password"] | {"default": "another"}}
    [warning] = world.plan(hot({}, parameters=hidden), reset_inputs=False).diagnostics
    assert "falls back from ******" in warning.message
