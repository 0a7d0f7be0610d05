"""Keystone's errors and version documents."""

from http import HTTPStatus

from stoker.sandbox.core import Json, Refusal, Reply, Request, Service

TIME = "%Y-%m-%dT%H:%M:%S.000000Z"


def error(status: int, message: str) -> Refusal:
    body = {"error": {"code": status, "message": message, "title": HTTPStatus(status).phrase}}
    return Refusal(status, body)


def not_found(kind: str, id: object) -> Refusal:
    return error(404, f"Could not find {kind}: {id}.")


def forbidden(action: str) -> Refusal:
    return error(403, f"You are not authorized to perform the requested action: identity:{action}.")


service = Service("identity", error=error)


def _version(request: Request) -> Json:
    return {
        "id": "v3.14",
        "status": "stable",
        "updated": "2020-04-07T00:00:00Z",
        "links": [{"rel": "self", "href": f"{request.root}/v3/"}],
        "media-types": [
            {"base": "application/json", "type": "application/vnd.openstack.identity-v3+json"}
        ],
    }


@service.route("GET", "/", public=True)
def list_versions(request: Request) -> Reply:
    return Reply(300, {"versions": {"values": [_version(request)]}})


@service.route("GET", "/v3", public=True)
def show_version(request: Request) -> Json:
    return {"version": _version(request)}
