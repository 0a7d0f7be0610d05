"""The claims of the resources that bind a floating IP, or forward one of its ports.

A floating IP may be given by ID or by address, and its target as a port or as a server.
"""

from collections.abc import Iterator
from dataclasses import replace

from stoker.model.facts import ITSELF, Claim, Peer, Peers
from stoker.model.values import Properties, Value
from stoker.resources import ordering

BINDING = "floating IP binding"
TARGET = "floating IP target"
_FORWARDING = "port forwarding"
_ASSOCIATIONS = {
    "OS::Neutron::FloatingIPAssociation": "floatingip_id",
    "OS::Nova::FloatingIPAssociation": "floating_ip",
    "AWS::EC2::EIPAssociation": "AllocationId",
}
_TARGET_PROPERTIES = ("port_id", "server_id", "NetworkInterfaceId", "InstanceId")


def associations(floating_ip: str, peers: Peers) -> list[Peer]:
    """The stack's associations that name this floating IP."""
    return [
        peer
        for kind, name in _ASSOCIATIONS.items()
        for peer in peers.having(kind, name, floating_ip)
    ]


def is_bound_by_stack(floating_ip: str, peers: Peers) -> bool:
    """Whether the floating IP's own resource, or an association, now gives it a target."""
    binders = filter(None, [peers.get(floating_ip), *associations(floating_ip, peers)])
    return any(_has_target(peer) for peer in binders)


def is_overridden(floating_ip: str, own: Properties, peers: Peers) -> bool:
    """Whether an association may give the floating IP another target than its `own` properties."""
    return any(
        peer.properties.get("port_id") != own["port_id"]
        or peer.properties.get("fixed_ip_address") != own["fixed_ip_address"]
        for peer in associations(floating_ip, peers)
        if _has_target(peer)
    )


def _has_target(peer: Peer) -> bool:
    return any(peer.properties.get(name) for name in _TARGET_PROPERTIES)


def binding(floating_ip: Value, peers: Peers) -> Claim:
    """The right to choose a floating IP's target.

    A floating IP that binds itself shares the claim, as an association may repeat that binding.
    """
    peer = peers.get(floating_ip) if ordering.subject(floating_ip) else None
    return Claim(BINDING, peer.reference if peer else floating_ip, shared=floating_ip is ITSELF)


def exact_target(network: Value, holder: Value, address: Value = None) -> Claim:
    """An address can have only one floating IP from each external network."""
    return Claim("floating IP of", (network, holder), address)


def targets(holder: Value, peers: Peers) -> Iterator[Claim]:
    """Shared claims on a port or server, and on the server or ports that may have the same address.

    They match where `exact_target` does not, because two resources spell one target differently.
    """
    holders = [holder]
    if peer := peers.get(holder) if ordering.subject(holder) else None:
        holders += ordering.ports_of(peer.kind, peer.properties)
        holders.append(peer.properties.get(ordering.ATTACHED_TO))
    for target in holders:
        if target is ITSELF or ordering.subject(target):
            yield Claim(TARGET, target, shared=True)


def of_binding(floating_ip: Value, holder: Value, peers: Peers) -> list[Claim]:
    return [binding(floating_ip, peers), *targets(holder, peers)]


def of_forwarding(floating_ip: Value, holder: Value, peers: Peers) -> list[Claim]:
    """Neutron allows no binding of a floating IP or port that has a forwarding, nor the reverse."""
    claims = of_binding(floating_ip, holder, peers)
    return [replace(claim, kind=_FORWARDING, shared=True, passive=True) for claim in claims]
