"""Nova's quotas: each project's limits and usage."""

from stoker.sandbox.core import Json, Request, World, stable_id
from stoker.sandbox.nova.api import service
from stoker.sandbox.nova_style import fault, flag, quota_of, require_admin, set_quota, since

_DEFAULTS = {
    "instances": 10,
    "cores": 20,
    "ram": 51200,
    "key_pairs": 100,
    "metadata_items": 128,
    "server_groups": 10,
    "server_group_members": 10,
    "injected_files": 5,
    "injected_file_content_bytes": 10240,
    "injected_file_path_bytes": 255,
    **dict.fromkeys(("fixed_ips", "floating_ips", "security_groups", "security_group_rules"), -1),
}
LIMIT_NAMES = {
    "instances": ("maxTotalInstances", "totalInstancesUsed"),
    "cores": ("maxTotalCores", "totalCoresUsed"),
    "ram": ("maxTotalRAMSize", "totalRAMUsed"),
    "server_groups": ("maxServerGroups", "totalServerGroupsUsed"),
    "key_pairs": ("maxTotalKeypairs", None),
    "metadata_items": ("maxServerMeta", None),
    "server_group_members": ("maxServerGroupMembers", None),
}
_QUOTA = "/v2.1/os-quota-sets/{project}"


@service.seed
def seed(world: World) -> None:
    unlimited = {name: -1 for name in LIMIT_NAMES if name != "metadata_items"}
    world["compute_quota"].put({"id": stable_id("project/demo"), "limits": unlimited})


def limits_of(world: World, project: str) -> Json:
    return quota_of(world, "compute_quota", project, _DEFAULTS)


def usage(world: World, project: str, name: str) -> int:
    if name == "server_groups":
        return world["server_group"].count("project_id", project)
    if name not in ("instances", "cores", "ram"):
        return 0
    servers = world["server"].where(project_id=project)
    flavors = [server["flavor"] for server in servers if server["vm_state"] != "soft-delete"]
    return sum(flavor.get({"cores": "vcpus"}.get(name, name), 1) for flavor in flavors)


def reserve(world: World, project: str, **wanted: int) -> None:
    limits = limits_of(world, project)
    for name, amount in wanted.items():
        limit = limits[name]
        if limit >= 0 and amount > 0 and (used := usage(world, project, name)) + amount > limit:
            reason = f"Requested {amount}, but already used {used} of {limit} {name}"
            raise fault(403, f"Quota exceeded for {name}: {reason}")


def _known(request: Request) -> list[str]:
    """Network quotas left the API in 2.36, and the quotas on injected files in 2.57."""
    return [
        name
        for name in _DEFAULTS
        if name in LIMIT_NAMES or not since(request, 57 if "injected" in name else 36)
    ]


@service.route("GET", "/v2.1/limits")
def show_limits(request: Request) -> Json:
    world, project = request.world, request.caller.project_id
    limits, absolute = limits_of(world, project), dict[str, int]()
    for name, (max_name, used) in LIMIT_NAMES.items():
        absolute |= {max_name: limits[name]} | ({used: usage(world, project, name)} if used else {})
    return {"limits": {"rate": [], "absolute": absolute}}


@service.route("GET", _QUOTA)
def show_quota(request: Request, project: str) -> Json:
    if project != request.caller.project_id:
        require_admin(request, "os_compute_api:os-quota-sets:show")
    limits = limits_of(request.world, project)
    return {"quota_set": {"id": project} | {name: limits[name] for name in _known(request)}}


@service.route("GET", _QUOTA + "/defaults")
def show_defaults(request: Request, project: str) -> Json:
    return {"quota_set": {"id": project} | {name: _DEFAULTS[name] for name in _known(request)}}


@service.route("PUT", _QUOTA)
def update_quota(request: Request, project: str) -> Json:
    require_admin(request, "os_compute_api:os-quota-sets:update")
    set_quota(request, "compute_quota", project, _known(request))
    body, limits = request.json["quota_set"], limits_of(request.world, project)
    for name in () if flag(body.get("force")) else body.keys() & limits.keys():
        if 0 <= limits[name] < (used := usage(request.world, project, name)):
            reason = f"must be greater than or equal to already used and reserved {used}."
            raise fault(400, f"Quota limit {limits[name]} for {name} {reason}")
    return show_quota(request, project)


@service.route("DELETE", _QUOTA, status=202)
def reset_quota(request: Request, project: str) -> None:
    require_admin(request, "os_compute_api:os-quota-sets:delete")
    request.world["compute_quota"].delete(project)
