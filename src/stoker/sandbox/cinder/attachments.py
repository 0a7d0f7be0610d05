"""Volume attachments: Cinder's record of which server uses a volume. Nova updates them."""

from stoker.sandbox.cinder.api import change, require_status, service
from stoker.sandbox.cinder.volumes import volume_of
from stoker.sandbox.core import Json, Request, Row, World
from stoker.sandbox.nova_style import (
    PRECISE_TIME,
    action_of,
    fault,
    find_owned,
    in_scope,
    matching,
    page,
    read_body,
    require_version,
)


def reserve(world: World, volume: Row, server_id: str | None, device: str | None = None) -> Row:
    shared = ("in-use",) if volume["multiattach"] else ()
    require_status(volume, "available", *shared)
    change(world, "volume", volume["id"], status="reserved")
    return world["volume_attachment"].put(
        {
            "id": world.new_id(),
            "project_id": volume["project_id"],
            "volume_id": volume["id"],
            "instance": server_id,
            "device": device,
            "status": "reserved",
            "attached_at": "",
        }
    )


def complete(world: World, volume_id: str, server_id: str) -> None:
    now = world.timestamp(PRECISE_TIME)
    for attachment in world["volume_attachment"].where(volume_id=volume_id, instance=server_id):
        world["volume_attachment"].update(attachment["id"], status="attached", attached_at=now)
        change(world, "volume", volume_id, status="in-use")


def disconnect(world: World, volume_id: str, server_id: str) -> None:
    """Keep the volume reserved for a server that has left its host."""
    for attachment in world["volume_attachment"].where(volume_id=volume_id, instance=server_id):
        world["volume_attachment"].update(attachment["id"], status="reserved", attached_at="")
        _update_volume_status(world, volume_id)


def release(world: World, volume_id: str, server_id: str) -> None:
    table = world["volume_attachment"]
    if table.first(volume_id=volume_id, instance=server_id):
        table.delete_where(volume_id=volume_id, instance=server_id)
        _update_volume_status(world, volume_id)


def _update_volume_status(world: World, volume_id: str) -> None:
    statuses = {
        attachment["status"] for attachment in world["volume_attachment"].where(volume_id=volume_id)
    }
    status = "in-use" if "attached" in statuses else "reserved" if statuses else "available"
    change(world, "volume", volume_id, status=status)


def _view(row: Row) -> Json:
    return {name: row[name] for name in ("id", "status", "instance", "volume_id", "attached_at")}


@service.route("POST", "/v3/attachments")
def create_attachment(request: Request) -> Json:
    require_version(request, 27)
    body = read_body(request, "attachment", ["volume_uuid"])
    volume = volume_of(request, body["volume_uuid"])
    return {"attachment": _view(reserve(request.world, volume, body.get("instance_uuid")))}


@service.route("GET", "/v3/attachments")
@service.route("GET", "/v3/attachments/detail")
def list_attachments(request: Request) -> Json:
    require_version(request, 27)
    rows = matching(request, in_scope(request, "volume_attachment"), "volume_id", "status")
    return page(request, "attachments", rows, _view)


@service.route("GET", "/v3/attachments/{id}")
def show_attachment(request: Request, id: str) -> Json:
    return {"attachment": _view(find_owned(request, "volume_attachment", id, "Volume attachment"))}


@service.route("POST", "/v3/attachments/{id}/action", status=204)
def complete_attachment(request: Request, id: str) -> None:
    require_version(request, 44)
    action_of(request, ["os-complete"])
    row = find_owned(request, "volume_attachment", id, "Volume attachment")
    complete(request.world, row["volume_id"], row["instance"])


@service.route("DELETE", "/v3/attachments/{id}")
def delete_attachment(request: Request, id: str) -> Json:
    row = find_owned(request, "volume_attachment", id, "Volume attachment")
    nova_link = request.world["_server_volume"].get(f"{row['instance']}/{row['volume_id']}")
    if nova_link and row["status"] == "attached":
        raise fault(
            409,
            f"ConflictNovaUsingAttachment: Detach volume from instance {row['instance']} using "
            "the Compute API",
        )
    release(request.world, row["volume_id"], row["instance"])
    return {"attachments": []}
