"""Cinder's collections, and waiting for a volume."""

from collections.abc import Callable
from dataclasses import replace

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.facts import Claim, Fact, Peers
from stoker.model.resource import Context
from stoker.model.values import Value
from stoker.resources.ordering import subject, volume_claim

STORAGE = "block-storage"

VOLUMES = Collection(STORAGE, "/volumes", "volume", "volumes", "/volumes/detail", "3.63")
SNAPSHOTS = Collection(STORAGE, "/snapshots", "snapshot", "snapshots", "/snapshots/detail")
BACKUPS = Collection(STORAGE, "/backups", "backup", "backups", "/backups/detail")
ATTACHMENTS = Collection(STORAGE, "/attachments", "attachment", "attachments", None, "3.27")
TYPES = Collection(STORAGE, "/types", "volume_type", "volume_types")
QOS_SPECS = Collection(STORAGE, "/qos-specs", "qos_specs", "qos_specs")

USABLE = ("available", "in-use")
ATTACHING_OR_DETACHING = ("reserved", "attaching", "detaching")


def type_ready(volume_type: Value) -> Fact:
    """A volume type has its encryption and its QoS, which cannot change once it has volumes."""
    return Fact("volume type settings", subject(volume_type))


def use_of(volume: Value, peers: Peers) -> Claim:
    """The claim on a volume. It is shared if the stack declares the volume as multiattach."""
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
    return [snapshot for snapshot in listed if snapshot["volume_id"] == id]


def is_at_rest(volume: Json) -> bool:
    status: str = volume["status"]
    return status in (*USABLE, "maintenance", "awaiting-transfer") or status.startswith("error")


async def wait(
    ctx: Context, id: str, what: str, done: Callable[[Json], bool] = is_at_rest
) -> Json | None:
    ctx.waiting(awaited := f"volume {id} to {what}")
    return await ctx.cloud.watch(VOLUMES, id, lambda seen: seen is None or done(seen), awaited)
