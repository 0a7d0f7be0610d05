"""Formats a property's value or its change: on one line if it fits, and otherwise as a diff."""

from collections.abc import Iterator

from stoker.cli.terminal import Line, Span
from stoker.cli.views.text import count
from stoker.model.values import MASK, Value
from stoker.report.values import difference, is_long, literal, without_unset, yaml_like_lines

_INDENT = "      "
_PREVIEW_LINES = 12
_DIFF_STYLES = {"+": "good", "-": "bad", "@": "dim", " ": "dim"}


def value_lines(name: str | Line, value: Value) -> Iterator[Line]:
    label, value = _label(name, "dim"), without_unset(value)
    if value in (None, [], {}):
        return
    if not is_long(value):
        yield [*label, " ", _span(value)]
        return
    yield label
    lines = list(yaml_like_lines(value))
    yield from ([_INDENT, "  ", line] for line in lines[:_PREVIEW_LINES])
    if len(lines) > _PREVIEW_LINES:
        yield [_INDENT, (f"  … {count(len(lines) - _PREVIEW_LINES, 'more line')}", "dim")]


def change_lines(
    name: str | Line, before: Value, after: Value, remark: Span = ""
) -> Iterator[Line]:
    label = _label(name)
    if without_unset(before) != without_unset(after):
        before, after = without_unset(before), without_unset(after)
    if before == after == MASK:
        yield [*label, (" (a secret that changes)", "dim"), remark]
    elif is_long(before) or is_long(after) or _needs_diff(before, after):
        yield [*label, remark]
        yield from _diff(before, after)
    else:
        yield [*label, " ", _span(before, "bad"), (" → ", "dim"), _span(after, "good"), remark]


def _label(name: str | Line, style: str = "") -> Line:
    """A property's name is indented. A label that is already a line is used as it is."""
    return [(f"{_INDENT}{name}:", style)] if isinstance(name, str) else [*name, ":"]


def _diff(before: Value, after: Value) -> Iterator[Line]:
    lines = difference(before, after)
    if not lines:
        yield [_INDENT, ("  (only hidden values or line endings differ)", "dim")]
    for sign, text in lines:
        yield [_INDENT, ("    ⋮" if sign == "@" else f"  {sign} {text}", _DIFF_STYLES[sign])]


def _needs_diff(before: Value, after: Value) -> bool:
    if isinstance(before, list) and isinstance(after, list):
        return True
    return isinstance(before or after, dict | list) and is_long([before, after])


def _span(value: Value, style: str = "") -> Span:
    if value is None:
        return "(not set)", "dim"
    if isinstance(value, str) and (value == MASK or value.startswith("(known after ")):
        return value, "dim"
    return literal(value), style
