"""Loads the project's quotas, after its objects.

The cloud's usage may differ from the copy's, as when an object is hidden. Each limit is moved by
that difference, so that the same amount is free.
"""

from stoker.sandbox.cinder import quotas as cinder
from stoker.sandbox.cloud_copy import CloudCopy
from stoker.sandbox.core import Json, World
from stoker.sandbox.neutron import quotas as neutron
from stoker.sandbox.nova import quotas as nova

_UNLIMITED = -1


def load(world: World, copy: CloudCopy) -> None:
    project = copy.project_id
    limits = dict.fromkeys(neutron.DEFAULTS, _UNLIMITED)
    for name, quota in copy.quotas.get("network", {}).items():
        if name in limits:
            limits[name] = _limit(quota, "used", neutron.usage(world, project, name))
    world["network_quota"].put({"id": project, **limits})

    limits = dict.fromkeys(cinder.DEFAULTS, _UNLIMITED)
    for name, quota in copy.quotas.get("block-storage", {}).items():
        if isinstance(quota, dict):
            limits[name] = _limit(quota, "in_use", cinder.usage(world, project, name))
    world["volume_quota"].put({"id": project, "limits": limits})

    limits, absolute = {}, copy.quotas.get("compute", {})
    for name, (limit_name, used_name) in nova.LIMIT_NAMES.items():
        # With unified limits, Nova reports 0 for a limit that is not registered.
        quota = {
            "limit": absolute.get(limit_name) or _UNLIMITED,
            "used": absolute.get(used_name or "", 0),
        }
        limits[name] = _limit(quota, "used", nova.usage(world, project, name))
    world["compute_quota"].put({"id": project, "limits": limits})

    given = copy.quotas.get("load-balancer", {})
    limits = {name.replace("_", ""): n for name, n in given.items() if isinstance(n, int)}
    world["_lb_quota"].put({"id": project, "limits": limits})
    for service in {"dns", "key-manager"} & copy.quotas.keys():
        world["_copied"].put({"id": f"{service} quotas", "value": copy.quotas[service]})


def _limit(quota: Json | int, used_key: str, copied_usage: int) -> int:
    if isinstance(quota, int):
        return quota
    if quota["limit"] < 0:
        return _UNLIMITED
    free: int = quota["limit"] - quota[used_key] - quota.get("reserved", 0)
    return max(0, copied_usage + free)
