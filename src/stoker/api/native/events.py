"""The events of a stack, and of one resource."""

from collections.abc import Callable

from stoker.api.http import UserCall
from stoker.api.native import formatting
from stoker.api.native.paging import is_ascending, matches, matches_state, page
from stoker.api.native.stack_urls import link, stack_at
from stoker.api.routing import RESOURCE, STACK, Routes
from stoker.model.values import Value, display
from stoker.service import events, reader_views, resources
from stoker.service.errors import ApiError
from stoker.service.events import StackEvent

routes = Routes()

_SORT_KEYS: dict[str, Callable[[StackEvent], Value]] = {
    "event_time": lambda each: each.event.sequence,
    "resource_type": lambda each: each.event.type,
}


@routes.on("GET", STACK + "/events")
@routes.on("GET", RESOURCE + "/events")
def index(
    call: UserCall, stack_name: str, stack_id: str, resource_name: str | None = None
) -> Value:
    query, ref = call.request.query, stack_at(call, stack_name, stack_id, deleted=True)
    depth = query.count("nested_depth") or 0
    names = [resource_name] if resource_name else query.all("resource_name")
    states, actions = query.all("resource_status"), query.all("resource_action")
    types = query.all("resource_type")

    def wanted(each: StackEvent) -> bool:
        return (
            matches(names, each.resource_name)
            and matches_state(states, each.event.state)
            and matches(actions, each.event.action)
            and matches(types, each.event.type)
        )

    following = is_ascending(query) and "resource_type" not in query.all("sort_keys")
    found = events.list_events(
        call.app, ref, depth=depth, since=query.get("marker") if following else None
    )
    shown = page(query, found, lambda each: each.id, _SORT_KEYS, wanted)
    if resource_name and not shown:
        raise ApiError("HTTPNotFound", f"No events found for resource {resource_name}")
    root = [link("root_stack", call, ref.name, ref.id)] if depth else []
    return {"events": [_summary(call, each, root) for each in shown]}


@routes.on("GET", RESOURCE + "/events/{event_id}")
def show(
    call: UserCall, stack_name: str, stack_id: str, resource_name: str, event_id: str
) -> Value:
    ref = stack_at(call, stack_name, stack_id, deleted=True)
    for each in events.list_events(call.app, ref, since=event_id):
        if (each.id, each.resource_name) == (event_id, resource_name):
            # Events keep no properties, so these are the resource's present ones.
            held = (it.instance for it in resources.listing(call.app, ref) if it.instance)
            properties = next((it.properties for it in held if it.path == each.event.path), {})
            shown = display(properties)
            if not call.caller.is_member:
                shown = reader_views.properties(call.app, ref, shown)
            more = {"resource_type": each.event.type, "resource_properties": shown}
            return {"event": _summary(call, each, []) | more}
    raise ApiError("HTTPNotFound", f"No event {event_id} found")


def _summary(call: UserCall, happening: StackEvent, root: list[Value]) -> dict[str, Value]:
    event, name = happening.event, happening.resource_name
    stack = (happening.stack.name, happening.stack.id)
    return {
        "id": happening.id,
        "links": [
            link("self", call, *stack, "resources", name, "events", happening.id),
            link("resource", call, *stack, "resources", name),
            link("stack", call, *stack),
            *root,
        ],
        "event_time": formatting.timestamp(event.time),
        "resource_name": name,
        "logical_resource_id": name,
        "physical_resource_id": event.physical_id,
        "resource_status": event.state,
        "resource_status_reason": event.reason,
    }
