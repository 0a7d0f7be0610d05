"""Detects maps that look like a function call but are plain data in this template version."""

import difflib
import functools

from stoker.model.values import Value
from stoker.template.invisible import without_invisible
from stoker.template.issues import TemplateIssue, quote
from stoker.template.versions import VERSIONS, TemplateVersion

_FUNCTIONS = frozenset(name for version in VERSIONS for name in version.function_names)
_PREFIXES = ("get", "str", "list", "map_", "Fn:", "fn:", "FN:")
_REPLACEMENTS = {
    "Fn::Base64": "the text itself",
    "Fn::FindInMap": "get_param with a path",
    "Fn::GetAZs": "a parameter",
    "Fn::GetAtt": "get_attr",
    "Fn::Join": "list_join",
    "Fn::MemberListToMap": "a json parameter",
    "Fn::Replace": "str_replace",
    "Fn::ResourceFacade": "resource_facade",
    "Fn::Select": "get_param or get_attr with a path",
    "Fn::Split": "str_split",
    "Ref": "get_param or get_resource",
}


def unavailable(name: str, version: TemplateVersion) -> TemplateIssue:
    """The issue for a function that only other versions have."""
    versions = [other for other in VERSIONS if name in other.function_names]
    same_dialect = [other for other in versions if other.dialect == version.dialect]
    if version.dialect.is_hot and name in _REPLACEMENTS:
        advice = f"use {_REPLACEMENTS[name]}"
    elif same_dialect:
        advice = f"set {same_dialect[0].key} to {same_dialect[0].date}"
        advice += " or later" * version.dialect.is_hot
    else:
        advice = f"it belongs to {'CloudFormation' if version.dialect.is_hot else 'HOT'} templates"
    return TemplateIssue(
        f"version {version.date} does not have this function", advice, certain=True
    )


def lookalike(name: str, arguments: Value, version: TemplateVersion) -> TemplateIssue | None:
    """The warning for a map whose only key is `name`, if the map was probably meant as a call."""
    if name in _FUNCTIONS:
        if not _has_call_arguments(name, arguments):
            return None
        issue = unavailable(name, version)
        issue.message += ", so it is taken as data"
        return issue
    name = without_invisible(name)
    if (name in _FUNCTIONS or name.startswith(_PREFIXES)) and (meant := _nearest(name, version)):
        advice = f"did you mean {quote(meant)}?"
        if name.startswith(f"{meant}:"):
            advice = "put a space after the colon"
        return TemplateIssue("there is no such function, so this is taken as data", advice)
    return None


def _has_call_arguments(name: str, arguments: Value) -> bool:
    """Check the arguments too, because names such as `filter` are also common keys in data."""
    if name == "repeat":
        return isinstance(arguments, dict) and "for_each" in arguments
    if name == "yaql":
        return isinstance(arguments, dict) and "expression" in arguments
    if name in ("filter", "contains", "digest", "if"):
        lengths = (2, 3) if name == "if" else (2,)
        if not isinstance(arguments, list) or len(arguments) not in lengths:
            return False
        return name in ("digest", "if") or isinstance(arguments[1], list | dict)
    return True


@functools.lru_cache(maxsize=1024)
def _nearest(name: str, version: TemplateVersion) -> str | None:
    names = {function.lower(): function for function in version.function_names}
    close = difflib.get_close_matches(name.lower().split(": ")[0][:40], names, n=1, cutoff=0.8)
    without_space = [function for function in names if name.startswith(f"{function}:")]
    return next((names[function] for function in without_space + close), None)
