"""OS::Keystone::User and Group, and the types that assign roles to existing users and groups."""

from collections.abc import Iterable, Set
from typing import ClassVar

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Claim, Peer, Peers
from stoker.model.resource import Context, ResourceType
from stoker.model.values import Properties, Value, is_known
from stoker.resources.keystone import api, grants
from stoker.resources.keystone.directory import Entry
from stoker.resources.ordering import entries


async def _grant_roles(ctx: Context, kind: str, actor: str, roles: Value) -> None:
    before, wanted = (
        grants.role_paths(kind, actor, role_list) for role_list in (ctx.before["roles"], roles)
    )
    await grants.wait_for_listings(ctx.cloud, wanted)
    held = await grants.roles_held(ctx.cloud, kind, actor) if wanted else set()
    await grants.converge(ctx, "roles", before, wanted, held)


async def _roles_kept(ctx: Context, kind: str, actor: str) -> list[Json]:
    """The resource's roles that the actor still has. Other resources may have granted more."""
    roles = ctx.properties["roles"] or []
    held = await grants.roles_held(ctx.cloud, kind, actor) if roles else set()
    return [grant for grant in roles if grants.role_paths(kind, actor, [grant]) <= held]


def _without_grants_on(properties: Properties, other: Peer) -> Properties:
    roles = [grant for grant in properties["roles"] or () if other.reference not in grant.values()]
    return properties | {"roles": roles} if properties["roles"] else properties


class Group(Entry):
    collection = api.GROUPS
    unsent = {"roles"}
    named_as = ("group", "name")

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        return grants.check_roles(properties["roles"])

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        is_home = other.reference == properties["domain"]
        return None if is_home else _without_grants_on(properties, other)

    async def observe(self, ctx: Context) -> Properties:
        roles = await _roles_kept(ctx, self.noun, self.object_id(ctx))
        return await super().observe(ctx) | {"roles": roles}

    def wanted(self, ctx: Context) -> Properties:
        return super().wanted(ctx) | {name: ctx.properties[name] or [] for name in self.unsent}

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        if name in self.unsent:
            return bool(wanted == actual)
        return super().matches(ctx, name, wanted, actual)

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        if changed is None or "roles" in changed:
            await _grant_roles(ctx, self.noun, self.object_id(ctx), ctx.properties["roles"])


class User(Group):
    collection = api.USERS
    fields = {"domain": "domain_id", "default_project": "default_project_id"}
    unsent = {"roles", "groups"}
    resets = {"email": None}
    named_as = ("user", "name")

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        body = await super().update_body(ctx, changed)
        if "password" in body and not body["password"]:
            body["password"] = None
            if not ctx.restores_defaults:  # In Heat, the password stays in force.
                del body["password"]
        return body

    async def observe(self, ctx: Context) -> Properties:
        user, groups = self.object_id(ctx), ctx.properties["groups"] or []
        held = await grants.groups_held(ctx.cloud, user) if groups else set()
        kept = [group for group in groups if grants.group_paths(user, [group]) <= held]
        return await super().observe(ctx) | {"groups": kept}

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        if changed is None or "groups" in changed:
            user = self.object_id(ctx)
            wanted = grants.group_paths(user, ctx.properties["groups"])
            await grants.wait_for_listings(ctx.cloud, wanted)
            held = await grants.groups_held(ctx.cloud, user) if wanted else set()
            before = grants.group_paths(user, ctx.before["groups"])
            await grants.converge(ctx, "groups", before, wanted, held)
        await super().follow_up(ctx, changed)


class UserRoleAssignment(ResourceType):
    service = api.IDENTITY
    actor: ClassVar[str] = "user"

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        return grants.check_roles(properties["roles"])

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        for grant in entries(properties["roles"]):
            if grant and is_known(grant):
                target = grant.get("project") or grant.get("domain")
                yield Claim("role", properties[self.actor], (grant["role"], target))

    def give_up(self, properties: Properties, claim: Claim) -> Properties | None:
        def is_kept(each: Json) -> bool:
            return bool((each["role"], each.get("project") or each.get("domain")) != claim.value)

        return properties | {"roles": list(filter(is_kept, properties["roles"]))}

    def let_go(self, properties: Properties, other: Peer) -> Properties | None:
        is_actor = other.reference == properties[self.actor]
        return None if is_actor else _without_grants_on(properties, other)

    async def observe(self, ctx: Context) -> Properties:
        actor = ctx.properties[self.actor]
        return {self.actor: actor, "roles": await _roles_kept(ctx, self.actor, actor)}

    async def create(self, ctx: Context) -> None:
        ctx.identify(ctx.generated_name)
        await self.update(ctx, {"roles"})

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        await _grant_roles(ctx, self.actor, ctx.properties[self.actor], ctx.properties["roles"])

    async def delete(self, ctx: Context) -> None:
        await _grant_roles(ctx, self.actor, ctx.properties[self.actor], [])


class GroupRoleAssignment(UserRoleAssignment):
    actor = "group"
