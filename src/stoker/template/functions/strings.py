"""Intrinsic functions that build or split strings."""

import hashlib
import json
import math
from urllib.parse import quote as percent_encode
from urllib.parse import urlencode, urlunsplit

from stoker.model.values import Unknown, Value
from stoker.template.functions.arguments import (
    Undecided,
    integer,
    items,
    known,
    mapping,
    named,
    positional,
    text,
    wholly_known,
    wrong_kind,
)
from stoker.template.issues import TemplateIssue, quote, suggest
from stoker.template.limits import Limits

_URL_TEXTS = ("scheme", "username", "password", "host", "path", "fragment")


def str_replace(
    arguments: Value,
    limits: Limits,
    *,
    as_json: bool = True,
    all_used: bool = False,
    none_empty: bool = False,
) -> str:
    form = "{template: TEXT, params: {PLACEHOLDER: VALUE}}"
    given = named(arguments, form, ("template", "params"))
    replacements = {}
    for key, value in mapping(given["params"], "params").items():
        if not text(key, "each placeholder"):
            raise TemplateIssue("a placeholder is empty", "remove it from params")
        if isinstance(value, dict | list) and not as_json:
            raise TemplateIssue(
                "a list or map cannot be put into text in this version",
                "use heat_template_version 2015-10-15 or later",
            )
        if none_empty and value in (None, "", [], {}):
            raise TemplateIssue(
                "a value is empty", "give it one, or use str_replace", detail=quote(key)
            )
        replacements[key] = value
    pieces, used = _split_at_placeholders(
        text(given["template"], "the template"), replacements, limits
    )
    if all_used and (unused := [key for key in replacements if key not in used]):
        raise TemplateIssue(
            "some params are not in the template",
            "remove them, or use str_replace",
            detail=", ".join(map(quote, unused)),
        )
    try:
        rendered = {key: _render(replacements[key]) for key in used}
    except Undecided as undecided:
        raise Undecided(undecided.unknown, start=pieces[0]) from None
    pieces[1::2] = [rendered[key] for key in pieces[1::2]]
    return _join("", pieces, limits)


def _split_at_placeholders(
    template: str, keys: dict[str, Value], limits: Limits
) -> tuple[list[str], list[str]]:
    """Split into alternating text and placeholders. Longer keys go first, and no text is matched
    twice.
    """
    pieces, used = [template], []
    for key in sorted(keys, key=lambda key: (-len(key), key)):
        if key not in template:
            continue
        limits.allow(values=len(pieces) // 2 + template.count(key))
        finer: list[str] = []
        for index, piece in enumerate(pieces):
            if index % 2 or key not in piece:
                finer.append(piece)
            else:
                for part in piece.split(key):
                    finer += (part, key)
                finer.pop()
        if len(finer) > len(pieces):
            used.append(key)
        pieces = finer
    return pieces, used


def _render(value: Value) -> str:
    if isinstance(value, dict | list):
        try:
            return json.dumps(wholly_known(value), sort_keys=True)
        except TypeError:
            raise TemplateIssue(
                "a map's keys are of several kinds", "make every key a string"
            ) from None
    return "" if value is None else str(known(value))


def _join(delimiter: str, parts: list[str], limits: Limits) -> str:
    limits.allow(text=sum(map(len, parts)) + len(delimiter) * len(parts))
    return delimiter.join(parts)


def _join_rendered(delimiter: str, parts: list[Value], limits: Limits) -> str:
    rendered: list[str] = []
    try:
        for part in parts:
            rendered.append(_render(part))
    except Undecided as undecided:
        start = _join(delimiter, rendered, limits) if rendered else undecided.unknown.start
        raise Undecided(undecided.unknown, start) from None
    return _join(delimiter, rendered, limits)


def cfn_replace(arguments: Value, limits: Limits) -> str:
    params, template = positional(arguments, "[{PLACEHOLDER: VALUE}, TEXT]", 2)
    return str_replace({"template": template, "params": params}, limits, as_json=False)


def join_strings(arguments: Value, limits: Limits) -> str:
    delimiter, parts = positional(arguments, "[DELIMITER, [TEXT, ...]]", 2)
    parts = [] if parts is None else items(parts, "what is joined")
    for part in parts:
        if not isinstance(part, str | Unknown | None):
            raise wrong_kind("each item", "a string", part)
    return _join_rendered(text(delimiter, "the delimiter"), parts, limits)


def join_lists(arguments: Value, limits: Limits) -> str:
    delimiter, *lists = positional(arguments, "[DELIMITER, [ITEM, ...], ...]", 2, math.inf)
    parts = [part for sublist in lists if sublist for part in items(sublist, "what is joined")]
    for part in parts:
        if isinstance(part, int | float):
            raise wrong_kind("each item", "a string, list or map", part)
    return _join_rendered(text(delimiter, "the delimiter"), parts, limits)


def _split(delimiter: Value, whole: Value, limits: Limits) -> list[str]:
    if delimiter is not None and not text(delimiter, "the delimiter"):
        raise TemplateIssue("the delimiter is empty", "give the text to split at")
    subject = text(whole, "what is split")
    limits.allow(values=subject.count(delimiter or " "))
    return subject.split(delimiter)


def str_split(arguments: Value, limits: Limits) -> Value:
    form = "[DELIMITER, TEXT] or [DELIMITER, TEXT, INDEX]"
    delimiter, whole, *rest = positional(arguments, form, 2, math.inf)
    if whole is None:
        return None
    parts = _split(delimiter, whole, limits)
    if not rest:
        return parts
    index = integer(rest[0], "the index")
    if not -len(parts) <= index < len(parts):
        raise TemplateIssue(
            "the index is past the last part",
            f"use 0 to {len(parts) - 1}",
            detail=str(index),
        )
    return parts[index]


def cfn_split(arguments: Value, limits: Limits) -> list[str]:
    delimiter, whole = positional(arguments, "[DELIMITER, TEXT]", 2)
    return _split(text(delimiter, "the delimiter"), whole, limits)


def base64(arguments: Value, limits: Limits) -> str:
    """Return the text unchanged, as Heat does: user data is encoded when it is sent."""
    if isinstance(arguments, Unknown):
        raise Undecided(arguments, arguments.start)
    return text(arguments, "the argument")


def digest(arguments: Value, limits: Limits) -> str:
    name, value = positional(arguments, "[ALGORITHM, TEXT]", 2)
    algorithm = text(name, "the algorithm").lower()
    available = sorted(
        candidate for candidate in hashlib.algorithms_available if "shake" not in candidate
    )
    if algorithm not in available:
        raise TemplateIssue(
            "there is no such algorithm", suggest(name, available), detail=quote(name)
        )
    try:
        content = text(value, "the value").encode("latin-1")
    except UnicodeEncodeError:
        raise TemplateIssue("the value is not all Latin-1", "remove the other characters") from None
    return hashlib.new(algorithm, content).hexdigest()


def make_url(arguments: Value, limits: Limits) -> str:
    form = "{scheme: ..., host: ..., path: ...}"
    given = named(arguments, form, (), (*_URL_TEXTS, "port", "query"))
    port = given.get("port")
    if "port" in given and not 0 < integer(port, "the port") <= 65535:
        raise TemplateIssue("the port is out of range", "use 1 to 65535", detail=quote(port))
    scheme, user, password, host, path, fragment = (
        text(given.get(key, ""), f"the {key}") for key in _URL_TEXTS
    )
    if ":" in scheme:
        raise TemplateIssue("the scheme holds a colon", "give its name alone, such as https")
    if host.startswith("[") and host.endswith("]"):
        host = host[1:-1]
    host = percent_encode(host, safe=":")
    authority = (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")
    if user or password:
        secret = ":" + percent_encode(password, safe="") if password else ""
        authority = f"{percent_encode(user, safe='')}{secret}@{authority}"
    query = urlencode(wholly_known(mapping(given.get("query", {}), "the query")))
    return urlunsplit(
        (
            scheme,
            authority,
            percent_encode(path),
            query.replace("%2F", "/"),
            percent_encode(fragment),
        )
    )
