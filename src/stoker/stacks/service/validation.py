"""Checks a template with no cloud, and describes the parameters that it and those in it take."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice

from stoker.model.errors import StokerError, TemplateError
from stoker.model.scope import Group, ScopeInput, ScopeType
from stoker.model.stack import Source
from stoker.model.values import Unknown, Value, display, is_known
from stoker.stacks.service.site import Site
from stoker.template import Frame, Parameter, check, outline, resolution
from stoker.template.context import Context
from stoker.template.evaluation import Unborn
from stoker.template.mistakes import Mistake
from stoker.template.root import root_frame

_MISFIT = re.compile(r'there is no property "|the property ".*" is required')
"""Heat lets these pass where the type is a template: clients validate to learn what it takes."""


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
    mistakes = [each for each in check(source, site.catalogue) if each.severity == "error"]
    if not all(_MISFIT.match(each.message) for each in mistakes):
        raise TemplateError(mistakes)
    context = Context(source, site.catalogue, lambda warning: None, Unknown("zones"), checking=True)
    frame, providers = root_frame(context, None), set[str]()
    environment = outline(source).environment
    interface = _interface(frame, "", environment["parameters"], providers)
    if mistakes := [each for each in mistakes if each.resource not in providers]:
        raise TemplateError(mistakes)
    for definition in frame.definitions.values():
        if definition.implementation.template:
            environment["resource_registry"].setdefault(definition.type, definition.type)
    del environment["encrypted_param_names"]
    return interface if nested else replace(interface, nested={}), environment


def _interface(frame: Frame, type: str, values: Value, providers: set[str]) -> Interface:
    """Adds to `providers` the path of each resource whose type is a template."""
    inner = {name: _nested(frame, name, providers) for name in frame.definitions}
    given = values if isinstance(values, dict) else {}
    return Interface(
        type,
        frame.description,
        {} if frame.is_group else frame.template.parameters,
        {name: display(value) for name, value in given.items() if is_known(value)},
        [] if frame.is_group else frame.template.parameter_groups,
        {name: each for name, each in inner.items() if each},
    )


def _nested(frame: Frame, name: str, providers: set[str]) -> Interface | None:
    """One member stands for a whole group."""
    definition = frame.definitions[name]
    type = definition.implementation.type
    if not isinstance(type, ScopeType):
        return None
    run = frame.evaluation(name, Unborn())
    if definition.implementation.template:
        providers.add(run.resource or name)
    try:
        resolved = resolution.resolve(definition, frame.template.version, run)
        expansion = type.expand(ScopeInput(resolved.properties, resolved.update_policy))
        if isinstance(expansion, Group):
            first = dict(islice(expansion.members.items(), 1))
            expansion = replace(expansion, members=first)
        child = frame.child(name, resolved, expansion, None)
    except (StokerError, Mistake):
        return None  # What it holds depends on values that were not given.
    values = {} if isinstance(expansion, Group) else expansion.parameters
    return _interface(child, definition.type, values, providers)
