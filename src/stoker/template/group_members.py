"""Turns a group's members into the resources of a frame.

Heat evaluates a member's values a second time, as a template of `GROUP_VERSION`. A map that was
data in the group's own template, or that came from a parameter, can therefore be a function call.
"""

from collections.abc import Collection

from stoker.model.scope import Group, Member, ScopeType
from stoker.model.values import Value
from stoker.template.definitions import Definition
from stoker.template.document import LINE_SHIFT, KeyPath, List, Map, Mark
from stoker.template.expressions import Compiler, Constant
from stoker.template.parser import TemplateResource
from stoker.template.versions import GROUP_VERSION, HOT


def evaluates_members(definition: Definition) -> bool:
    group_type = definition.implementation.type
    return isinstance(group_type, ScopeType) and group_type.evaluates_members


def member_resources(definition: Definition, group: Group) -> dict[str, TemplateResource]:
    """Each member takes the position of the group property that defines it, if there is one."""
    group_resource = definition.resource
    path: KeyPath = (*group_resource.path, group_resource.dialect("properties"))
    for name, schema in definition.implementation.schema.properties.items():
        if schema.type == "map" and name.startswith("resource"):
            path = (*path, name)
            break
    is_evaluated = evaluates_members(definition)
    resources = {}
    for name, member in group.members.items():
        values = _parts(member)
        parts = {part: Constant(value) for part, value in values.items()}
        resource = TemplateResource(
            name, member.type, group_resource.document, path, HOT, parts, member.after
        )
        if is_evaluated and any(map(_has_call, values.values())):
            _compile(resource, values, group.members)
        resources[name] = resource
    return resources


def _parts(member: Member) -> dict[str, Value]:
    metadata = {"metadata": member.metadata} if member.metadata else {}
    return {"properties": member.properties, **metadata}


def _has_call(value: Value) -> bool:
    if isinstance(value, dict):
        is_call = len(value) == 1 and next(iter(value)) in GROUP_VERSION.functions
        return is_call or any(map(_has_call, value.values()))
    return isinstance(value, list) and any(map(_has_call, value))


def _compile(resource: TemplateResource, values: dict[str, Value], names: Collection[str]) -> None:
    where = resource.locate()
    mark = (where.line - 1) << LINE_SHIFT | max((where.column or 1) - 1, 0)
    compiler = Compiler(GROUP_VERSION, names)
    resource.parts = {
        part: compiler.part(_marked(value, mark), part) for part, value in values.items()
    }
    resource.references = compiler.references


def _marked(value: Value, mark: Mark) -> Value:
    """Copy a value into document nodes, all of which have the position `mark`."""
    if isinstance(value, dict):
        as_map = Map({key: _marked(item, mark) for key, item in value.items()})
        as_map.marks = dict.fromkeys(value, (mark, mark))
        return as_map
    if isinstance(value, list):
        as_list = List(_marked(item, mark) for item in value)
        as_list.marks = [mark] * len(value)
        return as_list
    return value
