"""Describes what blocks a deletion, as the objects that a user would have to remove.

If such an object is a resource of the stack, the blocker has the resource's physical ID, so that
the engine recognises it.
"""

from stoker.model.cloud import Cloud, Json
from stoker.model.errors import Blocker, CloudError
from stoker.model.resource import Context
from stoker.resources.lookup import owner_of
from stoker.resources.neutron import api
from stoker.resources.neutron.port_roles import PortUse, Role, classify, may_serve_ovn_balancer
from stoker.resources.octavia import api as octavia

SHARE_SERVER = "manila:share"


def named(kind: str, found: Json, noun: str | None = None) -> Blocker:
    """A blocker that `openstack NOUN delete` would remove."""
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


async def holders(ctx: Context, ports: list[Json]) -> list[Blocker]:
    """The blockers that own these ports. Ports that the cloud removes itself are left out."""
    unclear = {
        port["id"]
        for port in ports
        if may_serve_ovn_balancer(port)
        and owner_of(port) == ctx.cloud.project_id
        and not ctx.peer(port["id"])
    }
    vip_ports = await _vip_ports(ctx.cloud) if unclear else None
    found = []
    for port in ports:
        use = classify(port, vip_ports if port["id"] in unclear else None)
        if use.role not in (Role.INTERNAL, Role.HEALTH_CHECK):
            found.append(holder(ctx, port, use))
    return list(dict.fromkeys(found))


async def _vip_ports(cloud: Cloud) -> dict[str, str] | None:
    if not cloud.endpoint(octavia.OCTAVIA):
        return {}
    try:
        balancers = await cloud.list(octavia.BALANCERS, {"project_id": cloud.project_id})
    except CloudError:
        return None
    return {balancer["id"]: balancer["vip_port_id"] for balancer in balancers}


def holder(ctx: Context, port: Json, use: PortUse | None = None) -> Blocker:
    use = use or classify(port)
    id, device = port["id"], use.device_id
    if use.role is Role.INTERFACE:
        return _interface(ctx, port)
    if ctx.peer(id):
        return named("port", port)
    if port.get("device_owner") == SHARE_SERVER and (network := _share_network(ctx, port)):
        return named("share network", {"id": network})
    if use.role is Role.FLOATING_IP:
        address = next((fixed_ip["ip_address"] for fixed_ip in port["fixed_ips"]), "")
        return named("floating IP", port | {"id": device, "name": address}, "floating ip")
    if use.role is Role.GATEWAY:
        link = f"{device}:{port['network_id']}"
        command = f"openstack router unset --external-gateway {device}"
        ours = link if ctx.peer(link) else device if ctx.peer(device) else id
        return Blocker("router gateway", ours, "", f"router {device}", command, attached_to=device)
    if use.role in (Role.VIP, Role.SUPPLIED_VIP):
        command = f"openstack loadbalancer delete --cascade {device}"
        return Blocker("load balancer", device, "", _project(port), command)
    if use.role is Role.SERVER:
        command = f"openstack server remove port {device} {id}; openstack port delete {id}"
        # Ports that Nova creates have no name. Any other port outlives the server.
        if ctx.peer(device) and not port["name"]:
            return Blocker("server", device, "", _project(port), command)
        return Blocker("port", id, port["name"], f"server {device}", command, attached_to=device)
    return named("port", port)


def _share_network(ctx: Context, port: Json) -> str | None:
    """The stack's share network on the port's subnet. Only an admin can list its share servers."""
    for fixed_ip in port["fixed_ips"]:
        subnet = fixed_ip["subnet_id"]
        for peer in ctx.peers.having("OS::Manila::ShareNetwork", "neutron_subnet", subnet):
            return str(peer.reference)
    return None


async def foreign_subnets(ctx: Context, network_id: str) -> list[Blocker]:
    """The subnets outside the stack.

    Neutron deletes them with the network if they have no ports.
    """
    network = await ctx.cloud.get(api.NETWORKS, network_id)
    ids = [id for id in network["subnets"] if not ctx.peer(id)] if network else []
    return [named("subnet", await ctx.cloud.get(api.SUBNETS, id) or {"id": id}) for id in ids]


def _interface(ctx: Context, port: Json) -> Blocker:
    router, subnets = port["device_id"], [fixed_ip["subnet_id"] for fixed_ip in port["fixed_ips"]]
    links = [f"{router}:port_id={port['id']}", *(f"{router}:subnet_id={s}" for s in subnets)]
    ours = [link for link in links if ctx.peer(link)]
    # An AWS subnet puts itself on its VPC's router.
    ours += [s for s in subnets if (peer := ctx.peer(s)) and peer.kind == "AWS::EC2::Subnet"]
    command = f"openstack router remove port {router} {port['id']}"
    id = ours[0] if ours else port["id"]
    return Blocker(
        "router interface", id, port["name"], f"router {router}", command, attached_to=router
    )


def _project(found: Json) -> str:
    return f"project {owner}" if (owner := owner_of(found)) else ""
