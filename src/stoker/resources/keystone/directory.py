"""OS::Keystone::Domain, Project and Role, and the base class of types with a unique name."""

from collections.abc import Iterable, Set
from contextlib import suppress

from stoker.model.cloud import Collection, Json
from stoker.model.errors import Gone
from stoker.model.facts import Claim, Peers
from stoker.model.resource import Context, Harm
from stoker.model.values import Properties
from stoker.resources.keystone import api
from stoker.resources.neutron import api as neutron

_LONGEST_NAME = 64


def _name(ctx: Context) -> Json:
    return {"name": ctx.properties["name"] or ctx.generated_name[-_LONGEST_NAME:]}


class Entry(api.KeystoneType):
    """An object whose name is unique in its domain."""

    fields = {"domain": "domain_id"}
    natural_key = ("name", "domain_id")

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        if name := properties["name"]:
            # A role with no domain is global. Keystone puts other objects in the default domain.
            domain = properties.get("domain") or (None if self.noun == "role" else "default")
            yield Claim(
                f"{self.noun} name", domain, name.lower() if isinstance(name, str) else name
            )

    def give_up(self, properties: Properties, claim: Claim) -> Properties | None:
        return properties | {"name": None}

    async def create_body(self, ctx: Context) -> Json:
        return await super().create_body(ctx) | _name(ctx)

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        return await super().update_body(ctx, changed) | (_name(ctx) if "name" in changed else {})


class Domain(Entry):
    collection = api.DOMAINS
    resets = {"description": ""}
    holds = dict.fromkeys((api.PROJECTS, api.USERS, api.GROUPS, api.ROLES), "domain_id")
    named_as = ("domain", "name")

    async def remove(self, ctx: Context, collection: Collection, id: str) -> None:
        with suppress(Gone):
            await self.send(ctx, "PATCH", {"enabled": False}, id)
            await super().remove(ctx, collection, id)


class Project(Entry):
    collection = api.PROJECTS
    fields = {"domain": "domain_id", "parent": "parent_id"}
    holds = {api.PROJECTS: "parent_id"}
    harms = {Harm.DATA_LOSS}
    named_as = ("project", "name")

    async def remove(self, ctx: Context, collection: Collection, id: str) -> None:
        # Neutron gives every project a security group, which would outlive it.
        if ctx.cloud.endpoint(neutron.NETWORK):
            groups = neutron.SECURITY_GROUPS
            for group in await neutron.having(ctx.cloud, groups, project_id=id, name="default"):
                await neutron.delete(ctx.cloud, groups, group["id"])
        await super().remove(ctx, collection, id)


class Role(Entry):
    collection = api.ROLES
    named_as = ("role", "name")
