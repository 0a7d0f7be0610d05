"""The only routes that a guest's secret gives access to."""

import logging

from stoker.api.cfn.encoding import answer
from stoker.api.http import ApiRequest, ApiResponse, GuestCall, storable
from stoker.api.routing import RESOURCE, Routes
from stoker.model.errors import Refused
from stoker.model.values import Value
from stoker.service.errors import ApiError
from stoker.service.guests import parse_signal

log = logging.getLogger(__name__)
routes = Routes()

ARN = "arn:openstack:heat::{project}:stacks/{stack_name}/{stack_id}/resources/{resource_name}"


def details(request: ApiRequest) -> Value:
    """The signal's body. Guests often send a wrong content type, so the type is ignored."""
    return storable(parse_signal(request.body))


@routes.on("POST", RESOURCE + "/signal")
@routes.on("POST", f"/v1/signal/{ARN}")
def signal(call: GuestCall, stack_name: str, stack_id: str, resource_name: str) -> None:
    """As in Heat, a malformed signal gets a normal reply. A wait that times out reports it."""
    try:
        call.guests.signal(call.key, stack_id, resource_name, details(call.request))
    except Refused as refusal:
        log.info("a signal was ignored: %s", refusal.message)


@routes.on("PUT", f"/v1/waitcondition/{ARN}")
def wait_condition(call: GuestCall, stack_name: str, stack_id: str, resource_name: str) -> Value:
    call.guests.signal(call.key, stack_id, resource_name, details(call.request))
    return {"resource": resource_name, "metadata": call.guests.target_metadata(call.key)}


@routes.on("GET", RESOURCE + "/metadata")
def metadata(call: GuestCall, stack_name: str, stack_id: str, resource_name: str) -> Value:
    return {"metadata": call.guests.metadata(call.key, stack_id, resource_name)}


@routes.on("GET POST", "/v1")
def describe_resource(call: GuestCall) -> ApiResponse:
    form, action = call.request.form, "DescribeStackResource"
    if form.get("Action") != action:
        raise ApiError("Forbidden", f"These credentials are good only for {action}.")
    stack, name = form.get("StackName") or "", form.get("LogicalResourceId") or ""
    document = call.guests.metadata(call.key, stack.rpartition("/")[2], name)
    detail = {"LogicalResourceId": name, "Metadata": document}
    return answer(call.request, action, {"StackResourceDetail": detail})
