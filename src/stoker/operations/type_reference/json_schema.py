"""A JSON Schema of HOT templates, for completion and validation in editors.

The schema accepts everything that `check` accepts, in any template version. A function or a null
may replace any value, and a number or a boolean may be written as text.
"""

import re
from collections.abc import Mapping

from stoker.model.resource import TypeCatalogue
from stoker.model.schema import Property, Schema
from stoker.model.values import Value
from stoker.template import VERSIONS
from stoker.template.parameters import TYPES

Json = dict[str, Value]

_HOT = [version for version in VERSIONS if version.dialect.is_hot]
_FUNCTION_OR_NULL = {"$ref": "#/definitions/later"}
_TEXT = {"type": ["string", "null"]}
_FORMS: dict[str, Json] = {
    "string": {"type": ["string", "integer", "boolean"]},
    "integer": {"type": ["number", "string"], "pattern": r"^\s*[-+]?\d+\s*$"},
    "number": {"type": ["number", "string"], "pattern": r"^\s*[-+]?[\d.]+([eE][-+]?\d+)?\s*$"},
    # To an editor, which reads YAML 1.2, `yes` and `off` are text.
    "boolean": {
        "type": ["boolean", "string"],
        "pattern": "^([Tt]rue|TRUE|[Ff]alse|FALSE|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$",
    },
    "list": {"type": "array"},
    "map": {"type": "object"},
    "any": {},
}


def template_schema(catalogue: TypeCatalogue) -> Json:
    schemas = {name: type.schema for name in catalogue.names() if (type := catalogue.get(name))}
    versions = [name for version in _HOT for name in (version.date, version.alias) if name]
    sections = {
        "heat_template_version": {"enum": versions},
        "description": _TEXT,
        "parameter_groups": {"type": ["array", "null"], "items": {"type": "object"}},
        "parameters": _section(_parameter()),
        "conditions": _section({"type": ["boolean", "string", "object"]}),
        "resources": _section(_resource(schemas)),
        "outputs": _section(
            _closed_object({"description": _TEXT, "value": {}, "condition": {}}, "value")
        ),
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Heat Orchestration Template",
        **_closed_object(sections, "heat_template_version"),
        "definitions": {"later": _function_or_null()},
    }


def _closed_object(keys: Mapping[str, Value], *required: str) -> Json:
    requirements = {"required": list(required)} if required else {}
    return {
        "type": "object",
        "properties": dict(keys),
        "additionalProperties": False,
        **requirements,
    }


def _section(entry: Json) -> Json:
    return {"type": ["object", "null"], "additionalProperties": entry}


def _function_or_null() -> Json:
    functions = sorted({name for version in _HOT for name in version.function_names})
    call = _closed_object(dict.fromkeys(functions, True)) | {"minProperties": 1, "maxProperties": 1}
    return call | {"type": ["object", "null"]}


def _parameter() -> Json:
    rules = ("length", "range", "modulo", "allowed_values", "allowed_pattern", "custom_constraint")
    constraint = _closed_object(dict.fromkeys((*rules, "description"), True))
    settings = {
        "type": {"enum": list(TYPES)},
        "label": _TEXT,
        "description": _TEXT,
        "default": {},
        "schema": {},
        "hidden": _FORMS["boolean"],
        "immutable": _FORMS["boolean"],
        "constraints": {"type": ["array", "null"], "items": constraint},
        "tags": {"type": "array"},
    }
    return _closed_object(settings, "type")


def _resource(schemas: Mapping[str, Schema]) -> Json:
    families = sorted({re.escape(name.rpartition("::")[0]) for name in schemas})
    # Any other name may be a file, or a type that an environment maps.
    custom = {"type": "string", "not": {"pattern": f"^({'|'.join(families)})::[^:]+$"}}
    known = [{"const": name, "description": schema.description} for name, schema in schemas.items()]
    keys = {
        **dict.fromkeys(_HOT[-1].resource_keys, True),
        "type": {"anyOf": [custom, *known]},
        "properties": {"type": ["object", "null"]},
        "depends_on": {"type": ["string", "array", "null"]},
        "deletion_policy": {"anyOf": [{"enum": _HOT[-1].deletion_policies}, _FUNCTION_OR_NULL]},
    }
    by_type = [
        {
            "if": {"properties": {"type": {"const": name}}, "required": ["type"]},
            "then": _typed(schema),
        }
        for name, schema in schemas.items()
        if schema.properties
    ]
    return _closed_object(keys, "type") | {"allOf": by_type}


def _typed(schema: Schema) -> Json:
    shape = _shape(schema.properties, closed=schema.unknown_properties == "error")
    typed: Json = {"properties": {"properties": {"anyOf": [shape, _FUNCTION_OR_NULL]}}}
    if requirements := _requirements(schema.properties):
        given = {"properties": {"anyOf": [{"allOf": requirements}, _FUNCTION_OR_NULL]}}
        typed["if"] = {"required": ["external_id"]}
        typed["else"] = {"required": ["properties"], "properties": given}
    return typed


def _shape(properties: Mapping[str, Property], *, closed: bool = True) -> Json:
    keys = {name: _value(property) for name, property in properties.items()}
    return _closed_object(keys) | {"additionalProperties": not closed}


def _requirements(properties: Mapping[str, Property]) -> list[Json]:
    """Each required property, under any of its names."""
    requirements: list[Json] = []
    for name, property in properties.items():
        if property.required and property.default is None and not property.renamed_to:
            names = [name, *(old for old, other in properties.items() if other.renamed_to == name)]
            choices = [{"required": [spelling]} for spelling in names]
            requirements.append({"anyOf": choices} if choices[1:] else choices[0])
    return requirements


def _value(property: Property) -> Json:
    form = dict(_FORMS[property.type])
    if property.items:
        form["items"] = _value(property.items)
    if property.keys:
        form |= _shape(property.keys)
        form |= {"allOf": requirements} if (requirements := _requirements(property.keys)) else {}
    for constraint in property.constraints:
        if allowed := constraint.get("allowed_values"):
            choice = {
                "enum": [*allowed, *(str(value) for value in allowed if not isinstance(value, str))]
            }
            form |= (
                {"items": {"anyOf": [choice, _FUNCTION_OR_NULL]}}
                if property.type == "list"
                else choice
            )
        for bound, limit in (constraint.get("range") or {}).items():
            form[f"{bound}imum"] = limit
    notes = {
        "description": property.description or None,
        "default": property.default,
        "deprecated": property.deprecated or None,
    }
    return {k: v for k, v in notes.items() if v is not None} | {"anyOf": [form, _FUNCTION_OR_NULL]}
