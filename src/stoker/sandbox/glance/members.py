"""The projects that an image is shared with."""

from stoker.sandbox.core import Json, Request, Row
from stoker.sandbox.glance.api import error, readable, service, writable

_MEMBERS = "/v2/images/{id}/members"


def _require_shared(image: Row) -> None:
    if image["visibility"] != "shared":
        raise error(403, "Only shared images have members.")


def _view(member: Row) -> Json:
    return {name: member[name] for name in ("image_id", "member_id", "status")}


def _member(request: Request, id: str, project: str) -> Row:
    member = request.world["image_member"].get(f"{id}/{project}")
    if member is None:
        raise error(404, f"Member {project} not found in the member list of the image {id}.")
    return member


@service.route("POST", _MEMBERS)
def add_member(request: Request, id: str) -> Json:
    _require_shared(writable(request, id, "add_member"))
    project = (request.json or {}).get("member")
    if not project:
        raise error(400, "Member to be added not specified")
    if f"{id}/{project}" in request.world["image_member"]:
        raise error(409, f"The target member {project} is already associated with image {id}.")
    member = {"id": f"{id}/{project}", "image_id": id, "member_id": project, "status": "pending"}
    return _view(request.world["image_member"].put(member))


@service.route("GET", _MEMBERS)
def list_members(request: Request, id: str) -> Json:
    _require_shared(readable(request, id))
    return {
        "members": [_view(member) for member in request.world["image_member"].where(image_id=id)]
    }


@service.route("PUT", _MEMBERS + "/{project}")
def set_member_status(request: Request, id: str, project: str) -> Json:
    _require_shared(readable(request, id))
    key = _member(request, id, project)["id"]
    return _view(request.world["image_member"].update(key, status=request.json["status"]))


@service.route("DELETE", _MEMBERS + "/{project}")
def remove_member(request: Request, id: str, project: str) -> None:
    _require_shared(writable(request, id, "delete_member"))
    request.world["image_member"].delete(_member(request, id, project)["id"])
