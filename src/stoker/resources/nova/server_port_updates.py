"""Compares a running server's ports with its `networks`, and updates the ports to match."""

import asyncio
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass

from stoker.model.cloud import Json
from stoker.model.errors import Ambiguous
from stoker.model.resource import Context
from stoker.model.values import Properties
from stoker.resources.bodies import present
from stoker.resources.compare import satisfies
from stoker.resources.neutron import api as neutron
from stoker.resources.nova import api, server_attachments, server_nics, server_ports
from stoker.resources.nova.server_nics import nics

_UNSET: Json = {"admin_state_up": True, "allowed_address_pairs": [], "qos_policy_id": None}


@dataclass(slots=True)
class _Slot:
    """One entry of `networks`, and the attached port that matches it."""

    nic: Properties
    port: Json | None
    was: Properties
    """The entry that the port matched before the update."""


def _entries_of(
    ctx: Context, ports: Sequence[Json], properties: Properties
) -> dict[str, Properties]:
    """The entry that each port matches, by port ID."""
    found = server_nics.match(nics(properties), ports, server_ports.made_for(ctx))
    return {port["id"]: nic for nic, port in zip(nics(properties), found, strict=True) if port}


def _slots(
    ctx: Context, wanted: Sequence[Properties], ports: Sequence[Json], before: Properties
) -> list[_Slot]:
    """Match entries to ports.

    Tags must be equal, and a port given by ID fits only a `port` entry.
    """
    was, made_for = _entries_of(ctx, ports, before), server_ports.made_for(ctx)

    def allowed(nic: Properties, port: Json) -> bool:
        earlier = was.get(port["id"], nic)
        borrowed = port["id"] not in made_for and (earlier.get("port") or ctx.peer(port["id"]))
        return earlier.get("tag") == nic.get("tag") and bool(nic.get("port") or not borrowed)

    found = server_nics.match(wanted, ports, made_for, allowed)
    return [
        _Slot(nic, port, was.get(port["id"], {}) if port else {})
        for nic, port in zip(wanted, found, strict=True)
    ]


async def rearrange(ctx: Context, server: Json, before: Properties, after: Properties) -> None:
    """Keep the ports that match an entry, detach our other ports, and attach the missing ports."""
    await server_ports.inherit(ctx, before)
    ports = await _surely_attached(ctx, before)
    if not server_nics.is_automatic(after):
        slots = _slots(ctx, nics(after), ports, before)
    elif server_nics.is_automatic(before) and ports:
        slots = [_Slot({}, port, {}) for port in ports]
    else:
        slots = _slots(ctx, [await _default_nic(ctx)], ports, before)
    kept = {slot.port["id"]: slot.nic for slot in slots if slot.port}
    named = [slot.nic["port"] for slot in slots if slot.nic.get("port")]
    # An interrupted update may leave these ports attached, and the next update may not name them.
    ctx.data["named"] = sorted({*ctx.data.get("named", ()), *named})
    ctx.data["order"] = [port["id"] for port in ports if port["id"] in kept]
    unwanted = [id for id in _ours(ctx, ports, before, after) if id not in kept]

    await server_attachments.unbind(
        ctx, but={nic.get("floating_ip"): id for id, nic in kept.items()}
    )
    needs_nova = bool(unwanted) or len(kept) < len(slots)
    async with api.ready_for_attachments(ctx, server) if needs_nova else nullcontext():
        for id in unwanted:
            await server_ports.detach(ctx, server["id"], id)
        implicit = (p for p in ports if p["id"] in kept and p["id"] not in named)
        ctx.data["addresses"] = server_ports.addresses_of(implicit)
        ctx.data.pop("address_networks", None)
        await server_attachments.sync_security_groups(ctx, after)
        ids = await _attach_missing(ctx, server["id"], slots, after)
    await _update_kept_ports(ctx, slots, before, after)
    await server_attachments.bind(ctx, [slot.nic for slot in slots], ids)
    # A later step of this update may still fail, and the stored properties then lack these ports.
    ctx.data["named"] = sorted(named)


async def _surely_attached(ctx: Context, properties: Properties) -> list[Json]:
    """Reads each port, because a listing may still show a port that this run has detached."""
    listed = await server_ports.attached(ctx, properties)
    read = await asyncio.gather(*(ctx.cloud.get(neutron.PORTS, port["id"]) for port in listed))
    return _plugged_in(ctx, [p for p in read if p and p["device_id"] == ctx.physical_id])


def _ours(ctx: Context, ports: Sequence[Json], before: Properties, after: Properties) -> list[str]:
    """A port that someone else attached is left alone, unless this is a repair."""
    if server_nics.is_automatic(before) or before == after:
        return [port["id"] for port in ports]
    known = {*_entries_of(ctx, ports, before), *server_ports.made_for(ctx), *ctx.data["named"]}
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
        reply = await cloud.request(neutron.NETWORK, "GET", path)
        ids = [reply.json["auto_allocated_topology"]["id"]]
    return {"network": ids[0]}


async def _attach_missing(
    ctx: Context, server_id: str, slots: Sequence[_Slot], properties: Properties
) -> list[str]:
    """Attach a port for each empty slot, and return every slot's port ID.

    Old ports are deleted first, to free their addresses.
    """
    kept = {slot.port["id"] for slot in slots if slot.port}
    in_use = [part for part, intent in server_ports.own(ctx).items() if intent.id in kept]
    missing = [not (slot.port or slot.nic.get("port")) for slot in slots]
    parts = server_ports.parts_for([slot.nic for slot in slots], missing, in_use)
    await server_ports.delete_own(ctx, but=[*in_use, *parts])
    ids = []
    for slot, part in zip(slots, parts, strict=True):
        if slot.port:
            ids.append(slot.port["id"])
            continue
        nic = slot.nic
        id = await server_ports.own_port(ctx, part, nic, properties) if part else nic["port"]
        body = {"interfaceAttachment": present(port_id=id, tag=nic.get("tag"))}
        path = server_ports.interfaces_path(server_id)
        await ctx.cloud.request(api.COMPUTE, "POST", path, json=body, microversion="2.49")
        ctx.data["order"].append(id)
        ids.append(id)
    return ids


def _settings(old: Properties, new: Properties, groups: Sequence[str]) -> Json:
    """The fields that a port created for the server must have."""
    fields = server_nics.extra_fields(new)
    undone = {key: _UNSET[key] for key in server_nics.extra_fields(old) if key in _UNSET}
    if server_nics.extra_fields(old).get("port_security_enabled") is False:
        undone["port_security_enabled"] = True
    fields.pop("name", None)
    return undone | present(security_groups=list(groups)) | fields


async def _update_kept_ports(
    ctx: Context, slots: Sequence[_Slot], before: Properties, after: Properties
) -> None:
    """Update the kept ports that were created for the server to match their new entries."""
    groups = after["security_groups"] or []
    if not groups and before["security_groups"]:
        groups = [await ctx.lookup("security_group", "default")]
    for slot in slots:
        if (port := slot.port) is None or slot.nic.get("port"):
            continue
        settings = _settings(slot.was, slot.nic, groups)
        if not settings.get("port_security_enabled", port.get("port_security_enabled", True)):
            settings["security_groups"] = []
        if changes := {k: v for k, v in settings.items() if not satisfies(port.get(k), v)}:
            await neutron.put(ctx.cloud, neutron.PORTS, port["id"], changes)


async def observe(ctx: Context, properties: Properties) -> Properties:
    """The server's `networks` and `security_groups`. An entry that is met keeps its spelling."""
    ports = _plugged_in(ctx, await server_ports.attached(ctx, properties))
    slots = _slots(ctx, nics(properties), ports, properties)
    met = {slot.port["id"]: slot.nic for slot in slots if slot.port and await _is_met(ctx, slot)}
    others = [port for port in ports if port["id"] not in met]
    entries = {id: present(**nic) for id, nic in met.items()}
    entries |= {port["id"]: _entry_for(ctx, port) for port in others}
    for slot in slots:
        # A port given by ID fails its entry only by losing the entry's floating IP.
        if slot.port and slot.port["id"] not in met and slot.nic.get("port"):
            entries[slot.port["id"]] = present(**slot.nic | {"floating_ip": None})
    groups = properties["security_groups"] or []
    if not groups:
        secured = [port for port in ports if "port" not in entries[port["id"]]]
    elif server_nics.is_automatic(properties):
        secured = [port for port in ports if not _has_groups({}, port, groups)]
    else:
        secured = [s.port for s in slots if s.port and not _has_groups(s.nic, s.port, groups)]
    return {
        "networks": list(entries.values()) or list(server_nics.UNPLUGGED),
        "security_groups": secured[0]["security_groups"] if secured else groups,
    }


def _plugged_in(ctx: Context, ports: Sequence[Json]) -> list[Json]:
    """Without the stack's ports that only name the server as their `device_id`."""
    return [
        port
        for port in ports
        if not ((peer := ctx.peer(port["id"])) and peer.properties.get("device_id"))
        or port["device_owner"].startswith("compute:")
    ]


def _entry_for(ctx: Context, port: Json) -> Properties:
    """The entry of `networks` that describes a port. Ports that Nova creates have no name."""
    if ctx.peer(port["id"]) or (port["name"] and not server_ports.is_made_for_a_server(port)):
        return {"port": port["id"]}
    address: Json = next(iter(port["fixed_ips"]), {})
    extras = present(
        allowed_address_pairs=port.get("allowed_address_pairs"),
        qos_policy=port.get("qos_policy_id"),
        **{
            key: False
            for key in ("admin_state_up", "port_security_enabled")
            if port.get(key) is False
        },
    )
    return present(
        network=port["network_id"],
        subnet=address.get("subnet_id"),
        fixed_ip=address.get("ip_address"),
        port_extra_properties=extras,
    )


def _has_groups(nic: Properties, port: Json, groups: Sequence[str]) -> bool:
    """A port given by ID may also have its own security groups."""
    held = set(port["security_groups"])
    right = held >= set(groups) if nic.get("port") else held == set(groups)
    return right or not port.get("port_security_enabled", True)


async def _is_met(ctx: Context, slot: _Slot) -> bool:
    if (port := slot.port) is None:
        return False
    if floating := slot.nic.get("floating_ip"):
        address = await ctx.cloud.get(neutron.FLOATING_IPS, floating)
        if address is None or address["port_id"] != port["id"]:
            return False
    settings = {} if slot.nic.get("port") else _settings({}, slot.nic, ())
    return all(satisfies(port.get(key), value) for key, value in settings.items())
