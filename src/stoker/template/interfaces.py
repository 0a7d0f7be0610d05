"""Describes the parameters of a template and of its nested templates."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice

from stoker.model.errors import StokerError
from stoker.model.resource import TypeCatalogue
from stoker.model.schema import Schema
from stoker.model.scope import Group, ScopeInput, ScopeType
from stoker.model.stack import Source
from stoker.model.values import Unknown, Value, display, is_known
from stoker.template import resolution
from stoker.template.context import TemplateContext
from stoker.template.evaluation import UnknownSiblings
from stoker.template.frame import Frame
from stoker.template.issues import TemplateIssue
from stoker.template.parameters import Parameter
from stoker.template.root import root_frame


@dataclass(frozen=True, slots=True)
class Interface:
    """The description and parameters of one template, with its nested templates."""

    type: str
    description: str
    parameters: Mapping[str, Parameter]
    values: Mapping[str, Value]
    groups: list[Value]
    nested: "dict[str, Interface]"


def interface_of(
    source: Source, catalogue: TypeCatalogue, values: Value
) -> tuple[Interface, dict[str, str]]:
    """Also returns, by path, the type of each resource that is a template."""
    context = TemplateContext(
        source, catalogue, lambda warning: None, Unknown("zones"), checking=True
    )
    providers: dict[str, str] = {}
    return _interface(root_frame(context, None), "", values, providers), providers


def schema_of(source: Source, catalogue: TypeCatalogue, resource: str) -> Schema | None:
    """The schema of one of the root's resources, even if the template has errors."""
    context = TemplateContext(source, catalogue, lambda _: None, Unknown("zones"), checking=True)
    definition = root_frame(context, None).definitions.get(resource)
    return definition.implementation.schema if definition else None


def _interface(frame: Frame, type: str, values: Value, providers: dict[str, str]) -> Interface:
    inner = {name: _nested(frame, name, providers) for name in frame.definitions}
    given = values if isinstance(values, dict) else {}
    return Interface(
        type,
        frame.description,
        {} if frame.is_group else frame.template.parameters,
        {name: display(value) for name, value in given.items() if is_known(value)},
        [] if frame.is_group else frame.template.parameter_groups,
        {name: interface for name, interface in inner.items() if interface},
    )


def _nested(frame: Frame, name: str, providers: dict[str, str]) -> Interface | None:
    """Describe a nested stack. The first member represents a whole group."""
    definition = frame.definitions[name]
    type = definition.implementation.type
    if not isinstance(type, ScopeType):
        return None
    evaluation = frame.evaluation(name, UnknownSiblings())
    if definition.implementation.template:
        providers[evaluation.resource or name] = definition.type
    try:
        resolved = resolution.resolve(definition, frame.template.version, evaluation)
        expansion = type.expand(ScopeInput(resolved.properties, resolved.update_policy))
        if isinstance(expansion, Group):
            first = dict(islice(expansion.members.items(), 1))
            expansion = replace(expansion, members=first)
        child = frame.child(name, resolved, expansion, None)
    except (StokerError, TemplateIssue):
        return None  # The nested stack depends on values that were not given.
    values = {} if isinstance(expansion, Group) else expansion.parameters
    return _interface(child, definition.type, values, providers)
