"""A property's value, or how it changes: in one line where it fits, and otherwise as a diff."""

from collections.abc import Iterator
from difflib import unified_diff
from itertools import islice

from stoker.cli.terminal import Line, Span
from stoker.cli.views.text import count, literal
from stoker.model.values import MASK, Value

_INDENT = "      "
_SHORT = 80
_PREVIEW_LINES = 12
_DIFF_STYLES = {"+": "good", "-": "bad", "@": "dim", " ": "dim"}


def value_lines(name: str, value: Value) -> Iterator[Line]:
    label, value = (f"{_INDENT}{name}:", "dim"), _without_unset(value)
    if value in (None, [], {}):
        return
    if not _is_long(value):
        yield [label, " ", _span(value)]
        return
    yield [label]
    lines = list(_spread(value))
    yield from ([_INDENT, "  ", line] for line in lines[:_PREVIEW_LINES])
    if len(lines) > _PREVIEW_LINES:
        yield [_INDENT, (f"  … {count(len(lines) - _PREVIEW_LINES, 'more line')}", "dim")]


def change_lines(name: str, before: Value, after: Value, remark: Span = "") -> Iterator[Line]:
    label = f"{_INDENT}{name}:"
    if _without_unset(before) != _without_unset(after):
        before, after = _without_unset(before), _without_unset(after)
    if before == after == MASK:
        yield [label, (" (a secret that changes)", "dim"), remark]
    elif _is_long(before) or _is_long(after) or _are_long_together(before, after):
        yield [label, remark]
        yield from _diff(before, after)
    else:
        yield [label, " ", _span(before, "bad"), (" → ", "dim"), _span(after, "good"), remark]


def _diff(before: Value, after: Value) -> Iterator[Line]:
    old, new = ([] if each is None else list(_spread(each)) for each in (before, after))
    if old == new:
        yield [_INDENT, ("  (only hidden values or line endings differ)", "dim")]
    for number, line in enumerate(islice(unified_diff(old, new, n=2, lineterm=""), 2, None)):
        if line[0] != "@":
            yield [_INDENT, (f"  {line[0]} {line[1:]}", _DIFF_STYLES[line[0]])]
        elif number:
            yield [_INDENT, ("    ⋮", "dim")]


def _without_unset(value: Value) -> Value:
    """Every key of a schema is present in a property, and most are null."""
    if isinstance(value, dict):
        return {key: _without_unset(item) for key, item in value.items() if item is not None}
    return [_without_unset(item) for item in value] if isinstance(value, list) else value


def _is_long(value: Value) -> bool:
    if isinstance(value, str):
        return "\n" in value
    return len(literal(value)) > _SHORT


def _are_long_together(before: Value, after: Value) -> bool:
    return isinstance(before or after, dict | list) and _is_long([before, after])


def _span(value: Value, style: str = "") -> Span:
    if value is None:
        return "(not set)", "dim"
    if isinstance(value, str) and (value == MASK or value.startswith("(known after ")):
        return value, "dim"
    return literal(value), style


def _spread(value: Value, label: str = "", indent: str = "") -> Iterator[str]:
    """Like YAML, so that a script deep inside a map is still compared line by line."""
    inner = indent + "  " if label else indent
    if isinstance(value, str) and ("\n" in value or not label):
        yield from [f"{indent}{label} |"] if label else []
        yield from (inner + line for line in value.splitlines())
    elif isinstance(value, dict | list) and value and (not label or _is_long(value)):
        yield from [indent + label] if label else []
        if isinstance(value, dict):
            for key in sorted(value, key=str):
                yield from _spread(value[key], f"{key}:", inner)
        else:
            for item in value:
                yield from _spread(item, "•", inner)
    else:
        yield f"{indent}{label} {literal(value)}" if label else literal(value)
