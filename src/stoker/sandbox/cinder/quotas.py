"""Cinder's quotas: each project's limits and usage."""

from stoker.sandbox.cinder.api import service
from stoker.sandbox.core import Json, Request, Row, World, stable_id
from stoker.sandbox.nova_style import fault, flag, quota_of, require_admin, set_quota

DEFAULTS = {
    "volumes": 10,
    "snapshots": 10,
    "backups": 10,
    "gigabytes": 1000,
    "backup_gigabytes": 1000,
    "per_volume_gigabytes": -1,
}
_LIMIT_NAMES = {
    "volumes": ("maxTotalVolumes", "totalVolumesUsed"),
    "snapshots": ("maxTotalSnapshots", "totalSnapshotsUsed"),
    "backups": ("maxTotalBackups", "totalBackupsUsed"),
    "gigabytes": ("maxTotalVolumeGigabytes", "totalGigabytesUsed"),
    "backup_gigabytes": ("maxTotalBackupGigabytes", "totalBackupGigabytesUsed"),
}


@service.seed
def seed(world: World) -> None:
    world["volume_quota"].put(
        {"id": stable_id("project/demo"), "limits": dict.fromkeys(DEFAULTS, -1)}
    )


def _limits(world: World, project: str) -> Json:
    return quota_of(world, "volume_quota", project, DEFAULTS)


def usage(world: World, project: str, name: str) -> int:
    measure, _, type_name = name.partition("_")
    if measure in ("volumes", "gigabytes") and (type := world["volume_type"].first(name=type_name)):
        of_type = {"project_id": project, "volume_type_id": type["id"]}
        volumes, snapshots = (world[kind].where(**of_type) for kind in ("volume", "snapshot"))
        size = sum(row["size"] for row in (*volumes, *snapshots))
        return len(volumes) if measure == "volumes" else size
    kinds = {"gigabytes": ("volume", "snapshot"), "backup_gigabytes": ("backup",)}
    if name in kinds:
        return sum(r["size"] for kind in kinds[name] for r in world[kind].where(project_id=project))
    return world[name[:-1]].count("project_id", project) if name in _LIMIT_NAMES else 0


def reserve_volume(world: World, project: str, type: Row, size: int, grown_from: int = 0) -> None:
    """Count a new or extended volume against the project's limits, and those for its type."""
    if 0 <= (limit := _limits(world, project)["per_volume_gigabytes"]) < size:
        reason = f"Requested volume size {size}G is larger than maximum allowed limit {limit}G."
        raise fault(413, f"VolumeSizeExceedsLimit: {reason}")
    wanted = {"gigabytes": size - grown_from} | ({} if grown_from else {"volumes": 1})
    for suffix in ("", f"_{type['name']}"):
        reserve(world, project, **{name + suffix: wanted[name] for name in sorted(wanted)[::-1]})


def reserve(world: World, project: str, **wanted: int) -> None:
    limits = _limits(world, project)
    for name, amount in wanted.items():
        limit = limits.get(name, -1)
        if limit < 0 or (used := usage(world, project, name)) + amount <= limit:
            continue
        if "gigabytes" in name:
            raise fault(
                413,
                f"VolumeSizeExceedsAvailableQuota: Requested volume or snapshot exceeds allowed "
                f"{name} quota. Requested {amount}G, quota is {limit}G and {used}G has been "
                "consumed.",
            )
        noun = name.partition("_")[0].removesuffix("s").title()
        raise fault(
            413,
            f"{noun}LimitExceeded: Maximum number of {name} allowed ({limit}) "
            f"exceeded for quota '{name}'.",
        )


@service.route("GET", "/v3/limits")
def show_limits(request: Request) -> Json:
    world, project = request.world, request.caller.project_id
    limits, absolute = _limits(world, project), dict[str, int]()
    for name, (max_name, used) in _LIMIT_NAMES.items():
        absolute |= {max_name: limits[name], used: usage(world, project, name)}
    return {"limits": {"rate": [], "absolute": absolute}}


@service.route("GET", "/v3/os-quota-sets/{project}")
def show_quota(request: Request, project: str) -> Json:
    if project != request.caller.project_id:
        require_admin(request, "volume_extension:quotas:show")
    limits = _limits(request.world, project)
    if flag(request.param("usage")):
        limits = {
            name: {"limit": limit, "in_use": usage(request.world, project, name), "reserved": 0}
            for name, limit in limits.items()
        }
    return {"quota_set": limits | {"id": project}}


@service.route("GET", "/v3/os-quota-sets/{project}/defaults")
def show_defaults(_request: Request, project: str) -> Json:
    return {"quota_set": {**DEFAULTS, "id": project}}


@service.route("PUT", "/v3/os-quota-sets/{project}")
def update_quota(request: Request, project: str) -> Json:
    require_admin(request, "volume_extension:quotas:update")
    set_quota(request, "volume_quota", project, DEFAULTS)
    limits = _limits(request.world, project)
    for name in request.json["quota_set"]:
        if name in limits and 0 <= limits[name] < usage(request.world, project, name):
            reason = f"Quota {name} limit must be equal or greater than existing resources."
            raise fault(400, reason)
    return {"quota_set": limits}


@service.route("DELETE", "/v3/os-quota-sets/{project}", status=200)
def reset_quota(request: Request, project: str) -> None:
    require_admin(request, "volume_extension:quotas:delete")
    request.world["volume_quota"].delete(project)
