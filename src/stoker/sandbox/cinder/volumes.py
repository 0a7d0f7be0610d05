"""Volumes: create, list, update and delete."""

from typing import Any

from stoker.sandbox.cinder import quotas, types
from stoker.sandbox.cinder.api import begin, change, require_status, service, stamp
from stoker.sandbox.core import Identity, Json, Request, Row, World, is_uuid
from stoker.sandbox.glance import api as glance
from stoker.sandbox.nova_style import (
    default_zone,
    fault,
    find_owned,
    flag,
    has_zone,
    in_scope,
    integer,
    links,
    matching,
    page,
    read_body,
    require_admin,
    since,
    text,
    texts,
)

_VOLUME = "/v3/volumes/{id}"
_DELETABLE = ("available", "error", "error_restoring", "error_extending", "error_managing")
_SOURCES = ("imageRef", "snapshot_id", "source_volid", "backup_id")
_FIELDS = ("size", "name", "description", "metadata", "volume_type", "availability_zone")
_SHOWN = (
    *("id", "status", "size", "availability_zone", "created_at", "updated_at", "name"),
    *("description", "snapshot_id", "source_volid", "user_id", "multiattach", "encrypted"),
)


def volume_of(request: Request, id: object) -> Row:
    return find_owned(request, "volume", id, "Volume")


def add(world: World, caller: Identity, volume_type: Row, **fields: Any) -> Row:
    quotas.reserve_volume(world, caller.project_id, volume_type, fields["size"])
    row = {
        "id": world.new_id(),
        "project_id": caller.project_id,
        "user_id": caller.user_id,
        "status": "available",
        "availability_zone": "nova",
        "metadata": {},
        "bootable": False,
        "volume_type_id": volume_type["id"],
        "multiattach": volume_type["extra_specs"].get("multiattach") == "<is> True",
        "encrypted": bool(volume_type["encryption"]),
    }
    blank = dict.fromkeys(("name", "description", "snapshot_id", "source_volid", "readonly"))
    return world["volume"].put(blank | row | stamp(world) | fields)


@service.assumes("volume")
def assume_volume(world: World, caller: Identity, name: str, **_hints: Any) -> str:
    if existing := world["volume"].named(name):
        return str(existing["id"])
    default = world["volume_type"].where(name=types.default_name(world))[0]
    id = name if is_uuid(name) else world.new_id()
    return str(add(world, caller, default, id=id, name=name, size=1, bootable=True)["id"])


def view(request: Request, volume: Row) -> Json:
    id, world = volume["id"], request.world
    attachments = [
        {
            "id": id,
            "attachment_id": attachment["id"],
            "volume_id": id,
            "server_id": attachment["instance"],
            "host_name": None,
            "device": attachment["device"],
            "attached_at": attachment["attached_at"],
        }
        for attachment in world["volume_attachment"].where(volume_id=id, status="attached")
    ]
    readonly = {} if volume["readonly"] is None else {"readonly": str(volume["readonly"])}
    image = volume.get("image_id")
    return {name: volume[name] for name in _SHOWN} | {
        **({"volume_image_metadata": {"image_id": image}} if image else {}),
        "volume_type": world["volume_type"][volume["volume_type_id"]]["name"],
        "metadata": {**volume["metadata"], **readonly},
        "bootable": str(volume["bootable"]).lower(),
        "attachments": attachments,
        "links": links(request, f"/volumes/{id}"),
        "os-vol-tenant-attr:tenant_id": volume["project_id"],
        **({"volume_type_id": volume["volume_type_id"]} if since(request, 63) else {}),
    }


def _source(request: Request, body: Json) -> Row:
    """The new volume's source, which gives its minimum size and its inherited fields."""
    if len([name for name in _SOURCES if body.get(name)]) > 1:
        raise fault(400, "Invalid input received: May specify only one of " + ", ".join(_SOURCES))
    if body.get("imageRef"):
        image = glance.visible(request.world, request.caller, body["imageRef"])
        if image is None:
            raise fault(400, "Invalid image identifier or unable to access requested image.")
        if image["status"] != "active":
            raise fault(400, f"Invalid input received: Image {image['id']} is not active.")
        return {"least": image["min_disk"], "bootable": True, "image_id": image["id"]}
    for field, kind in (("snapshot_id", "snapshot"), ("backup_id", "backup")):
        if body.get(field):
            copy = find_owned(request, kind, body[field], kind.title())
            if copy["status"] != "available":
                raise fault(400, f"Invalid {kind}: Originating {kind} status must be available")
            return copy
    if body.get("source_volid"):
        original = volume_of(request, body["source_volid"])
        require_status(original, "available", "in-use")
        return original
    return {}


@service.route("POST", "/v3/volumes", status=202)
def create_volume(request: Request) -> Json:
    world, known = request.world, (*_FIELDS, *_SOURCES, "multiattach", "consistencygroup_id")
    body = read_body(request, "volume", (), known if since(request, 53) else None)
    body = {name: value for name, value in body.items() if value is not None}
    if not since(request, 47):
        body.pop("backup_id", None)
    if flag(body.get("multiattach")):
        raise fault(400, "multiattach parameter has been removed. Use a multiattach volume type.")
    source = _source(request, body)
    size = integer("size", body.get("size", source.get("size")), 1)
    if size < source.get("least", source.get("size", 0)):
        raise fault(400, f"Invalid input received: Volume size '{size}'GB is too small.")
    zone = body.get("availability_zone", default_zone(world, service.type))
    if not has_zone(world, zone, service.type):
        raise fault(400, f"Availability zone '{zone}' is invalid.")
    volume_type = (
        body.get("volume_type") or source.get("volume_type_id") or types.default_name(world)
    )
    volume = add(
        world,
        request.caller,
        types.find(request, volume_type),
        size=size,
        availability_zone=zone,
        metadata=texts("metadata", body.get("metadata", {})),
        bootable=source.get("bootable", False),
        image_id=source.get("image_id"),
        **{n: text(n, body[n]) for n in ("name", "description", *_SOURCES[1:3]) if n in body},
    )
    volume = begin(world, "volume", volume["id"], "creating", 4, {"status": "available"}, "error")
    return {"volume": view(request, volume)}


def _filtered(request: Request) -> list[Row]:
    rows = in_scope(request, "volume")
    return matching(request, rows, "name", "status", "availability_zone")


@service.route("GET", "/v3/volumes")
def list_volumes(request: Request) -> Json:
    return page(
        request, "volumes", _filtered(request), lambda v: {"id": v["id"], "name": v["name"]}
    )


@service.route("GET", "/v3/volumes/detail")
def list_volumes_in_detail(request: Request) -> Json:
    return page(request, "volumes", _filtered(request), lambda volume: view(request, volume))


@service.route("GET", _VOLUME)
def show_volume(request: Request, id: str) -> Json:
    return {"volume": view(request, volume_of(request, id))}


@service.route("PUT", _VOLUME)
def update_volume(request: Request, id: str) -> Json:
    volume_of(request, id)
    body = read_body(request, "volume", (), ("name", "description", "metadata"))
    for name, value in body.items():
        if value is not None:
            (texts if name == "metadata" else text)(name, value)
    return {"volume": view(request, change(request.world, "volume", id, **body))}


@service.route("GET", _VOLUME + "/metadata")
def show_metadata(request: Request, id: str) -> Json:
    return {"metadata": volume_of(request, id)["metadata"]}


@service.route("POST", _VOLUME + "/metadata")
@service.route("PUT", _VOLUME + "/metadata")
def set_metadata(request: Request, id: str) -> Json:
    old, new = volume_of(request, id)["metadata"], texts("metadata", read_body(request, "metadata"))
    metadata = {**old, **new} if request.method == "POST" else new
    return {"metadata": change(request.world, "volume", id, metadata=metadata)["metadata"]}


@service.route("DELETE", _VOLUME + "/metadata/{key}", status=200)
def unset_metadata(request: Request, id: str, key: str) -> None:
    metadata = dict(volume_of(request, id)["metadata"])
    if metadata.pop(key, None) is None:
        raise fault(404, "Metadata item was not found")
    change(request.world, "volume", id, metadata=metadata)


@service.route("DELETE", _VOLUME, status=202)
def delete_volume(request: Request, id: str) -> None:
    force = since(request, 23) and flag(request.param("force"))
    if force:
        require_admin(request, "volume:force_delete")
    remove(request.world, volume_of(request, id), force, flag(request.param("cascade")))


def remove(world: World, volume: Row, force: bool, cascade: bool = False) -> None:
    id = volume["id"]
    attached = world["volume_attachment"].first(volume_id=id, status="attached")
    needed = not cascade and world["snapshot"].first(volume_id=id)
    if attached or needed or not (force or volume["status"] in _DELETABLE):
        raise fault(
            400,
            f"Invalid volume: Volume status must be {' or '.join(_DELETABLE)} and must not be "
            "migrating, attached, belong to a group, have snapshots, awaiting a transfer, or be "
            "disassociated from snapshots after volume transfer.",
        )
    world["snapshot"].delete_where(volume_id=id)
    world["volume_attachment"].delete_where(volume_id=id)
    begin(world, "volume", id, "deleting", 3, None, "error_deleting")
