"""Nova's collections, and waiting for a server to accept a request."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any
from weakref import WeakKeyDictionary

from stoker.model.clock import now
from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.errors import Blocked, Blocker, Invalid, ResourceFailed
from stoker.model.resource import Context
from stoker.resources.rest import gone_error

COMPUTE = "compute"

# From 2.47, a server no longer shows its flavor's ID.
SERVERS = Collection(COMPUTE, "/servers", "server", "servers", "/servers/detail", "2.46")
FLAVORS = Collection(COMPUTE, "/flavors", "flavor", "flavors", "/flavors/detail", "2.61")
KEYPAIRS = Collection(COMPUTE, "/os-keypairs", "keypair", "keypairs", None, "2.92", id_key="name")
SERVER_GROUPS = Collection(
    COMPUTE, "/os-server-groups", "server_group", "server_groups", None, "2.64"
)
AGGREGATES = Collection(COMPUTE, "/os-aggregates", "aggregate", "aggregates")

DELETED = ("DELETED", "SOFT_DELETED")
TASK = "OS-EXT-STS:task_state"
USER_DATA = "OS-EXT-SRV-ATTR:user_data"
VOLUMES_HELD = "os-extended-volumes:volumes_attached"

_FRESH_FOR = 60.0
_recent: WeakKeyDictionary[Cloud, dict[str, tuple[asyncio.Lock, dict[str, Any]]]]
_recent = WeakKeyDictionary()


async def cached_get(cloud: Cloud, collection: Collection, id: str) -> Json | None:
    """A flavor or an image, read once for all the servers that are planned together."""
    key = f"{collection.path}/{id}"
    lock, kept = _recent.setdefault(cloud, {}).setdefault(key, (asyncio.Lock(), {}))
    async with lock:
        if not kept or now() - kept["at"] > _FRESH_FOR:
            kept.update(found=await cloud.get(collection, id), at=now())
    found: Json | None = kept["found"]
    return found


async def act(
    cloud: Cloud, id: str, action: str, body: Json | None = None, at: str = "2.46"
) -> Any:
    path = f"/servers/{id}/action"
    return (await cloud.request(COMPUTE, "POST", path, json={action: body}, microversion=at)).json


def fault_of(server: Json) -> str:
    message = (server.get("fault") or {}).get("message")
    return f": {message[:500]}" if message else ""


def is_idle(server: Json) -> bool:
    return not server.get(TASK) and server["status"] not in ("BUILD", "REBUILD", "RESIZE")


def is_offloaded(server: Json) -> bool:
    """Whether the server is shelved and has left its host."""
    return bool(server["status"] == "SHELVED_OFFLOADED")


def deletes_with(server: Json, volume_id: str) -> bool:
    return any(
        volume["id"] == volume_id and volume.get("delete_on_termination")
        for volume in server[VOLUMES_HELD]
    )


async def wait(ctx: Context, id: str, what: str, done: Callable[[Json], bool] = is_idle) -> Json:
    """Wait until `done` is true of the server. Raises `Gone` if the server is deleted."""
    awaited = f"server {id} to {what}"
    ctx.waiting(awaited)
    found = await ctx.cloud.watch(
        SERVERS, id, lambda now: now is None or now["status"] in DELETED or done(now), awaited
    )
    if found is None or found["status"] in DELETED:
        raise gone_error(f"server {id}")
    return found


async def idle(ctx: Context, server: Json) -> Json:
    return server if is_idle(server) else await wait(ctx, server["id"], "finish its task")


async def perform(ctx: Context, server: Json, action: str, ends_in: str) -> Json:
    """Send an action that takes no arguments, and check that the server reaches `ends_in`."""
    await act(ctx.cloud, server["id"], action)
    server = await wait(ctx, server["id"], f"be {ends_in}")
    require_status(server, ends_in)
    return server


def require_status(server: Json, *statuses: str) -> None:
    if server["status"] not in statuses:
        raise ResourceFailed(f"server {server['id']} went to {server['status']}{fault_of(server)}")


async def confirmed(ctx: Context, server: Json) -> Json:
    """Wait until the server is idle, confirm any pending resize, and return the server."""
    server = await idle(ctx, server)
    if server["status"] != "VERIFY_RESIZE":
        return server
    try:
        await act(ctx.cloud, server["id"], "confirmResize")
    except Invalid as refusal:
        # Confirming has no task state, so only this refusal shows that it is in progress.
        if "has not been resized" not in refusal.message and "vm_state" not in refusal.message:
            raise
    return await wait(
        ctx,
        server["id"],
        "finish resizing",
        lambda s: is_idle(s) and s["status"] != "VERIFY_RESIZE",
    )


def enforces_locks(cloud: Cloud) -> bool:
    """Whether Nova refuses this user's changes to a locked server. Admins are exempt."""
    return not any("admin" in role.lower() for role in cloud.roles)


def lock_on(server: Json) -> list[Blocker]:
    if not server.get("locked"):
        return []
    id, owner = server["id"], f"project {server['tenant_id']}"
    return [Blocker("locked server", id, server["name"], owner, f"openstack server unlock {id}")]


@asynccontextmanager
async def ready_for_attachments(ctx: Context, server: Json) -> AsyncIterator[None]:
    """Put a server of this stack in a state in which Nova can attach and detach devices."""
    if locks := lock_on(server):
        raise Blocked(locks)
    server = await idle(ctx, server)
    status = server["status"] if ctx.peer(server["id"]) else None
    if status == "SUSPENDED":
        await perform(ctx, server, "resume", "ACTIVE")
    elif status == "ERROR" and server.get("OS-SRV-USG:launched_at"):
        await perform(ctx, server, "os-stop", "SHUTOFF")
    yield
    if status == "SUSPENDED":
        await perform(ctx, server, "suspend", "SUSPENDED")
