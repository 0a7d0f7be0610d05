"""Operations on ports and floating IPs that the Neutron, Nova and Octavia types share."""

from collections.abc import Sequence
from contextlib import suppress

from stoker.model.cloud import Cloud, Json
from stoker.model.errors import Blocker, Forbidden, Gone, InUse
from stoker.model.resource import Context
from stoker.resources.neutron import api
from stoker.resources.neutron.binding_claims import is_bound_by_stack
from stoker.resources.neutron.port_roles import INTERFACE_OWNERS, has_compute_owner
from stoker.resources.nova import api as nova


async def bind(cloud: Cloud, floating_ip: str, port: str, address: str | None = None) -> Json:
    """Point a floating IP at a port, and at one of its addresses if it has several."""
    fields = {"port_id": port} | ({"fixed_ip_address": address} if address else {})
    return await api.put(cloud, api.FLOATING_IPS, floating_ip, fields)


async def unbind(cloud: Cloud, floating_ip: str, port: str) -> None:
    """Take a floating IP off a port, unless it has been pointed elsewhere since."""
    found = await cloud.get(api.FLOATING_IPS, floating_ip)
    if found and found["port_id"] == port:
        with suppress(Gone):
            await api.put(cloud, api.FLOATING_IPS, floating_ip, {"port_id": None})


async def unbind_before_address_change(ctx: Context, port: str, kept: Sequence[str | None]) -> None:
    """Unbind the floating IPs on a port, except those on the `kept` addresses.

    Private data lists them under `parked`, and those that the stack binds under `parked_for_stack`.
    """
    bound = await api.having(ctx.cloud, api.FLOATING_IPS, port_id=port)
    if leaving := [
        floating_ip["id"] for floating_ip in bound if floating_ip["fixed_ip_address"] not in kept
    ]:
        ctx.data["parked"] = sorted({*ctx.data.get("parked", ()), *leaving})
        managed = (id for id in leaving if is_bound_by_stack(id, ctx.peers))
        ctx.data["parked_for_stack"] = sorted({*ctx.data.get("parked_for_stack", ()), *managed})
        for id in leaving:
            await api.put(ctx.cloud, api.FLOATING_IPS, id, {"port_id": None})


async def restore_floating_ips(ctx: Context, port: Json) -> None:
    """Bind the recorded floating IPs that are still free to the port's routed addresses, if any."""
    if not ctx.data.get("parked") or not (free := await routed_addresses(ctx.cloud, port)):
        return
    free = await _without_floating_ips(ctx.cloud, port, free)
    for id in ctx.data["parked"]:
        found = await ctx.cloud.get(api.FLOATING_IPS, id)
        if free and found and found["port_id"] is None and not _is_given_up(ctx, id):
            await bind(ctx.cloud, id, port["id"], free.pop(0))
            if _is_given_up(ctx, id):  # That happened while the request was under way.
                await unbind(ctx.cloud, id, port["id"])
    del ctx.data["parked"]
    ctx.data.pop("parked_for_stack", None)


def _is_given_up(ctx: Context, floating_ip: str) -> bool:
    """Whether the resource that had bound a recorded floating IP has since unbound it."""
    was_bound = floating_ip in ctx.data.get("parked_for_stack", ())
    return was_bound and not is_bound_by_stack(floating_ip, ctx.peers)


async def free_addresses(cloud: Cloud, port: Json) -> list[str]:
    """The port's routed addresses that have no floating IP."""
    return await _without_floating_ips(cloud, port, await routed_addresses(cloud, port))


async def _without_floating_ips(cloud: Cloud, port: Json, addresses: list[str]) -> list[str]:
    listed = await api.having(cloud, api.FLOATING_IPS, port_id=port["id"])
    # A listing may still show a floating IP that has just been unbound.
    current = [await cloud.get(api.FLOATING_IPS, floating_ip["id"]) for floating_ip in listed]
    bound = [
        floating_ip
        for floating_ip in current
        if floating_ip and floating_ip["port_id"] == port["id"]
    ]
    return [
        address
        for address in addresses
        if all(floating_ip["fixed_ip_address"] != address for floating_ip in bound)
    ]


async def routed_addresses(cloud: Cloud, port: Json) -> list[str]:
    """The port's IPv4 addresses on subnets that have a router.

    A listing may lag, and its answer can leave a floating IP unbound, so "none" is checked again.
    """
    addresses = [fixed_ip for fixed_ip in port["fixed_ips"] if "." in fixed_ip["ip_address"]]
    if not addresses:
        return []
    routed = await _routed_subnets(cloud, port["network_id"])
    if routed.isdisjoint(fixed_ip["subnet_id"] for fixed_ip in addresses):
        await cloud.wait_for_listings(api.NETWORK, f"{api.ROUTERS.path}/")
        routed = await _routed_subnets(cloud, port["network_id"])
    return [fixed_ip["ip_address"] for fixed_ip in addresses if fixed_ip["subnet_id"] in routed]


async def _routed_subnets(cloud: Cloud, network: str) -> set[str]:
    query = {"network_id": network, "device_owner": list(INTERFACE_OWNERS)}
    return {
        fixed_ip["subnet_id"]
        for interface in await cloud.list(api.PORTS, query)
        if interface["device_owner"] in INTERFACE_OWNERS
        for fixed_ip in interface["fixed_ips"]
    }


async def address_of_server(cloud: Cloud, server: str) -> tuple[str, str] | None:
    """The port and the address that a server's floating IP should be bound to."""
    choices = [
        (port, fixed_ip["ip_address"])
        for port in await ports_of_device(cloud, server)
        for fixed_ip in port["fixed_ips"]
        if "." in fixed_ip["ip_address"]
    ]
    for port, address in choices:
        if len(choices) == 1 or address in await routed_addresses(cloud, port):
            return port["id"], address
    # Another project's router is not visible, so let Neutron decide.
    return (choices[0][0]["id"], choices[0][1]) if choices else None


async def ports_of_device(cloud: Cloud, device: str) -> list[Json]:
    """The ports of a server or a router, oldest first."""
    ports = await api.having(cloud, api.PORTS, device_id=device)
    return sorted(ports, key=lambda port: (port.get("created_at", ""), port["id"]))


async def delete_port(cloud: Cloud, id: str) -> None:
    """Delete one of our ports, even if it is still attached to a deleted server."""
    try:
        await api.delete(cloud, api.PORTS, id)
    except Forbidden as refusal:
        port = await cloud.get(api.PORTS, id)
        if port is None:
            return
        if not has_compute_owner(port):
            raise
        if server := await server_holding(cloud, port):
            raise InUse(f"port {id} is attached to {server}") from refusal
        await api.put(cloud, api.PORTS, id, {"device_owner": "", "device_id": ""})
        await api.delete(cloud, api.PORTS, id)


async def enable_trunk(cloud: Cloud, trunk: Json) -> None:
    """Neutron refuses to delete a trunk that is down, or to change its subports."""
    if not trunk["admin_state_up"]:
        await api.put(cloud, api.TRUNKS, trunk["id"], {"admin_state_up": True})


async def server_holding(cloud: Cloud, port: Json) -> Blocker | None:
    """The server that a port is attached to, unless the server is deleted."""
    device = port["device_id"]
    if not (device and has_compute_owner(port) and cloud.endpoint("compute")):
        return None
    server = await cloud.get(nova.SERVERS, device)
    if server is None or server["status"] in nova.DELETED:
        return None
    command = f"openstack server remove port {device} {port['id']}"
    return Blocker("server", device, server["name"], f"project {server['tenant_id']}", command)
