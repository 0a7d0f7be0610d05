"""Neutron's optional plug-ins: references are checked, and block deletion."""

from tests.support.neutron import MISSING, refusal


def test_a_vpn_needs_a_routed_subnet_and_blocks_deleting_its_parts(net, sandbox):
    subnet, router = net.subnet(), net.router()
    where = {"router_id": router["id"], "subnet_id": subnet["id"]}
    assert refusal(net.post("vpn/vpnservices", **where)) == (400, "SubnetIsNotConnectedToRouter")
    net.add_interface(router, subnet_id=subnet["id"])
    assert net.post("vpn/ikepolicies").status == 500
    strong = {"auth_algorithm": "sha256"}
    vpn, ike = net.create("vpn/vpnservices", **where), net.create("vpn/ikepolicies", **strong)
    site = {
        "vpnservice_id": vpn["id"],
        "ikepolicy_id": ike["id"],
        "ipsecpolicy_id": net.create("vpn/ipsecpolicies", lifetime={"value": 60}, **strong)["id"],
        "peer_address": "203.0.113.1",
        "peer_id": "peer",
        "psk": "secret",
    }
    path = "vpn/ipsec-site-connections"
    assert refusal(net.post(path, **site)) == (400, "BadRequest")
    connection = net.create(path, **site, peer_cidrs=["10.9.0.0/24"])
    assert connection["status"] == "PENDING_CREATE"
    net.client.wait(lambda: net.show(path, connection)["status"] == "ACTIVE")
    assert refusal(net.delete("vpn/ikepolicies", ike)) == (409, "IKEPolicyInUse")
    assert refusal(net.delete("vpn/vpnservices", vpn)) == (409, "VPNServiceInUse")
    assert net.remove_interface(router, subnet_id=subnet["id"]).status == 409
    net.client.clean_up()
    assert sandbox.inventory() == {}


def test_a_firewall_orders_its_rules_and_blocks_sharing_its_ports(net):
    port = net.port(net.subnet())
    first, second = (net.create("fwaas/firewall_rules", protocol="TCP") for _ in range(2))
    assert net.post("fwaas/firewall_rules", protocol="icmp", source_port="1").status == 400
    policies, groups = "fwaas/firewall_policies", "fwaas/firewall_groups"
    policy = net.create(policies, firewall_rules=[first["id"]])
    reply = net.act(
        policies, policy, "insert_rule", firewall_rule_id=second["id"], insert_after=first["id"]
    )
    assert reply.json["firewall_rules"] == [first["id"], second["id"]]
    assert refusal(net.delete("fwaas/firewall_rules", first)) == (409, "FirewallRuleInUse")
    net.act(policies, policy, "remove_rule", firewall_rule_id=first["id"])
    assert net.delete("fwaas/firewall_rules", first).status == 204
    group = net.create(groups, ingress_firewall_policy_id=policy["id"], ports=[port["id"]])
    assert net.post(groups, ports=[port["id"]]).status == 409
    assert refusal(net.delete(groups, group)) == (409, "FirewallGroupInUse")
    net.delete("ports", port)
    assert net.delete(groups, group).status == 204


def test_a_chain_blocks_deleting_its_groups_pairs_and_ports(net):
    subnet = net.subnet()
    port, loose = net.port(subnet, device_id="appliance"), net.port(subnet)["id"]
    assert net.post("sfc/port_pairs", ingress=loose, egress=loose).status == 400
    assert refusal(net.post("sfc/port_pairs", ingress=port["id"], egress=MISSING))[0] == 404
    pair = net.create("sfc/port_pairs", ingress=port["id"], egress=port["id"])
    group = net.create("sfc/port_pair_groups", port_pairs=[pair["id"]])
    net.create("sfc/port_chains", port_pair_groups=[group["id"]])
    assert refusal(net.delete("sfc/port_pair_groups", group)) == (409, "PortPairGroupInUse")
    assert refusal(net.delete("sfc/port_pairs", pair)) == (409, "PortPairInUse")
    assert refusal(net.delete("ports", port)) == (409, "PortInUse")


def test_deleting_a_tap_service_deletes_its_flows(net):
    subnet = net.subnet()
    tap = net.create("taas/tap_services", port_id=net.port(subnet)["id"])
    net.create(
        "taas/tap_flows",
        tap_service_id=tap["id"],
        source_port=net.port(subnet)["id"],
        direction="IN",
    )
    assert net.delete("taas/tap_services", tap).status == 204
    assert net.find("taas/tap_flows", "") == []


def test_an_l2_gateway_is_for_admins_and_its_connection_blocks_deletion(net, open_sandbox):
    devices = [{"device_name": "switch", "interfaces": [{"name": "eth0"}]}]
    assert net.post("l2-gateways", devices=devices).status == 403
    boss = open_sandbox(admin=True)
    gateway = boss.create("l2-gateways", devices=devices)
    boss.create("l2-gateway-connections", l2_gateway_id=gateway["id"], network_id=boss.public["id"])
    assert refusal(boss.delete("l2-gateways", gateway)) == (409, "L2GatewayInUse")
