"""A plan skips the nested stacks and groups that cannot change, and that changes no result.

tests/simulation's `nested` scenario covers the ordinary inputs. These are the rarer ones.
"""

import pytest

from stoker.engine import skipping
from stoker.stacks import Observer
from tests.support.full_plans import comparing_plans
from tests.support.world import attr, hot, ref, resource, source_of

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
