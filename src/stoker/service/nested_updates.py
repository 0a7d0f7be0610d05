"""Turns a request to update a nested stack or a group into a new source for its root stack."""

from dataclasses import replace

from stoker.model.scope import NestedUpdate
from stoker.model.stack import Source
from stoker.model.values import MASK, Secret, Value, display, has_secret, leaves, same, select
from stoker.service import request_inputs, stack_inputs
from stoker.service.app import ServiceApp
from stoker.service.errors import bad_request, unsupported
from stoker.service.request_inputs import RequestInputs
from stoker.service.stack_refs import StackRef, is_group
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
    files = _with_new_files(source, given, advice)
    if is_group(app, ref):
        for name in parameters:
            raise bad_request(f"The Parameter ({name[:80]}) was not defined in template.")
        if given.template is not None:
            changes = _member_changes(app, ref, _data(given.template, "(template)"), advice)
            members = {name: update.members.get(name, {}) | new for name, new in changes.items()}
            update = replace(update, members=members)
    else:
        before = stack_inputs.read_inputs(app, ref).parameters
        parameters = {
            name: _marked(value, has_secret(before.get(name))) for name, value in parameters.items()
        }
        update = replace(update, parameters=update.parameters | parameters)
        if given.template is not None:
            key = f"(template of {ref.path.replace('/', '.')})"
            files[key] = request_inputs.as_text(given.template)
            update = replace(update, template=key)
    return replace(source, files=files, nested_updates=source.nested_updates | {ref.path: update})


def _with_new_files(source: Source, given: RequestInputs, advice: str) -> dict[str, str]:
    """All the stacks under a root share its files, so a changed file would change others too."""
    files = dict(source.files)
    for name, content in given.files.items():
        text = request_inputs.as_text(content)
        if files.setdefault(name, text) != text:
            raise unsupported(
                f"Changing the shared file {name[:200]} through a nested stack",
                f"{advice} Or give the file another name.",
            )
    return files


def _marked(value: Value, replaces_secret: bool) -> Value:
    """A value that replaces a secret is secret too."""
    return Secret(value) if replaces_secret and value is not None else value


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
            "Adding, removing or changing the type of a member through its group's stack", advice
        )
    changes = {}
    for name, member in after.items():
        old, new = before[name]["properties"], member.get("properties") or {}
        if not isinstance(new, dict):
            raise bad_request(f"The properties of {name} must be a map.")
        if any(value for key, value in member.items() if key not in ("type", "properties")):
            raise unsupported("Changing more of a group's member than its properties", advice)
        changed = [key for key in {**old, **new} if not same(display(old.get(key)), new.get(key))]
        if any(MASK in leaves(new.get(key)) for key in changed):
            raise bad_request(f"A changed property of {name} has {MASK}. Give its real value.")
        changes[name] = {
            key: _marked(new.get(key), MASK in leaves(old.get(key))) for key in changed
        }
    return changes


def _data(given: Value, name: str) -> dict[str, Value]:
    data = read_data(given, name) if isinstance(given, str) else given
    if not isinstance(data, dict):
        raise bad_request(f"The {name.strip('()')} is not a JSON object or YAML mapping.")
    return data
