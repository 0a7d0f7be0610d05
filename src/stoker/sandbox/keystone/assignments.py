"""Group memberships, and role assignments on projects and domains."""

from stoker.sandbox.core import Json, Request, Row, World
from stoker.sandbox.keystone import accounts
from stoker.sandbox.keystone.admin import find, listing, require_admin
from stoker.sandbox.keystone.api import error, service

_MEMBERSHIP = "/v3/groups/{group_id}/users/{user_id}"
_ASSIGNMENT_FILTERS = {
    "user.id": "actor_id",
    "group.id": "actor_id",
    "scope.project.id": "target_id",
    "scope.domain.id": "target_id",
    "role.id": "role_id",
}


@service.route("PUT", _MEMBERSHIP)
@service.route("HEAD", _MEMBERSHIP)
@service.route("DELETE", _MEMBERSHIP)
def handle_membership(request: Request, group_id: str, user_id: str) -> None:
    require_admin(request, "add_user_to_group")
    world, id = request.world, f"{group_id}/{user_id}"
    find(world, "group", group_id)
    find(world, "user", user_id)
    if request.method == "PUT":
        world["group_membership"].put({"id": id, "group_id": group_id, "user_id": user_id})
    elif id not in world["group_membership"]:
        raise error(404, f"User '{user_id}' not found in group '{group_id}'")
    elif request.method == "DELETE":
        world["group_membership"].delete(id)


@service.route("GET", "/v3/users/{id}/groups")
def list_groups_of_user(request: Request, id: str) -> Json:
    return _list_memberships(request, "user", id, "group")


@service.route("GET", "/v3/groups/{id}/users")
def list_users_of_group(request: Request, id: str) -> Json:
    return _list_memberships(request, "group", id, "user")


def _list_memberships(request: Request, kind: str, id: str, other: str) -> Json:
    if id != request.caller.user_id:
        require_admin(request, f"list_{other}s_for_{kind}")
    world = request.world
    rows = world["group_membership"].where(**{f"{kind}_id": find(world, kind, id)["id"]})
    return listing(request, other, [world[other][row[f"{other}_id"]] for row in rows])


@service.route("GET", "/v3/auth/projects")
def list_own_projects(request: Request) -> Json:
    return _list_targets(request, "project", request.caller.user_id)


@service.route("GET", "/v3/auth/domains")
def list_own_domains(request: Request) -> Json:
    return _list_targets(request, "domain", request.caller.user_id)


@service.route("GET", "/v3/users/{id}/projects")
def list_projects_of_user(request: Request, id: str) -> Json:
    if id != request.caller.user_id:
        require_admin(request, "list_user_projects")
    return _list_targets(request, "project", find(request.world, "user", id)["id"])


def _list_targets(request: Request, kind: str, user_id: str) -> Json:
    world = request.world
    rows = [row for row in world[kind] if accounts.roles_of(world, user_id, row["id"])]
    return listing(request, kind, rows)


def _serve_grants(target: str, actor: str) -> None:
    path = f"/v3/{target}s/{{target_id}}/{actor}s/{{actor_id}}/roles/{{role_id}}"

    @service.route("PUT", path)
    @service.route("HEAD", path)
    @service.route("DELETE", path)
    def handle_grant(request: Request, target_id: str, actor_id: str, role_id: str) -> None:
        require_admin(request, "create_grant")
        world, id = request.world, f"{actor_id}/{target_id}/{role_id}"
        for kind, given in (("role", role_id), (actor, actor_id), (target, target_id)):
            find(world, kind, given)
        if request.method == "PUT":
            accounts.grant(world, actor_id, target_id, role_id)
        elif id not in world["role_assignment"]:
            raise error(
                404,
                f"Could not find role assignment with role: {role_id}, user or group: {actor_id}, "
                f"project, domain, or system: {target_id}.",
            )
        elif request.method == "DELETE":
            world["role_assignment"].delete(id)


for _target in ("project", "domain"):
    for _actor in ("user", "group"):
        _serve_grants(_target, _actor)


@service.route("GET", "/v3/role_assignments")
def list_assignments(request: Request) -> Json:
    require_admin(request, "list_role_assignments")
    wanted = {f: request.param(q) for q, f in _ASSIGNMENT_FILTERS.items() if q in request.query}
    rows = request.world["role_assignment"].where(**wanted)
    return {
        "role_assignments": [_view(request.world, row) for row in rows],
        "links": {"next": None},
    }


def _view(world: World, row: Row) -> Json:
    actor = "user" if row["actor_id"] in world["user"] else "group"
    target = "project" if row["target_id"] in world["project"] else "domain"
    return {
        "role": {"id": row["role_id"]},
        actor: {"id": row["actor_id"]},
        "scope": {target: {"id": row["target_id"]}},
    }
