"""Stops Nova from deleting a needed volume together with its server.

A volume is needed if it is a resource itself, if the server's replacement will use it, or if the
server was imported without it.
"""

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import Context
from stoker.model.values import Properties
from stoker.resources.cinder import attaching
from stoker.resources.nova import api, server_disks

NOT_IMPORTED = "volumes_not_imported"
"""The key, in a server's private data, of the volumes that the server's import left out."""


def is_kept(ctx: Context, volume_id: str) -> bool:
    return bool(ctx.peer(volume_id)) or volume_id in ctx.data.get(NOT_IMPORTED, ())


async def keep_volumes(ctx: Context, server: Json, spec: Properties) -> None:
    """The plan has checked that any volume which cannot be kept is due to be deleted."""
    for id in _at_risk(ctx, server, spec):
        if await attaching.can_keep_volume(ctx):
            await attaching.keep_volume(ctx, server["id"], id)
        elif _can_detach(server, spec, id):
            await attaching.detach(ctx, server["id"], id)


async def cannot_keep(ctx: Context, spec: Properties) -> dict[str, PropertyIssue]:
    asked = ctx.data.get(NOT_IMPORTED) or any(
        device.get("volume_id") and device.get("delete_on_termination")
        for device in server_disks.devices(spec)
    )
    if not asked or await attaching.can_keep_volume(ctx):
        return {}
    server = await ctx.cloud.get(api.SERVERS, str(ctx.physical_id))
    if server is None:
        return {}
    return {
        id: PropertyIssue(
            f"Nova would delete volume {id} with the server, and before microversion 2.85 it "
            "cannot turn delete_on_termination off",
            suggestion=f"keep the server, or give the volume up: `openstack volume create "
            f"--source {id} NAME` makes a copy that can take its place in the template",
        )
        for id in _at_risk(ctx, server, spec)
        if not _can_detach(server, spec, id)
    }


def _at_risk(ctx: Context, server: Json, spec: Properties) -> list[str]:
    handed_over = server_disks.volumes_named(spec) if ctx.resolving_conflict else []
    return [
        volume["id"]
        for volume in server[api.VOLUMES_HELD]
        if volume.get("delete_on_termination")
        and (is_kept(ctx, volume["id"]) or volume["id"] in handed_over)
    ]


def _can_detach(server: Json, spec: Properties, volume_id: str) -> bool:
    is_on_a_host = server["status"] not in ("SHELVED_OFFLOADED", "BUILD", "ERROR")
    return is_on_a_host and volume_id in server_disks.removable_volumes(spec)
