"""Neutron's collections, and the few requests that several types send."""

from collections.abc import Mapping
from contextlib import suppress

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.errors import Gone
from stoker.resources.lookup import owner_of
from stoker.resources.rest import item_path

NETWORK = "network"


def collection(path: str, item: str, plural: str | None = None) -> Collection:
    return Collection(NETWORK, path, item, plural or f"{item}s")


NETWORKS = collection("/networks", "network")
SUBNETS = collection("/subnets", "subnet")
PORTS = collection("/ports", "port")
ROUTERS = collection("/routers", "router")
FLOATING_IPS = collection("/floatingips", "floatingip")
SECURITY_GROUPS = collection("/security-groups", "security_group")
SECURITY_GROUP_RULES = collection("/security-group-rules", "security_group_rule")
TRUNKS = collection("/trunks", "trunk")
SEGMENTS = collection("/segments", "segment")
SUBNET_POOLS = collection("/subnetpools", "subnetpool")
ADDRESS_SCOPES = collection("/address-scopes", "address_scope")
QOS_POLICIES = collection("/qos/policies", "policy", "policies")
RBAC_POLICIES = collection("/rbac-policies", "rbac_policy", "rbac_policies")
VPN_SERVICES = collection("/vpn/vpnservices", "vpnservice")
ENDPOINT_GROUPS = collection("/vpn/endpoint-groups", "endpoint_group")
IKE_POLICIES = collection("/vpn/ikepolicies", "ikepolicy", "ikepolicies")
IPSEC_POLICIES = collection("/vpn/ipsecpolicies", "ipsecpolicy", "ipsecpolicies")
SITE_CONNECTIONS = collection("/vpn/ipsec-site-connections", "ipsec_site_connection")
FIREWALL_GROUPS = collection("/fwaas/firewall_groups", "firewall_group")
FIREWALL_POLICIES = collection("/fwaas/firewall_policies", "firewall_policy", "firewall_policies")
FIREWALL_RULES = collection("/fwaas/firewall_rules", "firewall_rule")
FLOW_CLASSIFIERS = collection("/sfc/flow_classifiers", "flow_classifier")
PORT_PAIRS = collection("/sfc/port_pairs", "port_pair")
PORT_PAIR_GROUPS = collection("/sfc/port_pair_groups", "port_pair_group")
PORT_CHAINS = collection("/sfc/port_chains", "port_chain")
L2_GATEWAYS = collection("/l2-gateways", "l2_gateway")
L2_CONNECTIONS = collection("/l2-gateway-connections", "l2_gateway_connection")
METERING_LABELS = collection("/metering/metering-labels", "metering_label")


def forwardings_of(floating_ip: str) -> Collection:
    return collection(f"{item_path(FLOATING_IPS, floating_ip)}/port_forwardings", "port_forwarding")


async def having(cloud: Cloud, among: Collection, **fields: str) -> list[Json]:
    """The objects with these values, checked here because Neutron may ignore a filter."""
    return await cloud.select(among, fields, lambda each: fields.items() <= each.items())


async def current_subnets(cloud: Cloud, network_id: str) -> list[Json]:
    """A listing may lag behind an earlier run too, so the network says which subnets exist."""
    listed = {each["id"]: each for each in await having(cloud, SUBNETS, network_id=network_id)}
    network = await cloud.get(NETWORKS, network_id)
    if not network or owner_of(network) != cloud.project_id:
        return list(listed.values())  # Policy may hide some of another project's subnets.
    ids = network["subnets"]
    unlisted = [await cloud.get(SUBNETS, id) for id in ids if id not in listed]
    return [*(listed[id] for id in listed if id in ids), *filter(None, unlisted)]


async def ports_on(cloud: Cloud, subnet_id: str) -> list[Json]:
    """The ports with an address on this subnet."""
    listed = await cloud.list(PORTS, {"fixed_ips": f"subnet_id={subnet_id}"})
    return [
        port
        for port in listed
        if any(fixed_ip["subnet_id"] == subnet_id for fixed_ip in port["fixed_ips"])
    ]


async def put(cloud: Cloud, among: Collection, id: str, fields: Mapping[str, object]) -> Json:
    body = {among.item_key: fields}
    reply = await cloud.request(NETWORK, "PUT", item_path(among, id), json=body)
    changed: Json = reply.json[among.item_key]
    return changed


async def act(
    cloud: Cloud, among: Collection, id: str, action: str, body: Json, *, repeatable: bool = False
) -> Json:
    """Send an action such as `add_router_interface`. Most are refused the second time."""
    path = f"{item_path(among, id)}/{action}"
    reply = await cloud.request(NETWORK, "PUT", path, json=body, repeatable=repeatable)
    answer: Json = reply.json or {}
    return answer


async def delete(cloud: Cloud, among: Collection, id: str) -> None:
    with suppress(Gone):
        await cloud.request(NETWORK, "DELETE", item_path(among, id))
