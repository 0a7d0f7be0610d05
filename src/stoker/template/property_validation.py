"""Validates values against a type's schema: checks, converts, renames and fills in defaults."""

from collections.abc import Callable, Mapping
from typing import Literal

from stoker.model.diagnostics import DiagnosticKind
from stoker.model.schema import Property
from stoker.model.values import Properties, Secret, Unknown, Value, has_secret, reveal
from stoker.template import constraints, custom_constraints
from stoker.template.document import plain
from stoker.template.evaluation import FAILED
from stoker.template.functions.arguments import conceal, wrong_kind
from stoker.template.issues import TemplateIssue, closest, no_such, quote
from stoker.template.limits import Limits

PropertyPath = tuple[str | int, ...]
IssueKind = Literal["key", "missing", "value", "warning"]
"""An unknown key, a missing required key, a wrong value, or only a warning."""
ReportIssue = Callable[[PropertyPath, TemplateIssue, IssueKind], None]

_EXPIRATION = {"custom_constraint": "expiration"}
_EMPTY: dict[str, Callable[[], Value]] = {
    "string": str,
    "integer": int,
    "number": int,
    "boolean": bool,
    "list": list,
    "map": dict,
    "any": lambda: None,
}


def _string(value: Value) -> str:
    if isinstance(value, str | int):
        return str(value)
    raise wrong_kind("it", "a string", value)


def _integer(value: Value) -> int:
    try:
        return int(value)
    except (TypeError, ValueError, OverflowError):
        raise TemplateIssue(
            "it is not a whole number", "give one such as 3", detail=quote(value)
        ) from None


def _boolean(value: Value) -> bool:
    if isinstance(value, bool | str) and str(value).lower() in ("true", "false"):
        return str(value).lower() == "true"
    raise TemplateIssue("it is not a boolean", "give true or false", detail=quote(value))


_SCALARS: dict[str, Callable[[Value], Value]] = {
    "string": _string,
    "integer": _integer,
    "number": constraints.as_number,
    "boolean": _boolean,
}


def marked_at_leaves(value: Value, secret: bool = False) -> Value:
    """Copy a value, moving `Secret` from lists to their items. A secret map hides its keys too."""
    while isinstance(value, Secret):
        value, secret = value.value, True
    if isinstance(value, dict) and secret and value:
        return Secret(reveal(value))
    if isinstance(value, dict):
        return {key: marked_at_leaves(item) for key, item in value.items()}
    if isinstance(value, list):
        return [marked_at_leaves(item, secret) for item in value]
    return conceal(value) if secret and value is not None else value


def with_public_keys(value: Value) -> Value:
    """Move `Secret` from a map to its values. Use it for a map whose keys come from a schema."""
    if isinstance(value, Secret) and isinstance(value.value, dict):
        return {key: marked_at_leaves(item, secret=True) for key, item in value.value.items()}
    return value


class PropertyValidator:
    """Converts values as Heat does. An invalid value is reported, and becomes Unknown."""

    def __init__(
        self, report: ReportIssue, limits: Limits, *, enforce_required: bool = True
    ) -> None:
        self._report = report
        self._limits = limits
        self._enforce_required = enforce_required
        self.has_unknown_keys = False
        """Whether any key was missing from its schema."""
        self.has_expiry = False
        self.has_empty_names = False
        """Whether any name or ID was "", which counts as not given."""

    def keys(
        self,
        given: Properties,
        schemas: Mapping[str, Property],
        path: PropertyPath = (),
        others: Literal["error", "warning", "allowed"] = "error",
    ) -> Properties:
        """Validate a map. `given` must have been through `marked_at_leaves`."""
        result: Properties = dict.fromkeys(schemas)
        misspelt = []
        for key, value in given.items():
            schema = schemas.get(key)
            if schema is None:
                if others != "allowed":
                    current = [
                        name
                        for name, known_schema in schemas.items()
                        if not known_schema.deprecated
                    ]
                    issue = no_such("property", key, current)
                    if not path:
                        issue.with_code(DiagnosticKind.UNKNOWN_PROPERTY, key)
                    misspelt.append(closest(key, current))
                    self._report((*path, key), issue, "key" if others == "error" else others)
                if others == "error":
                    self.has_unknown_keys = True
                else:
                    result[key] = value
            elif schema.restricts and reveal(value) in (None, ""):
                message = "it is empty, which would lift this restriction"
                advice = "give a value, or leave the property out"
                self._report((*path, key), TemplateIssue(message, advice), "value")
                result[key] = FAILED
            elif value is not None:
                name = key
                while (newer := schemas[name].renamed_to) and newer in schemas:
                    name = newer
                    if schemas[name].type == "list" and schema.type == "string":
                        value, schema = [value], schemas[name]
                self._set(
                    result, name, self._validate(value, schemas[name], (*path, key)), path, key
                )
        for name, schema in schemas.items():
            if result[name] is not None or schema.renamed_to:
                continue
            if schema.default is not None:
                result[name] = marked_at_leaves(plain(schema.default), schema.secret)
                if schema.keys and isinstance(result[name], dict):
                    result[name] = self.keys(result[name], schema.keys, (*path, name))
            elif name in given and (schema.required or schema.null_is_empty):
                result[name] = self._validate(_EMPTY[schema.type](), schema, (*path, name))
            elif schema.required and self._enforce_required:
                if name not in misspelt:
                    message = f"the property {quote(name)} is required"
                    absent = TemplateIssue(message, "add it", certain=True)
                    if not path:
                        absent.with_code(DiagnosticKind.MISSING_PROPERTY, name)
                    self._report(path, absent, "missing")
                result[name] = FAILED
        return result

    def _set(
        self, result: Properties, name: str, value: Value, path: PropertyPath, key: str
    ) -> None:
        if result[name] in (None, "", []):
            result[name] = value
        elif value not in (None, "", [], result[name]):
            message = f"{quote(name)} is also given under an older name"
            self._report((*path, key), TemplateIssue(message, f"keep only {name}"), "value")

    def _validate(self, value: Value, schema: Property, path: PropertyPath) -> Value:
        if isinstance(value, Unknown):
            return value
        if schema.secret:
            value = marked_at_leaves(value, secret=True)
        try:
            return self._convert(value, schema, path)
        except TemplateIssue as issue:
            if has_secret(value):
                issue.conceal(masks_line=schema.secret)
            self._report(path, issue, "value")
            return FAILED

    def _convert(self, value: Value, schema: Property, path: PropertyPath) -> Value:
        convert = _SCALARS.get(schema.type)
        if convert:
            secret = isinstance(value, Secret)
            bare = convert(value.value if secret else value)
            if bare == "" and schema.lookup and not schema.required:
                self.has_empty_names = True
                return "" if schema.null_is_empty else None
            if schema.constraints:
                constraints.enforce(schema.constraints, bare, convert, self._limits)
                # Only a warning. Otherwise the stack could not be updated after it expires.
                expires = bool(bare) and _EXPIRATION in schema.constraints
                self.has_expiry |= expires
                if expires and custom_constraints.has_passed(bare):
                    expired = TemplateIssue(
                        "this time has passed", "give one that is still to come"
                    )
                    self._report(path, expired, "warning")
            return Secret(bare) if secret else bare
        if schema.type == "list":
            if not isinstance(value, list):
                raise wrong_kind("it", "a list", reveal(value))
            if schema.items:
                value = [self._item(v, schema.items, (*path, i)) for i, v in enumerate(value)]
        elif schema.type == "map":
            if not isinstance(with_public_keys(value), dict):
                raise wrong_kind("it", "a map", reveal(value))
            if schema.keys:
                value = self.keys(with_public_keys(value), schema.keys, path)
        if schema.constraints:
            constraints.enforce(schema.constraints, reveal(value), str, self._limits)
        return value

    def _item(self, value: Value, schema: Property, path: PropertyPath) -> Value:
        empty = _EMPTY[schema.type]()
        validated = self._validate(empty if value is None else value, schema, path)
        return empty if validated is None else validated
