"""Volume snapshots. A snapshot blocks the deletion of its volume."""

from typing import Any

from stoker.sandbox.cinder import quotas, volumes
from stoker.sandbox.cinder.api import begin, change, require_status, service, stamp
from stoker.sandbox.core import Identity, Json, Request, Row, World, is_uuid
from stoker.sandbox.nova_style import (
    fault,
    find_owned,
    flag,
    in_scope,
    matching,
    page,
    read_body,
    require_admin,
    since,
    texts,
)

_SNAPSHOT = "/v3/snapshots/{id}"
_INHERITED = ("project_id", "size", "bootable", "volume_type_id")
_SHOWN = ("id", "status", "size", "volume_id", "name", "description", "metadata", "created_at")


def copy_of(world: World, volume: Row, body: Json) -> Json:
    """The row of a snapshot or a backup."""
    return {
        **{name: volume[name] for name in _INHERITED},
        **stamp(world),
        "id": body.get("id") or world.new_id(),
        "volume_id": volume["id"],
        "status": "available",
        "name": body.get("name"),
        "description": body.get("description"),
        "metadata": texts("metadata", body.get("metadata") or {}),
    }


def assume_copy(world: World, caller: Identity, kind: str, name: str) -> str:
    if existing := world[kind].named(name):
        return str(existing["id"])
    volume = world["volume"][volumes.assume_volume(world, caller, f"source of {name}")]
    copy = copy_of(world, volume, {"name": name, "id": name if is_uuid(name) else None})
    return str(world[kind].put(copy)["id"])


@service.assumes("snapshot")
def assume_snapshot(world: World, caller: Identity, name: str, **_hints: Any) -> str:
    return assume_copy(world, caller, "snapshot", name)


def summary(copy: Row) -> Json:
    return {name: copy[name] for name in (*_SHOWN, "updated_at")}


def _view(snapshot: Row) -> Json:
    return summary(snapshot) | {
        "os-extended-snapshot-attributes:project_id": snapshot["project_id"]
    }


@service.route("POST", "/v3/snapshots", status=202)
def create_snapshot(request: Request) -> Json:
    world = request.world
    body = read_body(
        request, "snapshot", ["volume_id"], ["name", "description", "metadata", "force"]
    )
    volume = volumes.volume_of(request, body["volume_id"])
    in_use = ("in-use",) if flag(body.get("force")) or since(request, 66) else ()
    require_status(volume, "available", *in_use)
    quotas.reserve(world, volume["project_id"], snapshots=1, gigabytes=volume["size"])
    id = world["snapshot"].put(copy_of(world, volume, body))["id"]
    row = begin(world, "snapshot", id, "creating", 3, {"status": "available"}, "error")
    return {"snapshot": summary(row)}


@service.route("GET", "/v3/snapshots")
@service.route("GET", "/v3/snapshots/detail")
def list_snapshots(request: Request) -> Json:
    rows = matching(request, in_scope(request, "snapshot"), "name", "status", "volume_id")
    return page(request, "snapshots", rows, _view if "detail" in request.path else summary)


@service.route("GET", _SNAPSHOT)
def show_snapshot(request: Request, id: str) -> Json:
    return {"snapshot": _view(find_owned(request, "snapshot", id, "Snapshot"))}


@service.route("DELETE", _SNAPSHOT, status=202)
def delete_snapshot(request: Request, id: str) -> None:
    if find_owned(request, "snapshot", id, "Snapshot")["status"] not in ("available", "error"):
        reason = "Snapshot status must be available or error and not be part of a group."
        raise fault(400, f"Invalid snapshot: {reason}")
    begin(request.world, "snapshot", id, "deleting", 2, None, "error_deleting")


@service.route("POST", _SNAPSHOT + "/action", status=202)
def reset_snapshot(request: Request, id: str) -> None:
    require_admin(request, "volume_extension:snapshot_admin_actions:reset_status")
    find_owned(request, "snapshot", id, "Snapshot")
    status = read_body(request, "os-reset_status", ["status"])["status"]
    change(request.world, "snapshot", id, status=status)
