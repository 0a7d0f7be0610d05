"""Making, attaching and detaching a server's ports.

A port that Stoker makes is a part of the server, found again by its name. Private data holds the
`order` of the ports, and those `named` by an update that has not finished.
"""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count

from stoker.model.cloud import Json
from stoker.model.errors import Ambiguous, Gone, ResourceFailed
from stoker.model.instance import Intent
from stoker.model.resource import Context, Difference
from stoker.model.values import Properties
from stoker.resources.compare import satisfies
from stoker.resources.neutron import api as neutron
from stoker.resources.neutron import wiring
from stoker.resources.nova import api, server_loans, server_nics
from stoker.resources.nova.server_nics import nics, signature

PART = "port-"

_LONGEST_DETACH = 300.0
_UNSET: Json = {"admin_state_up": True, "allowed_address_pairs": [], "qos_policy_id": None}


def _own(ctx: Context) -> dict[str, Intent]:
    return {part: intent for part, intent in ctx.parts.items() if part.startswith(PART)}


def _made_for(ctx: Context) -> dict[str, str]:
    return {intent.id: part.split("-")[1] for part, intent in _own(ctx).items() if intent.id}


async def find(ctx: Context, intent: Intent) -> list[str]:
    ports = await neutron.having(ctx.cloud, neutron.PORTS, name=intent.hint["name"])
    return [port["id"] for port in ports]


async def attached(ctx: Context, properties: Properties) -> list[Json]:
    """The server's ports, in the order of their entries, which later updates do not disturb."""
    assert ctx.physical_id
    ports = await wiring.ports_of_device(ctx.cloud, ctx.physical_id)
    matched = server_nics.match(nics(properties), ports, _made_for(ctx))
    order = ctx.data.get("order") or [port["id"] for port in matched if port]
    return sorted(ports, key=lambda p: order.index(p["id"]) if p["id"] in order else len(order))


def _match(
    ctx: Context, wanted: Sequence[Properties], ports: Sequence[Json], before: Properties
) -> list[Json | None]:
    """A port that was given by ID is not taken for a bare network, nor one with another tag."""
    old, made_for = nics(before), _made_for(ctx)
    was = {
        p["id"]: n for n, p in zip(old, server_nics.match(old, ports, made_for), strict=True) if p
    }

    def allowed(nic: Properties, port: Json) -> bool:
        earlier = was.get(port["id"], nic)
        borrowed = port["id"] not in made_for and (earlier.get("port") or ctx.peer(port["id"]))
        return earlier.get("tag") == nic.get("tag") and bool(nic.get("port") or not borrowed)

    return server_nics.match(wanted, ports, made_for, allowed)


# Before the first boot.


async def prepare(ctx: Context, properties: Properties) -> list[Json]:
    """Have every port ready, and give the `networks` of the create request."""
    wanted = nics(properties)
    parts = _parts_for(wanted, [server_nics.needs_own_port(nic) for nic in wanted], ())
    # An earlier request may yet make a server, which must find its ports.
    if not (earlier := ctx.parts.get("")) or not earlier.unanswered:
        await _delete_own(ctx, but=parts)
    ports = [
        await _own_port(ctx, part, nic, properties) if part else nic.get("port")
        for nic, part in zip(wanted, parts, strict=True)
    ]
    await server_loans.lend_groups(ctx, properties)
    await server_loans.bind(ctx, wanted, ports)
    return [
        ({"port": port} if port else {"uuid": nic["network"]}) | api.given(tag=nic.get("tag"))
        for nic, port in zip(wanted, ports, strict=True)
    ]


def _parts_for(
    wanted: Sequence[Properties], needed: Sequence[bool], taken: Iterable[str]
) -> list[str | None]:
    """A part's name follows from its entry, so that a second attempt finds the first's port."""
    parts, used = list[str | None](), set(taken)
    for nic, is_needed in zip(wanted, needed, strict=True):
        names = (f"{PART}{signature(nic)}-{number}" for number in count())
        parts.append(part := next(n for n in names if n not in used) if is_needed else None)
        used.add(part or "")
    return parts


async def _own_port(ctx: Context, part: str, nic: Properties, properties: Properties) -> str:
    if (earlier := ctx.parts.get(part)) and earlier.id:
        if await ctx.cloud.get(neutron.PORTS, earlier.id):
            return earlier.id
        ctx.forget(part)
    address = api.given(subnet_id=nic.get("subnet"), ip_address=nic.get("fixed_ip"))
    name = f"{ctx.generated_name[-200:]}-{part}"
    body = {
        "network_id": nic.get("network") or await _network_of(ctx, nic["subnet"]),
        **api.given(fixed_ips=address and [address], security_groups=properties["security_groups"]),
        **server_nics.extra_fields(nic),
        "name": name,
    }

    async def send(_: Intent) -> str:
        reply = await ctx.cloud.request(neutron.NETWORK, "POST", "/ports", json={"port": body})
        return str(reply.json["port"]["id"])

    return await ctx.make(send, part=part, hint={"name": name})


async def _network_of(ctx: Context, subnet_id: str) -> str:
    peer = ctx.peer(subnet_id)
    if peer and isinstance(network := peer.properties.get("network"), str):
        return network
    subnet = await ctx.cloud.get(neutron.SUBNETS, subnet_id)
    if subnet is None:
        raise ResourceFailed(f"subnet {subnet_id} no longer exists")
    return str(subnet["network_id"])


# On a server that exists.


async def rearrange(ctx: Context, server: Json, before: Properties, after: Properties) -> None:
    """Keep every port that fits an entry, detach the rest of ours, and attach what is missing."""
    ports = await attached(ctx, before)
    if server_nics.is_automatic(after) and server_nics.is_automatic(before) and ports:
        await _tune(ctx, [({}, {}, port) for port in ports], before, after)
        return
    wanted = [await _default_nic(ctx)] if server_nics.is_automatic(after) else nics(after)
    found = _match(ctx, wanted, ports, before)
    kept = [port["id"] for port in found if port]
    ctx.data["order"] = [port["id"] for port in ports if port["id"] in kept]
    named = [nic["port"] for nic in wanted if nic.get("port")]
    ctx.data["named"] = sorted({*ctx.data.get("named", ()), *named})
    surplus = [id for id in _ours(ctx, ports, before, after) if id not in kept]
    in_use = [part for part, intent in _own(ctx).items() if intent.id in kept]
    missing = [not (port or nic.get("port")) for nic, port in zip(wanted, found, strict=True)]
    parts = _parts_for(wanted, missing, in_use)

    await server_loans.unbind(
        ctx, but={n.get("floating_ip"): p["id"] for n, p in zip(wanted, found, strict=True) if p}
    )
    if surplus or None in found:
        async with api.pliable(ctx, server):
            for id in surplus:
                await detach(ctx, server["id"], id)
            await _delete_own(ctx, but=[*in_use, *parts])
            await server_loans.lend_groups(ctx, after)
            for nic, port, part in zip(wanted, found, parts, strict=True):
                if not port:
                    id = await _own_port(ctx, part, nic, after) if part else nic["port"]
                    await _attach(ctx, server["id"], id, nic.get("tag"))
    else:
        await _delete_own(ctx, but=in_use)
        await server_loans.lend_groups(ctx, after)
    old = nics(before)
    was = {p["id"]: n for n, p in zip(old, _match(ctx, old, ports, before), strict=True) if p}
    pairs = zip(wanted, found, strict=True)
    staying = [(was.get(p["id"], {}), n, p) for n, p in pairs if p and not n.get("port")]
    await _tune(ctx, staying, before, after)
    ids = [
        port["id"] if port else ctx.parts[part].id if part else nic["port"]
        for nic, port, part in zip(wanted, found, parts, strict=True)
    ]
    await server_loans.bind(ctx, wanted, ids)
    del ctx.data["named"]


def _ours(ctx: Context, ports: Sequence[Json], before: Properties, after: Properties) -> list[str]:
    """A port that someone else attached is left alone, unless this is a repair."""
    if server_nics.is_automatic(before) or before == after:
        return [port["id"] for port in ports]
    known = {port["id"] for port in _match(ctx, nics(before), ports, before) if port}
    known |= {*_made_for(ctx), *ctx.data["named"]}
    return [port["id"] for port in ports if port["id"] in known]


async def _default_nic(ctx: Context) -> Properties:
    """The network that Nova would choose for a new server."""
    cloud = ctx.cloud
    usable = await neutron.having(cloud, neutron.NETWORKS, project_id=cloud.project_id)
    usable += [n for n in await cloud.list(neutron.NETWORKS, {"shared": True}) if n["shared"]]
    ids = sorted({network["id"] for network in usable})
    if len(ids) > 1:
        raise Ambiguous(
            f"the project can use {len(ids)} networks, so none can be chosen for the server",
            hint="Name one in its networks.",
        )
    if not ids:
        path = f"/auto-allocated-topology/{cloud.project_id}"
        ids = [
            (await cloud.request(neutron.NETWORK, "GET", path)).json["auto_allocated_topology"][
                "id"
            ]
        ]
    return {"network": ids[0]}


async def _attach(ctx: Context, server_id: str, port_id: str, tag: str | None) -> None:
    body = {"interfaceAttachment": api.given(port_id=port_id, tag=tag)}
    path = f"/servers/{server_id}/os-interface"
    await ctx.cloud.request(api.COMPUTE, "POST", path, json=body, microversion="2.49")
    ctx.data["order"].append(port_id)


async def detach(ctx: Context, server_id: str, port_id: str) -> None:
    with suppress(Gone):
        path = f"/servers/{server_id}/os-interface/{port_id}"
        await ctx.cloud.request(api.COMPUTE, "DELETE", path)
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


def _settings(old: Properties, new: Properties, groups: Sequence[str]) -> Json:
    """What a port that was made for the server has to say."""
    fields = server_nics.extra_fields(new)
    undone = {key: _UNSET[key] for key in server_nics.extra_fields(old) if key in _UNSET}
    if server_nics.extra_fields(old).get("port_security_enabled") is False:
        undone["port_security_enabled"] = True
    fields.pop("name", None)
    return undone | api.given(security_groups=list(groups)) | fields


async def _tune(
    ctx: Context,
    ports: Iterable[tuple[Properties, Properties, Json]],
    before: Properties,
    after: Properties,
) -> None:
    """Bring ports that stay in line with their new entries."""
    groups = after["security_groups"] or []
    if not groups and before["security_groups"]:
        groups = [await ctx.lookup("security_group", "default")]
    for old, new, port in ports:
        settings = _settings(old, new, groups)
        if not settings.get("port_security_enabled", port.get("port_security_enabled", True)):
            settings["security_groups"] = []
        if changes := {k: v for k, v in settings.items() if not satisfies(port.get(k), v)}:
            await neutron.put(ctx.cloud, neutron.PORTS, port["id"], changes)


async def drift(ctx: Context, properties: Properties) -> list[Difference]:
    ports, wanted = await attached(ctx, properties), nics(properties)
    found = _match(ctx, wanted, ports, properties)
    pairs = [(nic, port) for nic, port in zip(wanted, found, strict=True) if port]
    if server_nics.is_automatic(properties):
        pairs, astray = [({}, port) for port in ports], False
    else:
        astray = None in found or len(ports) > len(found)
    differences, groups = [], properties["security_groups"] or []
    for nic, port in pairs:
        if floating := nic.get("floating_ip"):
            address = await ctx.cloud.get(neutron.FLOATING_IPS, floating)
            astray |= not address or address["port_id"] != port["id"]
        settings = {} if nic.get("port") else _settings({}, nic, ())
        astray |= not all(satisfies(port.get(key), value) for key, value in settings.items())
        held = port["security_groups"]
        right = set(groups) <= set(held) if nic.get("port") else set(groups) == set(held)
        if groups and not right and port.get("port_security_enabled", True):
            differences = [Difference("security_groups", groups, held)]
    if astray:
        actual = [
            {"port": p["id"], "network": p["network_id"], "fixed_ips": p["fixed_ips"]}
            for p in ports
        ]
        differences.append(Difference("networks", [api.given(**nic) for nic in wanted], actual))
    return differences


async def _delete_own(ctx: Context, but: Sequence[str | None] = ()) -> None:
    for part, intent in _own(ctx).items():
        if part not in but:
            for id in [intent.id] if intent.id else await find(ctx, intent):
                await wiring.delete_port(ctx.cloud, id)
            ctx.forget(part)


async def release(ctx: Context) -> None:
    """After the server has gone. Deleting a port frees its floating IP."""
    own = _made_for(ctx)
    await server_loans.unbind(
        ctx, but={f: p for f, p in ctx.data.get("floating", {}).items() if p in own}
    )
    await _delete_own(ctx)
    await server_loans.lend_groups(ctx, {})
