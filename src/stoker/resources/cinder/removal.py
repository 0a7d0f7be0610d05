"""Deletes a volume in any state, or reports what blocks its deletion."""

from contextlib import suppress

from stoker.model.cloud import Json
from stoker.model.errors import Blocker, Gone, InUse, Invalid
from stoker.model.resource import Context
from stoker.resources.cinder import api, attach_waits, attached_servers, attaching
from stoker.resources.lookup import owner_of
from stoker.resources.nova import api as nova

_DELETABLE = ("available", "error", "error_restoring", "error_extending", "error_managing")


def link_id(server_id: str, volume_id: str) -> str:
    return f"{server_id}/{volume_id}"


async def remove_unread(ctx: Context, id: str) -> None:
    """Delete a volume that is probably free, without reading it. Cinder refuses if it is in use."""
    try:
        await ctx.cloud.request(api.STORAGE, "DELETE", f"/volumes/{id}", repeatable=False)
    except Gone:
        return
    except (InUse, Invalid):
        await remove(ctx, id)
    else:
        await _await_end(ctx, id)


async def remove(ctx: Context, id: str) -> None:
    """If blocked, raises `InUse` without sending a request that Cinder would refuse."""
    volume = await attach_waits.settled(ctx, id)
    if volume and (servers := await attached_servers.servers(ctx, volume)):
        raise InUse(f"volume {id} is attached to server {servers[0]['id']}")
    if volume and await attached_servers.outside_nova(ctx, volume):
        raise InUse(f"volume {id} is attached to a host or a container")
    if volume and volume["status"] in api.ATTACHING_OR_DETACHING:
        volume = await attaching.abort_stuck_change(ctx, volume)
    if volume and volume["attachments"]:
        for server_id in attached_servers.attached_to(volume):
            await attaching.delete_records(ctx, id, server_id)
        volume = await attach_waits.settled(ctx, id)
    if volume is None:
        return
    if await api.snapshots_of(ctx.cloud, id):
        raise InUse(f"volume {id} has snapshots")
    if _needs_an_admin(ctx, volume):
        raise InUse(f"volume {id} is {volume['status']}")
    with suppress(Gone):
        if volume["status"] in _DELETABLE:
            await ctx.cloud.request(api.STORAGE, "DELETE", f"/volumes/{id}", repeatable=False)
        else:
            await api.act(ctx.cloud, id, "os-force_delete")
    await _await_end(ctx, id)


async def _await_end(ctx: Context, id: str) -> None:
    if left := await api.wait(ctx, id, "be deleted"):
        raise InUse(f"volume {id} went to {left['status']}")


def _needs_an_admin(ctx: Context, volume: Json) -> bool:
    """Only a failed volume is force-deleted, never a volume in maintenance or awaiting transfer."""
    status = volume["status"]
    forcible = "admin" in ctx.cloud.roles and status not in ("maintenance", "awaiting-transfer")
    return status not in _DELETABLE and not forcible


async def blockers(ctx: Context, volume: Json) -> list[Blocker]:
    id, owner = volume["id"], f"project {owner_of(volume) or ctx.cloud.project_id}"
    found = []
    for snapshot in await api.snapshots_of(ctx.cloud, id):
        if snapshot["status"] != "deleting":
            command = f"openstack volume snapshot delete {snapshot['id']}"
            found.append(
                Blocker("snapshot", snapshot["id"], snapshot["name"] or "", owner, command)
            )
    for server in await attached_servers.servers(ctx, volume):
        if server.get(nova.TASK) != "deleting":
            server_id = server["id"]
            # The engine knows the stack's own servers and attachments by these two IDs.
            link = server_id if ctx.peer(server_id) else link_id(server_id, id)
            command = f"openstack server remove volume {server_id} {id}"
            holder = f"project {server['tenant_id']}"
            found.append(Blocker("volume attachment", link, server["name"], holder, command))
    for attachment in await attached_servers.outside_nova(ctx, volume):
        record, user = (
            attachment["attachment_id"],
            attachment["server_id"] or attachment.get("host_name") or "",
        )
        command = f"openstack volume attachment delete {record}  # once nothing uses the volume"
        found.append(Blocker("attachment outside Nova", record, user, owner, command))
    if api.is_at_rest(volume) and not volume["attachments"] and _needs_an_admin(ctx, volume):
        command = f"openstack volume set --state error {id}  # as an admin"
        found.append(
            Blocker(f"{volume['status']} volume", id, volume["name"] or "", owner, command)
        )
    return found
