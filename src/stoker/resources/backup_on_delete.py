"""The backup that the deletion policy Snapshot keeps: a volume's backup, or a server's image.

The backup is a part, so that it is created only once. It is the only part that is never deleted.
"""

from collections.abc import Awaitable, Callable, Set

from stoker.model.clock import now
from stoker.model.cloud import Collection
from stoker.model.errors import ResourceFailed
from stoker.model.instance import Intent
from stoker.model.resource import Context
from stoker.resources import copies

PART = "copy"

_CURRENT_FOR = 600.0
"""Seconds. If the deletion resumes later than this, the object may have changed."""


async def keep(
    ctx: Context,
    where: Collection,
    send: Callable[[str], Awaitable[str]],
    *,
    ready: str,
    failed: Set[str],
    copying: Callable[[], Awaitable[object]] | None = None,
) -> None:
    """Create the backup and wait until it is complete.

    `send` takes the backup's name and returns its ID. `copying` waits until the original object has
    finished its side of the copy.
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
    if fault := await copies.outcome(ctx, where, id, ready=ready, failed=failed):
        ctx.forget(PART)
        raise ResourceFailed(
            f"{copies.noun(where)} {id} failed, so {ctx.physical_id} is not deleted: {fault}",
            hint="Try again, or change the deletion_policy to Delete or Retain.",
        )
    ctx.data.setdefault("copied_at", now())


async def find(ctx: Context, where: Collection, intent: Intent) -> list[str]:
    found = await copies.named(ctx, where, intent.hint["name"])
    return [id for id in found if id not in ctx.data.get("copies", ())]


async def discard(ctx: Context, where: Collection, id: str) -> None:
    """Delete a duplicate backup, but only if a complete backup exists."""
    if "copied_at" in ctx.data:
        await copies.discard(ctx, where, id)
