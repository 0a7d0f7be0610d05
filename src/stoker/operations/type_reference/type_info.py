"""Turns a type's schema into a `TypeInfo`, with one row for each property."""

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
"""The types in the lifecycle cases that run on real OpenStack. A test checks the list."""


def describe(catalogue: TypeCatalogue, name: str) -> TypeInfo:
    type = catalogue.get(name) or _by_short_name(catalogue, name)
    schema = type.schema
    return TypeInfo(
        type.name,
        schema.description,
        _support(catalogue, type),
        schema.successor,
        list(_rows(schema.properties)),
        list(_rows(schema.update_policy, outermost=False)),
        [
            AttributeInfo(key, attribute.type, attribute.description)
            for key, attribute in sorted(schema.attributes.items())
        ],
    )


def _by_short_name(catalogue: TypeCatalogue, given: str) -> ResourceType:
    """Finds the only type whose name ends with `given`, ignoring case."""
    names = {name.lower(): name for name in catalogue.names()}
    matching = [name for low, name in names.items() if f"::{low}".endswith(f"::{given.lower()}")]
    if len(matching) == 1 and (type := catalogue.get(matching[0])):
        return type
    close = matching or [names[match] for match in get_close_matches(given.lower(), names, n=1)]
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
    for name, property in sorted(
        properties.items(), key=lambda item: (not item[1].required, item[0])
    ):
        item = property.items
        yield PropertyInfo(
            prefix + name,
            f"list of {item.type}s" if item and item.type != "any" else property.type,
            property.description,
            property.required,
            property.default,
            _change(property) if outermost else None,
            [*_rules(property), *(_rules(item) if item else ())],
        )
        if keys := item.keys if item else property.keys:
            yield from _rows(keys, f"{prefix}{name}{'[]' if item else ''}.", outermost=False)


def _change(property: Property) -> OnChange:
    if property.immutable:
        return "refused"
    return "in place" if property.update else "replaces"


def _rules(property: Property) -> Iterator[str]:
    for constraint in property.constraints:
        if allowed := constraint.get("allowed_values"):
            yield "one of " + ", ".join(str(value) or '""' for value in allowed)
        elif bounds := constraint.get("range"):
            yield _range_text(bounds)
        elif bounds := constraint.get("length"):
            yield f"length {_range_text(bounds)}"
        elif pattern := constraint.get("allowed_pattern"):
            yield f"matches `{pattern}`"
    if property.renamed_to:
        yield f"old name of {property.renamed_to}"
    elif property.deprecated:
        yield "deprecated"


def _range_text(bounds: Mapping[str, Value]) -> str:
    least, most = bounds.get("min"), bounds.get("max")
    if least is None:
        return f"at most {most}"
    return f"at least {least}" if most is None else f"{least} to {most}"
