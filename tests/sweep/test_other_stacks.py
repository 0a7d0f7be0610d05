"""No stack deletes or replaces what another stack in the state uses."""

import pytest

from stoker.stacks import Options, Refused, TemplateError
from tests.support.world import hot, ref, resource, source_of
from tests.sweep import shared_objects
from tests.sweep.shared_objects import ROUTED, share
from tests.sweep.stacks import NETWORK, server

USER = r"stack app \(resource user\)"


def refused(site, action, match=USER):
    """The action writes nothing, to the cloud or to the stack."""
    before = site.stacks.show(site.name), site.states()
    site.sandbox.requests.clear()
    with pytest.raises((Refused, TemplateError), match=match):
        action()
    assert site.sandbox.requests.writes == []
    assert (site.stacks.show(site.name), site.states()) == before


def port_on(network):
    return hot({"user": resource("OS::Neutron::Port", network=network)})


def with_cidr(cidr):
    return hot(ROUTED | {"subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr=cidr)})


@pytest.mark.parametrize("name", shared_objects.NAMES)
def test_a_used_object_stays_until_its_user_has_gone(site, name):
    template = share(site, name)
    refused(site, site.try_down)
    refused(site, site.foresee)
    refused(site, lambda: site.up(hot({}), allow_data_loss=True))
    refused(site, lambda: site.up(template, replace=["shared"], allow_data_loss=True))
    site.down(name="app")
    site.down()
    assert site.left() == {}


@pytest.mark.parametrize("user", [port_on, lambda id: hot({"user": server([{"network": id}])})])
def test_a_subnet_is_used_by_a_stack_that_names_only_its_network(site, user):
    site.up(hot(ROUTED))
    site.up(user(site.ids()["net"]), name="app")
    refused(site, lambda: site.up(with_cidr("10.6.0.0/24")), f"subnet: .*replaced.*{USER}")


def test_a_router_interface_is_used_by_another_stacks_floating_ip(site, make):
    subnet = make.subnet()
    link = resource("OS::Neutron::RouterInterface", router=ref("router"), subnet=subnet["id"])
    site.up(hot({"router": ROUTED["router"], "link": link}))
    port = make.port(subnet)["id"]
    address = resource("OS::Neutron::FloatingIP", floating_network="public", port_id=port)
    site.up(hot({"user": address}), name="app")
    refused(site, site.try_down)
    refused(site, lambda: site.up(hot({"router": ROUTED["router"]})))


def test_both_ends_may_be_nested(site):
    def nested(template):
        return {"inner.yaml": template, "outer.yaml": hot({"b": resource("inner.yaml")})}

    root = hot({"a": resource("outer.yaml")})
    site.up(root, files=nested(hot(NETWORK)))
    site.up(root, files=nested(port_on(site.ids()["a/b/net"])), name="app")
    refused(site, site.try_down, r"a/b/net is used by stack app \(resource a/b/user\)")
    refused(site, lambda: site.up(hot({})), r"a/b/net: .*stack app \(resource a/b/user\)")


def test_a_saved_plan_is_refused_once_another_stack_uses_what_it_deletes(site):
    site.up(hot(NETWORK))
    _, saved = site.run(site.stacks.save_plan(site.name, source_of(hot({})), Options()))
    site.up(port_on(site.ids()["net"]), name="app")

    async def apply():
        async with site.stacks.prepare_saved(site.name, saved) as pending:
            await pending.apply()

    refused(site, lambda: site.run(apply()))


def test_a_rollback_keeps_what_another_stack_has_begun_to_use(site):
    site.up(hot({}))
    failing = resource("OS::Heat::TestResource", ["subnet"], fail=True)
    assert not site.try_up(hot(NETWORK | {"failing": failing})).ok
    site.up(port_on(site.ids()["net"]), name="app")
    refused(site, site.rollback)


def test_an_automatic_rollback_of_a_stack_that_was_never_complete_keeps_it_too(site):
    template = hot(NETWORK | {"failing": resource("OS::Heat::TestResource", ["subnet"], fail=True)})
    site.try_up(template)
    site.up(port_on(site.ids()["net"]), name="app")
    outcome = site.try_up(template, rollback=True)
    assert "used by stack app" in outcome.failures[-1].message
    assert site.left().keys() == {"network", "subnet", "port"}


def test_a_use_that_begins_while_down_waits_for_consent_stops_it(site):
    site.up(hot(ROUTED))
    user = source_of(port_on(site.ids()["net"]))

    async def race():
        async with site.stacks.prepare_down(site.name) as pending:
            await site.stacks.up("app", user)
            site.sandbox.requests.clear()
            return await pending.apply()

    assert "used by stack app" in site.run(race()).reason
    assert site.sandbox.requests.writes == []


def test_a_stack_of_another_project_counts(new_site, tmp_path):
    state = f"sqlite:///{tmp_path}/state.db"
    site = new_site(state=state)
    admin = type(site.stacks)(
        state, sandbox=site.sandbox, cloud=site.sandbox.credentials("lab-admin")
    )
    flavor = resource("OS::Nova::Flavor", name="shared", ram=512, vcpus=1, disk=1)
    site.run(admin.up("flavors", source_of(hot({"shared": flavor}))))
    user = resource(
        "OS::Nova::Server", image="cirros", flavor="shared", networks=[{"network": "private"}]
    )
    site.up(hot({"user": user}), name="app")
    with pytest.raises(Refused, match=USER):
        site.run(admin.down("flavors"))
    site.run(admin.close())


def test_a_user_that_moves_away_frees_the_object(site):
    share(site, "network by name")
    refused(site, site.try_down)
    site.up(hot({}), name="app")
    site.down()


def test_a_retained_object_may_leave_its_stack(site):
    share(site, "zone by ID")
    site.down(retain=["shared"])
    assert site.drift("app") == []


def test_an_id_that_is_only_noted_and_a_name_that_is_only_alike_are_no_uses(site):
    site.up(hot(NETWORK | {"keys": resource("OS::Nova::KeyPair", name="private")}))
    id = site.ids()["net"]
    notes = {
        "value": resource("OS::Heat::Value", value=id),
        "server": server([{"network": "private"}], name="private", metadata={"net": id}),
    }
    site.up(hot(notes), name="app")
    site.down()


def test_an_unused_subnet_of_a_used_network_can_go(site):
    site.up(hot(NETWORK))
    site.up(port_on(site.ids()["net"]), name="app")
    spare = resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.6.0.0/24")
    site.up(hot(NETWORK | {"spare": spare}))
    site.up(hot(NETWORK))
    assert len(site.left()["subnet"]) == 1


def test_an_object_that_is_gone_can_be_made_again(site, make):
    template = share(site, "key pair")
    make.call("DELETE", "/os-keypairs/deploy", service="compute")
    site.up(template, repair=True, allow_data_loss=True)
    assert site.drift() == []


def test_a_group_keeps_another_stacks_rule_when_its_own_rules_change(site):
    share(site, "security group")
    assert site.drift() == []
    group = resource("OS::Neutron::SecurityGroup", name="shared", rules=[{"protocol": "icmp"}])
    site.up(hot({"shared": group}), repair=True)
    assert site.drift("app") == []


def test_a_sweep_deletes_a_user_first_even_if_it_is_the_older_stack(site):
    site.up(hot({}), name="app")
    site.sleep(5)
    site.up(hot(ROUTED))
    site.up(port_on(site.ids()["net"]), name="app")
    site.sweep(project="demo", stacks=True)
    assert site.stacks.list() == []


_ROUTE = {"destination": "192.0.2.0/24", "nexthop": "10.5.0.9"}


@pytest.mark.parametrize(
    "route",
    [
        lambda id: resource("OS::Neutron::ExtraRoute", router_id=id, **_ROUTE),
        lambda id: resource("OS::Neutron::ExtraRouteSet", router=id, routes=[_ROUTE]),
    ],
)
def test_a_router_interface_is_used_by_another_stacks_route(site, route):
    spare = {
        "subnet2": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.6.0.0/24"),
        "link2": resource(
            "OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet2")
        ),
    }
    site.up(hot(ROUTED | spare))
    site.up(hot({"user": route(site.ids()["router"])}), name="app")
    site.up(hot(ROUTED))
    refused(site, lambda: site.up(hot(NETWORK | {"router": ROUTED["router"]})))
    assert site.drift("app") == []


def test_the_plan_names_another_stacks_port_that_goes_with_an_interface(site):
    leg = resource("OS::Neutron::Port", network=ref("net"))
    site.up(hot(NETWORK | {"user": leg}), name="app")
    port = site.ids("app")["user"]
    link = resource("OS::Neutron::RouterInterface", router=ref("router"), port=port)
    site.up(hot({"router": ROUTED["router"], "link": link}))
    for plan in site.plan(hot({})), site.foresee():
        (warning,) = plan.diagnostics
        assert f"delete {port}, which belongs to stack app" in warning.message
