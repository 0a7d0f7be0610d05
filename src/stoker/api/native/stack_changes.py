"""Changing stacks: create, update, delete, abandon, and the actions."""

from contextlib import suppress

from stoker.api import template_errors
from stoker.api.http import ACCEPTED, NO_CONTENT, ApiResponse, UserCall
from stoker.api.native import inputs
from stoker.api.native.stack_urls import link, stack_at
from stoker.api.routing import PROJECT, STACK, Routes
from stoker.model.instance import Action
from stoker.model.values import Value
from stoker.service import abandon_data, accept
from stoker.service.errors import Overtaken, bad_request, unsupported
from stoker.service.stack_refs import StackRef

routes = Routes()

_UPDATE_ATTEMPTS = 3
_ACTIONS = {"suspend": Action.SUSPEND, "resume": Action.RESUME, "check": Action.CHECK}
_CANCELS = {"cancel_update": True, "cancel_without_rollback": False}


@routes.on("POST", PROJECT + "/stacks")
def create(call: UserCall) -> ApiResponse:
    name, options, adopting = inputs.stack_name(call), inputs.options(call), inputs.adopt_data(call)
    source = inputs.source(call, adopting=adopting)
    adopted = None if adopting is None else adopting.get("resources") or {}
    with template_errors.translated(source, call.app.region):
        ref = accept.create(call.app, call.caller, name, source, options, adopted)
    own = link("self", call, ref.name, ref.id)
    return ApiResponse.json({"stack": {"id": ref.id, "links": [own]}}, 201, Location=own["href"])


@routes.on("PUT PATCH", STACK)
def update(call: UserCall, stack_name: str, stack_id: str) -> ApiResponse:
    """A PATCH, or a nested stack's update, starts again if its stack is changed meanwhile."""
    for _ in range(_UPDATE_ATTEMPTS - 1):
        with suppress(Overtaken):
            return _update(call, stack_at(call, stack_name, stack_id))
    return _update(call, stack_at(call, stack_name, stack_id))


def _update(call: UserCall, ref: StackRef) -> ApiResponse:
    options, is_partial = inputs.options(call), ref.holder or call.request.method == "PATCH"
    seen = accept.begin_partial_update(call.app, call.caller, ref) if is_partial else None
    source = inputs.source(call, ref)
    with template_errors.translated(source, call.app.region):
        accept.update(call.app, call.caller, ref, source, options, seen)
    return ACCEPTED


@routes.on("DELETE", STACK)
def delete(call: UserCall, stack_name: str, stack_id: str) -> ApiResponse:
    accept.delete(call.app, call.caller, stack_at(call, stack_name, stack_id))
    return NO_CONTENT


@routes.on("GET", STACK + "/export", "member")
def export(call: UserCall, stack_name: str, stack_id: str) -> Value:
    ref = stack_at(call, stack_name, stack_id)
    if ref.holder:
        raise unsupported("Exporting a nested stack", f"Export its root stack, {ref.stack.name}.")
    return abandon_data.export(call.app, ref)


@routes.on("DELETE", STACK + "/abandon")
def abandon(call: UserCall, stack_name: str, stack_id: str) -> Value:
    return accept.abandon(call.app, call.caller, stack_at(call, stack_name, stack_id))


@routes.on("POST", STACK + "/actions")
def act(call: UserCall, stack_name: str, stack_id: str) -> None:
    names = list(call.request.document)
    if len(names) != 1:
        raise bad_request("Multiple actions specified" if names else "No action specified")
    if names[0] not in _ACTIONS | _CANCELS:
        raise bad_request(f"Invalid action {names[0][:80]} specified")
    ref = stack_at(call, stack_name, stack_id)
    if names[0] in _CANCELS:
        accept.cancel(call.app, ref, roll_back=_CANCELS[names[0]])
    else:
        accept.act(call.app, call.caller, ref, _ACTIONS[names[0]])
