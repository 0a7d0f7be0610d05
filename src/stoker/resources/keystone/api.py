"""Keystone's collections, and the base of its types."""

from collections.abc import Iterable, Mapping
from typing import ClassVar

from stoker.model.cloud import Collection
from stoker.model.errors import Blocker, InUse
from stoker.model.resource import Context
from stoker.model.shell import shell_command
from stoker.resources.rest import RestType

IDENTITY = "identity"
DOMAINS, PROJECTS, USERS, GROUPS, ROLES, REGIONS, SERVICES, ENDPOINTS = (
    Collection(IDENTITY, f"/{kind}s", kind, f"{kind}s")
    for kind in ("domain", "project", "user", "group", "role", "region", "service", "endpoint")
)
ASSIGNMENTS = Collection(IDENTITY, "/role_assignments", None, "role_assignments")


class KeystoneType(RestType):
    update_method = "PATCH"
    holds: ClassVar[Mapping[Collection, str]] = {}
    """The collections whose objects block deletion, each with the field that refers to this object.
    """

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        return [
            Blocker(
                str(collection.item_key),
                entry["id"],
                entry.get("name") or "",
                command=shell_command(f"openstack {collection.item_key} delete", entry["id"]),
            )
            for collection, field in self.holds.items()
            for entry in await ctx.cloud.list(collection, {field: ctx.physical_id})
            if entry.get(field) == ctx.physical_id
        ]

    async def delete(self, ctx: Context) -> None:
        if ctx.physical_id and (held := list(await self.blockers(ctx))):
            raise InUse(f"{self.noun} {ctx.physical_id} still has {held[0]}")
        await super().delete(ctx)
