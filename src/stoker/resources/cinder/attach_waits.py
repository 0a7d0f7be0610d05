"""Waits for a volume to attach or detach, and distinguishes a slow change from a stuck change."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import datetime, timedelta
from weakref import WeakValueDictionary

from stoker.model.clock import now
from stoker.model.cloud import Cloud, Json
from stoker.model.errors import Forbidden, Gone, ResourceFailed
from stoker.model.resource import Context
from stoker.resources.cinder import api, attached_servers
from stoker.resources.nova import api as nova

_ASK_NOVA_AFTER = 5.0
_STUCK_AFTER = 60.0
_LONGEST_WAIT = 900.0
_VOLUME_ACTIONS = ("attach_volume", "detach_volume", "swap_volume")
_ACTIONS_SINCE = timedelta(hours=1)
"""An unfinished action that began this long before a volume last changed is for another volume."""

_locks: WeakValueDictionary[tuple[Cloud, str], asyncio.Lock] = WeakValueDictionary()


@asynccontextmanager
async def lock_volumes(ctx: Context, volume_ids: Iterable[str]) -> AsyncIterator[None]:
    """Cinder takes one attach or detach of a volume at a time, even if servers share it."""
    async with AsyncExitStack() as held:
        for id in sorted(set(volume_ids)):
            lock = _locks.setdefault((ctx.cloud, id), asyncio.Lock())
            if lock.locked():
                ctx.waiting(f"another change to volume {id}")
            await held.enter_async_context(lock)
        yield


async def settled(ctx: Context, id: str) -> Json | None:
    """Return the volume once it is idle, reserved for a shelved server, or stuck."""
    volume = await ctx.cloud.get(api.VOLUMES, id)
    if volume is None or api.is_at_rest(volume):
        return volume
    if volume["status"] == "reserved":
        servers = await attached_servers.servers(ctx, volume)
        if servers and all(
            nova.is_offloaded(server) and nova.is_idle(server) for server in servers
        ):
            return volume
    return await _watch(ctx, id, f"stop being {volume['status']}")


async def outcome(
    ctx: Context, server_id: str, id: str, what: str, reached: Callable[[Json], bool]
) -> Json | None:
    """Return the volume once Nova has completed or abandoned a request for this server."""
    volume = await _watch(ctx, id, what)
    # A shared volume also becomes idle when another server's change ends.
    is_busy, give_up_at = bool(volume and volume["multiattach"]), now() + _LONGEST_WAIT
    while volume and is_busy and not reached(volume) and now() < give_up_at:
        server = await ctx.cloud.get(nova.SERVERS, server_id)
        if is_busy := server is not None and await _is_busy(ctx, server, volume):
            await asyncio.sleep(2)
        volume = await _watch(ctx, id, what)
    return volume


async def _watch(ctx: Context, id: str, what: str) -> Json | None:
    """A volume is stuck only if it stays unchanged for a minute in which Nova is idle.

    That minute is measured here, since our clock need not agree with the cloud's.
    """
    give_up_at, timeout, idle_as = now() + _LONGEST_WAIT, _ASK_NOVA_AFTER, None
    while True:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                return await api.wait(ctx, id, what)
        timeout, volume = _STUCK_AFTER, await ctx.cloud.get(api.VOLUMES, id)
        if volume is None or api.is_at_rest(volume):
            return volume
        if volume["status"] not in api.ATTACHING_OR_DETACHING:
            continue
        servers = await attached_servers.servers(ctx, volume)
        busy = [server["id"] for server in servers if await _is_busy(ctx, server, volume)]
        if busy and now() > give_up_at:
            raise ResourceFailed(
                f"volume {id} is still {volume['status']}, and Nova has not finished with it",
                hint=f"`openstack server event list {busy[0]}` shows what Nova is doing.",
            )
        is_shelved = volume["status"] == "reserved" and any(map(nova.is_offloaded, servers))
        state = volume["status"], volume["updated_at"]
        if not busy and (is_shelved or state == idle_as):
            return volume
        idle_as = None if busy else state


async def _is_busy(ctx: Context, server: Json, volume: Json) -> bool:
    if not nova.is_idle(server):
        return True
    # Without a host, Nova finishes an attach or detach before it replies.
    return not nova.is_offloaded(server) and await _has_unfinished_action(ctx, server["id"], volume)


async def _has_unfinished_action(ctx: Context, server_id: str, volume: Json) -> bool:
    """Attaching and detaching set no task state, so only the server's action log shows them."""

    async def read(below: str) -> Json:
        path = f"/servers/{server_id}/os-instance-actions{below}"
        return dict((await ctx.cloud.request(nova.COMPUTE, "GET", path, microversion="2.51")).json)

    earliest = _moment(volume["updated_at"] or volume["created_at"]) - _ACTIONS_SINCE
    try:
        for action in (await read(""))["instanceActions"]:
            if action["action"] in _VOLUME_ACTIONS and _moment(action["start_time"]) > earliest:
                events = (await read(f"/{action['request_id']}"))["instanceAction"].get("events")
                if not events or not all(event["finish_time"] for event in events):
                    return True
    except Gone:
        return False
    except Forbidden:
        return True
    return False


def _moment(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=None)
