"""Classifies a live port by the device or service that uses it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from stoker.model.cloud import Json

INTERFACE_OWNERS = (
    "network:router_interface",
    "network:router_interface_distributed",
    "network:ha_router_replicated_interface",
)
_REMOVED_BY_NEUTRON = (
    "network:dhcp",
    "network:distributed",
    "network:floatingip_agent_gateway",
    "network:router_centralized_snat",
)
_AMPHORA_PREFIXES = ("octavia-lb-vrrp-", "octavia-lb-member-")
_OVN_VIP_PREFIX = "ovn-lb-vip-"
_OVN_HEALTH_CHECK_OWNER = "ovn-lb-hm:distributed"
_UUID_LENGTH = 36


class Role(Enum):
    INTERFACE = auto()
    GATEWAY = auto()
    FLOATING_IP = auto()
    INTERNAL = auto()
    """Neutron or Octavia removes the port when it is no longer needed."""
    HEALTH_CHECK = auto()
    """Shared by the OVN load balancers with members on a subnet, and deleted with the last of them.
    """
    VIP = auto()
    """Octavia made the port, and deletes it with the load balancer."""
    SUPPLIED_VIP = auto()
    """A user gave the port to a load balancer, which it outlives."""
    SERVER = auto()
    PLAIN = auto()


@dataclass(frozen=True, slots=True)
class PortUse:
    role: Role
    device_id: str = ""
    """The router, floating IP, load balancer or server."""


def has_compute_owner(port: Json) -> bool:
    """Whether Nova or Zun has attached the port. Its server or container may be gone."""
    return str(port.get("device_owner")).startswith("compute:")


def has_octavia_owner(port: Json) -> bool:
    return str(port["device_owner"]).startswith("Octavia")


def is_share_server_port(port: Json) -> bool:
    return bool(port["device_owner"] == "manila:share")


def may_serve_ovn_balancer(port: Json) -> bool:
    """Whether `classify` needs the load balancers to be sure about this port."""
    return port["device_owner"] in ("", _OVN_HEALTH_CHECK_OWNER)


def classify(port: Json, vip_ports: Mapping[str, str] | None = None) -> PortUse:
    """`vip_ports` gives the VIP port of each load balancer of the port's project, if known.

    With them, a port that a deleted load balancer left behind is a plain port.
    """
    owner, device, name = port["device_owner"], port["device_id"], port["name"]
    if owner in INTERFACE_OWNERS and device:
        return PortUse(Role.INTERFACE, device)
    if owner == "network:router_gateway":
        return PortUse(Role.GATEWAY, device)
    if owner == "network:floatingip":
        return PortUse(Role.FLOATING_IP, device)
    if owner in _REMOVED_BY_NEUTRON or name.startswith(_AMPHORA_PREFIXES):
        return PortUse(Role.INTERNAL)
    if owner == _OVN_HEALTH_CHECK_OWNER and (vip_ports is None or vip_ports):
        return PortUse(Role.HEALTH_CHECK)
    if has_compute_owner(port) and device:
        return PortUse(Role.SERVER, device)
    if balancer := _balancer_of(port, vip_ports):
        made_by_octavia = name == f"octavia-lb-{balancer}" or name.startswith(_OVN_VIP_PREFIX)
        return PortUse(Role.VIP if made_by_octavia else Role.SUPPLIED_VIP, balancer)
    return PortUse(Role.PLAIN)


def _balancer_of(port: Json, vip_ports: Mapping[str, str] | None) -> str | None:
    named: str | None = None
    if port["device_owner"] == "Octavia" and port["device_id"].startswith("lb-"):
        named = port["device_id"].removeprefix("lb-")
    elif port["name"].startswith(_OVN_VIP_PREFIX):  # Older releases give it no owner.
        named = port["name"][-_UUID_LENGTH:]
    if vip_ports is None or named in vip_ports:
        return named
    return next((id for id, vip_port in vip_ports.items() if vip_port == port["id"]), None)
