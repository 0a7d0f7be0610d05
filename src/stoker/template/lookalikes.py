"""Maps that look like a function call but are plain data in this version, and what to say."""

import difflib
import functools

from stoker.model.values import Value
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
    """For a function of some other version."""
    having = [each for each in VERSIONS if name in each.function_names]
    same_dialect = [each for each in having if each.dialect == version.dialect]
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
    """Of a map's only key."""
    if name in _FUNCTIONS:
        if not _has_the_form(name, arguments):
            return None
        mistake = unavailable(name, version)
        mistake.message += ", so it is taken as data"
        return mistake
    if name.startswith(_PREFIXES) and (meant := _nearest(name, version)):
        advice = f"did you mean {quote(meant)}?"
        if name.startswith(f"{meant}:"):
            advice = "put a space after the colon"
        return TemplateIssue("there is no such function, so this is taken as data", advice)
    return None


def _has_the_form(name: str, arguments: Value) -> bool:
    """Some functions are named by everyday words, which data has as keys too."""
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
    names = {each.lower(): each for each in version.function_names}
    close = difflib.get_close_matches(name.lower().split(": ")[0][:40], names, n=1, cutoff=0.8)
    glued = [each for each in names if name.startswith(f"{each}:")]
    return next((names[each] for each in glued + close), None)
