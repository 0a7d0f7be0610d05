"""Turns a live server into a server spec, and gives the spec that the server should match."""

import asyncio
import base64
from contextlib import suppress

from stoker.model.cloud import Json
from stoker.model.resource import Context
from stoker.model.values import Properties
from stoker.resources.bodies import as_texts, present
from stoker.resources.cinder.api import VOLUMES
from stoker.resources.nova import api, server_boot, server_disks, server_nics, server_port_updates


async def observe(ctx: Context, server: Json, spec: Properties) -> Properties:
    """Nova does not show members the user data, the injected files or the scheduler hints."""
    return {
        "name": server["name"],
        "flavor": server["flavor"]["id"],
        "image": server["image"]["id"] if server["image"] else None,
        "key_name": server.get("key_name"),
        "metadata": {k: v for k, v in server["metadata"].items() if k != server_boot.MARK},
        "tags": sorted(server.get("tags", ())),
        "config_drive": bool(server.get("config_drive")),
        # A shelved server may be in no zone.
        **present(
            availability_zone=server.get("OS-EXT-AZ:availability_zone"),
            diskConfig=server.get("OS-DCF:diskConfig"),
        ),
        **_user_data(server, spec),
        **await _disks(ctx, server, spec),
        **await server_port_updates.observe(ctx, spec),
    }


def wanted(spec: Properties) -> Properties:
    nics = [present(**nic) for nic in server_nics.nics(spec)]
    return {
        "metadata": as_texts(spec["metadata"]),
        "tags": sorted(set(spec["tags"] or ())),
    } | present(
        name=spec["name"],
        flavor=spec["flavor"],
        image=None if server_disks.boots_from_volume(spec) else spec["image"],
        key_name=spec["key_name"],
        config_drive=spec["config_drive"] or None,  # A cloud may give every server a drive.
        availability_zone=(spec["availability_zone"] or "").partition(":")[0],
        diskConfig=spec["diskConfig"],
        security_groups=spec["security_groups"],
        networks=None if server_nics.is_automatic(spec) else nics or server_nics.UNPLUGGED,
        **{
            form: [present(**each) for each in spec[form] or ()] for form in server_disks.PROPERTIES
        },
    )


def _user_data(server: Json, spec: Properties) -> Properties:
    """Only text in the format RAW reaches Nova as the template gives it."""
    if spec.get("user_data_format") == "RAW" and api.USER_DATA in server:
        with suppress(ValueError):
            return {"user_data": base64.b64decode(server[api.USER_DATA] or "").decode()}
    return {}


async def _disks(ctx: Context, server: Json, spec: Properties) -> Properties:
    """The boot volume, and the spec's devices that the server still has.

    Any other volume belongs to a volume attachment.
    """
    held = {volume["id"]: volume for volume in server[api.VOLUMES_HELD]}
    disks = {
        form: [
            present(**device)
            for device in spec[form] or ()
            if not device.get("volume_id") or device["volume_id"] in held
        ]
        for form in server_disks.PROPERTIES
    }
    if held and not server["image"] and not server_disks.boots_from_volume(disks):
        root = held[await _boot_volume(ctx, server, list(held))]
        device = {"volume_id": root["id"], "boot_index": 0}
        device["delete_on_termination"] = bool(root.get("delete_on_termination"))
        disks[server_disks.NEW].insert(0, device)
    return disks


async def _boot_volume(ctx: Context, server: Json, ids: list[str]) -> str:
    if len(ids) == 1:
        return ids[0]
    volumes = await asyncio.gather(*(ctx.cloud.get(VOLUMES, id) for id in ids))
    return boot_volume_among(server["id"], [*filter(None, volumes)]) or ids[0]


def boot_volume_among(server_id: str, volumes: list[Json]) -> str | None:
    """Only admins see the root device's name, so take the bootable volume on the first device."""
    ranked = [
        (volume.get("bootable") != "true", attachment.get("device") or "", volume["id"])
        for volume in volumes
        for attachment in volume["attachments"]
        if attachment["server_id"] == server_id
    ]
    return str(min(ranked)[-1]) if ranked else None
