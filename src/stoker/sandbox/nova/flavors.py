"""Flavors, their extra specs and the projects that may use them."""

from typing import Any

from stoker.sandbox.core import Identity, Json, Request, Row, World
from stoker.sandbox.nova.api import service
from stoker.sandbox.nova_style import (
    action_of,
    fault,
    flag,
    integer,
    links,
    page,
    read_body,
    require_admin,
    since,
    text,
)

EPHEMERAL = "OS-FLV-EXT-DATA:ephemeral"
_PUBLIC = "os-flavor-access:is_public"
_FLAVOR = "/v2.1/flavors/{id}"
_DEFAULTS: Json = {"swap": 0, EPHEMERAL: 0, "rxtx_factor": 1.0, _PUBLIC: True, "description": None}
_SEEDED = (
    ("1", "m1.tiny", 512, 1, 1),
    ("2", "m1.small", 2048, 1, 20),
    ("3", "m1.medium", 4096, 2, 40),
    ("4", "m1.large", 8192, 4, 80),
    ("5", "m1.xlarge", 16384, 8, 160),
    ("84", "m1.micro", 192, 1, 1),
)


def add(world: World, id: str, name: str, ram: int, vcpus: int, disk: int, **more: Any) -> Row:
    row = {"id": id, "name": name, "ram": ram, "vcpus": vcpus, "disk": disk}
    return world["flavor"].put(_DEFAULTS | row | {"extra_specs": {}, "projects": []} | more)


@service.seed
def seed(world: World) -> None:
    for flavor in _SEEDED:
        add(world, *flavor)


@service.assumes("flavor")
def assume_flavor(world: World, _caller: Identity, name: str, **_hints: Any) -> str:
    existing = world["flavor"].named(name)
    return str((existing or add(world, name, name, 2048, 1, 20))["id"])


def _visible(caller: Identity, flavor: Row) -> bool:
    return flavor[_PUBLIC] or caller.is_admin or caller.project_id in flavor["projects"]


def flavor_of(request: Request, id: object, status: int = 404) -> Row:
    flavor = request.world["flavor"].get(str(id))
    if flavor is None or not _visible(request.caller, flavor):
        raise fault(status, f"Flavor {id} could not be found.")
    return flavor


def _find_as_admin(request: Request, id: str) -> Row:
    require_admin(request, "os_compute_api:os-flavor-manage:update")
    return flavor_of(request, id)


def _view(request: Request, flavor: Row) -> Json:
    microversions = {"description": 55, "extra_specs": 61, "projects": 10_000}
    shown = {name: v for name, v in flavor.items() if since(request, microversions.get(name, 0))}
    if since(request, 102):
        del shown["rxtx_factor"]
    swap = flavor["swap"] or (0 if since(request, 75) else "")
    return shown | {"swap": swap, "links": links(request, f"/flavors/{flavor['id']}")}


@service.route("POST", "/v2.1/flavors")
def create_flavor(request: Request) -> Json:
    require_admin(request, "os_compute_api:os-flavor-manage:create")
    world = request.world
    body = dict(read_body(request, "flavor", ["name", "ram", "vcpus", "disk"], ["id", *_DEFAULTS]))
    for name, minimum in (("ram", 1), ("vcpus", 1), ("disk", 0), ("swap", 0), (EPHEMERAL, 0)):
        body[name] = integer(name, body.get(name, 0), minimum)
    if world["flavor"].first(name=text("name", body["name"], 1)):
        raise fault(409, f"Flavor with name {body['name']} already exists.")
    body["id"] = str(body.get("id") or world.new_id())
    if body["id"] in world["flavor"]:
        raise fault(409, f"Flavor with ID {body['id']} already exists.")
    return {"flavor": _view(request, add(world, **body))}


@service.route("GET", "/v2.1/flavors")
@service.route("GET", "/v2.1/flavors/detail")
def list_flavors(request: Request) -> Json:
    rows = [row for row in request.world["flavor"] if _visible(request.caller, row)]
    public = (request.param("is_public") or "true").lower()
    if request.caller.is_admin and public != "none":
        own_project = request.caller.project_id
        rows = [r for r in rows if (r[_PUBLIC] or own_project in r["projects"]) == flag(public)]
    rows.sort(key=lambda row: row["id"])
    if "detail" in request.path:
        return page(request, "flavors", rows, lambda row: _view(request, row))
    return page(request, "flavors", rows, lambda row: {"id": row["id"], "name": row["name"]})


@service.route("GET", _FLAVOR)
def show_flavor(request: Request, id: str) -> Json:
    return {"flavor": _view(request, flavor_of(request, id))}


@service.route("DELETE", _FLAVOR, status=202)
def delete_flavor(request: Request, id: str) -> None:
    request.world["flavor"].delete(_find_as_admin(request, id)["id"])


@service.route("GET", _FLAVOR + "/os-extra_specs")
def list_specs(request: Request, id: str) -> Json:
    return {"extra_specs": flavor_of(request, id)["extra_specs"]}


@service.route("POST", _FLAVOR + "/os-extra_specs")
def set_specs(request: Request, id: str) -> Json:
    old, new = _find_as_admin(request, id)["extra_specs"], read_body(request, "extra_specs")
    for key, value in new.items():
        text(key, str(value) if type(value) in (int, float) else value)
    request.world["flavor"].update(id, extra_specs={**old, **{k: str(v) for k, v in new.items()}})
    return {"extra_specs": new}


@service.route("DELETE", _FLAVOR + "/os-extra_specs/{key}", status=200)
def unset_spec(request: Request, id: str, key: str) -> None:
    specs = dict(_find_as_admin(request, id)["extra_specs"])
    if specs.pop(key, None) is None:
        raise fault(404, f"Flavor {id} has no extra specs with key {key}.")
    request.world["flavor"].update(id, extra_specs=specs)


@service.route("GET", _FLAVOR + "/os-flavor-access")
def list_access(request: Request, id: str) -> Json:
    flavor = _find_as_admin(request, id)
    if flavor[_PUBLIC]:
        raise fault(404, "Access list not available for public flavors.")
    return {
        "flavor_access": [{"flavor_id": id, "tenant_id": project} for project in flavor["projects"]]
    }


@service.route("POST", _FLAVOR + "/action")
def change_access(request: Request, id: str) -> Json:
    flavor = _find_as_admin(request, id)
    action, _ = action_of(request, ("addTenantAccess", "removeTenantAccess"))
    project, projects = read_body(request, action, ["tenant"])["tenant"], set(flavor["projects"])
    if flavor[_PUBLIC]:
        raise fault(409, "Can not add access to a public flavor.")
    if action == "addTenantAccess" and project in projects:
        raise fault(409, f"Flavor access already exists for flavor {id} and project {project}.")
    if action == "removeTenantAccess" and project not in projects:
        raise fault(404, f"Flavor access not found for {id} / {project} combination.")
    request.world["flavor"].update(id, projects=sorted(projects ^ {project}))
    return list_access(request, id)
