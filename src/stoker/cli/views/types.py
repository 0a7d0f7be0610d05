"""Formats the list of resource types, or the details of one type."""

from collections import Counter
from collections.abc import Iterator, Sequence

from stoker.cli.terminal import Line, Span
from stoker.cli.views.text import pairs, table
from stoker.model.values import Value
from stoker.operations.type_reference import SUPPORT, PropertyInfo, Support, TypeInfo

_STYLES = {"proven": "good", "sandbox-only": "active", "no-op": "warn", "not-built": "bad"}


def listing_json(types: Sequence[TypeInfo]) -> list[Value]:
    fields = ("name", "support", "successor", "description")
    return [{field: getattr(each, field) for field in fields} for each in types]


def listing_lines(types: Sequence[TypeInfo]) -> Iterator[Line]:
    rows = [[each.name, _support(each.support), each.description] for each in types]
    yield from [*table(["TYPE", "SUPPORT", "DESCRIPTION"], rows), []]
    totals = Counter(each.support for each in types)
    yield from pairs([(f"{totals[key]:3} {key}", meaning) for key, meaning in SUPPORT.items()])


def type_lines(type: TypeInfo) -> Iterator[Line]:
    yield [(type.name, "strong")]
    yield [type.description]
    yield [(f"{SUPPORT[type.support]}.", _STYLES[type.support])]
    if type.successor:
        yield [(f"Retired: use {type.successor}.", "warn")]
    yield from _properties("PROPERTY", type.properties)
    yield from _properties("UPDATE POLICY", type.update_policy)
    if rows := [[each.name, each.type, each.description] for each in type.attributes]:
        yield from [[], *table(["ATTRIBUTE", "TYPE", "DESCRIPTION"], rows)]


def _properties(heading: str, properties: Sequence[PropertyInfo]) -> Iterator[Line]:
    if rows := [[each.name, each.type, each.change or "", each.remarks] for each in properties]:
        yield from [[], *table([heading, "TYPE", "A CHANGE", "DESCRIPTION"], rows)]


def _support(support: Support) -> Span:
    return support, _STYLES[support]
