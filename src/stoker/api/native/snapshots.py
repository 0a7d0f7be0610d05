"""A stack's snapshots."""

from stoker.api.http import ACCEPTED, NO_CONTENT, ApiResponse, UserCall
from stoker.api.native import formatting
from stoker.api.native.stack_urls import stack_at
from stoker.api.routing import STACK, Routes
from stoker.model.documents import Document
from stoker.model.values import Value
from stoker.service import accept, snapshots

routes = Routes()

_SNAPSHOT = STACK + "/snapshots/{id}"


@routes.on("POST", STACK + "/snapshots")
def create(call: UserCall, stack_name: str, stack_id: str) -> Value:
    ref, name = stack_at(call, stack_name, stack_id), call.request.document.typed("name", str)
    return _shown(call, accept.snapshot(call.app, call.caller, ref, name))


@routes.on("GET", STACK + "/snapshots")
def index(call: UserCall, stack_name: str, stack_id: str) -> Value:
    documents = snapshots.list_all(call.app, stack_at(call, stack_name, stack_id))
    return {"snapshots": [_shown(call, snapshot) for snapshot in documents]}


@routes.on("GET", _SNAPSHOT)
def show(call: UserCall, stack_name: str, stack_id: str, id: str) -> Value:
    ref = stack_at(call, stack_name, stack_id)
    return {"snapshot": _shown(call, snapshots.get(call.app, ref, id))}


@routes.on("DELETE", _SNAPSHOT)
def delete(call: UserCall, stack_name: str, stack_id: str, id: str) -> ApiResponse:
    app, ref = call.app, stack_at(call, stack_name, stack_id)
    snapshot = snapshots.get(app, ref, id)
    snapshots.delete(app, accept.acting_as(app, call.caller, ref.stack), ref, snapshot)
    return NO_CONTENT


@routes.on("POST", _SNAPSHOT + "/restore")
def restore(call: UserCall, stack_name: str, stack_id: str, id: str) -> ApiResponse:
    ref = stack_at(call, stack_name, stack_id)
    accept.restore(call.app, call.caller, ref, snapshots.get(call.app, ref, id))
    return ACCEPTED


def _shown(call: UserCall, snapshot: Document) -> dict[str, Value]:
    """A snapshot's data is an export of the stack, which a reader may not see."""
    status, reason = snapshots.status(call.app, snapshot)
    return {
        "id": snapshot.id,
        "name": snapshot.body["name"],
        "action": "CREATE",
        "status": status,
        "status_reason": reason,
        "data": snapshot.body["data"] if call.caller.is_member else None,
        "creation_time": formatting.timestamp(snapshot.created_at),
    }
