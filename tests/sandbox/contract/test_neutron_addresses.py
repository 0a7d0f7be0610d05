"""Subnets, ports and security groups."""

import pytest

from tests.support.neutron import MISSING, Neutron, refusal


@pytest.fixture
def net(cloud):
    return Neutron(cloud)


def pools(*ranges):
    return [{"start": f"10.4.0.{start}", "end": f"10.4.0.{end}"} for start, end in ranges]


def addresses(port):
    return {fixed["ip_address"] for fixed in port["fixed_ips"]}


def test_a_subnet_gets_a_gateway_and_pools(net):
    subnet = net.subnet("10.4.0.5/24")
    assert (subnet["cidr"], subnet["gateway_ip"]) == ("10.4.0.0/24", "10.4.0.1")
    assert subnet["allocation_pools"] == pools((2, 254))
    split = net.subnet("10.4.0.0/24", gateway_ip="10.4.0.9")["allocation_pools"]
    assert sorted(split, key=lambda pool: pool["start"]) == pools((1, 8), (10, 254))
    assert net.subnet("fd00::/64")["gateway_ip"] == "fd00::"


def test_bad_subnets_are_refused(net):
    usual = {"network_id": net.subnet()["network_id"], "ip_version": 4, "cidr": "10.4.0.0/24"}
    for change, expected in [
        ({"cidr": "10.1.0.0/25"}, (400, "InvalidInput")),
        ({"cidr": "10.4.0.0/31"}, (400, "InvalidInput")),
        ({"cidr": "nonsense"}, (400, "InvalidInput")),
        ({"ip_version": 6}, (400, "InvalidInput")),
        ({"ipv6_ra_mode": "slaac"}, (400, "InvalidInput")),
        ({"gateway_ip": "10.4.0.0"}, (400, "InvalidInput")),
        ({"gateway_ip": ""}, (400, "HTTPBadRequest")),
        ({"dns_nameservers": ["dns.example"]}, (400, "HTTPBadRequest")),
        ({"allocation_pools": pools((1, 9))}, (409, "GatewayConflictWithAllocationPools")),
        ({"allocation_pools": pools((9, 5))}, (400, "InvalidAllocationPool")),
        ({"allocation_pools": pools((5, 255))}, (400, "OutOfBoundsAllocationPool")),
        ({"allocation_pools": pools((5, 9), (8, 12))}, (409, "OverlappingAllocationPools")),
        ({"network_id": MISSING}, (404, "NetworkNotFound")),
        ({"network_id": net.public["id"]}, (403, "PolicyNotAuthorized")),
    ]:
        assert refusal(net.post("subnets", **usual | change)) == expected, change


def test_bad_ports_are_refused(net):
    subnet = net.subnet()
    port = net.port(subnet, fixed_ips=[{"ip_address": "10.1.0.5"}])
    outside = {"ip_address": "10.7.0.5"}
    open_port = {"port_security_enabled": False}
    for change, expected in [
        ({"fixed_ips": port["fixed_ips"]}, (409, "IpAddressAlreadyAllocated")),
        ({"fixed_ips": [outside]}, (400, "InvalidIpForNetwork")),
        ({"fixed_ips": [outside | {"subnet_id": subnet["id"]}]}, (400, "InvalidIpForSubnet")),
        ({"fixed_ips": [{"subnet_id": MISSING}]}, (404, "SubnetNotFound")),
        ({"fixed_ips": [{"subnet_id": net.public["subnets"][0]}]}, (400, "InvalidInput")),
        ({"mac_address": port["mac_address"]}, (409, "MacAddressInUse")),
        ({"security_groups": [MISSING]}, (404, "SecurityGroupNotFound")),
        ({"security_groups": ["default"]}, (400, "HTTPBadRequest")),
        ({"binding:profile": {}}, (403, "PolicyNotAuthorized")),
        ({"network_id": net.public["id"]}, (403, "PolicyNotAuthorized")),
        (
            open_port | {"allowed_address_pairs": [outside]},
            (409, "AddressPairAndPortSecurityRequired"),
        ),
        (
            open_port | {"security_groups": port["security_groups"]},
            (400, "PortSecurityAndIPRequiredForSecurityGroups"),
        ),
    ]:
        reply = net.post("ports", **{"network_id": subnet["network_id"]} | change)
        assert refusal(reply) == expected, change
    assert refusal(net.put("ports", port, **open_port)) == (409, "PortSecurityPortHasSecurityGroup")


def test_addresses_run_out_and_are_given_back(net):
    subnet = net.subnet("10.1.0.0/30")
    port = net.port(subnet)
    assert addresses(port) == {"10.1.0.2"}
    reply = net.post("ports", network_id=subnet["network_id"])
    assert refusal(reply) == (409, "IpAddressGenerationFailure")
    kept = net.update("ports", port, fixed_ips=[{"subnet_id": subnet["id"]}])
    assert addresses(kept) == {"10.1.0.2"}
    net.update("ports", port, fixed_ips=[])
    assert addresses(net.port(subnet)) == {"10.1.0.2"}


def test_an_automatic_subnet_assigns_and_releases_addresses(net):
    first = net.subnet()
    port = net.port(first, mac_address="fa:16:3e:94:58:d1")
    network = {"id": first["network_id"]}
    automatic = net.subnet("fd00::/64", network, ipv6_address_mode="slaac", ipv6_ra_mode="slaac")
    assert "fd00::f816:3eff:fe94:58d1" in addresses(net.show("ports", port))
    assert len(addresses(net.port(first, fixed_ips=[]))) == 1
    assert len(addresses(net.update("ports", net.port(first), fixed_ips=[]))) == 1
    reply = net.post("ports", network_id=network["id"], fixed_ips=[{"ip_address": "fd00::5"}])
    assert refusal(reply) == (400, "AllocationOnAutoAddressSubnet")
    assert net.delete("subnets", automatic).status == 204
    assert addresses(net.show("ports", port)) == addresses(port)


def test_a_port_blocks_deleting_its_subnet_network_and_group(net):
    subnet, group = net.subnet(), net.create("security-groups")
    network, port = {"id": subnet["network_id"]}, net.port(subnet, security_groups=[group["id"]])
    assert net.find("ports", f"fixed_ips=subnet_id%3D{subnet['id']}&fields=id") == [
        {"id": port["id"]}
    ]
    assert refusal(net.delete("subnets", subnet)) == (409, "SubnetInUse")
    assert refusal(net.delete("networks", network)) == (409, "NetworkInUse")
    assert refusal(net.delete("security-groups", group)) == (409, "SecurityGroupInUse")
    assert [net.delete("ports", port).status, net.delete("networks", network).status] == [204, 204]
    assert refusal(net.delete("subnets", subnet)) == (404, "SubnetNotFound")


def test_a_member_cannot_delete_a_port_that_nova_owns(net, admin):
    port = net.port(net.subnet(), device_owner="compute:nova", device_id=MISSING)
    assert Neutron(admin).update("ports", port, **{"binding:host_id": "a"})["status"] == "ACTIVE"
    assert refusal(net.delete("ports", port)) == (403, "PolicyNotAuthorized")
    net.update("ports", port, device_owner="", device_id="")
    assert net.delete("ports", port).status == 204


def test_a_group_starts_with_egress_rules_and_default_is_special(net):
    rules = net.create("security-groups")["security_group_rules"]
    assert {(r["direction"], r["ethertype"]) for r in rules} == {
        ("egress", "IPv4"),
        ("egress", "IPv6"),
    }
    reply = net.post("security-groups", name="default")
    assert refusal(reply) == (409, "SecurityGroupDefaultAlreadyExists")
    (default,) = net.find("security-groups", "name=default")
    assert net.port(net.subnet())["security_groups"] == [default["id"]]


def test_rules_are_normalised_and_checked(net):
    group, remote = net.create("security-groups"), net.create("security-groups")
    usual = {"security_group_id": group["id"], "direction": "ingress"}

    def tcp(low, high):
        return {"protocol": "TCP", "port_range_min": low, "port_range_max": high}

    rule = net.create("security-group-rules", **usual, **tcp("22", 22), remote_ip_prefix="1.1.1.1")
    assert (rule["protocol"], rule["port_range_min"]) == ("tcp", 22)
    assert rule["remote_ip_prefix"] == "1.1.1.1/32"
    assert net.create("security-group-rules", **usual, **tcp(1, 65535))["port_range_max"] is None
    ping = net.create("security-group-rules", **usual, protocol="icmp", ethertype="IPv6")
    assert ping["protocol"] == "ipv6-icmp"
    for change, expected in [
        ({"protocol": 6}, (409, "SecurityGroupRuleExists")),
        (
            {"direction": "egress", "remote_ip_prefix": "0.0.0.0/0"},
            (409, "SecurityGroupRuleExists"),
        ),
        ({"protocol": "nonsense"}, (400, "SecurityGroupRuleInvalidProtocol")),
        ({"port_range_min": 1}, (400, "SecurityGroupProtocolRequiredWithPorts")),
        (tcp(3, 2), (400, "SecurityGroupInvalidPortRange")),
        (tcp(0, 2), (400, "SecurityGroupInvalidPortValue")),
        ({"protocol": "icmp", "port_range_min": -1}, (400, "SecurityGroupInvalidPortValue")),
        ({"remote_ip_prefix": "::/0"}, (400, "SecurityGroupRuleParameterConflict")),
        ({"remote_group_id": MISSING}, (404, "SecurityGroupNotFound")),
    ]:
        assert refusal(net.post("security-group-rules", **usual | change)) == expected, change
    naming = net.create("security-group-rules", **usual, remote_group_id=remote["id"])
    assert net.delete("security-groups", remote).status == 204
    assert refusal(net.delete("security-group-rules", naming)) == (404, "SecurityGroupRuleNotFound")
