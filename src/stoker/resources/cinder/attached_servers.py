"""Finds the servers and hosts that a volume is attached to.

A volume's `attachments` lists only completed attachments. A shelved or booting server has only a
reservation in Cinder's records, and only Nova knows whether that server still needs the volume.
"""

from stoker.model.cloud import Json
from stoker.model.resource import Context
from stoker.resources.cinder import api
from stoker.resources.nova import api as nova
from stoker.resources.zun.container import CONTAINERS, ZUN


def attached_to(volume: Json) -> list[str]:
    return [attachment["server_id"] for attachment in volume["attachments"]]


def holds(server: Json | None, volume_id: str) -> bool:
    return bool(server and any(volume["id"] == volume_id for volume in server[nova.VOLUMES_HELD]))


async def holding(ctx: Context, server_id: str, volume_id: str) -> Json | None:
    """The server, if Nova lists the volume for it.

    Nova lists a volume as soon as it is requested.
    """
    server = await ctx.cloud.get(nova.SERVERS, server_id)
    return server if holds(server, volume_id) else None


async def records(ctx: Context, volume_id: str) -> list[Json]:
    """Cinder's attachment records, finished or not."""
    listed = await ctx.cloud.list(api.ATTACHMENTS, {"volume_id": volume_id})
    return [record for record in listed if record["volume_id"] == volume_id]


async def servers(ctx: Context, volume: Json) -> list[Json]:
    """The servers that hold the volume, in whatever state."""
    ids = attached_to(volume)
    if volume["status"] != "available":
        ids += [record["instance"] for record in await records(ctx, volume["id"])]
    found = [await ctx.cloud.get(nova.SERVERS, id) for id in dict.fromkeys(ids) if id]
    # Nova lists no volumes for a server that it has yet to schedule.
    return [
        server
        for server in found
        if server and (holds(server, volume["id"]) or server["status"] == "BUILD")
    ]


async def outside_nova(ctx: Context, volume: Json) -> list[Json]:
    """The attachments to a host or a Zun container, which Nova does not know about."""
    has_zun = ctx.cloud.endpoint(ZUN) is not None
    return [
        attachment
        for attachment in volume["attachments"]
        if not attachment["server_id"]
        or (has_zun and await ctx.cloud.get(CONTAINERS, attachment["server_id"]))
    ]
