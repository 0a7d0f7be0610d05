"""Volume types, with their extra specs, their projects and their encryption."""

from typing import Any

from stoker.sandbox.cinder.api import service
from stoker.sandbox.core import Identity, Json, Request, Row, World, is_uuid
from stoker.sandbox.nova_style import (
    action_of,
    fault,
    flag,
    page,
    read_body,
    require_admin,
    text,
    texts,
)

DEFAULT = "__DEFAULT__"
_TYPE = "/v3/types/{id}"
_PUBLIC = "os-volume-type-access:is_public"
_ENCRYPTION = ("provider", "control_location", "cipher", "key_size")


def default_name(world: World) -> str:
    return str(world.copied("default volume type", DEFAULT))


def add(world: World, name: str, **fields: Any) -> Row:
    blank: Json = {"description": None, "is_public": True, "extra_specs": {}, "qos_specs_id": None}
    hidden: Json = {"projects": [], "encryption": None}
    return world["volume_type"].put({"id": world.new_id(), "name": name} | blank | hidden | fields)


@service.seed
def seed(world: World) -> None:
    add(world, DEFAULT, description="Default Volume Type")


@service.assumes("volume_type")
def assume_type(world: World, _caller: Identity, name: str, **_hints: Any) -> str:
    existing = world["volume_type"].named(name)
    return str((existing or add(world, name, **({"id": name} if is_uuid(name) else {})))["id"])


def _visible(caller: Identity, row: Row) -> bool:
    return row["is_public"] or caller.is_admin or caller.project_id in row["projects"]


def find(request: Request, name: str) -> Row:
    table = request.world["volume_type"]
    row = table.named(name)
    if row is None or not _visible(request.caller, row):
        which = name if is_uuid(name) else f"with name {name}"
        raise fault(404, f"Volume type {which} could not be found.")
    return row


def _by_id(request: Request, id: str) -> Row:
    if id not in request.world["volume_type"]:
        raise fault(404, f"Volume type {id} could not be found.")
    return find(request, id)


def _find_as_admin(request: Request, id: str) -> Row:
    require_admin(request, "volume_extension:type_update")
    return _by_id(request, id)


def _view(row: Row) -> Json:
    fields = ("id", "name", "description", "is_public", "extra_specs", "qos_specs_id")
    return {name: row[name] for name in fields} | {_PUBLIC: row["is_public"]}


def _require_unused(request: Request, id: str) -> None:
    if request.world["volume"].first(volume_type_id=id):
        raise fault(400, "Target volume type is still in use.")


@service.route("POST", "/v3/types")
def create_type(request: Request) -> Json:
    require_admin(request, "volume_extension:type_create")
    body = read_body(request, "volume_type", ["name"])
    if request.world["volume_type"].first(name=text("name", body["name"], 1)):
        raise fault(409, f"Volume Type {body['name']} already exists.")
    row = add(
        request.world,
        body["name"],
        description=body.get("description"),
        is_public=flag(body.get(_PUBLIC, True)),
        extra_specs=texts("extra_specs", body.get("extra_specs", {})),
    )
    return {"volume_type": _view(row)}


@service.route("GET", "/v3/types")
def list_types(request: Request) -> Json:
    rows = [row for row in request.world["volume_type"] if _visible(request.caller, row)]
    public = request.param("is_public", "none") or ""
    if request.caller.is_admin and public.lower() != "none":
        rows = [row for row in rows if row["is_public"] == flag(public)]
    return page(request, "volume_types", rows[::-1], _view)


@service.route("GET", _TYPE)
def show_type(request: Request, id: str) -> Json:
    row = find(request, default_name(request.world)) if id == "default" else _by_id(request, id)
    return {"volume_type": _view(row)}


@service.route("PUT", _TYPE)
def update_type(request: Request, id: str) -> Json:
    _find_as_admin(request, id)
    body = read_body(request, "volume_type", (), ["name", "description", "is_public"])
    changes = {name: value for name, value in body.items() if value is not None}
    if not changes:
        raise fault(
            400, "Specify volume type name, description, is_public or a combination thereof."
        )
    duplicate = request.world["volume_type"].first(name=changes.get("name"))
    if duplicate and duplicate["id"] != id:
        raise fault(409, f"Volume Type {changes['name']} already exists.")
    return {"volume_type": _view(request.world["volume_type"].update(id, changes))}


@service.route("DELETE", _TYPE, status=202)
def delete_type(request: Request, id: str) -> None:
    if _find_as_admin(request, id)["name"] == DEFAULT:
        raise fault(400, f"The volume type {id} is a default volume type and cannot be deleted.")
    _require_unused(request, id)
    request.world["volume_type"].delete(id)


@service.route("GET", _TYPE + "/extra_specs")
def list_specs(request: Request, id: str) -> Json:
    return {"extra_specs": _by_id(request, id)["extra_specs"]}


@service.route("POST", _TYPE + "/extra_specs")
def set_specs(request: Request, id: str) -> Json:
    old, new = _find_as_admin(request, id)["extra_specs"], read_body(request, "extra_specs")
    request.world["volume_type"].update(id, extra_specs={**old, **texts("extra_specs", new)})
    return {"extra_specs": new}


@service.route("DELETE", _TYPE + "/extra_specs/{key}", status=202)
def unset_spec(request: Request, id: str, key: str) -> None:
    specs = dict(_find_as_admin(request, id)["extra_specs"])
    if specs.pop(key, None) is None:
        raise fault(404, f"Volume Type {id} has no extra specs with key {key}.")
    request.world["volume_type"].update(id, extra_specs=specs)


@service.route("GET", _TYPE + "/os-volume-type-access")
def list_access(request: Request, id: str) -> Json:
    row = _find_as_admin(request, id)
    if row["is_public"]:
        raise fault(404, "Access list not available for public volume types.")
    access = [{"volume_type_id": id, "project_id": project} for project in row["projects"]]
    return {"volume_type_access": access}


@service.route("POST", _TYPE + "/action", status=202)
def change_access(request: Request, id: str) -> None:
    row = _find_as_admin(request, id)
    action, _ = action_of(request, ("addProjectAccess", "removeProjectAccess"))
    project, projects = read_body(request, action, ["project"])["project"], set(row["projects"])
    if row["is_public"]:
        raise fault(400, "Type access modification is not applicable to public volume type.")
    if action == "addProjectAccess" and project in projects:
        raise fault(409, f"Volume type access for {id} / {project} combination already exists.")
    if action == "removeProjectAccess" and project not in projects:
        raise fault(404, f"Volume type access not found for {id} / {project} combination.")
    request.world["volume_type"].update(id, projects=sorted(projects ^ {project}))


@service.route("POST", _TYPE + "/encryption")
def encrypt(request: Request, id: str) -> Json:
    if _find_as_admin(request, id)["encryption"]:
        raise fault(400, f"Volume type encryption for type {id} already exists.")
    _require_unused(request, id)
    body = read_body(request, "encryption", ["provider", "control_location"])
    ids = {"volume_type_id": id, "encryption_id": request.world.new_id()}
    request.world["volume_type"].update(id, encryption=dict.fromkeys(_ENCRYPTION) | body | ids)
    return {"encryption": body | ids}


@service.route("GET", _TYPE + "/encryption")
def show_encryption(request: Request, id: str) -> Json:
    return _find_as_admin(request, id)["encryption"] or {}


def _encryption(request: Request, id: str) -> Json:
    encryption = show_encryption(request, id)
    if not encryption:
        raise fault(404, f"Volume type encryption for type {id} does not exist.")
    _require_unused(request, id)
    return encryption


@service.route("PUT", _TYPE + "/encryption/{which}")
def update_encryption(request: Request, id: str, which: str) -> Json:
    body = read_body(request, "encryption")
    request.world["volume_type"].update(id, encryption={**_encryption(request, id), **body})
    return {"encryption": body}


@service.route("DELETE", _TYPE + "/encryption/{which}", status=202)
def delete_encryption(request: Request, id: str, which: str) -> None:
    _encryption(request, id)
    request.world["volume_type"].update(id, encryption=None)
