"""OS::Octavia::Quota, and how much of a project's quota is free."""

from collections.abc import Iterable, Set
from contextlib import suppress

from stoker.model.cloud import Cloud, Json
from stoker.model.diagnostics import Remark
from stoker.model.errors import Forbidden, Gone
from stoker.model.facts import Claim, Peers
from stoker.model.resource import Context, Difference, ResourceType
from stoker.model.values import Properties, Value
from stoker.resources.octavia import api
from stoker.resources.rest import item_path

_LIMITS = ("loadbalancer", "listener", "pool", "member", "healthmonitor")
_COUNTED_IN = {
    "loadbalancer": (api.BALANCERS, None),
    "listener": (api.LISTENERS, None),
    "pool": (api.POOLS, None),
    "member": (api.POOLS, "members"),
    "healthmonitor": (api.MONITORS, None),
    "l7policy": (api.POLICIES, None),
    "l7rule": (api.POLICIES, "rules"),
}


async def _limits(cloud: Cloud, project: str) -> Json:
    """Older releases have only the spellings `load_balancer` and `health_monitor`."""
    found = await cloud.get(api.QUOTAS, project) or {}
    return {name.replace("_", ""): limit for name, limit in found.items()}


async def headroom(cloud: Cloud) -> dict[str, int]:
    free = {}
    with suppress(Forbidden):
        limits = await _limits(cloud, cloud.project_id)
        for name, (collection, inner) in _COUNTED_IN.items():
            if (limit := limits.get(name)) is not None and limit >= 0:
                listed = await cloud.list(collection, {"project_id": cloud.project_id})
                free[name] = limit - sum(len(each[inner]) if inner else 1 for each in listed)
    return free


class Quota(ResourceType):
    service = api.OCTAVIA

    def check(self, properties: Properties) -> Iterable[Remark]:
        if all(properties[name] is None for name in _LIMITS):
            yield Remark(f"a quota needs at least one of {', '.join(_LIMITS)}")

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        yield Claim("load balancer quota", properties["project"])

    async def attribute(self, ctx: Context, name: str) -> Value:
        return await ctx.cloud.get(api.QUOTAS, ctx.properties["project"])

    async def drift(self, ctx: Context) -> Iterable[Difference]:
        actual = await _limits(ctx.cloud, ctx.properties["project"])
        return [
            Difference(name, ctx.properties[name], actual.get(name))
            for name in _LIMITS
            if ctx.properties[name] not in (None, actual.get(name))
        ]

    async def create(self, ctx: Context) -> None:
        ctx.identify(ctx.generated_name)
        await self.update(ctx, {name for name in _LIMITS if ctx.properties[name] is not None})

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        limits = {name: ctx.properties[name] for name in _LIMITS if name in changed}
        await ctx.cloud.request(api.OCTAVIA, "PUT", self._path(ctx), json={"quota": limits})

    async def delete(self, ctx: Context) -> None:
        with suppress(Gone):
            await ctx.cloud.request(api.OCTAVIA, "DELETE", self._path(ctx))

    def _path(self, ctx: Context) -> str:
        return item_path(api.QUOTAS, ctx.properties["project"])
