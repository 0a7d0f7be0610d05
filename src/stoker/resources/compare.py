"""Compares a template's values with the cloud's, ignoring differences of form."""

import ipaddress
import re
from collections.abc import Mapping
from typing import TypeAlias

from stoker.model.resource import Difference
from stoker.model.values import Value

Range: TypeAlias = ipaddress.IPv4Network | ipaddress.IPv6Network

_MAC = re.compile(r"[0-9a-f]{2}([:-][0-9a-f]{2}){5}", re.IGNORECASE)
_ADDRESS = re.compile(r"[0-9a-f.:/]+", re.IGNORECASE)


def satisfies(actual: Value, expected: Value) -> bool:
    """Whether the cloud's value matches the expected value.

    The cloud may add keys to a map, reorder a list, and reformat a number, a flag or an address.
    """
    if isinstance(expected, dict):
        if not expected:
            return not actual
        return isinstance(actual, dict) and all(
            value is None or satisfies(actual.get(key), value) for key, value in expected.items()
        )
    if isinstance(expected, list):
        return _same_members(actual or [], expected)
    return bool(actual == expected) or canonical(actual) == canonical(expected)


def canonical(value: Value) -> str:
    """The canonical text of a scalar."""
    text = "" if value is None else str(value)
    if text.lower() in ("true", "false"):
        return text.lower()
    if _MAC.fullmatch(text):
        return text.lower().replace("-", ":")
    return str(as_range(text) or text)


def as_range(value: Value) -> Range | None:
    """The address range of a CIDR or of a single address. None for any other value."""
    if not isinstance(value, str) or not _ADDRESS.fullmatch(value):
        return None
    try:
        return ipaddress.ip_network(value, strict=False)
    except ValueError:
        return None


def is_within(inner: Value, outer: Value) -> bool:
    """Whether an address or a CIDR lies wholly in a CIDR."""
    small, large = as_range(inner), as_range(outer)
    return bool(small and large and small.overlaps(large) and small.prefixlen >= large.prefixlen)


def _same_members(actual: Value, expected: list[Value]) -> bool:
    if not isinstance(actual, list):
        return False
    return all(any(satisfies(item, wanted) for item in actual) for wanted in expected) and all(
        any(satisfies(item, wanted) for wanted in expected) for item in actual
    )


def differences(pairs: Mapping[str, tuple[Value, Value]]) -> list[Difference]:
    """`pairs` maps each property to its expected value and its value in the cloud."""
    return [Difference(name, *pair) for name, pair in pairs.items() if pair[0] != pair[1]]
