"""Reading stacks: listings, one stack, its inputs and its outputs."""

from collections.abc import Callable
from functools import partial
from itertools import chain, islice

from stoker.api.http import ApiResponse, UserCall
from stoker.api.native import formatting
from stoker.api.native.paging import (
    is_ascending,
    lost_marker,
    matches,
    matches_state,
    next_links,
    page,
)
from stoker.api.native.stack_urls import link, stack_at, stack_named, url
from stoker.api.routing import PROJECT, STACK, Routes
from stoker.model.values import Value
from stoker.service import (
    accept,
    reader_views,
    request_inputs,
    stack_inputs,
    stack_listing,
    stack_refs,
)
from stoker.service.current_outputs import current_outputs
from stoker.service.errors import ApiError
from stoker.service.server_reports import ServerReports
from stoker.service.stack_refs import StackRef

routes = Routes()

_SORT_KEYS: dict[str, Callable[[StackRef], Value]] = {
    "stack_name": lambda ref: ref.name,
    "stack_status": lambda ref: ref.subject.status,
    "creation_time": lambda ref: ref.subject.created_at,
    "updated_time": lambda ref: ref.subject.updated_at or 0,
}
_CHANGING_KEYS = ("stack_status", "updated_time")
_FILTERS: dict[tuple[str, ...], Callable[[StackRef], Value]] = {
    ("id",): lambda ref: ref.id,
    ("name", "stack_name"): lambda ref: ref.name,
    ("action", "stack_action"): lambda ref: ref.subject.action,
    ("stack_status_reason",): lambda ref: ref.reason,
    ("tenant",): lambda ref: ref.project_id,
    ("username", "stack_owner"): lambda ref: ref.stack.owner,
    ("owner_id", "parent"): lambda ref: ref.parent_id,
}
_TAG_TESTS: dict[str, Callable[[set[str], set[str]], bool]] = {
    "tags": lambda given, tags: given <= tags,
    "tags_any": lambda given, tags: not given.isdisjoint(tags),
    "not_tags": lambda given, tags: not given <= tags,
    "not_tags_any": lambda given, tags: given.isdisjoint(tags),
}
_STATE_FILTERS = ("status", "stack_status")
_FILTER_NAMES = (*chain(*_FILTERS), *_TAG_TESTS, *_STATE_FILTERS)


@routes.on("GET", PROJECT + "/stacks")
def index(call: UserCall) -> Value:
    query = call.request.query
    if query.flag("global_tenant") and not call.caller.is_admin:
        raise ApiError("Forbidden", "You are not authorized to use stacks:global_index.")
    deleted, nested = query.flag("show_deleted"), query.flag("show_nested")
    keys = [key for key in query.all("sort_keys") if key in _SORT_KEYS]
    wanted, marker = _wanted(call), _marker(call, keys)
    listing = partial(stack_listing.listing, call.app, call.caller, deleted=deleted, nested=nested)
    if not nested:
        ids, names = query.all("id"), query.all("name", "stack_name")
        listing = partial(listing, id=_only(ids), name=_only(names))
    # The state can sort only root stacks, and only by one of these keys.
    by_name = keys == ["stack_name"]
    only_roots = not nested and not (marker and marker.holder)
    if not keys or (only_roots and (by_name or keys == ["creation_time"])):
        found = listing(by_name=by_name, descending=not is_ascending(query), after=marker)
        shown = list(islice(filter(wanted, found), query.count("limit")))
    else:
        refs = list(listing(after=marker))
        if marker:
            refs = [*reversed(list(listing(after=marker, descending=True))), marker, *refs]
        shown = page(query, refs, lambda ref: ref.id, _SORT_KEYS, query.get("marker"), wanted)
    counted = {}
    if query.flag("with_count"):
        counted["count"] = (
            sum(map(wanted, listing()))
            if nested or query.all(*_FILTER_NAMES)
            else stack_listing.count(
                call.app, call.caller, deleted=deleted, without_tags=_hidden_tags(call)
            )
        )
    links = next_links(call.request, [ref.id for ref in shown])
    return {"stacks": [_summary(call, ref) for ref in shown], **links, **counted}


@routes.on("GET", PROJECT + "/stacks/detail")
def index_in_detail(call: UserCall) -> Value:
    shown = filter(_wanted(call), stack_listing.listing(call.app, call.caller, descending=True))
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


def _marker(call: UserCall, sort_keys: list[str]) -> StackRef | None:
    """As in Heat, a stack that is deleted or fails the filters still marks its place."""
    query = call.request.query
    if not (id := query.get("marker")):
        return None
    if ref := stack_refs.by_id(call.app, call.caller, id):
        # Deleting a stack changes its status and its time of update, and so its place.
        is_gone = ref.stack.deleted_at and not query.flag("show_deleted")
        lost_keys = [key for key in sort_keys if is_gone and key in _CHANGING_KEYS]
    elif ref := stack_listing.deleted_nested(call.app, call.caller, id):
        lost_keys = sort_keys
    else:
        raise lost_marker(id)
    if lost_keys:
        raise lost_marker(id, f"was deleted, so its place in order of {lost_keys[0]} is not known")
    return ref


def _hidden_tags(call: UserCall) -> frozenset[str]:
    return frozenset() if call.request.query.flag("show_hidden") else call.app.settings.hidden_tags


def _wanted(call: UserCall) -> Callable[[StackRef], bool]:
    query = call.request.query
    hidden = _hidden_tags(call)
    filters = [(query.all(*names), value) for names, value in _FILTERS.items()]
    states = query.all(*_STATE_FILTERS)
    tag_tests = [
        (set(given.split(",")), test)
        for name, test in _TAG_TESTS.items()
        if (given := query.get(name))
    ]

    def wanted(ref: StackRef) -> bool:
        tags = set(_tags(ref))
        return (
            hidden.isdisjoint(ref.stack.tags)
            and matches_state(states, ref.subject.state)
            and all(matches(given, value(ref)) for given, value in filters)
            and all(test(given, tags) for given, test in tag_tests)
        )

    return wanted


def _only(values: list[str]) -> str | None:
    return values[0] if len(values) == 1 else None


def _tags(ref: StackRef) -> list[str]:
    return [] if ref.holder else ref.stack.tags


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
        "tags": _tags(ref),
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
