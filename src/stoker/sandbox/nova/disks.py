"""A server's volumes, attached at boot or later."""

import re
import string

from stoker.sandbox.cinder import api as cinder
from stoker.sandbox.cinder import attachments, volumes
from stoker.sandbox.core import Json, Refusal, Reply, Request, Row, World
from stoker.sandbox.nova import instance_actions
from stoker.sandbox.nova.api import OFFLOADED, SERVER, change, ready_for, server_of, service
from stoker.sandbox.nova_style import (
    check_fields,
    fault,
    find_owned,
    flag,
    invalid,
    read_body,
    since,
)
from stoker.sandbox.traits import has_trait

_ALL = SERVER + "/os-volume_attachments"
_ATTACHABLE = ("active", "paused", "stopped", "resized", "soft-delete")
_SLOW_DETACH_SECONDS = 160
_MAPPING_FIELDS = (
    *("uuid", "source_type", "destination_type", "boot_index", "delete_on_termination", "tag"),
    *("device_name", "device_type", "disk_bus", "guest_format", "volume_size", "no_device"),
)


def volumes_of(world: World, server_id: str) -> list[Row]:
    return world["_server_volume"].where(server_id=server_id)


def is_root(mapping: Json) -> bool:
    return str(mapping.get("boot_index")) == "0"


def mappings_of(request: Request, body: Json) -> list[Json]:
    """A create request's block devices, in the newer of the two forms."""
    old, new = body.get("block_device_mapping", []), body.get("block_device_mapping_v2", [])
    if old and new:
        raise fault(400, "Using different block_device_mapping syntaxes is not allowed.")
    for mapping in new:
        known = (*_MAPPING_FIELDS, *(["volume_type"] * since(request, 67)))
        check_fields("block_device_mapping_v2", mapping, ["source_type"], known)
    local = {"source_type": "image", "destination_type": "local", "boot_index": 0}
    if old and not any(mapping["device_name"].endswith("vda") for mapping in old):
        new = [local]
    return list(new) + [
        {
            **mapping,
            "uuid": mapping.get("snapshot_id") or mapping.get("volume_id"),
            "source_type": "snapshot" if mapping.get("snapshot_id") else "volume",
            "boot_index": 0 if mapping["device_name"].endswith("vda") else -1,
        }
        for mapping in old
    ]


def prepare(request: Request, server_id: str, mappings: list[Json]) -> None:
    """Reserve a new server's boot volumes, and create those that do not exist yet."""
    if mappings and len(list(filter(is_root, mappings))) != 1:
        reason = "Boot sequence for the instance and image/block device mapping combination"
        raise fault(400, f"Block Device Mapping is Invalid: {reason} is not valid.")
    for mapping in mappings:
        if mapping.get("destination_type") == "local" or mapping.get("no_device"):
            continue
        if mapping["source_type"] == "volume":
            volume = find_owned(request, "volume", mapping.get("uuid"), "Volume", 400)
            if is_root(mapping) and not volume["bootable"]:
                raise fault(400, f"Block Device {volume['id']} is not bootable.")
        else:
            volume = _create_volume(request, mapping)
        delete_on_termination = flag(mapping.get("delete_on_termination"))
        _reserve(
            request,
            server_id,
            volume,
            mapping.get("device_name"),
            delete_on_termination,
            is_root(mapping),
        )


def _create_volume(request: Request, mapping: Json) -> Row:
    source = {"image": "imageRef", "snapshot": "snapshot_id"}.get(mapping["source_type"])
    body = {
        "size": mapping.get("volume_size"),
        "volume_type": mapping.get("volume_type"),
        "name": "",
    }
    if source != "snapshot_id" and not body["size"]:
        reason = "Images with destination_type 'volume' need to have a non-zero size specified"
        raise fault(400, reason)
    body |= {source: mapping.get("uuid")} if source else {}
    try:
        created = request.world.call(
            request.caller, "block-storage", "POST", "/v3/volumes", {"volume": body}
        )
    except Refusal as refusal:
        (details,) = refusal.body.values()
        status = 403 if refusal.status == 413 else 400
        raise fault(status, f"Block Device Mapping is Invalid: {details['message']}") from None
    return cinder.change(request.world, "volume", created["volume"]["id"], status="available")


def _reserve(
    request: Request,
    server_id: str,
    volume: Row,
    device: str | None,
    delete_on_termination: bool,
    root: bool,
) -> Row:
    world, id = request.world, volume["id"]
    holders = [
        attachment["instance"] for attachment in world["volume_attachment"].where(volume_id=id)
    ]
    if server_id in holders or (holders and not volume["multiattach"]):
        reason = f"is already attached to instances: {' '.join(holders)}"
        raise fault(400, f"Invalid volume: volume {id} {reason}")
    if volume["multiattach"] and not since(request, 60):
        reason = "Multiattach volumes are only supported starting with compute API version 2.60."
        raise fault(400, reason)
    taken = {other["device"][-1] for other in volumes_of(world, server_id)} | (
        {"a"} if not root else set()
    )
    if device and device[-1] in taken:
        raise fault(409, f"The supplied device path ({device}) is in use.")
    letter = device[-1] if device else next(c for c in string.ascii_letters if c not in taken)
    # As on a real hypervisor, the requested device name is only a hint.
    device = f"/dev/sd{letter}"
    attachments.reserve(world, volume, server_id, device)
    link = {"id": f"{server_id}/{id}", "server_id": server_id, "volume_id": id, "device": device}
    return world["_server_volume"].put(
        link | {"delete_on_termination": delete_on_termination, "root": root}
    )


def release_all(world: World, server_id: str) -> None:
    for link in volumes_of(world, server_id):
        _clean_up(world, link)


def _clean_up(world: World, link: Row) -> None:
    """Release a volume, and delete it if `delete_on_termination` is set."""
    id = link["volume_id"]
    finish_detaching_volume(world, link["server_id"], id)
    volume = world["volume"].get(id)
    kept = not link["delete_on_termination"] or world["snapshot"].first(volume_id=id)
    if volume and volume["status"] == "available" and not kept:
        volumes.remove(world, volume, force=False)


def _view(link: Row) -> Json:
    ids = {"id": link["volume_id"], "volumeId": link["volume_id"], "serverId": link["server_id"]}
    return ids | {"device": link["device"]}


def _ready_for(request: Request, id: str, action: str) -> Row:
    return ready_for(request, id, action, (*_ATTACHABLE, *[OFFLOADED] * since(request, 20)))


def _link(request: Request, id: str, volume_id: str) -> Row:
    link = request.world["_server_volume"].get(f"{server_of(request, id)['id']}/{volume_id}")
    if link is None:
        raise fault(404, f"Instance {id} is not attached to volume {volume_id}")
    return link


@service.route("GET", _ALL)
def list_volumes(request: Request, id: str) -> Json:
    links = volumes_of(request.world, server_of(request, id)["id"])
    return {"volumeAttachments": [_view(link) for link in links]}


@service.route("GET", _ALL + "/{volume_id}")
def show_volume(request: Request, id: str, volume_id: str) -> Json:
    return {"volumeAttachment": _view(_link(request, id, volume_id))}


@service.route("POST", _ALL)
def attach_volume(request: Request, id: str) -> Reply:
    world = request.world
    body = read_body(
        request, "volumeAttachment", ["volumeId"], ["device", "tag", "delete_on_termination"]
    )
    device = body.get("device")
    if device is not None and not re.fullmatch(r"/dev/x?[a-z]?d?[a-z]+[0-9]*", device):
        raise invalid("device", device, "It does not match the pattern of a device.")
    offloaded = _ready_for(request, id, "attach_volume")["vm_state"] == OFFLOADED
    volume = find_owned(request, "volume", body["volumeId"], "Volume")
    if offloaded and volume["multiattach"]:
        reason = "Attaching multiattach volumes is not supported for shelved-offloaded instances."
        raise fault(400, reason)
    link = _reserve(request, id, volume, device, flag(body.get("delete_on_termination")), False)
    instance_actions.start(world, id, "attach_volume", volume["id"])
    step = finish_detaching_volume if world.should_fail else finish_attaching_volume
    if offloaded:
        step(world, id, volume["id"])
    else:
        world.later(4, step, id=id, volume_id=volume["id"])
    return Reply(202) if since(request, 101) else Reply(200, {"volumeAttachment": _view(link)})


@service.route("PUT", _ALL + "/{volume_id}", status=202)
def update_volume(request: Request, id: str, volume_id: str) -> None:
    known = ["delete_on_termination"] * since(request, 85)
    delete = read_body(request, "volumeAttachment", ["volumeId"], known).get(
        "delete_on_termination"
    )
    link = _link(request, id, volume_id)
    request.world["_server_volume"].update(link["id"], delete_on_termination=flag(delete))


@service.route("DELETE", _ALL + "/{volume_id}", status=202)
def detach_volume(request: Request, id: str, volume_id: str) -> None:
    world, volume = request.world, find_owned(request, "volume", volume_id, "Volume")
    if (link := _link(request, id, volume_id))["root"]:
        raise fault(400, "Cannot detach a root device volume")
    if _ready_for(request, id, "detach_volume")["vm_state"] == OFFLOADED:
        # Nova uses its code for deleting a server here, so delete_on_termination takes effect.
        _clean_up(world, link)
        return
    cinder.require_status(volume, "in-use")
    instance_actions.start(world, id, "detach_volume", volume_id)
    cinder.change(world, "volume", volume_id, status="detaching")
    # If the guest does not release the disk, the volume returns to in-use.
    step = finish_attaching_volume if world.should_fail else finish_detaching_volume
    if has_trait(world, "slow_detach"):
        world.at(world.now + _SLOW_DETACH_SECONDS, step, id=id, volume_id=volume_id)
    else:
        world.later(4, step, id=id, volume_id=volume_id)


@service.transition
def finish_attaching_volume(world: World, id: str, volume_id: str) -> None:
    attachments.complete(world, volume_id, id)
    instance_actions.finish(world, id, volume_id)


@service.transition
def finish_detaching_volume(world: World, id: str, volume_id: str) -> None:
    attachments.release(world, volume_id, id)
    instance_actions.finish(world, id, volume_id)
    world["_server_volume"].delete(f"{id}/{volume_id}")
    if id in world["server"]:
        change(world, id)
