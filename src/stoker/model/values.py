"""Template values: JSON data in which any part may be `Unknown` or `Secret`."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

Value: TypeAlias = Any
Properties: TypeAlias = dict[str, Value]

MASK = "******"

_SCALARS = frozenset({type(None), str, bool, int, float})
"""Most values are one of these, and the engine spends much of its time walking values."""
_CALL_DIGEST = re.compile(r"( via \S+) [0-9a-f]{8}")


@dataclass(frozen=True, slots=True)
class Unknown:
    """A value that is not known yet. Two Unknowns from the same source are equal."""

    source: str
    is_reference: bool = False
    """The ID of the resource at `source`, which is not yet created. It equals no other ID."""
    start: str = field(default="", compare=False, repr=False)
    """How the text will begin, as far as that is known. It may be secret, so it is never shown."""

    def __str__(self) -> str:
        return without_call_digests(f"(known after {self.source})")


def without_call_digests(text: str) -> str:
    """The source of a function's Unknown result has a digest that tells two calls apart."""
    return _CALL_DIGEST.sub(r"\1", text)


@dataclass(frozen=True, slots=True, repr=False)
class Secret:
    """Marks the value inside as one that is never displayed."""

    value: Value

    def __repr__(self) -> str:
        return MASK


class SecretId(str):
    """An ID that is made from a secret. It compares as the ID does, and `display` masks it."""

    __slots__ = ()

    def __repr__(self) -> str:
        return MASK


class NamedId(str):
    """An ID that a lookup has confirmed, with the name that the object had."""

    name = ""


def leaves(value: Value) -> Iterator[Value]:
    """Every scalar and Unknown inside a value, secret or not."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            pending.extend(item.values())
        elif isinstance(item, list):
            pending.extend(item)
        elif isinstance(item, Secret):
            pending.append(item.value)
        else:
            yield item


def first_unknown(value: Value) -> Unknown | None:
    for leaf in leaves(value):
        if isinstance(leaf, Unknown):
            return leaf
    return None


def is_known(value: Value) -> bool:
    return first_unknown(value) is None


def secrets_in(value: Value) -> list[Secret]:
    """The outermost marked values."""
    found, pending = [], [value]
    for item in pending:  # The list grows as it is read.
        if type(item) in _SCALARS:
            continue
        if isinstance(item, dict):
            pending += item.values()
        elif isinstance(item, list):
            pending += item
        elif isinstance(item, Secret):
            found.append(item)
    return found


def has_secret(value: Value) -> bool:
    return bool(secrets_in(value))


def reveal(value: Value) -> Value:
    """A copy of the value without its secret marks."""
    if isinstance(value, dict):
        return {k: v if type(v) in _SCALARS else reveal(v) for k, v in value.items()}
    if isinstance(value, list):
        return [reveal(item) for item in value]
    return reveal(value.value) if isinstance(value, Secret) else value


def display(value: Value) -> Value:
    """Plain JSON data that is safe to show."""
    if isinstance(value, dict):
        return {key: display(item) for key, item in value.items()}
    if isinstance(value, list):
        return [display(item) for item in value]
    if isinstance(value, Secret | SecretId):
        return MASK
    return str(value) if isinstance(value, Unknown) else value


def same(left: Value, right: Value) -> bool:
    """JSON equality. Unlike `==`, it treats 1 and true as different."""
    if left is right:
        return True
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(v, right[k]) for k, v in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


def identical(left: Value, right: Value) -> bool:
    """Stricter than `same`: a key's place, a secret mark, and 1.0 for 1 all count."""
    if left is right:
        return True
    if type(left) is not type(right):
        return False
    if isinstance(left, dict):
        return list(left) == list(right) and all(map(identical, left.values(), right.values()))
    if isinstance(left, list | tuple):
        return len(left) == len(right) and all(map(identical, left, right))
    return identical(left.value, right.value) if isinstance(left, Secret) else bool(left == right)


def select(value: Value, path: Sequence[Value]) -> Value:
    """Follow keys and indexes into a value. A path that is missing gives None, as in Heat."""
    for position, step in enumerate(path):
        if isinstance(value, Secret):
            return Secret(select(value.value, path[position:]))
        if isinstance(value, Unknown):
            return Unknown(".".join([value.source, *map(str, path[position:])]))
        if isinstance(step, Unknown):
            return Unknown(step.source)
        try:
            value = value[step] if isinstance(value, dict) else value[int(step)]
        except (KeyError, IndexError, TypeError, ValueError):
            return None
    return value


# A NUL cannot come from a template, so these keys cannot be confused with a user's own.
_SECRET_KEY, _UNKNOWN_KEY = "\0secret", "\0unknown"


def _encode_mark(value: object) -> Value:
    if isinstance(value, Secret):
        return {_SECRET_KEY: value.value}
    if isinstance(value, Unknown):
        return {_UNKNOWN_KEY: [value.source, value.is_reference]}
    raise TypeError(f"a {type(value).__name__} cannot be stored")


def _decode_mark(mapping: dict[str, Value]) -> Value:
    if _SECRET_KEY in mapping:
        return Secret(mapping[_SECRET_KEY])
    return Unknown(*mapping[_UNKNOWN_KEY]) if _UNKNOWN_KEY in mapping else mapping


_ENCODER = json.JSONEncoder(default=_encode_mark, separators=(",", ":"), check_circular=False)
_DECODER = json.JSONDecoder(object_hook=_decode_mark)


def dumps(value: Value) -> str:
    """JSON text that keeps the marks. Secrets are in clear, so it must be encrypted."""
    return _ENCODER.encode(value)


def loads(text: str) -> Value:
    return _DECODER.decode(text) if "\\u0000" in text else json.loads(text)
