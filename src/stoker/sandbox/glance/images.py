"""Images. Uploaded data is measured and discarded, and no URL is ever fetched."""

from typing import Any
from urllib.parse import urlencode

from stoker.sandbox.core import Identity, Json, Request, Row, World, is_uuid, stable_id
from stoker.sandbox.glance.api import error, forbidden, readable, service, visible, writable
from stoker.sandbox.nova_style import flag
from stoker.sandbox.traits import has_trait, page_size

_DEFAULTS: Json = {
    "name": None,
    "disk_format": None,
    "container_format": None,
    "visibility": "shared",
    "protected": False,
    "os_hidden": False,
    "min_ram": 0,
    "min_disk": 0,
    "tags": [],
}
_CHOICES = {
    "disk_format": "ami ari aki vhd vhdx vmdk raw qcow2 vdi iso ploop",
    "container_format": "ami ari aki bare ovf ova docker compressed",
    "visibility": "public private community shared",
}
_READ_ONLY = {"status", "size", "virtual_size", "checksum", "created_at", "updated_at", "self"}
_IMPORT_LOCK = "os_glance_import_task"
_PATCH_TYPE = "application/openstack-images-v2.1-json-patch"


def _add(world: World, owner: str, fields: Json) -> Row:
    id, now = fields.get("id") or world.new_id(), world.timestamp()
    blank = {"status": "queued", "size": None, "virtual_size": None, "checksum": None}
    urls = {"self": f"/v2/images/{id}", "file": f"/v2/images/{id}/file"}
    generated = {
        "owner": owner,
        "created_at": now,
        "updated_at": now,
        "schema": "/v2/schemas/image",
    }
    return world["image"].put(_DEFAULTS | blank | urls | generated | fields | {"id": id})


@service.seed
def seed(world: World) -> None:
    for name in ("cirros", "U12-x86_64-cfntools", "U12-i386-cfntools"):
        assume_image(world, world.admin, name)


@service.assumes("image")
def assume_image(world: World, _caller: Identity, name: str, **_hints: Any) -> str:
    fields = {"name": name, "id": name if is_uuid(name) else None, "visibility": "public"}
    stored = {"status": "active", "size": 1024, "disk_format": "raw", "container_format": "bare"}
    image = world["image"].named(name)
    return str((image or _add(world, stable_id("project/admin"), fields | stored))["id"])


def _check(request: Request, name: str, value: object) -> None:
    if name in _READ_ONLY:
        raise error(403, f"Attribute '{name}' is read-only.")
    default = _DEFAULTS.get(name)
    fits = isinstance(value, str if default is None else type(default))
    if name in _CHOICES:
        fits = value in _CHOICES[name].split()
    if not fits and not (value is None and name in _DEFAULTS and default is None):
        raise error(400, f"Provided object does not match schema 'image': {name} is {value!r}")
    if not request.caller.is_admin:
        if (name, value) == ("visibility", "public"):
            raise forbidden("publicize_image")
        if name == "owner" and value != request.caller.project_id:
            raise forbidden("add_image")


@service.route("POST", "/v2/images", status=201)
def create_image(request: Request) -> Row:
    fields = request.json or {}
    for name, value in fields.items():
        _check(request, name, value)
    id = fields.get("id")
    if id is not None and not is_uuid(id):
        raise error(400, f"Provided object does not match schema 'image': id is {id!r}")
    if id in request.world["image"] or id in request.world["_deleted_image"]:
        raise error(409, f"Image ID {id} already exists!")
    return _add(request.world, request.caller.project_id, fields)


@service.route("GET", "/v2/images")
def list_images(request: Request) -> Json:
    rows = [image for image in request.world["image"] if _matches_filters(request, image)][::-1]
    if marker := request.param("marker"):
        ids = [row["id"] for row in rows]
        if marker not in ids:
            raise error(400, f"No image found with ID {marker}")
        rows = rows[ids.index(marker) + 1 :]
    if not (limit := request.param("limit") or "25").isdecimal():
        raise error(400, "limit param must be an integer")
    size = min(int(limit), page_size(request, 1000))
    shown = rows[:size]
    body = {"images": shown, "first": "/v2/images", "schema": "/v2/schemas/images"}
    if shown and len(shown) == size:
        query = urlencode(request.query | {"marker": [shown[-1]["id"]]}, doseq=True)
        body["next"] = f"/v2/images?{query}"
    return body


def _matches_filters(request: Request, image: Row) -> bool:
    """Glance treats an unknown filter as a property that the image must have."""
    caller, wanted = request.caller, {name: values[-1] for name, values in request.query.items()}
    for name in ("limit", "marker", "sort", "sort_key", "sort_dir", "tag", "member_status"):
        wanted.pop(name, None)
    if image["os_hidden"] != flag(wanted.pop("os_hidden", False)):
        return False
    if image["owner"] != caller.project_id:
        member = request.world["image_member"].get(f"{image['id']}/{caller.project_id}")
        unwanted = member and member["status"] != "accepted" and not caller.is_admin
        if unwanted or (image["visibility"] == "community" and "visibility" not in wanted):
            return False
    if wanted.get("visibility") == "all":
        del wanted["visibility"]
    operator, colon, operand = wanted.get("name", "").partition(":")
    if colon and operator not in ("eq", "in"):
        raise error(400, "Unable to filter by unknown operator.")
    if colon and operator == "eq":
        del wanted["name"]
        if image["name"] != operand:
            return False
    return (
        visible(request.world, caller, image["id"]) is not None
        and set(request.query.get("tag", ())) <= set(image["tags"])
        and all(
            image.get(name) in (value[3:].split(",") if value.startswith("in:") else [value])
            for name, value in wanted.items()
        )
    )


@service.route("GET", "/v2/images/{id}")
def show_image(request: Request, id: str) -> Row:
    return readable(request, id)


@service.route("PATCH", "/v2/images/{id}")
def update_image(request: Request, id: str) -> Row:
    if request.headers.get("content-type", _PATCH_TYPE) != _PATCH_TYPE:
        raise error(415, "Unrecognized Content-Type")
    image = dict(writable(request, id, "modify_image"))
    for change in request.json or ():
        name = change["path"][1:].replace("~1", "/").replace("~0", "~")
        if name == "id" or (name.endswith("_format") and image["status"] != "queued"):
            raise error(403, f"Attribute '{name}' is read-only.")
        if change["op"] != "add" and name not in image:
            raise error(409, f"Property {name} does not exist.")
        if change["op"] != "remove":
            _check(request, name, change["value"])
            image[name] = change["value"]
        elif name in _DEFAULTS or name in _READ_ONLY or name == "owner":
            raise error(403, f"Property {name} may not be removed.")
        else:
            del image[name]
    return request.world["image"].put(image | {"updated_at": request.world.timestamp()})


@service.route("PUT", "/v2/images/{id}/tags/{tag}")
def add_tag(request: Request, id: str, tag: str) -> None:
    tags = writable(request, id, "modify_image")["tags"]
    request.world["image"].update(id, tags=sorted({*tags, tag}))


@service.route("DELETE", "/v2/images/{id}")
def delete_image(request: Request, id: str) -> None:
    if writable(request, id, "delete_image")["protected"]:
        raise error(403, f"Image {id} is protected and cannot be deleted.")
    if has_trait(request.world, "image_clones") and _has_clones(request.world, id):
        raise error(
            409,
            f"Image {id} could not be deleted because it is in use: The image cannot be deleted"
            " because it is in use through the backend store outside of Glance.",
        )
    request.world["image"].delete(id)
    request.world["image_member"].delete_where(image_id=id)
    request.world["_deleted_image"].put({"id": id})


def _has_clones(world: World, id: str) -> bool:
    return any(server["image"] == id for server in world["server"]) or any(
        volume.get("image_id") == id for volume in world["volume"]
    )


def _queued_image(request: Request, id: str) -> Row:
    image = writable(request, id, "modify_image")
    if image["status"] != "queued":
        raise error(409, f"Image status transition from {image['status']} is not allowed")
    if not image["disk_format"] or not image["container_format"]:
        raise error(
            400, "Properties disk_format, container_format must be set prior to saving data."
        )
    return image


@service.route("PUT", "/v2/images/{id}/file")
def upload(request: Request, id: str) -> None:
    request.world["image"].update(
        _queued_image(request, id)["id"], status="active", size=len(request.body)
    )


@service.route("GET", "/v2/info/import")
def show_import_methods(request: Request) -> Json:
    methods = ["glance-direct", "web-download"]
    if has_trait(request.world, "no_web_download"):
        methods.pop()
    return {"import-methods": {"type": "array", "value": methods}}


@service.route("POST", "/v2/images/{id}/import", status=202)
def import_image(request: Request, id: str) -> None:
    world, method = request.world, (request.json or {}).get("method", {})
    if method.get("name") != "web-download" or has_trait(world, "no_web_download"):
        raise error(400, f"Unknown import method name '{method.get('name')}'.")
    if not str(method.get("uri")).startswith(("http://", "https://")):
        raise error(400, f"URI for web-download does not pass filtering: {method.get('uri')}")
    if _IMPORT_LOCK in _queued_image(request, id):
        raise error(
            409,
            f"New operation on image '{id}' is not permitted as prior operation is still in"
            " progress",
        )
    if not has_trait(world, "train"):
        world["image"].update(id, {_IMPORT_LOCK: stable_id(f"import/{id}")})
    world.later(1, start_import, id=id, failed=world.should_fail)


def _progress(world: World, *, importing: bool = False, failed: bool = False) -> Json:
    if has_trait(world, "train"):
        return {}
    store = "" if has_trait(world, "unnamed_store") else "files"
    return {
        "os_glance_importing_to_stores": store if importing else "",
        "os_glance_failed_import": store if failed else "",
    }


@service.transition
def start_import(world: World, id: str, failed: bool) -> None:
    if id in world["image"]:
        world["image"].update(id, _progress(world, importing=True), status="importing")
        world.later(19, finish_import, id=id, failed=failed)


@service.transition
def finish_import(world: World, id: str, failed: bool) -> None:
    if image := world["image"].get(id):
        unlocked = {name: value for name, value in image.items() if name != _IMPORT_LOCK}
        outcome: Json = {"status": "queued"} if failed else {"status": "active", "size": 1024}
        world["image"].put(unlocked | outcome | _progress(world, failed=failed))


@service.route("POST", "/v2/images/{id}/actions/{action}")
def set_active(request: Request, id: str, action: str) -> None:
    if action not in ("deactivate", "reactivate"):
        raise error(404, "The resource could not be found.")
    status = writable(request, id, action)["status"]
    if status not in ("active", "deactivated"):
        raise error(403, f"Not allowed to {action} image in status '{status}'")
    request.world["image"].update(id, status="active" if action == "reactivate" else "deactivated")
