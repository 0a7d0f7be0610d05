"""Naming what stands in the way of a deletion, by what a user would have to remove.

Where that is a resource of the stack, the blocker has its physical ID, so that the engine knows it.
"""

from stoker.model.cloud import Json
from stoker.model.errors import Blocker
from stoker.model.resource import Context
from stoker.resources.lookup import owner_of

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
_AMPHORA_PORTS = ("octavia-lb-vrrp-", "octavia-lb-member-")


def named(kind: str, found: Json, noun: str | None = None) -> Blocker:
    """An object that `openstack NOUN delete` would clear."""
    name = found.get("name") or found.get("floating_ip_address") or ""
    command = f"openstack {noun or kind} delete {found['id']}"
    return Blocker(kind, found["id"], name, _project(found), command)


def bound_floating_ip(found: Json) -> Blocker:
    command = f"openstack floating ip unset --port {found['id']}"
    address = found["floating_ip_address"]
    return Blocker("floating IP", found["id"], address, _project(found), command)


def forwarding(address: Json, found: Json) -> Blocker:
    command = f"openstack floating ip port forwarding delete {address['id']} {found['id']}"
    name = f"{address['floating_ip_address']} to {found['internal_ip_address']}"
    return Blocker("port forwarding", found["id"], name, _project(address), command)


def holders(ctx: Context, ports: list[Json]) -> list[Blocker]:
    """What is behind each of these ports, leaving out those that go with something else."""
    return list(dict.fromkeys(holder(ctx, port) for port in ports if not goes_by_itself(port)))


def goes_by_itself(port: Json) -> bool:
    return port["device_owner"] in _REMOVED_BY_NEUTRON or port["name"].startswith(_AMPHORA_PORTS)


def holder(ctx: Context, port: Json) -> Blocker:
    id, owner, device = port["id"], port["device_owner"], port["device_id"]
    if owner in INTERFACE_OWNERS:
        return _interface(ctx, port)
    if ctx.peer(id):
        return named("port", port)
    if owner == "network:floatingip":
        address = next((each["ip_address"] for each in port["fixed_ips"]), "")
        return named("floating IP", port | {"id": device, "name": address}, "floating ip")
    if owner == "network:router_gateway":
        link = f"{device}:{port['network_id']}"
        command = f"openstack router unset --external-gateway {device}"
        ours = link if ctx.peer(link) else device if ctx.peer(device) else id
        return Blocker("router gateway", ours, "", f"router {device}", command)
    if owner == "Octavia" and device.startswith("lb-"):
        device = device.removeprefix("lb-")
        command = f"openstack loadbalancer delete --cascade {device}"
        return Blocker("load balancer", device, "", _project(port), command)
    if owner.startswith("compute:") and device:
        command = f"openstack server remove port {device} {id}; openstack port delete {id}"
        # Nova names no port that it makes. Any other outlives the server.
        if ctx.peer(device) and not port["name"]:
            return Blocker("server", device, "", _project(port), command)
        return Blocker("port", id, port["name"], f"server {device}", command)
    return named("port", port)


def _interface(ctx: Context, port: Json) -> Blocker:
    router, subnets = port["device_id"], [each["subnet_id"] for each in port["fixed_ips"]]
    links = [f"{router}:port_id={port['id']}", *(f"{router}:subnet_id={s}" for s in subnets)]
    ours = [link for link in links if ctx.peer(link)]
    # An AWS subnet puts itself on its VPC's router.
    ours += [s for s in subnets if (peer := ctx.peer(s)) and peer.kind == "AWS::EC2::Subnet"]
    command = f"openstack router remove port {router} {port['id']}"
    id = ours[0] if ours else port["id"]
    return Blocker("router interface", id, port["name"], f"router {router}", command)


def _project(found: Json) -> str:
    return f"project {owner}" if (owner := owner_of(found)) else ""
