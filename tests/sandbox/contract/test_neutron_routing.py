"""Routers, floating IPs and port forwardings: the order of creation and deletion."""

import pytest

from tests.support.neutron import Neutron, refusal

UNREACHABLE = (404, "ExternalGatewayForFloatingIPNotFound")


@pytest.fixture
def net(cloud):
    return Neutron(cloud)


def test_a_floating_ip_needs_and_then_blocks_removing_interface_and_gateway(net, cloud):
    subnet, gateway = net.subnet(), {"network_id": net.public["id"]}
    port, router = net.port(subnet), net.router(gateway=False)
    bound = {"floating_network_id": gateway["network_id"], "port_id": port["id"]}
    assert refusal(net.post("floatingips", **bound)) == UNREACHABLE
    net.add_interface(router, subnet_id=subnet["id"])
    assert refusal(net.post("floatingips", **bound)) == UNREACHABLE
    net.update("routers", router, external_gateway_info=gateway)
    floating = net.create("floatingips", **bound)
    assert floating["router_id"] == router["id"]
    cloud.wait(lambda: net.show("floatingips", floating)["status"] == "ACTIVE")

    assert refusal(net.post("floatingips", **bound)) == (409, "FloatingIPPortAlreadyAssociated")
    reply = net.remove_interface(router, subnet_id=subnet["id"])
    assert refusal(reply) == (409, "RouterInterfaceInUseByFloatingIP")
    reply = net.put("routers", router, external_gateway_info=None)
    assert refusal(reply) == (409, "RouterExternalGatewayInUseByFloatingIp")

    assert net.delete("ports", port).status == 204
    assert net.show("floatingips", floating)["port_id"] is None
    assert net.remove_interface(router, subnet_id=subnet["id"]).status == 200


def test_a_member_s_use_of_an_external_network_is_limited(net):
    public, private = net.public["id"], net.create("networks")["id"]
    reply = net.post("routers", external_gateway_info={"network_id": public, "enable_snat": True})
    assert refusal(reply) == (403, "PolicyNotAuthorized")
    reply = net.post("floatingips", floating_network_id=public, floating_ip_address="198.18.200.2")
    assert refusal(reply) == (403, "PolicyNotAuthorized")
    reply = net.post("routers", external_gateway_info={"network_id": private})
    assert refusal(reply) == (400, "BadRequest")
    assert refusal(net.post("floatingips", floating_network_id=private)) == (400, "BadRequest")


def test_an_interface_takes_the_gateway_address_and_blocks_deleting_the_router(net):
    subnet, router, other = net.subnet(), net.router(gateway=False), net.router(gateway=False)
    on_subnet = {"subnet_id": subnet["id"]}
    assert refusal(net.remove_interface(router, **on_subnet)) == (
        404,
        "RouterInterfaceNotFoundForSubnet",
    )
    interface = {"id": net.add_interface(router, **on_subnet).json["port_id"]}
    assert refusal(net.add_interface(router, **on_subnet)) == (400, "BadRequest")
    assert refusal(net.add_interface(other, **on_subnet)) == (409, "IpAddressAlreadyAllocated")
    assert refusal(net.add_interface(router, subnet_id=net.subnet("10.1.0.0/23")["id"])) == (
        400,
        "BadRequest",
    )
    assert refusal(net.delete("ports", interface)) == (409, "ServicePortInUse")
    assert refusal(net.delete("routers", router)) == (409, "RouterInUse")
    assert refusal(net.put("subnets", subnet, gateway_ip=None)) == (409, "GatewayIpInUse")


def test_removing_an_interface_deletes_the_port_that_was_given(net):
    port, router = net.port(net.subnet()), net.router(gateway=False)
    assert refusal(net.remove_interface(router, port_id=port["id"])) == (
        404,
        "RouterInterfaceNotFound",
    )
    assert net.add_interface(router, port_id=port["id"]).status == 200
    assert refusal(net.add_interface(router, port_id=port["id"])) == (409, "PortInUse")
    assert net.remove_interface(router, port_id=port["id"]).status == 200
    assert refusal(net.delete("ports", port)) == (404, "PortNotFound")


def test_a_route_needs_and_then_blocks_removing_its_interface(net):
    subnet, router = net.subnet(), net.router(gateway=False)
    routes = [{"destination": "9.0.0.0/8", "nexthop": "10.1.0.9"}]
    assert refusal(net.put("routers", router, routes=routes)) == (400, "InvalidRoutes")
    net.add_interface(router, subnet_id=subnet["id"])
    for _ in range(2):
        added = net.act("routers", router, "add_extraroutes", router={"routes": routes})
        assert added.json["router"]["routes"] == routes
    assert refusal(net.remove_interface(router, subnet_id=subnet["id"])) == (
        409,
        "RouterInterfaceInUseByRoute",
    )
    removed = net.act("routers", router, "remove_extraroutes", router={"routes": routes})
    assert removed.json["router"]["routes"] == []


def test_a_port_forwarding_blocks_deleting_its_floating_ip_and_interface(net):
    subnet = net.subnet()
    port, router = net.port(subnet), net.router()
    floating = net.create("floatingips", floating_network_id=net.public["id"])
    path = f"floatingips/{floating['id']}/port_forwardings"
    ssh = {
        "internal_port_id": port["id"],
        "internal_ip_address": port["fixed_ips"][0]["ip_address"],
        "internal_port": 22,
        "external_port": 2222,
        "protocol": "tcp",
    }
    assert refusal(net.post(path, **ssh)) == (400, "BadRequest")
    net.add_interface(router, subnet_id=subnet["id"])
    assert net.create(path, **ssh)["external_port_range"] == "2222:2222"
    assert refusal(net.post(path, **ssh)) == (400, "BadRequest")
    assert refusal(net.delete("floatingips", floating)) == (409, "FipInUseByPortForwarding")
    reply = net.remove_interface(router, subnet_id=subnet["id"])
    assert refusal(reply) == (409, "RouterInterfaceInUseByFloatingIP")
