"""Loads volumes, with their types, attachments, snapshots and backups."""

from stoker.sandbox.cinder import types
from stoker.sandbox.cloud_copy import CloudCopy
from stoker.sandbox.core import Json, World
from stoker.sandbox.nova_style import flag

_LASTING = ("error", "reserved", "maintenance", "awaiting-transfer")
_OPTIONAL = ("name", "description", "snapshot_id", "source_volid", "updated_at", "user_id")


def load(world: World, copy: CloudCopy) -> None:
    for body in copy.of("volume type"):
        fields = {name: body[name] for name in ("id", "description", "is_public") if name in body}
        specs = body.get("extra_specs") or {}
        access = body.get("access_list", [{"project_id": copy.project_id}])
        projects = [row["project_id"] for row in access]
        types.add(world, body["name"], extra_specs=specs, projects=projects, **fields)
    _type_id(world, types.default_name(world))
    for body in _remaining(copy, "volume"):
        _load_volume(world, copy.project_id, body)
    for kind in ("snapshot", "backup"):
        for body in _remaining(copy, kind):
            volume = world["volume"].get(body["volume_id"]) or {}
            inherited = {
                "project_id": copy.project_id,
                "bootable": volume.get("bootable", True),
                "volume_type_id": volume.get("volume_type_id"),
                "status": _settled(body["status"], "available"),
            }
            world[kind].put(dict.fromkeys(_OPTIONAL) | {"metadata": {}} | body | inherited)


def _remaining(copy: CloudCopy, kind: str) -> list[Json]:
    return [body for body in copy.of(kind) if body["status"] != "deleting"]


def _load_volume(world: World, project_id: str, body: Json) -> None:
    metadata = dict(body.get("metadata") or {})
    readonly = metadata.pop("readonly", None)
    stored = {
        "project_id": project_id,
        "status": _settled(body["status"], "in-use" if body["attachments"] else "available"),
        "metadata": metadata,
        "readonly": readonly and flag(readonly),
        "bootable": flag(body["bootable"]),
        "volume_type_id": _type_id(world, body.get("volume_type") or types.default_name(world)),
        "image_id": (body.get("volume_image_metadata") or {}).get("image_id"),
    }
    blank = dict.fromkeys(_OPTIONAL) | {"multiattach": False, "encrypted": False}
    world["volume"].put(blank | body | stored)
    for attachment in body["attachments"]:
        world["volume_attachment"].put(
            {
                "id": attachment["attachment_id"],
                "project_id": project_id,
                "volume_id": body["id"],
                "instance": attachment["server_id"],
                "device": attachment.get("device"),
                "status": "attached",
                "attached_at": attachment.get("attached_at"),
            }
        )


def _type_id(world: World, name: str) -> str:
    """A volume may have a private type that the project can no longer list."""
    return str((world["volume_type"].named(name) or types.add(world, name))["id"])


def _settled(status: str, at_rest: str) -> str:
    return status if status.startswith(_LASTING) else at_rest
