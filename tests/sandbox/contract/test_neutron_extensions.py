"""Trunks, QoS, subnet pools, RBAC, provider networks, segments and metering."""

import pytest

from tests.support.neutron import Neutron, refusal

FORBIDDEN = (403, "PolicyNotAuthorized")


@pytest.fixture
def net(cloud):
    return Neutron(cloud)


@pytest.fixture
def admin_net(admin):
    return Neutron(admin)


def vlan(port, number):
    return [{"port_id": port["id"], "segmentation_type": "vlan", "segmentation_id": number}]


def test_a_subport_may_not_have_a_larger_mtu_than_its_trunk(net):
    small, large = (net.create("networks", mtu=mtu) for mtu in (1300, 1400))
    parent, child = (net.create("ports", network_id=each["id"]) for each in (small, large))
    trunk = net.create("trunks", port_id=parent["id"])
    reply = net.act("trunks", trunk, "add_subports", sub_ports=vlan(child, 5))
    assert refusal(reply) == (409, "SubPortMtuGreaterThanTrunkPortMtu")


def test_a_trunk_blocks_deleting_its_ports(net, admin_net):
    subnet = net.subnet()
    parent, child, other = (net.port(subnet) for _ in range(3))
    trunk = net.create("trunks", port_id=parent["id"], sub_ports=vlan(child, 5))
    assert net.show("ports", parent)["trunk_details"]["trunk_id"] == trunk["id"]
    for subports, expected in [
        (vlan(other, 5), (409, "DuplicateSubPort")),
        (vlan(child, 6), (409, "TrunkPortInUse")),
        (vlan(parent, 7), (409, "ParentPortInUse")),
        (vlan(other, 5000), (400, "InvalidInput")),
    ]:
        assert refusal(net.act("trunks", trunk, "add_subports", sub_ports=subports)) == expected
    net.update("trunks", trunk, admin_state_up=False)
    assert refusal(net.delete("trunks", trunk)) == (409, "TrunkDisabled")
    net.update("trunks", trunk, admin_state_up=True)
    assert refusal(net.delete("ports", parent)) == (409, "PortInUseAsTrunkParent")
    assert refusal(net.delete("ports", child)) == (409, "PortInUseAsSubPort")
    reply = net.act("trunks", trunk, "remove_subports", sub_ports=vlan(child, 5))
    assert reply.json["sub_ports"] == []

    admin_net.update("ports", parent, **{"binding:host_id": "a"})
    reply = net.delete("trunks", trunk)
    admin_net.update("ports", parent, **{"binding:host_id": ""})
    assert refusal(reply) == (409, "TrunkInUse")


def test_qos_is_for_admins_and_rules_must_agree(net, admin_net):
    assert refusal(net.post("qos/policies")) == FORBIDDEN
    policy = admin_net.create("qos/policies", project_id=net.project_id)
    path = f"qos/policies/{policy['id']}"
    limit = admin_net.create(f"{path}/bandwidth_limit_rules", max_kbps=10)
    assert refusal(admin_net.post(f"{path}/bandwidth_limit_rules", max_kbps=9)) == (
        409,
        "QoSRulesConflict",
    )
    reply = admin_net.post(f"{path}/minimum_bandwidth_rules", min_kbps=50)
    assert refusal(reply) == (409, "QoSRuleParameterConflict")
    assert net.show("qos/policies", policy)["rules"] == [
        limit | {"type": "bandwidth_limit", "qos_policy_id": policy["id"]}
    ]
    net.create("networks", qos_policy_id=policy["id"])
    assert refusal(admin_net.delete("qos/policies", policy)) == (409, "QosPolicyInUse")


def test_a_subnet_pool_allocates_prefixes(net):
    scope = net.create("address-scopes", ip_version=4)
    scoped = {"name": "pool", "address_scope_id": scope["id"]}
    pool = net.create(
        "subnetpools", prefixes=["10.8.0.0/16", "10.9.0.0/16"], default_prefixlen=24, **scoped
    )
    assert pool["prefixes"] == ["10.8.0.0/15"]
    assert [pool[f"{name}_prefixlen"] for name in ("min", "default", "max")] == ["8", "24", "32"]
    reply = net.post("subnetpools", prefixes=["10.8.0.0/17"], **scoped)
    assert refusal(reply) == (409, "AddressScopePrefixConflict")
    usual = {
        "network_id": net.create("networks")["id"],
        "ip_version": 4,
        "subnetpool_id": pool["id"],
    }
    assert net.create("subnets", **usual)["cidr"] == "10.8.0.0/24"
    assert net.create("subnets", **usual, prefixlen=26)["cidr"] == "10.8.1.0/26"
    assert net.create("subnets", **usual, gateway_ip=None)["gateway_ip"] is None
    assert refusal(net.post("subnets", **usual, prefixlen=9)) == (500, "SubnetAllocationError")
    reply = net.put("subnetpools", pool, prefixes=["10.8.0.0/16"])
    assert refusal(reply) == (400, "IllegalSubnetPoolPrefixUpdate")
    assert refusal(net.delete("subnetpools", pool)) == (400, "SubnetPoolDeleteError")
    assert refusal(net.delete("address-scopes", scope)) == (409, "AddressScopeInUse")


def test_rbac_lets_another_project_create_plain_ports(net, alt):
    subnet, guest = net.subnet(), Neutron(alt)
    network = {"id": subnet["network_id"]}
    share = {"object_type": "network", "object_id": network["id"], "action": "access_as_shared"}
    assert refusal(net.post("rbac-policies", **share, target_tenant="*")) == FORBIDDEN
    assert net.post("rbac-policies", **share, target_tenant="a name").status == 400
    policy = net.create("rbac-policies", **share, target_tenant=alt.project_id)
    assert guest.show("networks", network)["shared"] is True
    assert net.show("networks", network)["shared"] is False
    reply = guest.post("ports", network_id=network["id"], fixed_ips=[{"ip_address": "10.1.0.9"}])
    assert refusal(reply) == FORBIDDEN
    port = guest.port(subnet)
    assert refusal(net.delete("rbac-policies", policy)) == (409, "RbacPolicyInUse")
    assert refusal(net.put("ports", port, name="mine")) == FORBIDDEN
    assert net.delete("ports", port).status == 204


def test_provider_networks_take_a_segment_each(admin_net, cloud):
    flat = {"provider:network_type": "flat", "provider:physical_network": cloud.unique()}
    assert admin_net.create("networks", **flat)["mtu"] == 1500
    assert refusal(admin_net.post("networks", **flat)) == (409, "FlatNetworkInUse")
    for type in ("vlan", "vxlan", "gre"):
        reply = admin_net.post("networks", **flat | {"provider:network_type": type})
        assert refusal(reply) == (400, "InvalidInput")


def test_a_routed_network_defers_addresses(net, admin_net):
    network = admin_net.create("networks")
    tunnel = {"network_id": network["id"], "network_type": "vxlan"}
    assert refusal(net.post("segments", **tunnel)) == FORBIDDEN
    segment = admin_net.create("segments", **tunnel)
    assert len(admin_net.show("networks", network)["segments"]) == 2
    subnet = admin_net.subnet(network=network, segment_id=segment["id"])
    assert admin_net.port(subnet)["ip_allocation"] == "deferred"
    assert refusal(admin_net.delete("segments", segment)) == (409, "SegmentInUse")


def test_metering_rules_may_not_overlap(net, admin_net):
    assert refusal(net.post("metering/metering-labels")) == FORBIDDEN
    usual = {
        "metering_label_id": admin_net.create("metering/metering-labels")["id"],
        "direction": "ingress",
    }
    admin_net.create("metering/metering-label-rules", **usual, remote_ip_prefix="10.0.0.0/24")
    reply = admin_net.post("metering/metering-label-rules", **usual, remote_ip_prefix="10.0.0.0/25")
    assert refusal(reply) == (409, "MeteringLabelRuleOverlaps")


def test_no_topology_is_allocated_without_a_default_external_network(net):
    reply = net.request("GET", f"auto-allocated-topology/{net.project_id}?fields=dry-run")
    assert refusal(reply) == (409, "AutoAllocationFailure")
