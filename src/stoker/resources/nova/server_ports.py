"""The ports that Stoker creates for a server before it boots, and deletes afterwards.

Each such port is a part of the server, and is found by its name. Private data holds the `order` of
the ports, and the `addresses` of the ports created for the server, each with its network.
"""

import asyncio
import re
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from functools import partial
from itertools import count

from stoker.model.cloud import Json
from stoker.model.errors import Forbidden, Gone, ResourceFailed
from stoker.model.instance import Intent
from stoker.model.resource import Context
from stoker.model.values import Properties
from stoker.resources.bodies import present
from stoker.resources.neutron import api as neutron
from stoker.resources.neutron import port_operations
from stoker.resources.nova import api, server_attachments, server_nics
from stoker.resources.nova.server_nics import nics, signature

PART = "port-"

_MADE_FOR_A_SERVER = re.compile(r"-port-([0-9a-f]{6}-)?\d+$")
_LONGEST_DETACH = 300.0


def own(ctx: Context) -> dict[str, Intent]:
    return {part: intent for part, intent in ctx.parts.items() if part.startswith(PART)}


def made_for(ctx: Context) -> dict[str, str]:
    return {intent.id: part.split("-")[1] for part, intent in own(ctx).items() if intent.id}


async def find(ctx: Context, intent: Intent) -> list[str]:
    ports = await neutron.having(ctx.cloud, neutron.PORTS, name=intent.hint["name"])
    return [port["id"] for port in ports]


async def attached(ctx: Context, properties: Properties) -> list[Json]:
    """The server's ports, in the order of their entries. Later updates keep that order."""
    ports = await _current_ports(ctx, properties)
    order = ctx.data.get("order") or [
        port["id"] for port in server_nics.match(nics(properties), ports, made_for(ctx)) if port
    ]
    return sorted(ports, key=lambda p: order.index(p["id"]) if p["id"] in order else len(order))


async def _current_ports(ctx: Context, properties: Properties) -> list[Json]:
    """A listing may lag, so one that disagrees with the server's entries is checked."""
    assert ctx.physical_id
    ports = await port_operations.ports_of_device(ctx.cloud, ctx.physical_id)
    expected = 1 if server_nics.is_automatic(properties) else len(nics(properties))
    if len(ports) == expected and all(server_nics.match(nics(properties), ports, made_for(ctx))):
        return ports
    if await ctx.cloud.wait_for_listings(api.COMPUTE, interfaces_path(ctx.physical_id)):
        ports = await port_operations.ports_of_device(ctx.cloud, ctx.physical_id)
    if len(ports) < expected:
        ports += await _unlisted(ctx, {port["id"] for port in ports})
    return ports


async def _unlisted(ctx: Context, listed: Set[str]) -> list[Json]:
    """The server's other ports, according to Nova."""
    try:
        reply = await ctx.cloud.request(api.COMPUTE, "GET", interfaces_path(ctx.physical_id))
    except (Gone, Forbidden):
        return []
    ids = [interface["port_id"] for interface in reply.json["interfaceAttachments"]]
    ports = [await ctx.cloud.get(neutron.PORTS, id) for id in ids if id not in listed]
    return [port for port in ports if port and port["device_id"] == ctx.physical_id]


def interfaces_path(server_id: str | None) -> str:
    return f"/servers/{server_id}/os-interface"


async def has_lost_all(ctx: Context, properties: Properties) -> bool:
    """Whether a server that was given ports has none left."""
    booted_bare = ctx.data.get("address_networks") == {}  # Nova found no network to choose.
    had_ports = nics(properties) or (server_nics.is_automatic(properties) and not booted_bare)
    return bool(had_ports) and not await attached(ctx, properties)


async def with_addresses(ctx: Context, properties: Properties) -> list[Json]:
    """The ports from which attributes are read. Readers must not take an empty address."""
    ports = await attached(ctx, properties)
    if not ports and await has_lost_all(ctx, properties):
        raise ResourceFailed(
            f"server {ctx.physical_id} has no address, because it has lost its ports",
            hint="`stoker up --repair` attaches them again.",
        )
    return ports


def is_made_for_a_server(port: Json) -> bool:
    """Whether the port has a name such as Stoker and Heat give to a server's own ports."""
    return bool(_MADE_FOR_A_SERVER.search(port["name"]))


async def made_by_heat(ctx: Context, properties: Properties) -> dict[str, str]:
    """The IDs of the ports that Heat, or another state, created for a server, by part name."""
    wanted = nics(properties)
    ports = server_nics.match(wanted, await attached(ctx, properties), {})
    owned = [
        bool(port and not nic.get("port") and is_made_for_a_server(port))
        for nic, port in zip(wanted, ports, strict=True)
    ]
    parts = parts_for(wanted, owned, ())
    return {part: port["id"] for part, port in zip(parts, ports, strict=True) if part and port}


# Before the first boot.


async def prepare(ctx: Context, properties: Properties) -> list[Json]:
    """Prepare every port, and return the `networks` of the create request."""
    wanted = nics(properties)
    parts = parts_for(wanted, [server_nics.needs_own_port(nic) for nic in wanted], ())
    # An unanswered request may still create a server, which will need its ports.
    if not (earlier := ctx.parts.get("")) or not earlier.unanswered:
        await delete_own(ctx, but=parts)
    ports = [
        await own_port(ctx, part, nic, properties) if part else nic.get("port")
        for nic, part in zip(wanted, parts, strict=True)
    ]
    await server_attachments.sync_security_groups(ctx, properties)
    await server_attachments.bind(ctx, wanted, ports)
    return [
        ({"port": port} if port else {"uuid": nic["network"]}) | present(tag=nic.get("tag"))
        for nic, port in zip(wanted, ports, strict=True)
    ]


def parts_for(
    wanted: Sequence[Properties], needed: Sequence[bool], taken: Iterable[str]
) -> list[str | None]:
    """A part's name is derived from its entry, so that a retry finds the port created earlier."""
    parts, used = list[str | None](), set(taken)
    for nic, is_needed in zip(wanted, needed, strict=True):
        names = (f"{PART}{signature(nic)}-{number}" for number in count())
        parts.append(part := next(n for n in names if n not in used) if is_needed else None)
        used.add(part or "")
    return parts


async def own_port(ctx: Context, part: str, nic: Properties, properties: Properties) -> str:
    if (earlier := ctx.parts.get(part)) and earlier.id:
        if await ctx.cloud.get(neutron.PORTS, earlier.id):
            return earlier.id
        ctx.forget(part)
    address = present(subnet_id=nic.get("subnet"), ip_address=nic.get("fixed_ip"))
    name = _port_name(ctx, part)
    body = {
        "network_id": nic.get("network") or await _network_of(ctx, nic["subnet"]),
        **present(fixed_ips=address and [address], security_groups=properties["security_groups"]),
        **server_nics.extra_fields(nic),
        "name": name,
    }

    async def send(_: Intent) -> str:
        reply = await ctx.cloud.request(neutron.NETWORK, "POST", "/ports", json={"port": body})
        ctx.data["addresses"] = [
            *ctx.data.get("addresses", ()),
            *addresses_of([reply.json["port"]]),
        ]
        return str(reply.json["port"]["id"])

    return await ctx.make(send, part=part, hint={"name": name})


def _port_name(ctx: Context, part: str) -> str:
    return f"{ctx.generated_name[-200:]}-{part}"


async def _network_of(ctx: Context, subnet_id: str) -> str:
    peer = ctx.peer(subnet_id)
    if peer and isinstance(network := peer.properties.get("network"), str):
        return network
    subnet = await ctx.cloud.get(neutron.SUBNETS, subnet_id)
    if subnet is None:
        raise ResourceFailed(f"subnet {subnet_id} no longer exists")
    return str(subnet["network_id"])


def addresses_of(ports: Iterable[Json]) -> list[list[str]]:
    return [[port["network_id"], ip["ip_address"]] for port in ports for ip in port["fixed_ips"]]


# On a server that exists.


def note_addresses(ctx: Context, server: Json, properties: Properties) -> None:
    """Nova shows network names and not IDs, so each address is recorded under every network.

    Reports use the names.
    """
    bare = [nic for nic in nics(properties) if not nic.get("port")]
    networks = {nic["network"] for nic in bare if not server_nics.needs_own_port(nic)}
    held = [address["addr"] for listed in server["addresses"].values() for address in listed]
    guessed = [[network, address] for network in sorted(networks) for address in held]
    ctx.data["addresses"] = [*ctx.data.get("addresses", ()), *guessed]
    ctx.data["address_networks"] = {
        address["addr"]: name
        for name, listed in server["addresses"].items()
        for address in listed
        if address.get("OS-EXT-IPS:type") != "floating"
    }


async def inherit(ctx: Context, properties: Properties) -> None:
    """Record the ports and floating IP bindings of an adopted server."""
    if "addresses" in ctx.data or "booting" in ctx.data:
        return
    for part, id in (await made_by_heat(ctx, properties)).items():
        await ctx.make(partial(_known, id), part=part, hint={"name": _port_name(ctx, part)})
    for nic in nics(properties):
        if nic.get("port") and nic.get("floating_ip"):
            ctx.data.setdefault("floating", {})[nic["floating_ip"]] = nic["port"]
    ctx.data["addresses"] = []


async def _known(id: str, _: Intent) -> str:
    return id


async def detach(ctx: Context, server_id: str, port_id: str) -> None:
    with suppress(Gone):
        await ctx.cloud.request(api.COMPUTE, "DELETE", f"{interfaces_path(server_id)}/{port_id}")
    ctx.waiting(awaited := f"server {server_id} to let go of port {port_id}")
    try:
        # Nova gives no sign when a guest will not release a device.
        async with asyncio.timeout(_LONGEST_DETACH):
            await ctx.cloud.watch(
                neutron.PORTS,
                port_id,
                lambda now: not now or now["device_id"] != server_id,
                awaited,
            )
    except TimeoutError:
        raise ResourceFailed(f"server {server_id} did not let go of port {port_id}") from None


async def delete_own(ctx: Context, but: Sequence[str | None] = ()) -> None:
    for part, intent in own(ctx).items():
        if part not in but:
            for id in [intent.id] if intent.id else await find(ctx, intent):
                await port_operations.delete_port(ctx.cloud, id)
            ctx.forget(part)


async def release(ctx: Context) -> None:
    """Clean up after the server is deleted. Deleting a port frees its floating IP."""
    ours = made_for(ctx)
    await server_attachments.unbind(
        ctx, but={f: p for f, p in ctx.data.get("floating", {}).items() if p in ours}
    )
    await delete_own(ctx)
    await server_attachments.sync_security_groups(ctx, {})
