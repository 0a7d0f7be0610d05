"""A plan skips the nested stacks and groups that cannot change, and that changes no result.

tests/simulation's `nested` scenario covers the ordinary inputs. These are the rarer ones.
"""

import json
from dataclasses import replace

import pytest

from stoker.engine import skipping
from stoker.model.scope import NestedUpdate
from stoker.stacks import Observer, TemplateError
from tests.support.full_plans import comparing_plans
from tests.support.world import attr, hot, ref, resource, source_of, unknown_value

VALUE = resource("OS::Heat::Value", value="same")


@pytest.fixture
def compared():
    """`count` is the number of plans so far that skipped a scope."""
    with comparing_plans() as comparisons:
        yield comparisons


def nest(resources, outputs=None, *, beside=None, root_outputs=None, **given):
    root = hot({"inner": resource("inner.yaml"), **(beside or {})}, root_outputs)
    return source_of(root, files={"inner.yaml": hot(resources, outputs)}, **given)


def test_an_unchanged_nested_stack_is_skipped_and_keeps_its_resources(world, compared):
    net = resource("OS::Neutron::Net")
    source = nest({"net": net}, {"id": ref("net")}, root_outputs={"id": attr("inner", "id")})
    outputs, ids = world.up(source), world.ids()
    assert world.up(source) == outputs == {"id": ids["inner/net"]}
    assert (world.ids(), compared.count) == (ids, 1)


def test_an_edit_of_the_root_template_leaves_a_nested_stack_skipped(world, compared):
    world.up(nest({"value": VALUE}))
    assert world.changes(nest({"value": VALUE}, beside={"new": VALUE})) == {"new": "create"}
    assert compared.count == 1


def test_a_change_in_the_cloud_is_planned_with_every_scope(world, compared):
    """The new port takes the address of a port that a skipped scope would hide."""
    net = {
        "net": resource("OS::Neutron::Net"),
        "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.0.0.0/24"),
    }
    address = [{"ip_address": "10.0.0.9"}]
    inner = net | {"port": resource("OS::Neutron::Port", network=ref("net"), fixed_ips=address)}
    world.up(nest(inner, {"net": ref("net")}))
    rival = resource("OS::Neutron::Port", network=attr("inner", "net"), fixed_ips=address)
    plan = world.plan(nest(inner, {"net": ref("net")}, beside={"rival": rival}))
    assert "only one can have it" in str(plan.diagnostics)
    assert compared.count == 0


def test_a_new_reader_of_an_inner_resource_gets_its_attribute(world, compared):
    inner = {"net": resource("OS::Neutron::Net", name="inside")}
    world.up(nest(inner))
    outputs = {"name": attr("inner", "resource.net.name"), "id": attr("inner", "resource.net")}
    assert world.up(nest(inner, root_outputs=outputs)) == {
        "name": "inside",
        "id": world.ids()["inner/net"],
    }
    assert compared.count == 1


def test_a_warning_inside_a_nested_stack_is_repeated(world, compared):
    source = nest({"test": resource("OS::Heat::TestResource", client_name="nova")})
    world.up(source)
    assert "no service is polled" in str(world.plan(source).diagnostics)


def test_a_type_that_every_update_replaces_is_replaced(world, compared):
    port = resource("OS::Neutron::Port", network=ref("net"), replacement_policy="REPLACE_ALWAYS")
    source = nest({"net": resource("OS::Neutron::Net"), "port": port})
    world.up(source)
    assert world.changes(source) == {"inner/port": "replace"}


@pytest.mark.parametrize(
    "inner",
    [
        {"time": resource("OS::Heat::Value", value={"yaql": {"expression": "str(now().year)"}})},
        {"key": resource("OS::Barbican::Secret", payload="x", expiration="2999-01-01")},
    ],
)
def test_a_nested_stack_that_depends_on_the_time_is_not_skipped(world, compared, inner):
    world.up(nest(inner))
    assert (world.changes(nest(inner)), compared.count) == ({}, 0)


def test_a_failed_output_is_tried_again(world, compared):
    source = nest({"value": VALUE}, {"bad": {"str_split": [",", attr("value", "value"), 5]}})
    world.try_up(source)
    world.try_up(source)
    assert (world.states()["inner/value"], compared.count) == ("CREATE_COMPLETE", 0)


def test_a_hook_pauses_an_unchanged_resource(world, compared):
    hooks = {"resource_registry": {"resources": {"inner": {"value": {"hooks": "pre-update"}}}}}
    source = nest({"value": VALUE}, environment=hooks)
    world.up(source)
    reasons = []

    class Reasons(Observer):
        def event(self, event):
            reasons.append(event.reason)

    assert not world.try_up(source, timeout=5, observer=Reasons()).ok
    assert any("pre-update" in reason for reason in reasons)


def test_a_group_finds_its_launch_configuration_in_a_skipped_scope(world, compared):
    kind = "AWS::AutoScaling::LaunchConfiguration"
    inner = {"launch": resource(kind, ImageId="cirros", InstanceType="m1.tiny")}

    def source(size):
        group = resource(
            "OS::Heat::InstanceGroup",
            AvailabilityZones=["nova"],
            LaunchConfigurationName=attr("inner", "launch"),
            Size=size,
        )
        return nest(inner, {"launch": ref("launch")}, beside={"group": group})

    world.up(source(1))
    assert world.changes(source(1)) == {}
    world.up(source(2))
    assert sum(path.startswith("group/") for path in world.ids()) == 2
    assert compared.count == 1


def test_another_version_of_stoker_evaluates_every_scope_once(world, compared, monkeypatch):
    source = nest({"value": VALUE})
    world.up(source)
    monkeypatch.setattr(skipping, "_code_digest", lambda: "another")
    world.up(source)
    assert compared.count == 0
    world.up(source)
    assert compared.count == 1


def test_a_nested_output_that_changes_from_true_to_1_is_stored(world):
    for value in (True, 1):
        source = nest({}, {"flag": value})
        world.up(source)
        assert world.plan(source).outputs == []


def two_deep(leaf, root=None, **given):
    """The path of the template `leaf` is inner/leaf."""
    files = {"inner.yaml": hot({"leaf": resource("leaf.yaml")}), "leaf.yaml": leaf}
    return source_of(root or hot({"inner": resource("inner.yaml")}), files=files, **given)


def stored(world, path):
    (stack,) = world.store.stacks(name=world.name)
    return next(instance for instance in world.store.instances(stack.id) if instance.path == path)


def test_a_repeated_update_of_a_deep_nested_stack_is_recorded(world, compared):
    source = replace(two_deep(hot({"value": VALUE})), nested_updates={"inner/leaf": NestedUpdate()})
    world.up(source)
    for _ in range(2):
        world.sleep(60)
        started = world.now()
        world.up(source)
        assert stored(world, "inner/leaf").updated_at >= started


def test_a_default_that_is_merged_in_another_way_reaches_a_deep_nested_stack(world, compared):
    """The root template's type for a parameter decides how the environments' defaults merge."""
    leaf = hot(
        {"value": resource("OS::Heat::Value", value={"get_param": "names"})},
        parameters={"names": {"type": "comma_delimited_list"}},
    )
    environments = {
        f"{name}.yaml": json.dumps(
            {
                "parameter_defaults": {"names": name},
                "parameter_merge_strategies": {"names": "merge"},
            }
        )
        for name in "ab"
    }

    def source(type):
        root = hot({"inner": resource("inner.yaml")}, parameters={"names": {"type": type}})
        bare = two_deep(leaf, root)
        return replace(bare, files=bare.files | environments, environments=list(environments))

    world.up(source("string"))
    assert world.changes(source("comma_delimited_list")) == {"inner/leaf/value": "update"}


def test_a_hidden_default_of_a_deep_nested_stack_stays_a_known_secret(world):
    """The state has only the password's hash. A compared plan would itself find the password."""
    hashed = {"digest": ["sha256", {"get_param": "password"}]}
    leaf = hot(
        {"hash": resource("OS::Heat::Value", value=hashed)},
        parameters={"password": {"type": "string", "hidden": True, "default": "c0rrect-h0rse"}},
    )
    world.up(two_deep(leaf))
    lost = resource("OS::Heat::TestResource", fail=True)
    root = hot({"inner": resource("inner.yaml"), "c0rrect-h0rse": lost})
    outcome = world.try_up(two_deep(leaf, root))
    assert "Test Resource failed ******" in outcome.failures[0].message


def test_an_inline_template_that_becomes_secret_is_masked(world, compared):
    text = json.dumps(hot({"value": resource("OS::Heat::Value", value="c0rrect-h0rse")}))

    def source(hidden):
        parameters = {
            "text": {"type": "string", "hidden": hidden, "default": text},
            "password": {"type": "string", "hidden": True, "default": "c0rrect-h0rse"},
        }
        stack = resource("OS::Heat::Stack", template={"get_param": "text"})
        inner = hot({"leaf": stack}, parameters=parameters)
        return source_of(hot({"inner": resource("inner.yaml")}), files={"inner.yaml": inner})

    world.up(source(hidden=False))
    world.up(source(hidden=True))
    assert "c0rrect-h0rse" not in repr(stored(world, "inner/leaf/value").properties)


def test_a_name_that_only_the_run_knows_means_the_resource_in_a_skipped_scope(world, compared):
    inner = {"net": resource("OS::Neutron::Net", name="n")}
    world.up(hot({"net": resource("OS::Neutron::Net", name="n")}), name="other")
    world.up(nest(inner))
    port = resource("OS::Neutron::Port", "inner", network=attr("name", "value"))
    beside = {"name": unknown_value("n"), "port": port}
    outputs = world.up(nest(inner, beside=beside, root_outputs={"id": attr("port", "network_id")}))
    assert outputs == {"id": world.ids()["inner/net"]}


def test_a_skipped_scope_counts_towards_the_limit_on_resources(world, monkeypatch):
    monkeypatch.setenv("STOKER_MAX_RESOURCES", "12")
    absent = {f"absent{n}": VALUE | {"condition": False} for n in range(5)}
    files = {"deep.yaml": hot(absent), "inner.yaml": hot({"deep": resource("deep.yaml")})}

    def source(count):
        group = resource("OS::Heat::ResourceGroup", count=count, resource_def=VALUE)
        return source_of(hot({"inner": resource("inner.yaml"), "group": group}), files=files)

    world.up(source(1))
    with pytest.raises(TemplateError, match="more than 12 resources"):
        world.plan(source(7))
