"""A server's block devices: the mappings sent to Nova, and the volumes that can be detached."""

from collections.abc import Iterator

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import Context, DataKind, Deletion
from stoker.model.values import Properties, Unknown, Value
from stoker.resources.bodies import present
from stoker.resources.cinder import attaching
from stoker.resources.nova import api
from stoker.resources.ordering import entries

OLD, NEW = PROPERTIES = ("block_device_mapping", "block_device_mapping_v2")

_SOURCES = {"volume_id": "volume", "snapshot_id": "snapshot", "image": "image"}
_PASSED_ON = ("device_name", "device_type", "disk_bus", "volume_size", "volume_type")


def devices(properties: Properties) -> list[Properties]:
    """The entries of both mapping properties, each with its effective boot index."""
    return [_indexed(name, entry) for name in PROPERTIES for entry in entries(properties.get(name))]


def _indexed(form: str, entry: Properties) -> Properties:
    if entry.get("boot_index") is not None:
        return entry
    if form == OLD:
        boots = entry.get("device_name") in ("vda", "/dev/vda")
    else:
        boots = any(entry.get(source) for source in _SOURCES)
    return entry | {"boot_index": 0 if boots else -1}


def boots_from_volume(properties: Properties) -> bool:
    return any(device["boot_index"] == 0 for device in devices(properties))


def _is_removable(device: Properties) -> bool:
    """An existing volume that the server does not boot from, and that can be attached later."""
    special = device.get("disk_bus") or device.get("device_type") not in (None, "disk")
    index = device["boot_index"]
    return bool(device.get("volume_id")) and isinstance(index, int) and index < 0 and not special


def fixed_devices(properties: Properties) -> list[Properties]:
    """The devices that can change only by replacing the server."""
    return [device for device in devices(properties) if not _is_removable(device)]


def removable_volumes(properties: Properties) -> dict[str, Properties]:
    return {device["volume_id"]: device for device in devices(properties) if _is_removable(device)}


def volumes_named(properties: Properties) -> list[Value]:
    return [device["volume_id"] for device in devices(properties) if device.get("volume_id")]


def volumes_made(properties: Properties) -> list[Properties]:
    return [
        device for device in devices(properties) if device.get("snapshot_id") or device.get("image")
    ]


def data_lost(spec: Properties, deletion: Deletion) -> set[DataKind]:
    """The disks that Nova destroys with the server, other than swap.

    Nova's image of a server that boots from a volume copies all of its volumes. Otherwise it copies
    only the root disk. A volume that is a resource of the stack is never deleted with the server.
    """
    on_volume, lost = boots_from_volume(spec), set()
    if deletion.finished and not on_volume and not deletion.backed_up:
        lost.add(DataKind.ROOT_DISK)
    if deletion.finished and deletion.data.get("ephemeral_disk"):
        lost.add(DataKind.OTHER)
    for device in devices(spec):
        delete_with_server = device.get("delete_on_termination") and not (
            deletion.backed_up and on_volume
        )
        if volume := device.get("volume_id"):
            # The volume is older than the server, so it has data even if the boot failed.
            destroyed = delete_with_server and not deletion.peers.get(volume)
        elif device.get("image") or device.get("snapshot_id"):
            destroyed = delete_with_server and deletion.finished
        else:
            destroyed = deletion.finished and not device.get("swap_size")
        if destroyed:
            lost.add(DataKind.ROOT_DISK if device["boot_index"] == 0 else DataKind.OTHER)
    return lost


def without(properties: Properties, volume: Value) -> Properties | None:
    if any(device.get("volume_id") == volume for device in fixed_devices(properties)):
        return None
    return properties | {
        name: [entry for entry in properties[name] if entry.get("volume_id") != volume]
        for name in PROPERTIES
        if properties.get(name)
    }


def check(properties: Properties) -> Iterator[PropertyIssue]:
    if properties.get(OLD) and properties.get(NEW):
        yield PropertyIssue(
            f"{OLD} and {NEW} cannot both be given", OLD, f"move its entries to {NEW}"
        )
    all_known = True
    for name in PROPERTIES:
        for entry in entries(properties.get(name)):
            all_known &= bool(entry) and not isinstance(entry.get("boot_index"), Unknown)
            yield from _check_entry(name, entry)
    roots = [device for device in devices(properties) if device["boot_index"] == 0]
    if all_known and not roots and not properties.get("image"):
        yield PropertyIssue("a server needs an image or a volume to boot from", "image")
    image = properties.get("image")
    sure = [device for device in roots if not any(isinstance(v, Unknown) for v in device.values())]
    if properties.get(NEW) and len(sure) + (isinstance(image, str) and bool(image)) > 1:
        advice = "give the others a boot_index of -1"
        yield PropertyIssue("a server can boot from only one image or volume", NEW, advice)
    elif properties.get(OLD) and roots and image:
        message = "image has no effect, because the server boots from the volume at vda"
        yield PropertyIssue(message, "image", severity="warning")


def _check_entry(name: str, entry: Properties) -> Iterator[PropertyIssue]:
    keys = [*_SOURCES, "swap_size"] if name == NEW else ["volume_id", "snapshot_id"]
    values = [entry.get(key) for key in keys]
    values.append(entry.get("ephemeral_size") or entry.get("ephemeral_format"))
    choices = ", ".join([*keys, *(["ephemeral_size"] if name == NEW else [])])
    certain = [value for value in values if value and not isinstance(value, Unknown)]
    if entry and (len(certain) > 1 or not any(values)):
        yield PropertyIssue(f"each block device needs exactly one of {choices}", name)
    if entry.get("image") and not entry.get("volume_size"):
        yield PropertyIssue("a volume that is made from an image needs a volume_size", name)
    made = entry.get("image") or entry.get("snapshot_id")
    if made and entry.get("delete_on_termination") is None:
        yield PropertyIssue(
            "the volume that Nova makes for this server stays when the server is deleted",
            name,
            "set delete_on_termination to say which you mean",
            "warning",
        )


def for_nova(properties: Properties) -> list[Json]:
    mappings = [_mapping(device) for device in devices(properties)]
    if mappings and not boots_from_volume(properties):
        root = {"source_type": "image", "destination_type": "local", "boot_index": 0}
        mappings.insert(0, root | {"uuid": properties["image"], "delete_on_termination": True})
    return mappings


def _mapping(device: Properties) -> Json:
    source = next((key for key in _SOURCES if device.get(key)), None)
    if source:
        kind = {"source_type": _SOURCES[source], "destination_type": "volume"}
        mapping = kind | {"uuid": device[source]}
    else:
        mapping = {"source_type": "blank", "destination_type": "local"} | present(
            volume_size=device.get("swap_size") or device.get("ephemeral_size"),
            guest_format="swap" if device.get("swap_size") else device.get("ephemeral_format"),
        )
    delete_with_server = device.get("delete_on_termination")
    return {
        **mapping,
        **{key: device[key] for key in _PASSED_ON if device.get(key)},
        "boot_index": device["boot_index"],
        "delete_on_termination": not source if delete_with_server is None else delete_with_server,
    }


async def may_delete(ctx: Context, volume_id: str, asked: Value) -> bool:
    """The `delete_on_termination` to send.

    It is set on a stack's volume only if Nova can unset it.
    """
    return bool(asked) and (not ctx.peer(volume_id) or await attaching.can_keep_volume(ctx))


async def rearrange(ctx: Context, server: Json, before: Properties, after: Properties) -> None:
    """Detach the volumes that are no longer asked for, and attach those that are missing."""
    id, wanted, old = server["id"], removable_volumes(after), removable_volumes(before)
    # An interrupted update may have attached volumes that neither `before` nor `after` names.
    ours = ctx.data["volumes"] = sorted({*ctx.data.get("volumes", ()), *old, *wanted})
    held = {volume["id"]: volume for volume in server[api.VOLUMES_HELD]}
    for volume in ours:
        moves = volume in old and old[volume] != wanted.get(volume)
        if volume in held and (moves or volume not in wanted):
            await attaching.detach(ctx, id, volume)
            del held[volume]
    for volume, device in wanted.items():
        if volume in held:
            await attaching.settle(ctx, id, volume)
        else:
            delete_with_server = await may_delete(ctx, volume, device.get("delete_on_termination"))
            await attaching.attach(ctx, id, volume, device.get("device_name"), delete_with_server)
    del ctx.data["volumes"]
