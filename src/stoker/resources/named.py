"""The base class of types that are found by name, because their service has no field for a mark.

A generated name is a mark. A name that the user gave is a natural key: it must be unused
beforehand, so a replacement with the same name deletes the old object first.
"""

from collections.abc import Iterable
from typing import ClassVar

from stoker.model.cloud import Json
from stoker.model.facts import Claim, Peers
from stoker.model.instance import Intent
from stoker.model.resource import Context
from stoker.model.values import Properties
from stoker.resources.lookup import owner_of
from stoker.resources.rest import RestType


class NamedType(RestType):
    mark_field = None
    longest_name: ClassVar[int] = 255

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        if name := properties.get("name"):
            yield Claim("name", (self.collection.service, self.collection.path), name)

    async def post(self, ctx: Context, body: Json) -> Json:
        """Send the create request. The reply may contain only the new object's ID."""
        return await self.send(ctx, "POST", body)

    async def named(self, ctx: Context, name: str) -> list[Json]:
        listed = await ctx.cloud.list(self.collection)
        return [candidate for candidate in listed if candidate.get("name") == name]

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        found = await self.named(ctx, intent.hint["name"])
        own = (
            candidate for candidate in found if owner_of(candidate) in (None, ctx.cloud.project_id)
        )
        return [str(candidate[self.collection.id_key]) for candidate in own]

    async def make(self, ctx: Context, body: Json) -> str:
        # The mark is at the end of a generated name.
        name = body.get("name") or ctx.generated_name[-self.longest_name :].lstrip("-_.")

        async def send(intent: Intent) -> str:
            return str((await self.post(ctx, body | {"name": name}))[self.collection.id_key])

        hint = {"path": self.collection.path, "name": name}
        return await ctx.make(send, hint=hint, natural=bool(body.get("name")))
