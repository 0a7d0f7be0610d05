"""Turns a type's schema into flat rows of words."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from stoker.model.errors import NotFound
from stoker.model.resource import ResourceType, TypeCatalogue
from stoker.model.schema import Property
from stoker.model.values import Value
from stoker.operations.type_reference import (
    AttributeInfo,
    OnChange,
    PropertyInfo,
    Support,
    TypeInfo,
)
from stoker.resources.registry import Retired

PROVEN = Path(__file__).with_name("proven.txt")
"""The types in the lifecycle cases that run on real OpenStack. A test holds it to that."""


def describe(catalogue: TypeCatalogue, name: str) -> TypeInfo:
    type = catalogue.get(name) or _nearest(catalogue, name)
    schema = type.schema
    return TypeInfo(
        type.name,
        schema.description,
        _support(catalogue, type),
        schema.successor,
        list(_rows(schema.properties)),
        list(_rows(schema.update_policy, outermost=False)),
        [AttributeInfo(key, e.type, e.description) for key, e in sorted(schema.attributes.items())],
    )


def _nearest(catalogue: TypeCatalogue, given: str) -> ResourceType:
    """The end of a name is enough, in any case, if only one type has it."""
    names = {name.lower(): name for name in catalogue.names()}
    fitting = [name for low, name in names.items() if f"::{low}".endswith(f"::{given.lower()}")]
    if len(fitting) == 1 and (found := catalogue.get(fitting[0])):
        return found
    close = fitting or [names[each] for each in get_close_matches(given.lower(), names, n=1)]
    raise NotFound(
        f"There is no resource type named {given!r}.",
        hint=f"Did you mean {' or '.join(close)}?" if close else "`stoker types` lists them all.",
    )


def _support(catalogue: TypeCatalogue, type: ResourceType) -> Support:
    if isinstance(type, Retired):
        return "no-op"
    if not catalogue.is_built(type.name):
        return "not-built"
    return "proven" if type.name in _proven() else "sandbox-only"


@cache
def _proven() -> frozenset[str]:
    return frozenset(PROVEN.read_text().split())


def _rows(
    properties: Mapping[str, Property], prefix: str = "", *, outermost: bool = True
) -> Iterator[PropertyInfo]:
    for name, each in sorted(properties.items(), key=lambda item: (not item[1].required, item[0])):
        item = each.items
        yield PropertyInfo(
            prefix + name,
            f"list of {item.type}s" if item and item.type != "any" else each.type,
            each.description,
            each.required,
            each.default,
            _change(each) if outermost else None,
            [*_rules(each), *(_rules(item) if item else ())],
        )
        if keys := item.keys if item else each.keys:
            yield from _rows(keys, f"{prefix}{name}{'[]' if item else ''}.", outermost=False)


def _change(property: Property) -> OnChange:
    if property.immutable:
        return "refused"
    return "in place" if property.update else "replaces"


def _rules(property: Property) -> Iterator[str]:
    for constraint in property.constraints:
        if allowed := constraint.get("allowed_values"):
            yield "one of " + ", ".join(str(each) or '""' for each in allowed)
        elif bounds := constraint.get("range"):
            yield _span(bounds)
        elif bounds := constraint.get("length"):
            yield f"length {_span(bounds)}"
        elif pattern := constraint.get("allowed_pattern"):
            yield f"matches `{pattern}`"
    if property.renamed_to:
        yield f"old name of {property.renamed_to}"
    elif property.deprecated:
        yield "deprecated"


def _span(bounds: Mapping[str, Value]) -> str:
    least, most = bounds.get("min"), bounds.get("max")
    if least is None:
        return f"at most {most}"
    return f"at least {least}" if most is None else f"{least} to {most}"
