"""The copy that the deletion policy Snapshot keeps: a volume's backup, or a server's image.

It is made as a part, so that it is made once, but it is the one part that is never deleted.
"""

from collections.abc import Awaitable, Callable, Set
from contextlib import suppress

from stoker.model.clock import now
from stoker.model.cloud import Collection, Json
from stoker.model.errors import Gone, ResourceFailed
from stoker.model.instance import Intent
from stoker.model.resource import Context
from stoker.resources.rest import item_path

PART = "copy"

_CURRENT_FOR = 600.0
"""Seconds. If the deletion is taken up again later than this, the object may have changed."""


async def keep(
    ctx: Context,
    copies: Collection,
    send: Callable[[str], Awaitable[str]],
    *,
    ready: str,
    failed: Set[str],
    copying: Callable[[], Awaitable[object]] | None = None,
) -> None:
    """Return only when the copy is complete. `send` is given its name, and gives its ID.

    `copying` waits for the original to have done its share.
    """
    if now() - ctx.data.get("copied_at", now()) > _CURRENT_FOR:
        del ctx.data["copied_at"]
        ctx.forget(PART)
    kept = ctx.data.setdefault("copies", [])
    earlier = ctx.parts.get(PART)
    name = (
        earlier.hint["name"] if earlier else ctx.generated_name + f"-{len(kept) + 1}" * bool(kept)
    )
    id = await ctx.make(lambda _: send(name), part=PART, hint={"name": name})
    if id not in kept:
        kept.append(id)
    if copying:
        await copying()

    def done(copy: Json | None) -> bool:
        return copy is None or copy["status"] == ready or copy["status"] in failed

    noun = copies.item_key or "image"
    ctx.waiting(awaited := f"{noun} {id} to be {ready}")
    copy = await ctx.cloud.watch(copies, id, done, awaited)
    if copy is None or copy["status"] != ready:
        ctx.forget(PART)
        reason = (copy.get("fail_reason") or copy["status"]) if copy else "it vanished"
        raise ResourceFailed(
            f"{noun} {id} failed, so {ctx.physical_id} is not deleted: {reason}",
            hint="Try again, or change the deletion_policy to Delete or Retain.",
        )
    ctx.data.setdefault("copied_at", now())


async def find(ctx: Context, copies: Collection, intent: Intent) -> list[str]:
    listed = await ctx.cloud.list(copies, {"name": intent.hint["name"]})
    others = set(ctx.data.get("copies", ()))
    return [e["id"] for e in listed if e["name"] == intent.hint["name"] and e["id"] not in others]


async def discard(ctx: Context, copies: Collection, id: str) -> None:
    """A surplus copy goes only if there is a complete one."""
    if "copied_at" in ctx.data:
        with suppress(Gone):
            await ctx.cloud.request(copies.service, "DELETE", item_path(copies, id))
