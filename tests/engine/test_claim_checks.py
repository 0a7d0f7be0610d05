"""A plan reports a resource that asks for something which another resource has."""

import pytest

from stoker.model.errors import TemplateError
from tests.support.compute import server
from tests.support.world import attr, hot, ref, resource


def port(address=None, **properties):
    fixed_ips = {"fixed_ips": [{"ip_address": address}]} if address else {}
    return resource("OS::Neutron::Port", network="private", **fixed_ips, **properties)


def address_of_old(world, **resources):
    is_port = resources["old"]["type"].endswith("Port")
    path = ("fixed_ips", 0, "ip_address") if is_port else ("first_address",)
    return world.up(hot(resources, {"address": attr("old", *path)}))["address"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (port(), port()),
        (port(), port(name="renamed")),
        (server(networks=[{"network": "private"}]),) * 2,
    ],
)
def test_an_address_that_the_cloud_gave_to_a_resource_that_keeps_it_is_refused(
    world, before, after
):
    address = address_of_old(world, old=before)
    with pytest.raises(TemplateError) as refusal:
        world.plan(hot({"old": after, "new": port(address)}))
    [error] = refusal.value.diagnostics
    assert error.message == f"it asks for the address {address}, which the cloud gave to old"


def test_the_address_is_handed_over_if_its_holder_gets_another(world):
    address = address_of_old(world, old=port())
    template = hot({"old": port("10.0.0.251"), "new": port(address)})
    world.up(template)
    assert world.drift() == []


def test_an_address_that_was_freed_by_hand_can_be_taken(world):
    address = address_of_old(world, old=port())
    body = {"port": {"fixed_ips": [{"ip_address": "10.0.0.251"}]}}
    world.sandbox.call("network", "PUT", f"/v2.0/ports/{world.ids()['old']}", body)
    assert world.try_up(hot({"old": port(), "new": port(address)})).ok


def test_a_servers_port_can_ask_for_the_address_that_it_has(world):
    machine = server(networks=[{"network": "private"}, {"port": ref("old")}])
    address = address_of_old(world, old=port(), server=machine)
    assert world.try_up(hot({"old": port(address), "server": machine})).ok


@pytest.mark.parametrize(("target", "warned"), [("a", []), ("b", ["association"])])
def test_a_floating_ip_that_is_bound_to_two_ports_is_a_warning(world, target, warned):
    resources = {
        "a": port(),
        "b": port(),
        "ip": resource("OS::Neutron::FloatingIP", floating_network="public", port_id=ref("a")),
        "association": resource(
            "OS::Neutron::FloatingIPAssociation", floatingip_id=ref("ip"), port_id=ref(target)
        ),
    }
    assert [each.resource for each in world.plan(hot(resources)).diagnostics] == warned
