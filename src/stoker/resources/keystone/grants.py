"""Role assignments and group memberships. Each is an API path that exists or does not.

A resource records the paths before it adds them, and removes only the paths that it added.
"""

from collections.abc import Iterator, Set
from contextlib import suppress
from urllib.parse import quote

from stoker.model.cloud import Cloud, Collection
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Gone
from stoker.model.resource import Context
from stoker.model.values import Value, is_known
from stoker.resources.keystone import api

_TARGETS = ("project", "domain")


def _path(*segments: str) -> str:
    return "".join(f"/{quote(segment, safe='')}" for segment in segments)


def check_roles(roles: Value) -> Iterator[PropertyIssue]:
    for grant in roles if isinstance(roles, list) else ():
        if is_known(grant) and sum(grant.get(target) is not None for target in _TARGETS) != 1:
            yield PropertyIssue(
                f"the role {grant['role']} needs either a project or a domain", "roles"
            )


def role_paths(kind: str, actor: str, roles: Value) -> set[str]:
    return {
        _path(f"{target}s", grant[target], f"{kind}s", actor, "roles", grant["role"])
        for grant in roles or ()
        for target in _TARGETS
        if grant.get(target)
    }


def group_paths(user: str, groups: Value) -> set[str]:
    return {_path("groups", group, "users", user) for group in groups or ()}


async def roles_held(cloud: Cloud, kind: str, actor: str) -> set[str]:
    roles = [
        {"role": assignment["role"]["id"], target: assignment["scope"][target]["id"]}
        for assignment in await cloud.list(api.ASSIGNMENTS, {f"{kind}.id": actor})
        for target in _TARGETS
        if target in assignment["scope"] and "OS-INHERIT:inherited_to" not in assignment["scope"]
    ]
    return role_paths(kind, actor, roles)


async def groups_held(cloud: Cloud, user: str) -> set[str]:
    listed = await cloud.list(
        Collection(api.IDENTITY, _path("users", user, "groups"), None, "groups")
    )
    return group_paths(user, [group["id"] for group in listed])


async def wait_for_listings(cloud: Cloud, paths: Set[str]) -> None:
    """A grant that another resource has just revoked may still be listed as held."""
    for path in sorted(paths):
        await cloud.wait_for_listings(api.IDENTITY, path)


async def converge(
    ctx: Context, name: str, before: Set[str], wanted: Set[str], held: Set[str]
) -> None:
    """Add the missing grants, then remove the unwanted grants that were recorded under `name`.

    An adopted resource has no record, so it owns all the grants that it listed `before`.
    """
    earlier = ctx.data.get(name, before if "" in ctx.parts else ())
    added = ctx.data[name] = sorted({*earlier, *(wanted - held)})
    await ctx.save()
    for path in sorted(wanted - held):
        await ctx.cloud.request(api.IDENTITY, "PUT", path)
    for path in added:
        if path not in wanted:
            with suppress(Gone):
                await ctx.cloud.request(api.IDENTITY, "DELETE", path)
    ctx.data[name] = [path for path in added if path in wanted]
