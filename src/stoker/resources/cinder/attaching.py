"""Attaching and detaching a volume. Nova takes the request, and Cinder shows the outcome."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress

from stoker.model.cloud import Json
from stoker.model.errors import Gone, Invalid, Refused, ResourceFailed
from stoker.model.resource import Context
from stoker.resources.bodies import present
from stoker.resources.cinder import api, attach_waits, attached_servers
from stoker.resources.cinder.attached_servers import attached_to, holding, holds
from stoker.resources.nova import api as nova

_WITH_SHELVED_SERVERS = "2.20"
_CHANGES_DELETE_FLAG = "2.85"


@asynccontextmanager
async def ready_for_volume(
    ctx: Context, server_id: str, volume_id: str
) -> AsyncIterator[Json | None]:
    """Prepare a server for a volume. If the server is missing or failed, Nova will refuse."""
    async with attach_waits.lock_volumes(ctx, [volume_id]):
        server = await ctx.cloud.get(nova.SERVERS, server_id)
        usable = server if server and server["status"] != "ERROR" else None
        async with nova.ready_for_attachments(ctx, usable) if usable else nullcontext():
            yield server


async def attach(
    ctx: Context,
    server_id: str,
    volume_id: str,
    device: str | None,
    delete_with_server: bool = False,
) -> None:
    async with ready_for_volume(ctx, server_id, volume_id):
        await send(ctx, server_id, volume_id, device, delete_with_server)
        await settle(ctx, server_id, volume_id)


async def send(
    ctx: Context,
    server_id: str,
    volume_id: str,
    device: str | None,
    delete_with_server: bool = False,
) -> None:
    """With `delete_with_server`, Nova deletes the volume when the server is deleted."""
    device = device and f"/dev/{device.removeprefix('/dev/')}"
    fields = present(
        volumeId=volume_id, device=device, delete_on_termination=delete_with_server or None
    )
    path, body = f"/servers/{server_id}/os-volume_attachments", {"volumeAttachment": fields}
    try:
        await ctx.cloud.request(nova.COMPUTE, "POST", path, json=body, microversion="2.79")
    except Invalid:
        # Someone else may be attaching or detaching a shared volume.
        if not await await_shared(ctx, volume_id) or await holding(ctx, server_id, volume_id):
            raise
        await ctx.cloud.request(nova.COMPUTE, "POST", path, json=body, microversion="2.79")


async def await_shared(ctx: Context, volume_id: str) -> bool:
    """Wait until a multiattach volume can take another server. False for any other volume."""
    volume = await ctx.cloud.get(api.VOLUMES, volume_id)
    if not volume or not volume["multiattach"]:
        return False
    await attach_waits.settled(ctx, volume_id)
    return True


async def settle(ctx: Context, server_id: str, volume_id: str) -> None:
    def is_attached(volume: Json) -> bool:
        return server_id in attached_to(volume)

    what = f"be attached to server {server_id}"
    volume = await attach_waits.outcome(ctx, server_id, volume_id, what, is_attached)
    if volume and is_attached(volume):
        return
    server = await holding(ctx, server_id, volume_id)
    if not (volume and server and nova.is_offloaded(server)):
        raise ResourceFailed(
            f"volume {volume_id} was not attached to server {server_id}, "
            f"and is {volume['status'] if volume else 'gone'}",
            hint=f"`openstack server event list {server_id}` gives the reason.",
        )


async def detach(ctx: Context, server_id: str, volume_id: str) -> None:
    """Detach the volume and wait. The server may be gone already."""
    async with attach_waits.lock_volumes(ctx, [volume_id]):
        if volume := await attach_waits.settled(ctx, volume_id):
            await _detach(ctx, server_id, volume)


async def _detach(ctx: Context, server_id: str, volume: Json) -> None:
    id = volume["id"]
    if (server := await holding(ctx, server_id, id)) is None:
        if volume["status"] != "available":
            await delete_records(ctx, id, server_id)
    elif server.get(nova.TASK) == "deleting":
        await api.wait(ctx, id, "be let go", lambda now: server_id not in attached_to(now))
    elif nova.is_offloaded(server := await nova.idle(ctx, server)):
        # Without a host, Nova detaches as if it were deleting the server.
        if nova.deletes_with(server, id):
            await keep_volume(ctx, server_id, id)
        await _ask_nova(ctx, server, id)
    else:
        is_stuck = volume["status"] in api.ATTACHING_OR_DETACHING
        latest = await abort_stuck_change(ctx, volume, server_id) if is_stuck else volume
        if latest and server_id in attached_to(latest):
            await _ask_nova(ctx, server, id)


async def _ask_nova(ctx: Context, server: Json, volume_id: str) -> None:
    async with nova.ready_for_attachments(ctx, server):
        with suppress(Gone):
            await ctx.cloud.request(
                nova.COMPUTE,
                "DELETE",
                f"/servers/{server['id']}/os-volume_attachments/{volume_id}",
                microversion=_WITH_SHELVED_SERVERS,
                repeatable=False,
            )
        await _await_release(ctx, server["id"], volume_id)


async def _await_release(ctx: Context, server_id: str, volume_id: str) -> None:
    def is_released(volume: Json) -> bool:
        return server_id not in attached_to(volume)

    what = f"be detached from server {server_id}"
    volume = await attach_waits.outcome(ctx, server_id, volume_id, what, is_released)
    if volume and not is_released(volume):
        raise ResourceFailed(
            f"server {server_id} did not let go of volume {volume_id}",
            hint="Unmount it in the guest, or stop the server, and try again.",
        )
    # Nova's record is updated last. Until then, Nova refuses the same volume or device.
    with suppress(Gone):
        what = f"let go of volume {volume_id}"
        await nova.wait(ctx, server_id, what, lambda now: not holds(now, volume_id))


async def can_keep_volume(ctx: Context) -> bool:
    return await ctx.cloud.supports(nova.COMPUTE, _CHANGES_DELETE_FLAG)


async def keep_volume(ctx: Context, server_id: str, volume_id: str) -> None:
    """Turn an attachment's `delete_on_termination` off."""
    if not await can_keep_volume(ctx):
        raise Refused(
            f"Nova would delete volume {volume_id}, which server {server_id} holds with "
            f"delete_on_termination, and cannot turn that off before {_CHANGES_DELETE_FLAG}",
            hint="Unshelve the server if it is shelved. A volume that it boots from cannot be "
            "kept: copy that with `openstack volume create --source`.",
        )
    path = f"/servers/{server_id}/os-volume_attachments/{volume_id}"
    body = {"volumeAttachment": {"volumeId": volume_id, "delete_on_termination": False}}
    await ctx.cloud.request(nova.COMPUTE, "PUT", path, json=body, microversion=_CHANGES_DELETE_FLAG)


async def delete_records(
    ctx: Context, volume_id: str, server_id: str | None, *statuses: str
) -> None:
    """Delete Cinder's stale attachment records. A `server_id` of None means any server."""
    for record in await attached_servers.records(ctx, volume_id):
        if server_id in (None, record["instance"]) and (
            not statuses or record["status"] in statuses
        ):
            with suppress(Gone):
                path = f"/attachments/{record['id']}"
                await ctx.cloud.request(api.STORAGE, "DELETE", path, microversion="3.27")


async def abort_stuck_change(
    ctx: Context, volume: Json, server_id: str | None = None
) -> Json | None:
    """Abort an attach or a detach that will never finish. Any member of the project may do this."""
    id = volume["id"]
    if volume["status"] == "detaching":
        await api.act(ctx.cloud, id, "os-roll_detaching")
        return await ctx.cloud.get(api.VOLUMES, id)
    await delete_records(ctx, id, server_id, "reserved", "attaching", "error_attaching")
    latest = await ctx.cloud.get(api.VOLUMES, id)
    if latest and latest["status"] == "attaching":
        await api.act(ctx.cloud, id, "os-unreserve")
        return await ctx.cloud.get(api.VOLUMES, id)
    return latest
