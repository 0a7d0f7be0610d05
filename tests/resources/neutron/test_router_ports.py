"""Neutron deletes a port with the router interface that it was given to."""

import pytest

from stoker.model.errors import TemplateError
from tests.support.world import hot, ref, resource

FIXED, ANY = [{"ip_address": "10.1.0.1"}], [{"subnet": ref("subnet")}]
both_addressings = pytest.mark.parametrize("addresses", [FIXED, ANY], ids=["fixed", "any"])


def stack(addresses, router="left", interface="interface", cidr="10.1.0.0/24"):
    resources = {
        "net": resource("OS::Neutron::Net"),
        "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr=cidr),
        "left": resource("OS::Neutron::Router"),
        "right": resource("OS::Neutron::Router"),
        "leg": resource("OS::Neutron::Port", network=ref("net"), fixed_ips=addresses),
    }
    if interface:
        link = resource("OS::Neutron::RouterInterface", router=ref(router), port=ref("leg"))
        resources[interface] = link
    return hot(resources)


BOTH = {"leg": "replace", "interface": "replace"}
CHANGES = {
    "on demand": ({}, ["interface"], BOTH),
    "the port on demand": ({}, ["leg"], BOTH),
    "another router": ({"router": "right"}, [], BOTH),
    "its router on demand": ({}, ["left"], BOTH | {"left": "replace"}),
    "a wider subnet": ({"cidr": "10.1.0.0/23"}, [], BOTH | {"subnet": "replace"}),
    "renamed": ({"interface": "link"}, [], BOTH | {"interface": "delete", "link": "create"}),
    "taken out": ({"interface": None}, [], BOTH | {"interface": "delete"}),
}
every_change = pytest.mark.parametrize("change", CHANGES.values(), ids=list(CHANGES))


def go_through(world, addresses, change):
    edits, forced, expected = change
    world.up(stack(addresses))
    template = stack(addresses, **edits)
    plan = world.plan(template, replace=forced)
    assert {each.resource: each.action for each in plan.changes} == expected
    assert plan.diagnostics == []
    world.up(template, replace=forced)
    assert (world.drift(), world.changes(template)) == ([], {})
    world.down()


@both_addressings
@every_change
def test_one_up_makes_the_port_again(world, addresses, change):
    go_through(world, addresses, change)
    assert world.sandbox.requests.refused_writes == []
    assert "port" not in world.sandbox.inventory()


@pytest.mark.lab
@pytest.mark.timeout(300)
@pytest.mark.parametrize(("addresses", "change"), [(FIXED, "on demand"), (ANY, "another router")])
def test_on_the_lab(lab_world, addresses, change):
    go_through(lab_world, addresses, CHANGES[change])


def test_the_plan_says_why_the_port_is_replaced(world):
    world.up(stack(FIXED))
    notes = {each.resource: each.note for each in world.plan(stack(FIXED, "right")).changes}
    assert notes["leg"] == "the cloud deletes it with interface, so it is created again"


def test_the_port_stays_while_its_interface_is_left_out_of_the_run(world):
    world.up(stack(FIXED))
    assert world.changes(stack(FIXED, "right"), only=["leg"]) == {}


@both_addressings
@pytest.mark.parametrize("path", ["/ports$", "add_router_interface", "remove_router_interface"])
@pytest.mark.parametrize("back", [False, True])
def test_a_move_that_fails_can_be_finished_or_rolled_back(world, addresses, path, back):
    world.up(stack(addresses))
    world.sandbox.faults.inject("error_before", path=path, when=lambda r: r.is_write, times=1000)
    assert not world.try_up(stack(addresses, "right")).ok
    world.sandbox.faults.stop()
    assert (world.rollback() if back else world.try_up(stack(addresses, "right"))).ok
    (port,) = world.sandbox.inventory()["port"]
    ids = world.ids()
    assert port["id"] == ids["leg"]
    assert port["device_id"] in ({ids["left"], ids["right"]} if back else {ids["right"]})
    assert world.drift() == []


def test_the_plan_refuses_to_move_a_port_that_the_stack_could_not_make_again(world):
    world.up(stack(FIXED, interface=None), name="base")
    ids = world.ids("base")

    def link(router):
        kind = "OS::Neutron::RouterInterface"
        return hot({"interface": resource(kind, router=ids[router], port=ids["leg"])})

    world.up(link("left"))
    with pytest.raises(TemplateError, match="deletes a port with its interface"):
        world.plan(link("right"))


def two_networks(prefix, *names):
    """Their ranges overlap, so a router can be on only one at a time."""
    resources = {}
    for name, cidr in zip(names, ("10.1.0.0/24", "10.1.0.0/23"), strict=True):
        resources[name] = resource("OS::Neutron::Net", name=f"{prefix}-{name}")
        resources[f"{name}_subnet"] = resource(
            "OS::Neutron::Subnet", network=ref(name), cidr=cidr, name=f"{prefix}-{name}_subnet"
        )
    return resources


def move_between_overlapping_ends(world, is_own):
    networks = two_networks(world.name, "a", "b")
    if not is_own:
        world.up(hot(networks), name=f"{world.name}-networks")

    def named(name):
        return ref(name) if is_own else f"{world.name}-{name}"

    ends = [("port", "a"), ("port", "a"), ("port", "b"), ("subnet", "a_subnet")]
    for number, (kind, name) in enumerate([*ends, ("subnet", "b_subnet"), ("port", "b")]):
        resources = {"router": resource("OS::Neutron::Router"), **(networks if is_own else {})}
        end = named(name)
        if kind == "port":
            resources[f"leg{number}"] = resource("OS::Neutron::Port", network=end)
            end = ref(f"leg{number}")
        link = resource("OS::Neutron::RouterInterface", router=ref("router"), **{kind: end})
        template = hot(resources | {"interface": link})
        world.up(template)
        assert world.changes(template) == {}
    world.down()


@pytest.mark.parametrize("is_own", [True, False], ids=["own networks", "foreign networks"])
def test_an_interface_moves_to_an_overlapping_range_that_its_port_does_not_name(world, is_own):
    move_between_overlapping_ends(world, is_own)
    assert world.sandbox.requests.refused_writes == []


@pytest.mark.full
@pytest.mark.lab
@pytest.mark.timeout(600)
@pytest.mark.parametrize("is_own", [True, False], ids=["own networks", "foreign networks"])
def test_an_interface_moves_to_an_overlapping_range_on_the_lab(lab_world, is_own):
    move_between_overlapping_ends(lab_world, is_own)


def test_ports_that_name_no_subnet_share_a_router_with_other_interfaces(world):
    template = stack(None)
    world.up(template)
    before = world.ids()
    template["resources"] |= {
        "other_leg": resource("OS::Neutron::Port", network="private"),
        "other": resource(
            "OS::Neutron::RouterInterface", router=ref("left"), port=ref("other_leg")
        ),
    }
    assert world.changes(template) == {"other_leg": "create", "other": "create"}
    world.up(template)
    assert world.ids().items() > before.items()
