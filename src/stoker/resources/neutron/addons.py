"""The objects of Neutron's add-ons, and the deletions that they block."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.errors import Blocker, Forbidden
from stoker.model.values import leaves
from stoker.resources.neutron import api, blockers


@dataclass(frozen=True, slots=True)
class Addon:
    kind: str
    collection: Collection
    extension: str
    noun: str
    """The object's name in the `openstack` command."""
    holds: Mapping[str, Collection] = field(default_factory=dict)
    """The fields that refer to other objects, each with the collection of those objects."""


VPN_SERVICE = Addon(
    "VPN service",
    api.VPN_SERVICES,
    "vpnaas",
    "vpn service",
    {"router_id": api.ROUTERS, "subnet_id": api.SUBNETS},
)
ADDONS = (
    Addon("QoS policy", api.QOS_POLICIES, "qos", "network qos policy"),
    Addon("address scope", api.ADDRESS_SCOPES, "address-scope", "address scope"),
    Addon("metering label", api.METERING_LABELS, "metering", "network meter"),
    VPN_SERVICE,
    Addon("IKE policy", api.IKE_POLICIES, "vpnaas", "vpn ike policy"),
    Addon("IPsec policy", api.IPSEC_POLICIES, "vpnaas", "vpn ipsec policy"),
    Addon(
        "VPN endpoint group",
        api.ENDPOINT_GROUPS,
        "vpnaas",
        "vpn endpoint group",
        {"endpoints": api.SUBNETS},
    ),
    Addon(
        "VPN connection",
        api.SITE_CONNECTIONS,
        "vpnaas",
        "vpn ipsec site connection",
        {
            "vpnservice_id": api.VPN_SERVICES,
            "ikepolicy_id": api.IKE_POLICIES,
            "ipsecpolicy_id": api.IPSEC_POLICIES,
            "local_ep_group_id": api.ENDPOINT_GROUPS,
            "peer_ep_group_id": api.ENDPOINT_GROUPS,
        },
    ),
    Addon("firewall rule", api.FIREWALL_RULES, "fwaas_v2", "firewall group rule"),
    Addon(
        "firewall policy",
        api.FIREWALL_POLICIES,
        "fwaas_v2",
        "firewall group policy",
        {"firewall_rules": api.FIREWALL_RULES},
    ),
    Addon(
        "firewall group",
        api.FIREWALL_GROUPS,
        "fwaas_v2",
        "firewall group",
        {f"{way}_firewall_policy_id": api.FIREWALL_POLICIES for way in ("ingress", "egress")},
    ),
    Addon(
        "flow classifier",
        api.FLOW_CLASSIFIERS,
        "flow_classifier",
        "sfc flow classifier",
        {"logical_source_port": api.PORTS, "logical_destination_port": api.PORTS},
    ),
    Addon(
        "port pair",
        api.PORT_PAIRS,
        "sfc",
        "sfc port pair",
        {"ingress": api.PORTS, "egress": api.PORTS},
    ),
    Addon(
        "port pair group",
        api.PORT_PAIR_GROUPS,
        "sfc",
        "sfc port pair group",
        {"port_pairs": api.PORT_PAIRS},
    ),
    Addon(
        "port chain",
        api.PORT_CHAINS,
        "sfc",
        "sfc port chain",
        {"port_pair_groups": api.PORT_PAIR_GROUPS, "flow_classifiers": api.FLOW_CLASSIFIERS},
    ),
    Addon("L2 gateway", api.L2_GATEWAYS, "l2-gateway", "l2gw"),
    Addon(
        "L2 gateway connection",
        api.L2_CONNECTIONS,
        "l2-gateway-connection",
        "l2gw connection",
        {"l2_gateway_id": api.L2_GATEWAYS, "network_id": api.NETWORKS},
    ),
)


async def holding(cloud: Cloud, among: Collection, id: str) -> list[Blocker]:
    """The add-on objects that refer to an object, directly or indirectly."""
    addons = [addon for addon in ADDONS if among in addon.holds.values()]
    listings = await asyncio.gather(*(_listed(cloud, addon) for addon in addons))
    found = []
    for addon, listed in zip(addons, listings, strict=True):
        fields = [name for name, where in addon.holds.items() if where == among]
        for holder in listed:
            if id in leaves([holder.get(name) for name in fields]):
                found += await _with_its_holders(cloud, addon, holder)
    return list(dict.fromkeys(found))


async def vpns_through(cloud: Cloud, router: str, subnets: list[str]) -> list[Blocker]:
    """The VPN objects that block removing a router's interface on one of these subnets."""
    return [
        blocker
        for vpn in await _listed(cloud, VPN_SERVICE)
        if vpn["router_id"] == router and vpn["subnet_id"] in subnets
        for blocker in await _with_its_holders(cloud, VPN_SERVICE, vpn)
    ]


async def _with_its_holders(cloud: Cloud, addon: Addon, found: Json) -> list[Blocker]:
    holders = await holding(cloud, addon.collection, found["id"])
    return [*holders, blockers.named(addon.kind, found, addon.noun)]


async def _listed(cloud: Cloud, addon: Addon) -> list[Json]:
    if not await cloud.supports(api.NETWORK, addon.extension):
        return []
    try:
        return await cloud.list(addon.collection)
    except Forbidden:  # Some add-ons are for admins alone.
        return []
