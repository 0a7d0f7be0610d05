"""Formats values and their differences as lines of text, for the terminal and the page."""

import json
from collections import Counter
from collections.abc import Iterator
from difflib import unified_diff
from itertools import islice

from stoker.model.values import Value, leaves

_MAX_SHORT_LENGTH = 80


def literal(value: Value, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, default=str)


def difference(before: Value, after: Value) -> list[tuple[str, str]]:
    """Each line with its sign: `+`, `-`, a space, or `@` where lines are left out."""
    if items := _item_difference(before, after):
        return items
    old, new = (
        [] if value in (None, [], {}) else list(yaml_like_lines(value)) for value in (before, after)
    )
    lines = islice(unified_diff(old, new, n=2, lineterm=""), 3, None)
    return [(line[0], "" if line[0] == "@" else line[1:]) for line in lines]


def _item_difference(before: Value, after: Value) -> list[tuple[str, str]]:
    """The items that a list loses and gains. Lists that hold scripts are compared by line."""
    if not (isinstance(before, list) and isinstance(after, list)):
        return []
    if any(isinstance(leaf, str) and "\n" in leaf for leaf in leaves([before, after])):
        return []
    old, new = ([literal(_with_sorted_keys(item)) for item in side] for side in (before, after))
    removed, added = Counter(old) - Counter(new), Counter(new) - Counter(old)
    lines = [("-", item) for item in removed.elements()] + [
        ("+", item) for item in added.elements()
    ]
    if lines and (kept := len(old) - removed.total()):
        lines.append((" ", f"({kept:,} unchanged)"))
    return lines


def _with_sorted_keys(value: Value) -> Value:
    if isinstance(value, dict):
        return {key: _with_sorted_keys(value[key]) for key in sorted(value, key=str)}
    return [_with_sorted_keys(item) for item in value] if isinstance(value, list) else value


def without_unset(value: Value) -> Value:
    """Drops null keys. A property has every key of its schema, and most are null."""
    if isinstance(value, dict):
        return {key: without_unset(item) for key, item in value.items() if item is not None}
    return [without_unset(item) for item in value] if isinstance(value, list) else value


def is_long(value: Value) -> bool:
    if isinstance(value, str):
        return "\n" in value
    return len(literal(value)) > _MAX_SHORT_LENGTH


def yaml_like_lines(value: Value, label: str = "", indent: str = "") -> Iterator[str]:
    """Like YAML, so that a script deep inside a map is still compared line by line."""
    inner = indent + "  " if label else indent
    if isinstance(value, str) and ("\n" in value or not label):
        yield from [f"{indent}{label} |"] if label else []
        yield from (inner + line for line in value.splitlines())
    elif isinstance(value, dict | list) and value and (not label or is_long(value)):
        yield from [indent + label] if label else []
        if isinstance(value, dict):
            for key in sorted(value, key=str):
                yield from yaml_like_lines(value[key], f"{key}:", inner)
        else:
            for item in value:
                yield from yaml_like_lines(item, "•", inner)
    else:
        yield f"{indent}{label} {literal(value)}" if label else literal(value)
