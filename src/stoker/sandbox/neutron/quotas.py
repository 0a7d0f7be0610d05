"""Neutron's quotas: each project's limits and usage."""

from stoker.sandbox.core import Json, Request, World
from stoker.sandbox.neutron import fields
from stoker.sandbox.neutron.api import error, forbidden, invalid, malformed, service

DEFAULTS = {
    "network": 100,
    "subnet": 100,
    "subnetpool": -1,
    "port": 500,
    "router_route": 30,
    "router": 10,
    "floatingip": 50,
    "rbac_policy": 10,
    "security_group": 10,
    "security_group_rule": 100,
    "trunk": -1,
}


def limits(world: World, project_id: str) -> dict[str, int]:
    own = world["network_quota"].get(project_id) or {}
    return {kind: own.get(kind, default) for kind, default in DEFAULTS.items()}


def claim(world: World, project_id: str, kind: str, amount: int = 1) -> None:
    """Refuse to create objects beyond the project's quota."""
    limit = limits(world, project_id).get(kind, -1)
    if 0 <= limit < usage(world, project_id, kind) + amount:
        raise error(409, "OverQuota", f"Quota exceeded for resources: {[kind]}.")


def usage(world: World, project_id: str, kind: str) -> int:
    if kind == "router_route":
        return sum(len(router["routes"]) for router in world["router"].where(project_id=project_id))
    return world[kind].count("project_id", project_id)


def _allow(request: Request, action: str, own_project: str | None = None) -> None:
    if not request.caller.is_admin and own_project != request.caller.project_id:
        raise forbidden(action)


@service.route("GET", "/v2.0/quotas")
def list_quotas(request: Request) -> Json:
    _allow(request, "get_quota")
    ids = [row["id"] for row in request.world["network_quota"]]
    return {
        "quotas": [limits(request.world, id) | {"project_id": id, "tenant_id": id} for id in ids]
    }


@service.route("GET", "/v2.0/quotas/{id}")
def show_quota(request: Request, id: str) -> Json:
    _allow(request, "get_quota", id)
    return {"quota": limits(request.world, id)}


@service.route("GET", "/v2.0/quotas/{id}/default")
def show_defaults(request: Request, id: str) -> Json:
    _allow(request, "get_quota", id)
    return {"quota": DEFAULTS}


@service.route("GET", "/v2.0/quotas/{id}/details")
@service.route("GET", "/v2.0/quotas/{id}/details.json")
def show_details(request: Request, id: str) -> Json:
    _allow(request, "get_quota", id)
    return {
        "quota": {
            kind: {"limit": limit, "used": usage(request.world, id, kind), "reserved": 0}
            for kind, limit in limits(request.world, id).items()
        }
    }


@service.route("PUT", "/v2.0/quotas/{id}")
def update_quota(request: Request, id: str) -> Json:
    _allow(request, "update_quota")
    world = request.world
    given = request.json.get("quota") if isinstance(request.json, dict) else None
    if not isinstance(given, dict):
        raise malformed("Unable to find 'quota' in request body")
    if unknown := sorted(given.keys() - DEFAULTS.keys() - {"force", "check_limit"}):
        raise malformed(f"Unrecognized attribute(s) '{', '.join(unknown)}'")
    changes = {kind: fields.integer(given[kind]) for kind in given if kind in DEFAULTS}
    for kind, limit in changes.items():
        if limit < -1:
            raise malformed(f"Invalid input for {kind}. Reason: '{limit}' is too small.")
        if not given.get("force") and 0 <= limit < (used := usage(world, id, kind)):
            raise invalid(f"Quota limit {limit} for {kind} must be at least the {used} in use")
    world["network_quota"].put({"id": id, **(world["network_quota"].get(id) or {}), **changes})
    return show_quota(request, id)


@service.route("DELETE", "/v2.0/quotas/{id}")
def reset_quota(request: Request, id: str) -> None:
    _allow(request, "delete_quota")
    if id not in request.world["network_quota"]:
        raise error(404, "ProjectQuotaNotFound", f"Quota for project {id} could not be found.")
    request.world["network_quota"].delete(id)
