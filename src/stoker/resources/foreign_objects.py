"""Reads the objects that a stack's properties name, but do not describe."""

from collections.abc import Iterable
from functools import partial

from stoker.model.cloud import Collection, Json
from stoker.model.resource import Context
from stoker.model.values import Value


async def read_foreign(
    ctx: Context, collection: Collection, ids: Iterable[Value], or_having: str = ""
) -> dict[str, Json]:
    """By ID, the objects that the stack did not create, or that have the property `or_having`."""

    def is_described(id: str) -> bool:
        own = ctx.peer(id)
        return own is not None and not own.external and or_having not in own.properties

    return {
        id: found
        for id in ids
        if id and isinstance(id, str) and not is_described(id)
        if (
            found := await ctx.once(
                f"{collection.path}/{id}", partial(ctx.cloud.get, collection, id)
            )
        )
    }
