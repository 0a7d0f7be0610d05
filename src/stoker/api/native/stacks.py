"""Reading stacks: listings, one stack, its inputs and its outputs."""

from stoker.api.http import ApiResponse, UserCall
from stoker.api.native import formatting, stack_query
from stoker.api.native.paging import next_links
from stoker.api.native.stack_urls import link, stack_at, stack_named, url
from stoker.api.routing import PROJECT, STACK, Routes
from stoker.model.values import Value
from stoker.service import (
    accept,
    reader_views,
    request_inputs,
    stack_inputs,
    stack_listing,
)
from stoker.service.current_outputs import current_outputs
from stoker.service.errors import ApiError
from stoker.service.server_reports import ServerReports
from stoker.service.stack_refs import StackRef

routes = Routes()


@routes.on("GET", PROJECT + "/stacks")
def index(call: UserCall) -> Value:
    query = call.request.query
    if query.flag("global_tenant") and not call.caller.is_admin:
        raise ApiError("Forbidden", "You are not authorized to use stacks:global_index.")
    shown = stack_query.page_of_stacks(call)
    counted = {"count": stack_query.count(call)} if query.flag("with_count") else {}
    links = next_links(call.request, [ref.id for ref in shown])
    return {"stacks": [_summary(call, ref) for ref in shown], **links, **counted}


@routes.on("GET", PROJECT + "/stacks/detail")
def index_in_detail(call: UserCall) -> Value:
    listed = stack_listing.listing(call.app, call.caller, descending=True)
    shown = filter(stack_query.filters_of(call), listed)
    return {"stacks": [_detail(call, ref, outputs=False) for ref in shown]}


@routes.on("GET POST PUT PATCH DELETE", PROJECT + "/stacks/{name}")
@routes.on("GET POST PUT PATCH DELETE", PROJECT + "/stacks/{name:arn:[^/]+/[^/]+/[^/]+}")
@routes.on("GET POST", PROJECT + "/stacks/{name}/{part:resources|events|template|actions}")
@routes.on("GET", PROJECT + "/stacks/{name}/{part:environment|files}")
def look_up(call: UserCall, name: str, part: str | None = None) -> ApiResponse:
    ref = stack_named(call, name)
    location = url(call, ref.name, ref.id, *filter(None, [part]))
    query = call.request.target.partition("?")[2]
    headers = {"Location": f"{location}?{query}" if query else location}
    return ApiResponse(302, content_type="text/plain", headers=headers)


@routes.on("GET", STACK)
def show(call: UserCall, stack_name: str, stack_id: str) -> Value:
    ref = stack_at(call, stack_name, stack_id, deleted=True)
    outputs = call.request.query.flag("resolve_outputs", True) and not ref.stack.deleted_at
    reason = ServerReports(call.app, call.caller, ref.stack).added_to(ref.reason, ref.subject)
    return {"stack": _detail(call, ref, outputs=outputs) | {"stack_status_reason": reason}}


@routes.on("GET", STACK + "/template")
def template(call: UserCall, stack_name: str, stack_id: str) -> Value:
    return shown_template(call, stack_at(call, stack_name, stack_id, deleted=True))


def shown_template(call: UserCall, ref: StackRef) -> Value:
    data = stack_inputs.template(call.app, ref)
    return data if call.caller.is_member else reader_views.template(call.app, ref, data)


@routes.on("GET", STACK + "/environment")
def environment(call: UserCall, stack_name: str, stack_id: str) -> Value:
    ref = stack_at(call, stack_name, stack_id, deleted=True)
    return stack_inputs.environment(call.app, ref, for_reader=not call.caller.is_member)


@routes.on("GET", STACK + "/files")
def files(call: UserCall, stack_name: str, stack_id: str) -> Value:
    source = accept.latest_source(call.app, stack_at(call, stack_name, stack_id, deleted=True))
    if source is None:
        return {}
    return request_inputs.own_files(source) if call.caller.is_member else reader_views.files(source)


@routes.on("GET", STACK + "/outputs")
def outputs(call: UserCall, stack_name: str, stack_id: str) -> Value:
    stored = _outputs(call, stack_at(call, stack_name, stack_id))
    return {"outputs": [formatting.output(*each, resolved=False) for each in stored.items()]}


@routes.on("GET", STACK + "/outputs/{key:.+?}")
def output(call: UserCall, stack_name: str, stack_id: str, key: str) -> Value:
    stored = _outputs(call, stack_at(call, stack_name, stack_id))
    if key not in stored:
        raise ApiError("NotFound", f"Specified output key {key} not found.")
    return {"output": formatting.output(key, stored[key], in_clear=call.caller.is_member)}


def _outputs(call: UserCall, ref: StackRef) -> dict[str, dict[str, Value]]:
    stored = stack_inputs.read_inputs(call.app, ref).outputs
    return current_outputs(call.app, call.caller, ref, stored)


def _summary(call: UserCall, ref: StackRef) -> dict[str, Value]:
    subject = ref.subject
    return {
        "id": ref.id,
        "links": [link("self", call, ref.name, ref.id)],
        **({"project": ref.project_id} if call.caller.is_admin else {}),
        "stack_name": ref.name,
        "description": "" if ref.holder else ref.stack.description,
        "stack_status": subject.state,
        "stack_status_reason": ref.reason,
        "creation_time": formatting.timestamp(subject.created_at),
        "updated_time": formatting.timestamp(subject.updated_at),
        "deletion_time": formatting.timestamp(ref.stack.deleted_at),
        "stack_owner": ref.stack.owner or None,
        "parent": ref.parent_id,
        "stack_user_project_id": None,
        "tags": ref.tags,
    }


def _detail(call: UserCall, ref: StackRef, *, outputs: bool) -> dict[str, Value]:
    inputs = stack_inputs.read_inputs(call.app, ref)
    description = inputs.description or formatting.NO_DESCRIPTION
    shown = {
        **_summary(call, ref),
        "description": description,
        "template_description": description,
        "parameters": formatting.parameters(inputs.parameters, inputs.in_json),
        "notification_topics": [],
        "capabilities": [],
        "disable_rollback": inputs.disable_rollback,
        "timeout_mins": inputs.timeout_mins,
    }
    if outputs:
        shown["outputs"] = [
            formatting.output(*each, in_clear=call.caller.is_member)
            for each in current_outputs(call.app, call.caller, ref, inputs.outputs).items()
        ]
    return shown
