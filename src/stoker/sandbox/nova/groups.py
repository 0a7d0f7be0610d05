"""Server groups, and whether the single compute host can take another member."""

from typing import Any

from stoker.sandbox.core import Identity, Json, Request, Row, World
from stoker.sandbox.nova import quotas
from stoker.sandbox.nova.api import service
from stoker.sandbox.nova_style import fault, find_owned, integer, invalid, read_body, since, text
from stoker.sandbox.traits import has_trait

_ALL = "/v2.1/os-server-groups"


def _add(world: World, caller: Identity, id: str, name: str, policy: str, rules: Json) -> Row:
    owner = {"project_id": caller.project_id, "user_id": caller.user_id}
    row = {"id": id, "name": name, "policy": policy, "rules": rules}
    return world["server_group"].put(row | owner)


@service.assumes("server_group")
def assume_group(world: World, caller: Identity, id: str, **_hints: Any) -> str:
    if id not in world["server_group"]:
        _add(world, caller, id, id, "soft-anti-affinity", {})
    return id


def admit(request: Request, id: object) -> None:
    """Refuse a server that cannot join the group."""
    world, group = request.world, find_owned(request, "server_group", id, "Instance group", 400)
    limit = quotas.limits_of(world, group["project_id"])["server_group_members"]
    if 0 <= limit <= world["server"].count("group", id):
        raise fault(403, "Quota exceeded, too many servers in group")


def has_capacity(world: World, id: str | None) -> bool:
    group = world["server_group"].get(id)
    if not group or group["policy"] != "anti-affinity" or has_trait(world, "many_hosts"):
        return True
    placed = [server for server in world["server"].where(group=id) if server["launched_at"]]
    return len(placed) < int(group["rules"].get("max_server_per_host", 1))


def _view(request: Request, group: Row) -> Json:
    members = [server["id"] for server in request.world["server"].where(group=group["id"])]
    if since(request, 64):
        return {**group, "members": members}
    fields = ("id", "name", *(("project_id", "user_id") * since(request, 13)))
    old = {"policies": [group["policy"]], "metadata": {}, "members": members}
    return {name: group[name] for name in fields} | old


@service.route("POST", _ALL)
def create_group(request: Request) -> Json:
    world = request.world
    if since(request, 64):
        body = read_body(request, "server_group", ["name", "policy"], ["rules"])
    else:
        body = read_body(request, "server_group", ["name", "policies"], [])
    policy, *others = body.get("policies") or [body.get("policy")]
    hard = str(policy).removeprefix("soft-") if since(request, 15) else policy
    if others or hard not in ("affinity", "anti-affinity"):
        raise invalid("policy", policy, "It is not one of the policies.")
    rules = {name: integer(name, value, 1) for name, value in body.get("rules", {}).items()}
    if rules and policy != "anti-affinity":
        raise fault(400, "Only anti-affinity policy supports rules.")
    quotas.reserve(world, request.caller.project_id, server_groups=1)
    group = _add(
        world, request.caller, world.new_id(), text("name", body["name"], 1), policy, rules
    )
    return {"server_group": _view(request, group)}


@service.route("GET", _ALL)
def list_groups(request: Request) -> Json:
    """This listing pages by offset, and has no link to the next page."""
    everyone = request.caller.is_admin and "all_projects" in request.query
    scope = {} if everyone else {"project_id": request.caller.project_id}
    rows = request.world["server_group"].where(**scope)
    rows = rows[integer("offset", request.param("offset", "0")) :]
    limit = min(integer("limit", request.param("limit", "0")) or 1000, 1000)
    return {"server_groups": [_view(request, row) for row in rows[:limit]]}


@service.route("GET", _ALL + "/{id}")
def show_group(request: Request, id: str) -> Json:
    return {
        "server_group": _view(request, find_owned(request, "server_group", id, "Instance group"))
    }


@service.route("DELETE", _ALL + "/{id}")
def delete_group(request: Request, id: str) -> None:
    find_owned(request, "server_group", id, "Instance group")
    request.world["server_group"].delete(id)
