"""Creates and deletes server images and volume backups, which are found by their unique names."""

from collections.abc import Awaitable, Callable, Set
from contextlib import suppress

from stoker.model.cloud import Collection, Json
from stoker.model.errors import Gone, ResourceFailed
from stoker.model.resource import Context
from stoker.resources.rest import item_path

RESTORED = "restored"
"""The key in a resource's data that holds the properties of its last restore."""


async def make(
    ctx: Context,
    copies: Collection,
    name: str,
    send: Callable[[], Awaitable[str]],
    *,
    ready: str,
    failed: Set[str],
) -> str:
    """Return the copy's ID once it is complete. `send` is called only if no copy exists."""
    found = await named(ctx, copies, name)
    id = found[0] if found else await send()
    if fault := await outcome(ctx, copies, id, ready=ready, failed=failed):
        raise ResourceFailed(f"{noun(copies)} {id} failed: {fault}")
    return id


async def outcome(
    ctx: Context, copies: Collection, id: str, *, ready: str, failed: Set[str]
) -> str | None:
    """Wait for a copy to finish. Returns the reason if it failed."""

    def done(copy: Json | None) -> bool:
        return copy is None or copy["status"] == ready or copy["status"] in failed

    copy = await ctx.cloud.watch(copies, id, done, f"{noun(copies)} {id} to be {ready}")
    if copy is None:
        return "it vanished"
    return None if copy["status"] == ready else str(copy.get("fail_reason") or copy["status"])


def noun(copies: Collection) -> str:
    return copies.item_key or "image"


async def delete(ctx: Context, copies: Collection, name: str) -> None:
    """Delete every copy with this name. A late request may have created a duplicate."""
    for id in await named(ctx, copies, name):
        await discard(ctx, copies, id)
        left = await ctx.cloud.watch(copies, id, _is_gone_or_stuck, f"the copy {id} to be deleted")
        if left and "error" in left["status"]:
            raise ResourceFailed(
                f"{noun(copies)} {id} was not deleted: it is in {left['status']}",
                hint="Try again. If it fails again, an admin can force its deletion.",
            )


async def discard(ctx: Context, copies: Collection, id: str) -> None:
    with suppress(Gone):
        await ctx.cloud.request(copies.service, "DELETE", item_path(copies, id))


def _is_gone_or_stuck(copy: Json | None) -> bool:
    return copy is None or copy["status"] != "deleting"


async def named(ctx: Context, copies: Collection, name: str) -> list[str]:
    listed = await ctx.cloud.list(copies, {"name": name})
    return [candidate["id"] for candidate in listed if candidate["name"] == name]
