"""Glance's errors and version document, and who may see an image."""

from http import HTTPStatus

from stoker.sandbox.core import Identity, Refusal, Reply, Request, Row, Service, World


def error(status: int, message: str) -> Refusal:
    title = HTTPStatus(status).phrase
    body = {"message": f"{message}<br /><br />\n\n\n", "code": f"{status} {title}", "title": title}
    return Refusal(status, body)


service = Service("image", error=error)


@service.route("GET", "/", public=True)
def list_versions(request: Request) -> Reply:
    link = {"rel": "self", "href": f"{request.root}/v2/"}
    versions = [("v2.17", "CURRENT"), ("v2.15", "SUPPORTED"), ("v2.0", "SUPPORTED")]
    return Reply(
        300, {"versions": [{"id": id, "status": s, "links": [link]} for id, s in versions]}
    )


def visible(world: World, caller: Identity, id: object) -> Row | None:
    world.service("image")
    image = world["image"].get(id)
    if image is None or caller.is_admin or image["owner"] == caller.project_id:
        return image
    shared = (
        image["visibility"] == "shared" and f"{id}/{caller.project_id}" in world["image_member"]
    )
    return image if shared or image["visibility"] in ("public", "community") else None


def readable(request: Request, id: str) -> Row:
    image = visible(request.world, request.caller, id)
    if image is None:
        raise error(404, f"No image found with ID {id}")
    return image


def writable(request: Request, id: str, action: str) -> Row:
    image = readable(request, id)
    if not request.caller.is_admin and image["owner"] != request.caller.project_id:
        raise forbidden(action)
    return image


def forbidden(action: str) -> Refusal:
    return error(403, f"You are not authorized to complete {action} action.")
