"""Work on ports and floating IPs that Neutron's types share with Nova's and Octavia's."""

from contextlib import suppress

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.errors import Blocker, Forbidden, Gone, InUse
from stoker.resources.neutron import api

_SERVERS = Collection("compute", "/servers", "server", "servers")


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


async def ports_of_device(cloud: Cloud, device: str) -> list[Json]:
    """The ports of a server or a router, oldest first."""
    ports = await api.having(cloud, api.PORTS, device_id=device)
    return sorted(ports, key=lambda port: (port.get("created_at", ""), port["id"]))


async def delete_port(cloud: Cloud, id: str) -> None:
    """Delete a port of ours, even one that a server which no longer exists still holds."""
    try:
        await api.delete(cloud, api.PORTS, id)
    except Forbidden as refusal:
        port = await cloud.get(api.PORTS, id)
        if port is None:
            return
        if not port["device_owner"].startswith("compute:"):
            raise
        if server := await server_holding(cloud, port):
            raise InUse(f"port {id} is attached to {server}") from refusal
        await api.put(cloud, api.PORTS, id, {"device_owner": "", "device_id": ""})
        await api.delete(cloud, api.PORTS, id)


async def server_holding(cloud: Cloud, port: Json) -> Blocker | None:
    """The living server that a port is attached to."""
    device = port["device_id"]
    if not (device and port["device_owner"].startswith("compute:") and cloud.endpoint("compute")):
        return None
    server = await cloud.get(_SERVERS, device)
    if server is None or server["status"] in ("DELETED", "SOFT_DELETED"):
        return None
    command = f"openstack server remove port {device} {port['id']}"
    return Blocker("server", device, server["name"], f"project {server['tenant_id']}", command)
