"""Manila's version document, and the life cycle that shares and snapshots have in common."""

from stoker.sandbox.core import Json, Refusal, Reply, Request, Row, World
from stoker.sandbox.generic import GenericService
from stoker.sandbox.nova_style import (
    PRECISE_TIME,
    fault,
    find_owned,
    negotiate,
    require_version,
    route_error,
)
from stoker.sandbox.traits import has_trait


def _newest(world: World) -> str:
    return "2.51" if has_trait(world, "train") else "2.81"


_NOT_FOUND = "The resource could not be found."
_NO_HOST = "allocate host: No storage could be allocated for this share request."


def _error(status: int, message: str) -> Refusal:
    is_unrouted = status == 405 or message == _NOT_FOUND
    return route_error(status, message) if is_unrouted else fault(status, message)


service = GenericService("shared-file-system", _error)
negotiate(service, "shared-file-system", "2.0", _newest)


@service.route("GET", "/", public=True)
@service.route("GET", "/v2", public=True)
def list_versions(request: Request) -> Reply:
    newest = _newest(request.world)
    version = {"id": "v2.0", "status": "CURRENT", "version": newest, "min_version": "2.0"}
    link = {"rel": "self", "href": f"{request.root}/v2/"}
    return Reply(200 if "v2" in request.path else 300, {"versions": [version | {"links": [link]}]})


def find(request: Request, kind: str, id: str) -> Row:
    """The object that a request addresses. Manila's 404 does not name the object."""
    try:
        return find_owned(request, kind, id, kind)
    except Refusal:
        raise not_found() from None


def not_found() -> Refusal:
    return fault(404, _NOT_FOUND)


@service.route("GET", "/v2/messages")
def list_messages(request: Request) -> Json:
    require_version(request, 37)
    share = request.world["share"].get(request.param("resource_id"))
    if not share or share["status"] != "error":
        return {"messages": []}
    return {"messages": [{"id": share["id"], "user_message": _NO_HOST}]}


def create(request: Request, kind: str, given: Json, **fields: object) -> Row:
    world = request.world
    row = {
        "id": world.new_id(),
        "name": given.get("name"),
        "description": given.get("description"),
        "project_id": request.caller.project_id,
        "created_at": world.timestamp(PRECISE_TIME),
        "status": "creating",
    }
    id = world[kind].put(row | fields)["id"]
    world.later(10, finish, kind=kind, id=id, status="error" if world.should_fail else "available")
    return world[kind][id]


def delete(world: World, kind: str, id: str) -> None:
    world[kind].update(id, status="deleting")
    world.later(5, finish, kind=kind, id=id, status="error_deleting" if world.should_fail else None)


@service.transition
def finish(world: World, kind: str, id: str, status: str | None) -> None:
    if status is None:
        world[kind].delete(id)
    elif id in world[kind]:
        world[kind].update(id, status=status)
