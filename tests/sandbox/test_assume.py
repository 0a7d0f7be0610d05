"""Assumed objects stand for real objects, and allow everything that a real object might."""

import pytest

from stoker.sandbox import Sandbox
from tests.support.neutron import MISSING, refusal


@pytest.mark.parametrize("name", ["theirs", MISSING])
@pytest.mark.parametrize("kind", sorted(Sandbox.assumable_kinds() - {"trait"}))
def test_every_kind_is_assumed_once_and_joins_the_seed(sandbox, kind, name):
    assert sandbox.assume(kind, name) == sandbox.assume(kind, name)
    assert sandbox.inventory() == {}


def test_an_object_is_found_by_the_name_or_id_given(net, sandbox):
    id = sandbox.assume("security_group", "web")
    assert [group["id"] for group in net.find("security-groups", "name=web")] == [id]
    assert sandbox.assume("network", MISSING) == MISSING
    assert sandbox.assume("network", "public") == net.public["id"]
    id = sandbox.assume("floatingip", "203.0.113.7")
    assert net.show("floatingips", {"id": id})["floating_ip_address"] == "203.0.113.7"
    with pytest.raises(LookupError, match="unicorn"):
        sandbox.assume("unicorn", "a")


@pytest.mark.parametrize("name", ["theirs", "private", "public"])
def test_an_assumed_network_is_routed_and_holds_any_address(net, sandbox, name):
    inside, outside = sandbox.assume("network", name), sandbox.assume("network", "ext")
    subnet_id = sandbox.assume("subnet", "their-subnet")
    for fixed in (
        {"ip_address": "192.168.7.7"},
        {"ip_address": "10.0.0.1"},
        {"subnet_id": subnet_id, "ip_address": "172.16.0.9"},
    ):
        port = net.create("ports", network_id=inside, fixed_ips=[fixed])
        floating = net.create("floatingips", floating_network_id=outside, port_id=port["id"])
        assert floating["fixed_ip_address"] == fixed["ip_address"]
    net.client.clean_up()
    assert sandbox.inventory() == {}


def test_a_template_s_own_subnet_still_needs_its_router(net, sandbox):
    outside, subnet = sandbox.assume("network", "ext"), net.subnet()
    bound = {"floating_network_id": outside, "port_id": net.port(subnet)["id"]}
    assert refusal(net.post("floatingips", **bound))[0] == 404
    net.add_interface({"id": sandbox.assume("router", "theirs")}, subnet_id=subnet["id"])
    assert net.post("floatingips", **bound).status == 201


@pytest.mark.parametrize(
    "attributes",
    [
        {"provider:network_type": "vlan", "provider:physical_network": "datacentre"},
        {"provider:network_type": "geneve"},
        {"mtu": 9000},
        {"availability_zone_hints": ["east"]},
    ],
)
def test_an_assumed_fabric_carries_any_network(open_sandbox, attributes):
    net = open_sandbox(admin=True)
    assert net.post("networks", **attributes).status in (400, 404)
    net.client.transport.sandbox.assume("fabric", "any")
    assert net.post("networks", **attributes).status == 201
