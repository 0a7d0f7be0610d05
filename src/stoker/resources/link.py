"""The base class of types that link two objects and have no name to carry a mark.

A link is found by its natural key. Stoker owns a link only if the link was absent before the
request was sent, and removes it only if it still joins the same objects.
"""

import re
from contextlib import suppress
from typing import ClassVar

from stoker.model.cloud import Json
from stoker.model.errors import Gone
from stoker.model.instance import Instance, Intent
from stoker.model.resource import Context, Health
from stoker.model.values import Properties, Value
from stoker.resources.import_hooks import HeatResource, ImportHooks


class LinkType(ImportHooks):
    noun: ClassVar[str] = "link"
    key_properties: ClassVar[tuple[str, ...]] = ()
    """The properties that identify the linked objects."""
    id_pattern: ClassVar[str] = ""
    """Matches the physical ID, with a named group for each key property."""
    tolerates_existing: ClassVar[bool] = False
    """Accept a link that already exists, and leave it in place when the resource is deleted."""

    def key(self, ctx: Context) -> Json:
        key = {name: ctx.properties.get(name) for name in self.key_properties}
        if ctx.physical_id and not any(key.values()):
            parsed = re.fullmatch(self.id_pattern, ctx.physical_id)
            return key | parsed.groupdict() if parsed else key
        return key

    async def locate(self, ctx: Context, key: Json) -> str | None:
        """The link's physical ID, if the cloud has it now."""
        raise NotImplementedError

    async def join(self, ctx: Context) -> str:
        """Send the single request that creates the link, and return its physical ID."""
        raise NotImplementedError

    async def sever(self, ctx: Context, key: Json) -> None:
        """Remove a link that `locate` has just found, and wait until it is gone."""
        raise NotImplementedError

    async def settle(self, ctx: Context) -> None:
        """Wait until the link is usable."""

    async def create(self, ctx: Context) -> None:
        key = self.key(ctx)
        may_borrow = self.tolerates_existing and "" not in ctx.parts
        if may_borrow and (existing := await self.locate(ctx, key)):
            ctx.data["borrowed"] = True
            ctx.identify(existing)
        else:
            ctx.data.pop("borrowed", None)
            await ctx.make(lambda _: self.join(ctx), hint=key, natural=True)
        await self.settle(ctx)

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        found = await self.locate(ctx, intent.hint)
        return [found] if found else []

    async def health(self, ctx: Context) -> Health:
        return Health.HEALTHY if await self.locate(ctx, self.key(ctx)) else Health.MISSING

    async def observe(self, ctx: Context) -> Properties:
        """A link that is not missing joins the objects in its key."""
        return {name: value for name, value in self.key(ctx).items() if name in self.key_properties}

    async def attribute(self, ctx: Context, name: str) -> Value:
        return self.key(ctx) if name == "show" else await super().attribute(ctx, name)

    async def delete(self, ctx: Context) -> None:
        if ctx.physical_id and not ctx.data.get("borrowed"):
            await self.undo(ctx, self.key(ctx))

    async def discard(self, ctx: Context, intent: Intent, id: str) -> None:
        await self.undo(ctx, intent.hint)

    async def undo(self, ctx: Context, key: Json) -> None:
        """Override this instead of `sever` if one request both checks and removes the link."""
        if await self.locate(ctx, key):
            with suppress(Gone):
                await self.sever(ctx, key)

    async def import_from_heat(
        self, ctx: Context, instance: Instance, source: HeatResource
    ) -> None:
        instance.physical_id = await self.locate(ctx, self.key(ctx)) or instance.physical_id
