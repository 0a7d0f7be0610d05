"""Dataclasses as JSON, by field name, so that a field with a default needs no migration."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from operator import attrgetter
from types import NoneType, UnionType
from typing import Any, Generic, TypeVar, Union, get_args, get_origin, get_type_hints

from stoker.model.errors import StateError
from stoker.model.values import dumps, loads

T = TypeVar("T")
Convert = Callable[[Any], Any]


def encode(record: Any) -> str:
    return dumps(_shape(record.__class__).flatten(record))


def decode(kind: type[T], text: str, **overrides: Any) -> T:
    try:
        record: T = _shape(kind).build(loads(text) | overrides)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise StateError(
            f"A stored {kind.__name__} record is damaged, or was written by a newer Stoker.",
            hint="Upgrade Stoker, or restore the state from a backup.",
        ) from None
    return record


class _Shape(Generic[T]):
    """Only the few fields that are not already JSON are visited, which keeps commits cheap."""

    def __init__(self, kind: Any) -> None:
        self._kind = kind
        self._names = [field.name for field in fields(kind)]
        self._known = frozenset(self._names)
        self._values = attrgetter(*self._names)
        hints = get_type_hints(kind)
        self._outward = {n: c for n in self._names if (c := _converter(hints[n], inward=False))}
        self._inward = {n: c for n in self._names if (c := _converter(hints[n], inward=True))}

    def flatten(self, record: T) -> dict[str, Any]:
        data = dict(zip(self._names, self._values(record), strict=True))
        return _converted(data, self._outward)

    def build(self, data: dict[str, Any]) -> Any:
        if not self._known.issuperset(data):
            data = {name: value for name, value in data.items() if name in self._known}
        return self._kind(**_converted(data, self._inward))


_shape: Callable[[Any], _Shape[Any]] = cache(_Shape)


def _converted(data: dict[str, Any], converters: dict[str, Convert]) -> dict[str, Any]:
    for name, convert in converters.items():
        if (value := data.get(name)) is not None:
            data[name] = convert(value)
    return data


def _converter(hint: Any, *, inward: bool) -> Convert | None:
    """How a value of this type comes from JSON, or goes to it. None if it needs no help."""
    if is_dataclass(hint):
        return _shape(hint).build if inward else _shape(hint).flatten
    if isinstance(hint, type) and issubclass(hint, Enum):
        return {each.value: each for each in hint}.__getitem__ if inward else None
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        present = [each for each in arguments if each is not NoneType]
        return _converter(present[0], inward=inward) if len(present) == 1 else None
    if origin is dict and (convert := _converter(arguments[1], inward=inward)):
        return lambda mapping: {key: convert(item) for key, item in mapping.items()}
    if origin in (list, tuple, set, frozenset):
        collect = origin if inward else list
        if each := _converter(arguments[0], inward=inward):
            return lambda items: collect(map(each, items))
        return None if origin is list else collect
    return None
