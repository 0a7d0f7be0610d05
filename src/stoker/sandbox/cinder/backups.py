"""Backups, which remain after their volume is deleted. The lab has no backup service."""

from typing import Any

from stoker.sandbox.cinder import quotas, types, volumes
from stoker.sandbox.cinder.api import begin, require_status, service
from stoker.sandbox.cinder.snapshots import assume_copy, copy_of, summary
from stoker.sandbox.core import Identity, Json, Request, Row, World
from stoker.sandbox.nova_style import fault, find_owned, flag, in_scope, matching, page, read_body
from stoker.sandbox.traits import has_trait

_BACKUP = "/v3/backups/{id}"


@service.assumes("backup")
def assume_backup(world: World, caller: Identity, name: str, **_hints: Any) -> str:
    return assume_copy(world, caller, "backup", name)


def _view(world: World, backup: Row) -> Json:
    return summary(backup) | {
        "fail_reason": backup.get("fail_reason"),
        "is_incremental": bool(backup.get("parent_id")),
        "has_dependent_backups": bool(world["backup"].first(parent_id=backup["id"])),
    }


@service.route("POST", "/v3/backups", status=202)
def create_backup(request: Request) -> Json:
    world, body = request.world, read_body(request, "backup", ["volume_id"])
    volume = volumes.volume_of(request, body["volume_id"])
    require_status(volume, "available", *(("in-use",) if flag(body.get("force")) else ()))
    quotas.reserve(world, volume["project_id"], backups=1, backup_gigabytes=volume["size"])
    row = copy_of(world, volume, body)
    if flag(body.get("incremental")):
        earlier = world["backup"].where(volume_id=volume["id"], status="available")
        if not earlier:
            raise fault(400, "Invalid backup: No backups available to do an incremental backup.")
        row["parent_id"] = earlier[-1]["id"]
    world["backup"].put(row)
    outcome = {"status": "available"}
    if has_trait(world, "no_backups"):
        outcome = {"status": "error", "fail_reason": "Service not found for creating backup."}
    status = volume["status"]
    begin(world, "volume", volume["id"], "backing-up", 20, {"status": status}, status)
    begin(world, "backup", row["id"], "creating", 20, outcome, "error")
    return {"backup": {"id": row["id"], "name": row["name"]}}


def _filtered(request: Request) -> list[Row]:
    return matching(request, in_scope(request, "backup"), "name", "status", "volume_id")


@service.route("GET", "/v3/backups")
def list_backups(request: Request) -> Json:
    return page(
        request, "backups", _filtered(request), lambda b: {"id": b["id"], "name": b["name"]}
    )


@service.route("GET", "/v3/backups/detail")
def list_backups_in_detail(request: Request) -> Json:
    return page(request, "backups", _filtered(request), lambda row: _view(request.world, row))


@service.route("GET", _BACKUP)
def show_backup(request: Request, id: str) -> Json:
    return {"backup": _view(request.world, find_owned(request, "backup", id, "Backup"))}


@service.route("DELETE", _BACKUP, status=202)
def delete_backup(request: Request, id: str) -> None:
    if find_owned(request, "backup", id, "Backup")["status"] not in ("available", "error"):
        raise fault(400, "Invalid backup: Backup status must be available or error")
    if request.world["backup"].first(parent_id=id):
        raise fault(400, "Invalid backup: Incremental backups exist for this backup.")
    begin(request.world, "backup", id, "deleting", 4, None, "error")


@service.route("POST", _BACKUP + "/restore", status=202)
def restore_backup(request: Request, id: str) -> Json:
    world, backup = request.world, find_owned(request, "backup", id, "Backup")
    body = read_body(request, "restore")
    if backup["status"] != "available":
        raise fault(400, "Invalid backup: Backup status must be available")
    if body.get("volume_id"):
        volume = volumes.volume_of(request, body["volume_id"])
    else:
        default, name = types.find(request, types.default_name(world)), body.get("name")
        volume = volumes.add(world, request.caller, default, size=backup["size"], name=name)
    require_status(volume, "available")
    if volume["size"] < backup["size"]:
        raise fault(400, f"Invalid volume: volume size {volume['size']} is too small to restore.")
    then = {"status": "available", "bootable": backup["bootable"]}
    begin(world, "volume", volume["id"], "restoring-backup", 20, then, "error_restoring")
    return {"restore": {"backup_id": id, "volume_id": volume["id"], "volume_name": volume["name"]}}
