"""The events of a stack, and of one resource."""

from collections.abc import Callable

from stoker.api.http import UserCall
from stoker.api.native import formatting
from stoker.api.native.paging import is_ascending, lost_marker, matches, matches_state, page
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

    def wanted(event: StackEvent) -> bool:
        return (
            matches(names, event.resource_name)
            and matches_state(states, event.event.state)
            and matches(actions, event.event.action)
            and matches(types, event.event.type)
        )

    marker, ascending = query.get("marker"), is_ascending(query)
    if marker and "resource_type" not in query.all("sort_keys"):
        if not (start := events.as_marker(call.app, ref, marker)):
            raise lost_marker(marker)
        listed = events.list_events(call.app, ref, depth=depth, since=start if ascending else None)
        listed = [each for each in listed if (each.id > start if ascending else each.id < start)]
        marker = None  # It is already applied.
    else:
        listed = events.list_events(call.app, ref, depth=depth)
    shown = page(query, listed, lambda event: event.id, _SORT_KEYS, marker, wanted)
    if resource_name and not shown:
        raise ApiError("HTTPNotFound", f"No events found for resource {resource_name}")
    root = [link("root_stack", call, ref.name, ref.id)] if depth else []
    return {"events": [_summary(call, event, root) for event in shown]}


@routes.on("GET", RESOURCE + "/events/{event_id}")
def show(
    call: UserCall, stack_name: str, stack_id: str, resource_name: str, event_id: str
) -> Value:
    ref = stack_at(call, stack_name, stack_id, deleted=True)
    for event in events.list_events(call.app, ref, since=event_id):
        if (event.id, event.resource_name) == (event_id, resource_name):
            # Events keep no properties, so these are the resource's current ones.
            instances = (
                item.instance for item in resources.listing(call.app, ref) if item.instance
            )
            properties = next(
                (item.properties for item in instances if item.path == event.event.path), {}
            )
            shown = display(properties)
            if not call.caller.is_member:
                shown = reader_views.properties(call.app, ref, shown)
            more = {"resource_type": event.event.type, "resource_properties": shown}
            return {"event": _summary(call, event, []) | more}
    raise ApiError("HTTPNotFound", f"No event {event_id} found")


def _summary(call: UserCall, stack_event: StackEvent, root: list[Value]) -> dict[str, Value]:
    event, name = stack_event.event, stack_event.resource_name
    stack = (stack_event.stack.name, stack_event.stack.id)
    return {
        "id": stack_event.id,
        "links": [
            link("self", call, *stack, "resources", name, "events", stack_event.id),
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
