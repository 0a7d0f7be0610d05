"""CloudFormation's query actions, which map onto the native API, and signals from users."""

import json
import re
from collections.abc import Callable

from stoker.api import guests, template_errors
from stoker.api.cfn.encoding import answer
from stoker.api.http import ApiResponse, UserCall, boolean, count
from stoker.api.native import formatting
from stoker.api.native import resources as native_resources
from stoker.api.native.stack_urls import stack_at, stack_named
from stoker.api.native.stacks import shown_template
from stoker.api.routing import Routes
from stoker.model.stack import Source
from stoker.model.values import Value
from stoker.service import (
    accept,
    events,
    resources,
    stack_inputs,
    stack_listing,
    stack_refs,
    validation,
)
from stoker.service.errors import ApiError
from stoker.service.request_inputs import RequestInputs, source_of
from stoker.service.resources import ListedResource
from stoker.service.stack_refs import StackRef

routes = Routes()

_PARAMETER_KEY = re.compile(r"(Parameters\.member\.\d+)\.ParameterKey")


@routes.on("POST", f"/v1/signal/{guests.ARN}")
def signal(call: UserCall, stack_name: str, stack_id: str, resource_name: str) -> None:
    native_resources.signal(call, stack_name, stack_id, resource_name)


@routes.on("PUT", f"/v1/waitcondition/{guests.ARN}")
def wait_condition(call: UserCall, stack_name: str, stack_id: str, resource_name: str) -> Value:
    resource = resources.named(call.app, stack_at(call, stack_name, stack_id), resource_name)
    native_resources.deliver(call, resource)
    metadata = resources.metadata(call.app, resource, in_clear=True, after_signal=True)
    return {"resource": resource_name, "metadata": metadata}


@routes.on("GET POST", "/v1", "reader")
def query(call: UserCall) -> ApiResponse:
    action = call.request.form.get("Action")
    if action is None:
        raise ApiError("MissingAction", "The request names no Action.")
    if action not in _READING | _WRITING:
        raise ApiError("InvalidAction", f"There is no action {action[:80]}.")
    if action in _WRITING and not call.caller.is_member:
        raise ApiError("Forbidden", f"Action {action} not allowed for user")
    return answer(call.request, action, (_READING | _WRITING)[action](call))


def _create(call: UserCall) -> Value:
    name, options, source = _required(call, "StackName"), _options(call), _source(call)
    with template_errors.translated(source, call.app.region):
        return {"StackId": _arn(accept.create(call.app, call.caller, name, source, options))}


def _update(call: UserCall) -> Value:
    ref, options, source = _stack(call), _options(call), _source(call)
    with template_errors.translated(source, call.app.region):
        accept.update(call.app, call.caller, ref, source, options)
    return {"StackId": _arn(ref)}


def _delete(call: UserCall) -> Value:
    accept.delete(call.app, call.caller, _stack(call))
    return ""


def _cancel(call: UserCall) -> Value:
    accept.cancel(call.app, _stack(call), roll_back=True)
    return {}


def _list(call: UserCall) -> Value:
    summaries = [
        {**_summary(ref), "TemplateDescription": ref.stack.description}
        | {"DeletionTime": formatting.timestamp(ref.stack.deleted_at)}
        for ref in _visible(call)
    ]
    return {"StackSummaries": summaries}


def _describe(call: UserCall) -> Value:
    def described(ref: StackRef) -> Value:
        inputs = stack_inputs.read_inputs(call.app, ref)
        parameters = formatting.parameters(inputs.parameters, inputs.in_json).items()
        in_clear = call.caller.is_member
        outputs = (formatting.output(*each, in_clear=in_clear) for each in inputs.outputs.items())
        names = {"Description": "description", "OutputKey": "output_key"}
        names["OutputValue"] = "output_value"
        return {
            **{key: value for key, value in _summary(ref).items() if value is not None},
            "Capabilities": [],
            "NotificationARNs": [],
            "Description": inputs.description or formatting.NO_DESCRIPTION,
            "DisableRollback": inputs.disable_rollback,
            "TimeoutInMinutes": inputs.timeout_mins,
            "Parameters": [{"ParameterKey": k, "ParameterValue": v} for k, v in parameters],
            "Outputs": [
                {cfn_key: each[native_key] for cfn_key, native_key in names.items()}
                for each in outputs
            ],
        }

    chosen = [_stack(call)] if call.request.form.get("StackName") else _visible(call)
    return {"Stacks": [described(each) for each in chosen]}


def _events(call: UserCall) -> Value:
    chosen = [_stack(call)] if call.request.form.get("StackName") else _visible(call)
    events_by_stack = [
        (ref, event) for ref in chosen for event in events.list_events(call.app, ref)
    ]
    listed = [
        {
            "EventId": event.id,
            "StackId": _arn(ref),
            "StackName": ref.name,
            "Timestamp": formatting.timestamp(event.event.time),
            "LogicalResourceId": event.resource_name,
            "PhysicalResourceId": event.event.physical_id,
            "ResourceType": event.event.type,
            "ResourceStatus": event.event.state,
            "ResourceStatusReason": event.event.reason,
            "ResourceProperties": json.dumps({}),
        }
        for ref, event in sorted(
            events_by_stack, key=lambda pair: pair[1].event.sequence, reverse=True
        )
    ]
    return {"StackEvents": listed}


def _describe_resource(call: UserCall) -> Value:
    resource = resources.named(call.app, _stack(call), _required(call, "LogicalResourceId"))
    metadata = resources.metadata(call.app, resource, in_clear=call.caller.is_member)
    detail = _resource(call, resource, "LastUpdatedTimestamp") | _stack_fields(resource)
    return {"StackResourceDetail": {**detail, "Metadata": metadata}}


def _describe_resources(call: UserCall) -> Value:
    form = call.request.form
    physical_id, name = form.get("PhysicalResourceId"), form.get("LogicalResourceId")
    if physical_id and form.get("StackName"):
        message = "Use `StackName` or `PhysicalResourceId` but not both"
        raise ApiError("InvalidParameterCombination", message)
    ref = stack_refs.holding(call.app, call.caller, physical_id) if physical_id else _stack(call)
    chosen = [
        resource for resource in resources.listing(call.app, ref) if name in (None, resource.name)
    ]
    return {
        "StackResources": [
            _resource(call, resource, "Timestamp") | _stack_fields(resource) for resource in chosen
        ]
    }


def _list_resources(call: UserCall) -> Value:
    listed = resources.listing(call.app, _stack(call))
    return {
        "StackResourceSummaries": [
            _resource(call, resource, "LastUpdatedTimestamp") for resource in listed
        ]
    }


def _validate(call: UserCall) -> Value:
    interface, _ = validation.validate(call.app, _source(call), nested=False)
    parameters = [
        {
            "ParameterKey": name,
            "DefaultValue": "" if parameter.default is None else parameter.default,
            "Description": parameter.description,
            "NoEcho": str(parameter.hidden).lower(),
        }
        for name, parameter in interface.parameters.items()
    ]
    return {
        "Description": interface.description or formatting.NO_DESCRIPTION,
        "Parameters": parameters,
    }


_READING: dict[str, Callable[[UserCall], Value]] = {
    "ListStacks": _list,
    "DescribeStacks": _describe,
    "DescribeStackEvents": _events,
    "DescribeStackResource": _describe_resource,
    "DescribeStackResources": _describe_resources,
    "ListStackResources": _list_resources,
    "GetTemplate": lambda call: {"TemplateBody": shown_template(call, _stack(call))},
    # Stoker knows no prices, so there is no page to link to.
    "EstimateTemplateCost": lambda call: {"Url": "about:blank"},
}
_WRITING: dict[str, Callable[[UserCall], Value]] = {
    "CreateStack": _create,
    "UpdateStack": _update,
    "DeleteStack": _delete,
    "CancelUpdateStack": _cancel,
    "ValidateTemplate": _validate,
}


def _required(call: UserCall, name: str) -> str:
    if value := call.request.form.get(name):
        return value
    raise ApiError("MissingParameter", f"{name} was not given.")


def _stack(call: UserCall) -> StackRef:
    return stack_named(call, _required(call, "StackName"))


def _visible(call: UserCall) -> list[StackRef]:
    hidden = call.app.settings.hidden_tags
    listed = stack_listing.listing(call.app, call.caller, descending=True)
    return [ref for ref in listed if hidden.isdisjoint(ref.stack.tags)]


def _source(call: UserCall) -> Source:
    form = call.request.form
    body, url = form.get("TemplateBody"), form.get("TemplateUrl") or form.get("TemplateURL")
    if not (body or url):
        raise ApiError("MissingParameter", "TemplateBody or TemplateUrl were not given.")
    parameters = {
        name: form.last.get(f"{member[1]}.ParameterValue", "")
        for field, name in form.pairs
        if (member := _PARAMETER_KEY.fullmatch(field))
    }
    given = RequestInputs(template=body, template_url=url, parameters=parameters)
    return source_of(call.app, call.caller, given)


def _options(call: UserCall) -> accept.RunOptions:
    form = call.request.form
    disable_rollback, on_failure = form.get("DisableRollback"), form.get("OnFailure")
    if disable_rollback and on_failure:
        message = "DisableRollback and OnFailure may not be used together"
        raise ApiError("InvalidParameterCombination", message)
    if on_failure:
        disable_rollback = {"DO_NOTHING": "true", "ROLLBACK": "false", "DELETE": "false"}.get(
            on_failure, "?"
        )
    minutes = form.get("TimeoutInMinutes")
    return accept.RunOptions(
        timeout_mins=count("TimeoutInMinutes", minutes or 0) or None,
        disable_rollback=boolean("DisableRollback", disable_rollback) if disable_rollback else None,
    )


def _arn(ref: StackRef) -> str:
    return f"arn:openstack:heat::{ref.project_id}:stacks/{ref.name}/{ref.id}"


def _summary(ref: StackRef) -> dict[str, Value]:
    return {
        "StackId": _arn(ref),
        "StackName": ref.name,
        "StackStatus": ref.subject.state,
        "StackStatusReason": ref.reason,
        "CreationTime": formatting.timestamp(ref.subject.created_at),
        "LastUpdatedTime": formatting.timestamp(ref.subject.updated_at),
    }


def _resource(call: UserCall, resource: ListedResource, time_key: str) -> dict[str, Value]:
    shown = native_resources.resource_facts(call, resource)
    return {
        "LogicalResourceId": resource.name,
        "PhysicalResourceId": shown["physical_resource_id"],
        "ResourceType": resource.type,
        "ResourceStatus": shown["resource_status"],
        "ResourceStatusReason": shown["resource_status_reason"],
        time_key: shown["updated_time"],
    }


def _stack_fields(resource: ListedResource) -> dict[str, Value]:
    return {"Description": "", "StackId": _arn(resource.ref), "StackName": resource.ref.name}
