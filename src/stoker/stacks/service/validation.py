"""Checks a template with no cloud, and describes the parameters that it and those in it take."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice

from stoker.model.errors import StokerError, TemplateError
from stoker.model.scope import Group, ScopeInput, ScopeType
from stoker.model.stack import Source
from stoker.model.values import Unknown, Value, display, is_known
from stoker.stacks.service.site import Site
from stoker.template import Frame, Parameter, check, outline
from stoker.template.context import Context
from stoker.template.evaluation import Unborn
from stoker.template.mistakes import Mistake
from stoker.template.root import root_frame


@dataclass(frozen=True, slots=True)
class Interface:
    """One template, as its user sees it."""

    type: str
    description: str
    parameters: Mapping[str, Parameter]
    values: Mapping[str, Value]
    groups: list[Value]
    nested: "dict[str, Interface]"


def validate(site: Site, source: Source, *, nested: bool) -> tuple[Interface, dict[str, Value]]:
    """Returns the environment too. Raises `TemplateError` if anything is wrong."""
    found = check(source, site.catalogue)
    if any(each.severity == "error" for each in found):
        raise TemplateError(found)
    environment = outline(source).environment
    context = Context(source, site.catalogue, lambda warning: None, Unknown("zones"), checking=True)
    frame = root_frame(context, None)
    for definition in frame.definitions.values():
        if definition.implementation.template:
            environment["resource_registry"].setdefault(definition.type, definition.type)
    del environment["encrypted_param_names"]
    return _interface(frame, "", environment["parameters"], nested), environment


def _interface(frame: Frame, type: str, values: Value, nested: bool) -> Interface:
    inner = {name: _nested(frame, name) for name in frame.definitions} if nested else {}
    given = values if isinstance(values, dict) else {}
    return Interface(
        type,
        frame.description,
        {} if frame.is_group else frame.template.parameters,
        {name: display(value) for name, value in given.items() if is_known(value)},
        [] if frame.is_group else frame.template.parameter_groups,
        {name: each for name, each in inner.items() if each},
    )


def _nested(frame: Frame, name: str) -> Interface | None:
    """One member stands for a whole group."""
    definition = frame.definitions[name]
    type = definition.implementation.type
    if not isinstance(type, ScopeType):
        return None
    try:
        resolved = frame.resolve(name, Unborn())
        expansion = type.expand(ScopeInput(resolved.properties, resolved.update_policy))
        if isinstance(expansion, Group):
            first = dict(islice(expansion.members.items(), 1))
            expansion = replace(expansion, members=first)
        child = frame.child(name, resolved, expansion, None)
    except (StokerError, Mistake):
        return None  # What it holds depends on values that were not given.
    values = {} if isinstance(expansion, Group) else expansion.parameters
    return _interface(child, definition.type, values, nested=True)
