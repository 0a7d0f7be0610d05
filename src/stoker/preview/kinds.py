"""The kinds of object that a `Project` holds, and where each kind is listed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from stoker.model.cloud import Collection, Json
from stoker.resources.cinder import api as cinder
from stoker.resources.neutron import api as neutron
from stoker.resources.nova import api as nova
from stoker.resources.octavia import api as octavia
from stoker.sweep import kinds as swept
from stoker.sweep.children import RECORD_SETS


@dataclass(frozen=True, slots=True)
class Kind:
    collection: Collection
    extension: str | None = None
    """The Neutron extension without which the kind does not exist."""
    is_numerous: bool = False
    """An admin's listing is filtered by project, because the whole cloud has too many."""


@dataclass(frozen=True, slots=True)
class ChildKind:
    """A kind that is listed for each parent."""

    parent: str
    parent_key: str
    """The field that is added to each child, with the parent's ID."""
    collection: Callable[[str], Collection]
    has_children: Callable[[Json], object]


_NUMEROUS = ("port", "floating IP", "security group", "load balancer")

KINDS: Mapping[str, Kind] = {
    **{
        name: Kind(kind.collection, kind.extension, name in _NUMEROUS)
        for name, kind in swept.KINDS.items()
    },
    "server": Kind(nova.SERVERS),
    "address group": Kind(neutron.collection("/address-groups", "address_group"), "address-group"),
    "firewall group": Kind(neutron.FIREWALL_GROUPS, "fwaas_v2"),
    "VPN service": Kind(neutron.VPN_SERVICES, "vpnaas"),
    "VPN connection": Kind(neutron.SITE_CONNECTIONS, "vpnaas"),
    "port chain": Kind(neutron.PORT_CHAINS, "sfc"),
    "flow classifier": Kind(neutron.FLOW_CLASSIFIERS, "flow_classifier"),
    "flavor": Kind(nova.FLAVORS),
    "volume type": Kind(cinder.TYPES),
    "segment": Kind(neutron.SEGMENTS, "segment"),
    "RBAC policy": Kind(neutron.RBAC_POLICIES, "rbac-policies"),
    "record set": Kind(RECORD_SETS),
    "load balancer flavor": Kind(octavia.FLAVORS),
    "load balancer zone": Kind(octavia.ZONES),
    "listener": Kind(octavia.LISTENERS, is_numerous=True),
    "pool": Kind(octavia.POOLS, is_numerous=True),
    "health monitor": Kind(octavia.MONITORS, is_numerous=True),
    "L7 policy": Kind(octavia.POLICIES, is_numerous=True),
}

CHILD_KINDS: Mapping[str, ChildKind] = {
    "port forwarding": ChildKind(
        "floating IP",
        "floatingip_id",
        neutron.forwardings_of,
        lambda address: address.get("router_id") and not address["port_id"],
    ),
    "pool member": ChildKind("pool", "pool_id", octavia.members_of, lambda pool: pool["members"]),
    "L7 rule": ChildKind(
        "L7 policy", "l7policy_id", octavia.rules_of, lambda policy: policy["rules"]
    ),
}

RULE = "security group rule"
"""Rules are taken from their security groups, with no request of their own."""

ALL_KINDS = (*KINDS, *CHILD_KINDS, RULE)
