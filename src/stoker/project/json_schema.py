"""A JSON Schema of the project file, for editors. The parser takes its lists of keys from here."""

from copy import deepcopy

from stoker.model.stack import STACK_NAME
from stoker.model.values import Value
from stoker.project.assertions import ASSERTIONS_SCHEMA

_PATH = {"type": "string", "pattern": "^[^/]+(/[^/]+)*$"}


def _text(description: str) -> Value:
    return {"type": "string", "minLength": 1, "description": description}


def _list(items: Value, description: str) -> Value:
    return {"type": ["array", "null"], "items": items, "description": description}


def _map(values: Value, description: str) -> Value:
    return {"type": ["object", "null"], "additionalProperties": values, "description": description}


def _record(properties: dict[str, Value], required: list[str]) -> Value:
    closed = {"type": "object", "additionalProperties": False}
    return {**closed, "properties": properties, "required": required}


def _source(**descriptions: str) -> Value:
    return _record({key: _text(text) for key, text in descriptions.items()}, list(descriptions))


_SOURCES = [
    _source(stack="Another stack.", output="An output of that stack."),
    _source(env="An environment variable. Its value is secret."),
    _source(file="A text file. Its content is secret."),
    _source(barbican="The name of a secret in Barbican."),
]

STACK_KEYS: dict[str, Value] = {
    "template": _text("The template: a path from this file's folder, or a URL."),
    "environments": _list(_text("A path or a URL."), "Later files override earlier ones."),
    "cloud": _text("A cloud in clouds.yaml. Any other cloud is refused."),
    "region": _text("The region. Any other region is refused."),
    "project_id": _text("The ID of the Keystone project. Any other project is refused."),
    "parameters": _map(True, "Values of parameters. They override the environments."),
    "parameters_from": _map({"oneOf": _SOURCES}, "Parameters whose values are read on each run."),
    "protect": _list(_PATH, "Paths or patterns of resources that may not be replaced or deleted."),
    "allow_data_loss": _list(_PATH, "Paths or patterns of resources that may lose their data."),
    "moved": _map(_PATH, "The new path of each renamed resource, by its old path."),
}

SECTIONS: dict[str, Value] = {
    "stacks": {
        **_map(_record(STACK_KEYS, ["template"]), "The project's stacks, by name."),
        "propertyNames": {"pattern": f"^{STACK_NAME.pattern}$"},
    },
    "rules": {**ASSERTIONS_SCHEMA, "description": "Assertions that every plan must meet."},
}


def project_schema() -> dict[str, Value]:
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Stoker project file",
        **_record(deepcopy(SECTIONS), []),
        "minProperties": 1,
    }
