"""Zaqar: queues and subscriptions. It carries no messages.

Reading or deleting a queue that does not exist succeeds, and subscribing creates the queue.
"""

import re
from collections.abc import Callable
from http import HTTPStatus
from urllib.parse import urlencode

from stoker.sandbox.core import Json, Refusal, Reply, Request, Row, is_uuid, stable_id
from stoker.sandbox.generic import GenericCollection, GenericService


def _error(status: int, message: str) -> Refusal:
    return Refusal(status, {"title": HTTPStatus(status).phrase, "description": message})


service = GenericService("message", _error)

_QUEUE = "/v2/queues/{name}"
_PAGE = 10
_PATCH = "application/openstack-messaging-v2.0-json-patch"
_RESERVED = {"_max_messages_post_size": 262144, "_default_message_ttl": 3600}
_SUBSCRIBERS = ("http", "https", "mailto", "trust+http", "trust+https")

QUEUES = GenericCollection(api=service, table="queue", path="/v2/queues", unique="name")
SUBSCRIPTIONS = GenericCollection(
    api=service,
    table="subscription",
    path=f"{_QUEUE}/subscriptions",
    missing="Subscription {} does not exist",
    required=("subscriber",),
    optional={"ttl": 3600, "options": {}},
)


@service.middleware
def require_client(request: Request, proceed: Callable[[], Reply]) -> Reply:
    if not is_uuid(request.headers.get("client-id")):
        raise _error(400, 'The "Client-ID" header is required.')
    return proceed()


def _page(request: Request, key: str, items: list[Json], order: str) -> Json:
    """Every page that is not empty links to a next page."""
    later = (item for item in items if item[order] > (request.param("marker") or ""))
    page = sorted(later, key=lambda item: str(item[order]))[:_PAGE]
    query = urlencode({"marker": page[-1][order]}) if page else None
    return {key: page, "links": [{"rel": "next", "href": f"{request.path}?{query}"}] * bool(page)}


def _ensure(request: Request, name: str, metadata: Json) -> bool:
    if not re.fullmatch(r"[\w.-]{1,64}", name, re.ASCII):
        raise _error(400, "A queue's name is at most 64 ASCII letters, digits, _, - and dots.")
    if QUEUES.get(request, name):
        return False
    return bool(QUEUES.add(request, {"name": name, "metadata": metadata}))


@service.route("GET", QUEUES.path)
def list_queues(request: Request) -> Json:
    is_detailed = request.param("detailed") == "true"
    rows = (row for row in QUEUES.visible(request) if (request.param("name") or "") in row["name"])
    queues = [
        {"name": row["name"]} | ({"metadata": _RESERVED | row["metadata"]} if is_detailed else {})
        for row in rows
    ]
    return _page(request, "queues", queues, "name")


@service.route("PUT", _QUEUE)
def create_queue(request: Request, name: str) -> Reply:
    return Reply(201 if _ensure(request, name, request.json or {}) else 204)


@service.route("GET", _QUEUE)
def show_queue(request: Request, name: str) -> Json:
    queue = QUEUES.get(request, name)
    return {**_RESERVED, **(queue["metadata"] if queue else {})}


@service.route("PATCH", _QUEUE)
def update_queue(request: Request, name: str) -> Json:
    if request.headers.get("content-type") != _PATCH:
        raise _error(415, f"Accepted media type for PATCH: {_PATCH}.")
    queue = QUEUES.find(request, name)
    metadata = dict(queue["metadata"])
    for step in request.json:
        key = step["path"].removeprefix("/metadata/").replace("~1", "/").replace("~0", "~")
        if step["op"] != "add" and key not in metadata:
            raise _error(409, f"Can't {step['op']} non-existent object {key}.")
        if step["op"] == "remove":
            del metadata[key]
        else:
            metadata[key] = step["value"]
    request.world["queue"].update(queue["id"], metadata=metadata)
    return _RESERVED | metadata


@service.route("DELETE", _QUEUE)
def delete_queue(request: Request, name: str) -> None:
    request.world["queue"].delete_where(project_id=request.caller.project_id, name=name)


@service.route("POST", f"{_QUEUE}/share")
def sign(request: Request, name: str) -> Json:
    given = service.fields(request.json, (), ("paths", "methods", "expires"))
    paths = given.get("paths") or ["messages"]
    if invalid := {*paths} - {"messages", "subscriptions", "claims"}:
        raise _error(400, f"Invalid paths: {', '.join(sorted(invalid))}")
    tomorrow = request.world.timestamp("%Y-%m-%dT%H:%M:%S", at=request.world.now + 86400)
    signed = {
        "paths": [f"/v2/queues/{name}/{path}" for path in paths],
        "methods": sorted(given.get("methods") or ["GET"]),
        "expires": given.get("expires", tomorrow),
        "project": request.caller.project_id,
    }
    return signed | {"signature": stable_id(str(signed))}


def _subscribed(request: Request, name: str) -> list[Row]:
    return [row for row in SUBSCRIPTIONS.visible(request) if row["source"] == name]


def _check(request: Request, name: str, fields: Row) -> None:
    if str(fields["subscriber"]).partition(":")[0] not in _SUBSCRIBERS:
        raise _error(400, f"The subscriber type of subscription must be one of {_SUBSCRIBERS}.")
    others = (row for row in _subscribed(request, name) if row["id"] != fields.get("id"))
    if any(row["subscriber"] == fields["subscriber"] for row in others):
        raise _error(409, "Such subscription already exists.")


@service.route("POST", SUBSCRIPTIONS.path, status=201)
def subscribe(request: Request, name: str) -> Json:
    given = SUBSCRIPTIONS.given(request)
    _check(request, name, given)
    _ensure(request, name, {})
    if given["subscriber"].startswith("trust+"):
        given["options"] = {"trust_id": request.world.new_id()} | given["options"]
    return {"subscription_id": SUBSCRIPTIONS.add(request, given | {"source": name})["id"]}


@service.route("GET", SUBSCRIPTIONS.path)
def list_subscriptions(request: Request, name: str) -> Json:
    return _page(request, "subscriptions", [dict(r) for r in _subscribed(request, name)], "id")


@service.route("GET", f"{SUBSCRIPTIONS.path}/{{id}}")
def show_subscription(request: Request, name: str, id: str) -> Reply:
    return SUBSCRIPTIONS.reply(SUBSCRIPTIONS.find(request, id))


@service.route("PATCH", f"{SUBSCRIPTIONS.path}/{{id}}")
def update_subscription(request: Request, name: str, id: str) -> None:
    changes = service.fields(request.json, (), ("subscriber", "ttl", "options"))
    _check(request, name, {**SUBSCRIPTIONS.find(request, id), **changes})
    request.world["subscription"].update(id, changes)


@service.route("DELETE", f"{SUBSCRIPTIONS.path}/{{id}}")
def unsubscribe(request: Request, name: str, id: str) -> None:
    if SUBSCRIPTIONS.get(request, id):
        request.world["subscription"].delete(id)
