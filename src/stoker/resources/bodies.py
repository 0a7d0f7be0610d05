"""Helpers that turn property values into request bodies, and replies into property values."""

import json
from collections.abc import Mapping

from stoker.model.cloud import Json
from stoker.model.schema import Property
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


def in_template_form(schema: Property, value: Value) -> Value:
    """A field's value with only the keys that its schema has. `subnet` may be `subnet_id`."""
    if schema.items and isinstance(value, list):
        return [in_template_form(schema.items, item) for item in value]
    if schema.keys and isinstance(value, dict):
        return {
            key: in_template_form(inner, held)
            for key, inner in schema.keys.items()
            if not inner.renamed_to and (held := value.get(key, value.get(f"{key}_id"))) is not None
        }
    return value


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
