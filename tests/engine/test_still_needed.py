"""A plan refuses to take away an object that an unchanged resource of the stack still uses."""

import pytest

from stoker.model.errors import TemplateError
from tests.support.compute import server
from tests.support.world import hot, ref, resource

ROUTER = "OS::Neutron::Router"
STACK = {
    "net": resource("OS::Neutron::Net"),
    "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.5.0.0/24"),
    "group": resource("OS::Neutron::SecurityGroup", name="web"),
    "port": resource("OS::Neutron::Port", network=ref("net"), security_groups=["web"]),
}
ROUTED = STACK | {
    "router": resource(ROUTER, external_gateway_info={"network": "public"}),
    "interface": resource(
        "OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")
    ),
    "ip": resource("OS::Neutron::FloatingIP", floating_network="public", port_id=ref("port")),
}
ASSOCIATED = ROUTED | {
    "ip": resource("OS::Neutron::FloatingIP", floating_network="public"),
    "link": resource(
        "OS::Neutron::FloatingIPAssociation", floatingip_id=ref("ip"), port_id=ref("port")
    ),
}
NO_GATEWAY = {"router": resource(ROUTER)}


def edited(resources, edits):
    return hot({name: each for name, each in (resources | edits).items() if each})


@pytest.mark.parametrize(
    ("before", "edits", "holder"),
    [
        (STACK, {"subnet": None}, "port"),
        (STACK, {"group": None}, "port"),
        (ROUTED, {"interface": None}, "ip"),
        (ASSOCIATED, {"interface": None}, "ip"),
        (ROUTED, NO_GATEWAY, "ip"),
        (ASSOCIATED, NO_GATEWAY, "ip"),
        (STACK | {"port": server(networks=[{"network": ref("net")}])}, {"subnet": None}, "port"),
    ],
)
def test_the_plan_names_the_resource_that_needs_it(world, before, edits, holder):
    world.up(hot(before))
    with pytest.raises(TemplateError, match=f"still used by {holder}"):
        world.plan(edited(before, edits))


@pytest.mark.parametrize(
    ("before", "edits"),
    [
        (ASSOCIATED, {"interface": None, "link": None}),
        (ASSOCIATED, NO_GATEWAY | {"link": None}),
        (ROUTED, NO_GATEWAY | {"ip": ASSOCIATED["ip"]}),
        (STACK, {"group": None, "port": resource("OS::Neutron::Port", network=ref("net"))}),
    ],
)
def test_it_goes_if_the_same_update_frees_it(world, before, edits):
    world.up(hot(before))
    world.up(edited(before, edits))
    assert world.drift() == []


def test_a_trunks_parent_and_subport_change_places(world):
    def trunk(parent, child):
        sub_ports = [{"port": ref(child), "segmentation_type": "vlan", "segmentation_id": 5}]
        link = resource("OS::Neutron::Trunk", port=ref(parent), sub_ports=sub_ports)
        return hot(STACK | {"other": STACK["port"], "trunk": link})

    world.up(trunk("port", "other"))
    world.up(trunk("other", "port"))
    assert world.drift() == []


def test_a_server_that_makes_way_for_a_new_subnet_gets_a_new_address(world):
    before = STACK | {"server": server(networks=[{"network": ref("net")}])}
    world.up(hot(before))
    subnet = resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.6.0.0/24")
    changes = world.plan(edited(before, {"subnet": subnet})).changes
    assert ["downtime", "new_address"] in [c.harms for c in changes if c.resource == "server"]


def test_resources_that_swap_their_names_are_both_shown_as_deleted_first(world):
    def named(*names):
        keys = [resource("OS::Nova::KeyPair", name=n, save_private_key=True) for n in names]
        return hot(dict(zip("ab", keys, strict=True)))

    world.up(named("x", "y"))
    assert [each.replacement for each in world.plan(named("y", "x")).changes] == [
        "delete-first"
    ] * 2
