"""Comparing what a template asked for with what the cloud holds, without false alarms."""

import ipaddress

from stoker.model.values import Value


def satisfies(actual: Value, expected: Value) -> bool:
    """Whether the cloud's value is the one asked for.

    The cloud may add keys to a map, reorder a list, and respell a number, a flag or an address.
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
    """One spelling of a scalar."""
    text = "" if value is None else str(value)
    if text.lower() in ("true", "false"):
        return text.lower()
    if ":" in text or "/" in text:
        try:
            return str(ipaddress.ip_network(text, strict=False))
        except ValueError:
            is_mac = len(text) == 17 and text.count(":") == 5
            return text.lower() if is_mac else text
    return text


def _same_members(actual: Value, expected: list[Value]) -> bool:
    if not isinstance(actual, list):
        return False
    return all(any(satisfies(each, wanted) for each in actual) for wanted in expected) and all(
        any(satisfies(each, wanted) for wanted in expected) for each in actual
    )
