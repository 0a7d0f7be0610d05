"""A stack's resources: reading them, signalling them, and marking them unhealthy."""

import logging

from stoker.api.guests import details
from stoker.api.http import UserCall, boolean
from stoker.api.native import formatting
from stoker.api.native.paging import matches, matches_state
from stoker.api.native.stack_urls import link, stack_at
from stoker.api.routing import RESOURCE, STACK, Routes
from stoker.model.errors import Refused
from stoker.model.values import Value
from stoker.service import attributes, resources
from stoker.service.errors import ApiError, bad_request
from stoker.service.guests import Guests
from stoker.service.resources import ListedResource
from stoker.service.server_reports import ServerReports

log = logging.getLogger(__name__)
routes = Routes()

_FILTERS = {"type", "status", "name", "action", "id", "physical_resource_id"}
_OPTIONS = {"nested_depth", "with_detail"}
_MARK, _REASON = "mark_unhealthy", "resource_status_reason"


@routes.on("GET", STACK + "/resources")
def index(call: UserCall, stack_name: str, stack_id: str) -> Value:
    query = call.request.query
    if unknown := query.last.keys() - _FILTERS - _OPTIONS:
        raise bad_request(f"Invalid filter parameters {sorted(unknown)}")
    ref = stack_at(call, stack_name, stack_id, deleted=True)
    types, states, actions = query.all("type"), query.all("status"), query.all("action")
    names, ids = query.all("name"), query.all("physical_resource_id", "id")

    def wanted(resource: ListedResource) -> bool:
        facts = resource_facts(call, resource)
        return (
            (not types or any(each in resource.type for each in types))
            and matches_state(states, facts["resource_status"])
            and matches(actions, facts["resource_status"].partition("_")[0])
            and matches(names, resource.name)
            and matches(ids, facts["physical_resource_id"])
        )

    everything = resources.listing(call.app, ref, query.count("nested_depth") or 0)
    chosen = list(filter(wanted, everything))
    if query.flag("with_detail"):
        return {"resources": _with_attributes(call, chosen)}
    return {"resources": _summaries(call, chosen)}


@routes.on("GET", RESOURCE)
def show(call: UserCall, stack_name: str, stack_id: str, resource_name: str) -> Value:
    resource = resources.named(call.app, stack_at(call, stack_name, stack_id), resource_name)
    return {"resource": _with_attributes(call, [resource])[0]}


@routes.on("GET", RESOURCE + "/metadata")
def metadata(call: UserCall, stack_name: str, stack_id: str, resource_name: str) -> Value:
    resource = resources.named(call.app, stack_at(call, stack_name, stack_id), resource_name)
    return {"metadata": resources.metadata(call.app, resource, in_clear=call.caller.is_member)}


@routes.on("POST", RESOURCE + "/signal")
def signal(call: UserCall, stack_name: str, stack_id: str, resource_name: str) -> None:
    resource = resources.named(call.app, stack_at(call, stack_name, stack_id), resource_name)
    try:
        deliver(call, resource)
    except Refused as refusal:
        log.info("a signal was ignored: %s", refusal.message)


def deliver(call: UserCall, resource: ListedResource) -> None:
    given, stack = details(call.request), resource.ref.stack
    if isinstance(given, dict) and "unset_hook" in given:
        resources.clear_hook(call.app, resource, given["unset_hook"])
    elif resource.instance is None:
        raise ApiError("ResourceNotAvailable", f"The Resource ({resource.name}) is not available.")
    else:
        guests = Guests(call.app.store, call.app)
        guests.deliver_for_user(stack.project_id, stack.id, resource.instance, given)


@routes.on("PATCH", RESOURCE)
def mark_unhealthy(call: UserCall, stack_name: str, stack_id: str, resource_name: str) -> None:
    body = call.request.document
    if unknown := body.keys() - {_MARK, _REASON}:
        raise bad_request(f"Invalid keys in resource mark unhealthy {sorted(unknown)}")
    if _MARK not in body:
        raise bad_request(f"Missing mandatory ({_MARK}) key from mark unhealthy request")
    reason = body.typed(_REASON, str) or "state changed by resource_mark_unhealthy api"
    ref = stack_at(call, stack_name, stack_id)
    resource = resources.named(call.app, ref, resource_name, or_id=True)
    unhealthy = boolean(_MARK, body[_MARK])
    resources.mark_unhealthy(call.app, call.caller, resource, unhealthy, reason[:2000])


def resource_facts(call: UserCall, resource: ListedResource) -> dict[str, Value]:
    in_clear = call.caller.is_member
    return formatting.resource_facts(
        resource.name, resource.type, resource.instance, in_clear=in_clear
    )


def _summaries(call: UserCall, chosen: list[ListedResource]) -> list[dict[str, Value]]:
    """All the resources are under one root stack."""
    if not chosen:
        return []
    reports = ServerReports(call.app, call.caller, chosen[0].ref.stack)
    summaries = [_summary(call, resource) for resource in chosen]
    for summary, resource in zip(summaries, chosen, strict=True):
        summary[_REASON] = reports.added_to(summary[_REASON], resource.instance)
    return summaries


def _summary(call: UserCall, resource: ListedResource) -> dict[str, Value]:
    ref, nested = resource.ref, resource.nested
    links = [
        link("self", call, ref.name, ref.id, "resources", resource.name),
        link("stack", call, ref.name, ref.id),
        *([link("nested", call, nested.name, nested.id)] if nested else []),
    ]
    return {
        **resource_facts(call, resource),
        "logical_resource_id": resource.name,
        "required_by": resource.required_by,
        "links": links,
        **({"parent_resource": ref.holder.name} if ref.holder else {}),
    }


def _with_attributes(call: UserCall, chosen: list[ListedResource]) -> list[dict[str, Value]]:
    values = attributes.read(call.app, call.caller, chosen, call.request.query.all("with_attr"))
    return [
        {**summary, "description": "", "attributes": read}
        for summary, read in zip(_summaries(call, chosen), values, strict=True)
    ]
