"""No stack deletes or replaces an object that another stack in the state uses."""

import pytest

from stoker.stacks import Options, Refused, TemplateError
from tests.support import shared_objects
from tests.support.shared_objects import ROUTED, share
from tests.support.teardown_stacks import NETWORK, server
from tests.support.world import hot, ref, resource, source_of

USER = r"stack app \(resource user\)"


def refused(world, action, match=USER):
    """The action writes nothing, to the cloud or to the stack."""
    before = world.stacks.show(world.name), world.states()
    world.sandbox.requests.clear()
    with pytest.raises((Refused, TemplateError), match=match):
        action()
    assert world.sandbox.requests.writes == []
    assert (world.stacks.show(world.name), world.states()) == before


def port_on(network):
    return hot({"user": resource("OS::Neutron::Port", network=network)})


def with_cidr(cidr):
    return hot(ROUTED | {"subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr=cidr)})


@pytest.mark.parametrize("name", shared_objects.NAMES)
def test_a_used_object_stays_until_its_user_has_gone(world, name):
    template = share(world, name)
    refused(world, world.try_down)
    refused(world, world.plan_down)
    refused(world, lambda: world.up(hot({}), allow_data_loss=True))
    refused(world, lambda: world.up(template, replace=["shared"], allow_data_loss=True))
    world.down(name="app")
    world.down()
    assert world.left() == {}


@pytest.mark.parametrize("user", [port_on, lambda id: hot({"user": server([{"network": id}])})])
def test_a_subnet_is_used_by_a_stack_that_names_only_its_network(world, user):
    world.up(hot(ROUTED))
    world.up(user(world.ids()["net"]), name="app")
    refused(world, lambda: world.up(with_cidr("10.6.0.0/24")), f"subnet: .*replaced.*{USER}")


def test_a_router_interface_is_used_by_another_stacks_floating_ip(world, create):
    subnet = create.subnet()
    link = resource("OS::Neutron::RouterInterface", router=ref("router"), subnet=subnet["id"])
    world.up(hot({"router": ROUTED["router"], "link": link}))
    port = create.port(subnet)["id"]
    address = resource("OS::Neutron::FloatingIP", floating_network="public", port_id=port)
    world.up(hot({"user": address}), name="app")
    refused(world, world.try_down)
    refused(world, lambda: world.up(hot({"router": ROUTED["router"]})))


def test_both_ends_may_be_nested(world):
    def nested(template):
        return {"inner.yaml": template, "outer.yaml": hot({"b": resource("inner.yaml")})}

    root = hot({"a": resource("outer.yaml")})
    world.up(root, files=nested(hot(NETWORK)))
    world.up(root, files=nested(port_on(world.ids()["a/b/net"])), name="app")
    refused(world, world.try_down, r"a/b/net is used by stack app \(resource a/b/user\)")
    refused(world, lambda: world.up(hot({})), r"a/b/net: .*stack app \(resource a/b/user\)")


def test_a_saved_plan_is_refused_once_another_stack_uses_what_it_deletes(world):
    world.up(hot(NETWORK))
    _, saved = world.run(world.stacks.save_plan(world.name, source_of(hot({})), Options()))
    world.up(port_on(world.ids()["net"]), name="app")

    async def apply():
        async with world.stacks.prepare_saved(world.name, saved) as pending:
            await pending.apply()

    refused(world, lambda: world.run(apply()))


def test_a_rollback_keeps_what_another_stack_has_begun_to_use(world):
    world.up(hot({}))
    failing = resource("OS::Heat::TestResource", ["subnet"], fail=True)
    assert not world.try_up(hot(NETWORK | {"failing": failing})).ok
    world.up(port_on(world.ids()["net"]), name="app")
    refused(world, world.rollback)


def test_an_automatic_rollback_of_a_stack_that_was_never_complete_keeps_it_too(world):
    template = hot(NETWORK | {"failing": resource("OS::Heat::TestResource", ["subnet"], fail=True)})
    world.try_up(template)
    world.up(port_on(world.ids()["net"]), name="app")
    outcome = world.try_up(template, rollback=True)
    assert "used by stack app" in outcome.failures[-1].message
    assert world.left().keys() == {"network", "subnet", "port"}


def test_a_use_that_begins_while_down_waits_for_consent_stops_it(world):
    world.up(hot(ROUTED))
    user = source_of(port_on(world.ids()["net"]))

    async def race():
        async with world.stacks.prepare_down(world.name) as pending:
            await world.stacks.up("app", user)
            world.sandbox.requests.clear()
            return await pending.apply()

    assert "used by stack app" in world.run(race()).reason
    assert world.sandbox.requests.writes == []


def test_a_stack_of_another_project_counts(new_sweep_world, tmp_path):
    state = f"sqlite:///{tmp_path}/state.db"
    world = new_sweep_world(state=state)
    admin = type(world.stacks)(
        state, sandbox=world.sandbox, cloud=world.sandbox.credentials("lab-admin")
    )
    flavor = resource("OS::Nova::Flavor", name="shared", ram=512, vcpus=1, disk=1)
    world.run(admin.up("flavors", source_of(hot({"shared": flavor}))))
    user = resource(
        "OS::Nova::Server", image="cirros", flavor="shared", networks=[{"network": "private"}]
    )
    world.up(hot({"user": user}), name="app")
    with pytest.raises(Refused, match=USER):
        world.run(admin.down("flavors"))
    world.run(admin.close())


def test_another_project_may_begin_and_end_a_hidden_use_in_a_nested_stack(world):
    admin = type(world.stacks)(
        world.store, sandbox=world.sandbox, cloud=world.sandbox.credentials("lab-admin")
    )

    def use(network):
        inner = port_on({"get_param": "net"})
        inner["parameters"] = {"net": {"type": "string", "hidden": True}}
        root = hot({"a": resource("inner.yaml", net=network)})
        assert world.run(admin.up("app", source_of(root, files={"inner.yaml": inner}))).ok

    world.up(hot(NETWORK))
    use("public")
    world.plan_down()
    use(world.ids()["net"])
    refused(world, world.plan_down, r"net is used by stack app \(resource a/user\)")
    use("public")
    world.down()
    world.run(admin.close())


def test_a_user_that_moves_away_frees_the_object(world):
    share(world, "network by name")
    refused(world, world.try_down)
    world.up(hot({}), name="app")
    world.down()


def test_a_retained_object_may_leave_its_stack(world):
    share(world, "zone by ID")
    world.down(retain=["shared"])
    assert world.drift("app") == []


def test_an_id_that_is_only_noted_and_a_name_that_is_only_alike_are_no_uses(world):
    world.up(hot(NETWORK | {"keys": resource("OS::Nova::KeyPair", name="private")}))
    id = world.ids()["net"]
    notes = {
        "value": resource("OS::Heat::Value", value=id),
        "server": server([{"network": "private"}], name="private", metadata={"net": id}),
    }
    world.up(hot(notes), name="app")
    world.down()


def test_an_unused_subnet_of_a_used_network_can_go(world):
    world.up(hot(NETWORK))
    world.up(port_on(world.ids()["net"]), name="app")
    spare = resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.6.0.0/24")
    world.up(hot(NETWORK | {"spare": spare}))
    world.up(hot(NETWORK))
    assert len(world.left()["subnet"]) == 1


def test_an_object_that_is_gone_can_be_made_again(world, create):
    template = share(world, "key pair")
    create.call("DELETE", "/os-keypairs/deploy", service="compute")
    world.up(template, repair=True, allow_data_loss=True)
    assert world.drift() == []


def test_a_group_keeps_another_stacks_rule_when_its_own_rules_change(world):
    share(world, "security group")
    assert world.drift() == []
    group = resource("OS::Neutron::SecurityGroup", name="shared", rules=[{"protocol": "icmp"}])
    world.up(hot({"shared": group}), repair=True)
    assert world.drift("app") == []


def test_a_sweep_deletes_a_user_first_even_if_it_is_the_older_stack(world):
    world.up(hot({}), name="app")
    world.sleep(5)
    world.up(hot(ROUTED))
    world.up(port_on(world.ids()["net"]), name="app")
    world.sweep(project="demo", stacks=True)
    assert world.stacks.list() == []


_ROUTE = {"destination": "192.0.2.0/24", "nexthop": "10.5.0.9"}


@pytest.mark.parametrize(
    "route",
    [
        lambda id: resource("OS::Neutron::ExtraRoute", router_id=id, **_ROUTE),
        lambda id: resource("OS::Neutron::ExtraRouteSet", router=id, routes=[_ROUTE]),
    ],
)
def test_a_router_interface_is_used_by_another_stacks_route(world, route):
    spare = {
        "subnet2": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.6.0.0/24"),
        "link2": resource(
            "OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet2")
        ),
    }
    world.up(hot(ROUTED | spare))
    world.up(hot({"user": route(world.ids()["router"])}), name="app")
    world.up(hot(ROUTED))
    refused(world, lambda: world.up(hot(NETWORK | {"router": ROUTED["router"]})))
    assert world.drift("app") == []


def test_the_plan_names_another_stacks_port_that_goes_with_an_interface(world):
    leg = resource("OS::Neutron::Port", network=ref("net"))
    world.up(hot(NETWORK | {"user": leg}), name="app")
    port = world.ids("app")["user"]
    link = resource("OS::Neutron::RouterInterface", router=ref("router"), port=port)
    world.up(hot({"router": ROUTED["router"], "link": link}))
    for plan in world.plan(hot({})), world.plan_down():
        (warning,) = plan.diagnostics
        assert f"delete {port}, which belongs to stack app" in warning.message
