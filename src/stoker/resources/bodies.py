"""Helpers that turn property values into request bodies."""

import json
from collections.abc import Mapping

from stoker.model.cloud import Json
from stoker.model.values import Properties, Value


def as_texts(mapping: Mapping[str, Value] | None) -> dict[str, str]:
    """Metadata with string values. Other values become JSON, as in Heat."""
    return {
        str(key): value if isinstance(value, str) else json.dumps(value)
        for key, value in (mapping or {}).items()
    }


def present(**fields: Value) -> Json:
    """The fields that have a value."""
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


def as_specs(mapping: Mapping[str, Value] | None) -> dict[str, str]:
    return {str(key): str(value) for key, value in (mapping or {}).items()}


def compact(entry: Properties, **fields: str) -> Json:
    """A map without its nulls, and with some keys renamed."""
    return {fields.get(key, key): value for key, value in entry.items() if value is not None}


def json_patch(fields: Json, op: str) -> list[Json]:
    """A JSON patch that sets the fields with `op`. A field that is None is reset to its default."""
    return [
        {"op": "remove", "path": pointer(name)}
        if value is None
        else {"op": op, "path": pointer(name), "value": value}
        for name, value in fields.items()
    ]


def pointer(*keys: str) -> str:
    """The path of a JSON patch."""
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)
