"""The copies that a stack's snapshot makes, each found again by its unique name."""

from collections.abc import Awaitable, Callable, Set
from contextlib import suppress

from stoker.model.cloud import Collection, Json
from stoker.model.errors import Gone, ResourceFailed
from stoker.model.resource import Context
from stoker.resources.rest import item_path


async def make(
    ctx: Context,
    copies: Collection,
    name: str,
    send: Callable[[], Awaitable[str]],
    *,
    ready: str,
    failed: Set[str],
) -> str:
    """Return its ID when it is complete. `send` is called only if there is none yet."""
    found = await _named(ctx, copies, name)
    id = found[0] if found else await send()
    noun = copies.item_key or "image"

    def done(copy: Json | None) -> bool:
        return copy is None or copy["status"] == ready or copy["status"] in failed

    copy = await ctx.cloud.watch(copies, id, done, f"{noun} {id} to be {ready}")
    if copy is None or copy["status"] != ready:
        reason = (copy.get("fail_reason") or copy["status"]) if copy else "it vanished"
        raise ResourceFailed(f"{noun} {id} failed: {reason}")
    return id


async def delete(ctx: Context, copies: Collection, name: str) -> None:
    """A request that landed late may have made a second one, which goes too."""
    for id in await _named(ctx, copies, name):
        with suppress(Gone):
            await ctx.cloud.request(copies.service, "DELETE", item_path(copies, id))
        await ctx.cloud.watch(copies, id, _is_gone_or_stuck, f"the copy {id} to be deleted")


def _is_gone_or_stuck(copy: Json | None) -> bool:
    return copy is None or copy["status"] != "deleting"


async def _named(ctx: Context, copies: Collection, name: str) -> list[str]:
    listed = await ctx.cloud.list(copies, {"name": name})
    return [each["id"] for each in listed if each["name"] == name]
