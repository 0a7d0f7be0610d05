"""OS::Octavia::Quota, and how much of a project's quota is free."""

from contextlib import suppress

from stoker.model.cloud import Cloud, Json
from stoker.model.errors import Forbidden
from stoker.model.resource import Context
from stoker.resources.octavia import api
from stoker.resources.quota import ProjectQuota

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


async def free_quota(cloud: Cloud) -> dict[str, int]:
    free = {}
    with suppress(Forbidden):
        limits = await _limits(cloud, cloud.project_id)
        for name, (collection, inner) in _COUNTED_IN.items():
            if (limit := limits.get(name)) is not None and limit >= 0:
                listed = await cloud.list(collection, {"project_id": cloud.project_id})
                free[name] = limit - sum(len(each[inner]) if inner else 1 for each in listed)
    return free


class Quota(ProjectQuota):
    service = api.OCTAVIA
    path, key = api.QUOTAS.path, "quota"

    async def held(self, ctx: Context) -> Json:
        return await _limits(ctx.cloud, ctx.properties["project"])

    async def defaults(self, ctx: Context) -> Json:
        """Octavia takes a null for its default."""
        return {}
