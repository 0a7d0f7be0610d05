"""Converts dataclasses to and from JSON.

A field is stored under its own name, or under the name that `stored_as` gives it. A missing key
takes the field's default, so a new field needs no migration, and a field that has its empty default
is left out. An unknown key is an error, because dropping it would lose data.
"""

from collections.abc import Callable
from dataclasses import Field, fields, is_dataclass
from enum import Enum
from functools import cache
from operator import attrgetter
from types import NoneType, UnionType
from typing import Any, Generic, TypeVar, Union, get_args, get_origin, get_type_hints

from stoker.model.errors import StateError
from stoker.model.stored_names import stored_name
from stoker.model.values import dumps, loads

T = TypeVar("T")
Convert = Callable[[Any], Any]


def encode(record: Any) -> str:
    return dumps(_shape(record.__class__).flatten(record))


def decode(kind: type[T], text: str, **overrides: Any) -> T:
    try:
        record: T = _shape(kind).build(loads(text) | overrides)
    except _UnknownKeys as error:
        raise StateError(
            f"A stored {kind.__name__} record has fields that this Stoker does not know: {error}.",
            hint="A newer Stoker wrote it. Upgrade Stoker.",
        ) from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise StateError(
            f"A stored {kind.__name__} record is damaged, or was written by a newer Stoker.",
            hint="Upgrade Stoker, or restore the state from a backup.",
        ) from None
    return record


class _UnknownKeys(Exception):
    pass


class _Shape(Generic[T]):
    """Converts one dataclass. To keep commits cheap, it skips fields that are already JSON."""

    def __init__(self, kind: Any) -> None:
        self._kind = kind
        self._names = {stored_name(field): field.name for field in fields(kind)}
        self._empties = [_empty_default(field) for field in fields(kind)]
        get = attrgetter(*self._names.values())
        # With one name, `attrgetter` returns the value and not a tuple.
        self._values: Convert = get if len(self._names) > 1 else lambda record: (get(record),)
        hints = get_type_hints(kind)
        by_key = {key: hints[name] for key, name in self._names.items()}
        self._encoders = {k: c for k in by_key if (c := _converter(by_key[k], decoding=False))}
        self._decoders = {k: c for k in by_key if (c := _converter(by_key[k], decoding=True))}

    def flatten(self, record: T) -> dict[str, Any]:
        items = zip(self._names, self._values(record), self._empties, strict=True)
        data = {key: value for key, value, empty in items if value or type(value) is not empty}
        return _converted(data, self._encoders)

    def build(self, data: dict[str, Any]) -> Any:
        names = self._names
        if not data.keys() <= names.keys():
            raise _UnknownKeys(", ".join(sorted(data.keys() - names.keys())))
        items = _converted(data, self._decoders).items()
        return self._kind(**{names[key]: value for key, value in items})


_shape: Callable[[Any], _Shape[Any]] = cache(_Shape)


def _empty_default(field: Field[Any]) -> type | None:
    """The type of the field's default, if that is empty, such as None, "" or []."""
    if field.default_factory in (dict, list):
        return field.default_factory
    return None if field.default else type(field.default)


def _converted(data: dict[str, Any], converters: dict[str, Convert]) -> dict[str, Any]:
    for name, convert in converters.items():
        if (value := data.get(name)) is not None:
            data[name] = convert(value)
    return data


def _converter(hint: Any, *, decoding: bool) -> Convert | None:
    """The function that converts a value of this type, or None if it is already JSON."""
    if is_dataclass(hint):
        return _shape(hint).build if decoding else _shape(hint).flatten
    if isinstance(hint, type) and issubclass(hint, Enum):
        return {member.value: member for member in hint}.__getitem__ if decoding else None
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        present = [argument for argument in arguments if argument is not NoneType]
        return _converter(present[0], decoding=decoding) if len(present) == 1 else None
    if origin is dict and (convert := _converter(arguments[1], decoding=decoding)):
        return lambda mapping: {key: convert(item) for key, item in mapping.items()}
    if origin in (list, tuple, set, frozenset):
        collect = origin if decoding else list
        if each := _converter(arguments[0], decoding=decoding):
            return lambda items: collect(map(each, items))
        return None if origin is list else collect
    return None
