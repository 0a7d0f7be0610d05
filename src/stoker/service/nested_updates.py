"""Turns a request to update a nested stack or a group into a new source for its root stack."""

from dataclasses import replace

from stoker.model.scope import NestedUpdate
from stoker.model.stack import Source
from stoker.model.values import MASK, Value, display, leaves, same, select
from stoker.service import request_inputs, stack_inputs
from stoker.service.app import ServiceApp
from stoker.service.errors import bad_request, unsupported
from stoker.service.request_inputs import RequestInputs
from stoker.service.stack_refs import StackRef
from stoker.template import read_data


def source_with_update(
    app: ServiceApp, ref: StackRef, source: Source, given: RequestInputs
) -> Source:
    """As in Heat, the change lasts until the root stack is updated."""
    assert ref.holder
    advice = f"Update its root stack, {ref.stack.name}."
    if given.template_url or given.files_container or given.environment_files or given.cleared:
        raise unsupported(
            "Giving a nested stack more than a template, files and parameters", advice
        )
    environment = _data(given.environment or {}, "(environment)")
    others = (value for key, value in environment.items() if key != "parameters")
    if any(value and value != {"resources": {}} for value in others):
        raise unsupported("Changing the environment of a nested stack", advice)
    parameters = {**(environment.get("parameters") or {}), **given.parameters}
    update = source.nested_updates.get(ref.path, NestedUpdate())
    files = source.files | {
        name: request_inputs.as_text(text) for name, text in given.files.items()
    }
    if ref.holder.data:
        for name in parameters:
            raise bad_request(f"The Parameter ({name[:80]}) was not defined in template.")
        if given.template is not None:
            changes = _member_changes(app, ref, _data(given.template, "(template)"), advice)
            members = {name: update.members.get(name, {}) | new for name, new in changes.items()}
            update = replace(update, members=members)
    else:
        update = replace(update, parameters=update.parameters | parameters)
        if given.template is not None:
            key = f"(template of {ref.path.replace('/', '.')})"
            files[key] = request_inputs.as_text(given.template)
            update = replace(update, template=key)
    return replace(source, files=files, nested_updates=source.nested_updates | {ref.path: update})


def _member_changes(
    app: ServiceApp, ref: StackRef, template: Value, advice: str
) -> dict[str, dict[str, Value]]:
    """Only the differences from the group's shown template, in which secrets are masked."""
    before, after = stack_inputs.template(app, ref)["resources"], template.get("resources")
    types = {name: member["type"] for name, member in before.items()}
    if not isinstance(after, dict) or types != {
        name: select(after[name], ["type"]) for name in after
    }:
        raise unsupported(
            "Changing the members of a group, or their types, in its own stack", advice
        )
    changes = {}
    for name, member in after.items():
        old, new = before[name]["properties"], member.get("properties") or {}
        if not isinstance(new, dict):
            raise bad_request(f"The properties of {name} must be a map.")
        changed = [key for key in {**old, **new} if not same(display(old.get(key)), new.get(key))]
        changes[name] = {key: new.get(key) for key in changed}
        if any(MASK in leaves(value) for value in changes[name].values()):
            raise bad_request(f"A changed property of {name} has {MASK}. Give its real value.")
    return changes


def _data(given: Value, name: str) -> dict[str, Value]:
    data = read_data(given, name) if isinstance(given, str) else given
    if not isinstance(data, dict):
        raise bad_request(f"The {name.strip('()')} is not a JSON object or YAML mapping.")
    return data
