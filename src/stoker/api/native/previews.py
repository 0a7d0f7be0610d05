"""Previews of a create and of an update."""

from collections.abc import Iterator

from stoker.api import template_errors
from stoker.api.http import UserCall
from stoker.api.native import formatting, inputs
from stoker.api.native.stack_urls import link, stack_at
from stoker.api.routing import PROJECT, STACK, Routes
from stoker.model.clock import now
from stoker.model.values import Value
from stoker.service import previews
from stoker.service.language import json_parameters
from stoker.service.previews import NO_ID, PreviewedResource

routes = Routes()


@routes.on("POST", PROJECT + "/stacks/preview")
def preview_create(call: UserCall) -> Value:
    name, options, source = inputs.stack_name(call), inputs.options(call), inputs.source(call)
    with template_errors.translated(source, call.app.region):
        preview = previews.preview_create(call.app, call.caller, name, source)

    def listed(resources: list[PreviewedResource]) -> list[Value]:
        """A nested stack is a list of its own."""
        return [
            {**_resource(call, resource, name, NO_ID), "properties": resource.properties}
            if resource.inside is None
            else listed(resource.inside)
            for resource in resources
        ]

    description = preview.description or formatting.NO_DESCRIPTION
    stack = {
        "id": NO_ID,
        "links": [link("self", call, name, NO_ID)],
        "stack_name": name,
        "description": description,
        "template_description": description,
        "creation_time": formatting.timestamp(now()),
        **dict.fromkeys(["updated_time", "deletion_time", "parent", "stack_user_project_id"]),
        "stack_owner": call.caller.user_name,
        "parameters": formatting.parameters(preview.parameters, json_parameters(source)),
        "outputs": [formatting.output(k, {"description": v}) for k, v in preview.outputs.items()],
        "notification_topics": [],
        "capabilities": [],
        "disable_rollback": options.disable_rollback is not False,
        "timeout_mins": options.timeout_mins,
        "tags": options.tags,
        "resources": listed(preview.resources),
    }
    return {"stack": stack}


@routes.on("PUT PATCH", STACK + "/preview")
def preview_update(call: UserCall, stack_name: str, stack_id: str) -> Value:
    ref, options = stack_at(call, stack_name, stack_id), inputs.options(call)
    nested, source = call.request.query.flag("show_nested"), inputs.source(call, ref)
    with template_errors.translated(source, call.app.region):
        preview = previews.preview_update(call.app, call.caller, ref, source, options.repair)
    changes: dict[str, list[Value]] = {
        outcome: [] for outcome in ("unchanged", "updated", "replaced", "added", "deleted")
    }
    for resource in (*_flattened(preview.resources), *preview.deleted):
        if nested or "/" not in resource.path:
            changes[resource.outcome].append(_resource(call, resource, stack_name, stack_id))
    return {"resource_changes": changes}


def _flattened(resources: list[PreviewedResource]) -> Iterator[PreviewedResource]:
    for resource in resources:
        yield resource
        yield from _flattened(resource.inside or [])


def _resource(
    call: UserCall, resource: PreviewedResource, root_name: str, root_id: str
) -> dict[str, Value]:
    *parents, name = resource.path.split("/")
    stack_name = "-".join([root_name, *parents])
    identity = {
        "tenant": call.caller.project_id,
        "stack_name": stack_name,
        "stack_id": NO_ID if parents else root_id,
    }
    facts = formatting.resource_facts(name, resource.type, resource.instance, in_clear=False)
    action, _, status = facts["resource_status"].partition("_")
    return {
        **facts,
        "resource_action": action,
        "resource_status": status,
        "resource_identity": {**identity, "path": f"/resources/{name}"},
        "stack_identity": {**identity, "path": ""},
        "stack_name": stack_name,
        **({"parent_resource": parents[-1]} if parents else {}),
        "required_by": resource.required_by,
        "description": resource.description,
        "metadata": resource.metadata,
        "attributes": dict.fromkeys(resource.attributes),
    }
