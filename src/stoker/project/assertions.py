"""Parses a list of assertions, as the project file, a rules file and a test file have."""

from typing import get_args

from stoker.model.assertion import Assertion, Subject
from stoker.model.values import Value
from stoker.template.document import KeyPath, plain
from stoker.template.document_validator import DocumentValidator
from stoker.template.functions.yaql_function import check_syntax
from stoker.template.issues import TemplateIssue, kind_of, no_such

_SUBJECTS = get_args(Subject)

ASSERTION_KEYS: dict[str, Value] = {
    "name": {"type": "string", "description": "What the assertion means, for messages."},
    "each": {"enum": list(_SUBJECTS), "description": "Check each such item, which is then `$`."},
    "where": {"type": "string", "description": "A yaql expression that selects the items."},
    "assert": {"type": "string", "description": "A yaql expression that must be true."},
    "equals": {"description": "The value that `assert` must have, in place of true."},
}
ASSERTIONS_SCHEMA: dict[str, Value] = {
    "type": ["array", "null"],
    "items": {
        "type": ["object", "string"],
        "additionalProperties": False,
        "properties": ASSERTION_KEYS,
        "required": ["assert"],
    },
}


def parse_assertions(
    validator: DocumentValidator, entries: Value, path: KeyPath
) -> list[Assertion]:
    """Errors are added to the validator. An entry may be an expression alone."""
    if not isinstance(entries, list | None):
        message = f"{path[-1]} must be a list, not {kind_of(entries)}"
        validator.error(path, TemplateIssue(message, "begin each entry with `- assert:`"))
        return []
    parsed = [_assertion(validator, entry, (*path, n)) for n, entry in enumerate(entries or ())]
    return [assertion for assertion in parsed if assertion]


def _assertion(validator: DocumentValidator, entry: Value, path: KeyPath) -> Assertion | None:
    is_map = isinstance(entry, dict)
    fields = entry if is_map else {"assert": entry}
    errors_before = len(validator.diagnostics)
    validator.only_keys(fields, path, "key of an assertion", ASSERTION_KEYS)
    if "assert" not in fields and len(validator.diagnostics) == errors_before:
        validator.error(
            path, TemplateIssue("this entry asserts nothing", "add `assert: EXPRESSION`")
        )
    for key in [key for key in ("name", "each", "where", "assert") if key in fields]:
        try:
            _check_field(key, fields[key])
        except TemplateIssue as issue:
            validator.error((*path, key), issue)
    if len(validator.diagnostics) > errors_before:
        return None
    return Assertion(
        fields["assert"],
        validator.document.locate((*path, "assert")),
        fields.get("name", ""),
        fields.get("each"),
        fields.get("where"),
        plain(fields.get("equals", True)),
    )


def _check_field(key: str, value: Value) -> None:
    if not isinstance(value, str):
        raise TemplateIssue(f"{key} must be a string, not {kind_of(value)}", "put it in quotes")
    if key == "each" and value not in _SUBJECTS:
        raise no_such("kind of item", value, _SUBJECTS)
    if key in ("where", "assert"):
        check_syntax(value)
