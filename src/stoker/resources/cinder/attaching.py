"""Attaching and detaching a volume. Nova takes the request, and Cinder shows the outcome."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress

from stoker.model.cloud import Json
from stoker.model.errors import Gone, ResourceFailed
from stoker.model.resource import Context
from stoker.resources.bodies import present
from stoker.resources.cinder import api
from stoker.resources.nova import api as nova


def holders(volume: Json) -> list[str]:
    return [each["server_id"] for each in volume["attachments"]]


async def holding(ctx: Context, server_id: str, volume_id: str) -> Json | None:
    """The server, if Nova has the volume down for it. It has from the moment it is asked."""
    server = await ctx.cloud.get(nova.SERVERS, server_id)
    return server if holds(server, volume_id) else None


def holds(server: Json | None, volume_id: str) -> bool:
    return bool(server and any(each["id"] == volume_id for each in server[nova.VOLUMES_HELD]))


@asynccontextmanager
async def receptive(ctx: Context, server_id: str) -> AsyncIterator[Json | None]:
    """Have a server ready for a volume. One that is missing or has failed is for Nova to refuse."""
    server = await ctx.cloud.get(nova.SERVERS, server_id)
    usable = server if server and server["status"] != "ERROR" else None
    async with nova.pliable(ctx, usable) if usable else nullcontext():
        yield server


async def attach(
    ctx: Context, server_id: str, volume_id: str, device: str | None, doomed: bool = False
) -> None:
    async with receptive(ctx, server_id):
        await send(ctx, server_id, volume_id, device, doomed)
        await settle(ctx, server_id, volume_id)


async def send(
    ctx: Context, server_id: str, volume_id: str, device: str | None, doomed: bool = False
) -> None:
    """`doomed` has Nova delete the volume with the server."""
    device = device and f"/dev/{device.removeprefix('/dev/')}"
    body = present(volumeId=volume_id, device=device, delete_on_termination=doomed or None)
    path = f"/servers/{server_id}/os-volume_attachments"
    await ctx.cloud.request(
        nova.COMPUTE, "POST", path, json={"volumeAttachment": body}, microversion="2.79"
    )


async def settle(ctx: Context, server_id: str, volume_id: str) -> None:
    volume = await api.wait(ctx, volume_id, f"be attached to server {server_id}")
    if volume is None or server_id not in holders(volume):
        raise ResourceFailed(
            f"volume {volume_id} was not attached to server {server_id}, "
            f"and is {volume['status'] if volume else 'gone'}",
            hint=f"`openstack server event list {server_id}` gives the reason.",
        )


async def detach(ctx: Context, server_id: str, volume_id: str) -> None:
    """Return when the volume is free of the server, which may be gone already."""
    volume = await api.at_rest_or_stuck(ctx, volume_id)
    if volume and volume["status"] in api.CHANGING_HANDS:
        volume = await unstick(ctx, volume, server_id)
    if volume is None or server_id not in holders(volume):
        return
    server = await holding(ctx, server_id, volume_id)
    if server is None:
        await forget(ctx, volume_id, server_id)
        return
    if server.get(nova.TASK) != "deleting":
        async with nova.pliable(ctx, server):
            with suppress(Gone):
                path = f"/servers/{server_id}/os-volume_attachments/{volume_id}"
                await ctx.cloud.request(nova.COMPUTE, "DELETE", path, repeatable=False)
            await _await_release(ctx, server_id, volume_id)
    else:
        await api.wait(ctx, volume_id, "be let go", lambda now: server_id not in holders(now))


async def _await_release(ctx: Context, server_id: str, volume_id: str) -> None:
    volume = await api.wait(ctx, volume_id, f"be detached from server {server_id}")
    if volume and server_id in holders(volume):
        raise ResourceFailed(
            f"server {server_id} did not let go of volume {volume_id}",
            hint="Unmount it in the guest, or stop the server, and try again.",
        )
    # Nova hears last, and until then would refuse the same volume or device.
    with suppress(Gone):
        what = f"let go of volume {volume_id}"
        await nova.wait(ctx, server_id, what, lambda now: not holds(now, volume_id))


async def forget(ctx: Context, volume_id: str, server_id: str | None, *statuses: str) -> None:
    """Delete Cinder's records of attachments that no server has. None stands for any server."""
    for each in await ctx.cloud.list(api.ATTACHMENTS, {"volume_id": volume_id}):
        meant = each["volume_id"] == volume_id and server_id in (None, each["instance"])
        if meant and (not statuses or each["status"] in statuses):
            with suppress(Gone):
                path = f"/attachments/{each['id']}"
                await ctx.cloud.request(api.STORAGE, "DELETE", path, microversion="3.27")


async def unstick(ctx: Context, volume: Json, server_id: str | None = None) -> Json | None:
    """Call off an attach or a detach that will never finish. Any member of the project may."""
    id = volume["id"]
    if volume["status"] == "detaching":
        await api.act(ctx.cloud, id, "os-roll_detaching")
        return await ctx.cloud.get(api.VOLUMES, id)
    await forget(ctx, id, server_id, "reserved", "attaching", "error_attaching")
    latest = await ctx.cloud.get(api.VOLUMES, id)
    if latest and latest["status"] == "attaching":
        await api.act(ctx.cloud, id, "os-unreserve")
        return await ctx.cloud.get(api.VOLUMES, id)
    return latest
