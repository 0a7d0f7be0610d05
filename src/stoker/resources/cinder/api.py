"""Cinder's collections, and waiting for a volume."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.facts import Claim, Fact, Peers
from stoker.model.resource import Context
from stoker.model.values import Value
from stoker.resources.ordering import subject, volume_claim
from stoker.resources.rest import unchanged_for

STORAGE = "block-storage"

VOLUMES = Collection(STORAGE, "/volumes", "volume", "volumes", "/volumes/detail", "3.63")
SNAPSHOTS = Collection(STORAGE, "/snapshots", "snapshot", "snapshots", "/snapshots/detail")
BACKUPS = Collection(STORAGE, "/backups", "backup", "backups", "/backups/detail")
ATTACHMENTS = Collection(STORAGE, "/attachments", "attachment", "attachments", None, "3.27")
TYPES = Collection(STORAGE, "/types", "volume_type", "volume_types")
QOS_SPECS = Collection(STORAGE, "/qos-specs", "qos_specs", "qos_specs")

USABLE = ("available", "in-use")
CHANGING_HANDS = ("reserved", "attaching", "detaching")

_STUCK_AFTER = 60.0


def type_ready(volume_type: Value) -> Fact:
    """A volume type has its encryption and its QoS, which cannot change once it has volumes."""
    return Fact("volume type settings", subject(volume_type))


def use_of(volume: Value, peers: Peers) -> Claim:
    """Several servers can have a volume that the stack says is for sharing."""
    peer = peers.get(volume) if subject(volume) else None
    said = peer.properties if peer else {}
    kind = peers.get(said["volume_type"]) if subject(said.get("volume_type")) else None
    specs = kind.properties.get("metadata") if kind else None
    shared = said.get("multiattach") is True or (isinstance(specs, dict) and "multiattach" in specs)
    return replace(volume_claim(volume), shared=shared)


async def act(cloud: Cloud, id: str, action: str, **arguments: Value) -> None:
    path, body = f"/volumes/{id}/action", {action: arguments}
    await cloud.request(STORAGE, "POST", path, json=body, microversion="3.42")


async def snapshots_of(cloud: Cloud, id: str) -> list[Json]:
    listed = await cloud.list(SNAPSHOTS, {"volume_id": id})
    return [each for each in listed if each["volume_id"] == id]


def is_at_rest(volume: Json) -> bool:
    status: str = volume["status"]
    return status in (*USABLE, "maintenance", "awaiting-transfer") or status.startswith("error")


async def wait(
    ctx: Context, id: str, what: str, done: Callable[[Json], bool] = is_at_rest
) -> Json | None:
    ctx.waiting(awaited := f"volume {id} to {what}")
    return await ctx.cloud.watch(VOLUMES, id, lambda seen: seen is None or done(seen), awaited)


async def at_rest_or_stuck(ctx: Context, id: str) -> Json | None:
    """Wait out a pending status. An attach or a detach may never end, so it gets a minute."""
    volume = await ctx.cloud.get(VOLUMES, id)
    if volume and not is_at_rest(volume) and volume["status"] not in CHANGING_HANDS:
        volume = await wait(
            ctx,
            id,
            f"finish {volume['status']}",
            lambda v: is_at_rest(v) or v["status"] in CHANGING_HANDS,
        )
    if volume and volume["status"] in CHANGING_HANDS:
        with suppress(TimeoutError):
            async with asyncio.timeout(max(_STUCK_AFTER - unchanged_for(volume), 2)):
                return await wait(ctx, id, f"stop being {volume['status']}")
        return await ctx.cloud.get(VOLUMES, id)
    return volume
