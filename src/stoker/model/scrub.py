"""Finds secrets in text that has no secret marks, such as a cloud's error, a URL or an ID."""

import base64
import html
import json
import re
import shlex
from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile
from urllib.parse import quote, quote_plus

from stoker.model.values import MASK, Secret, Value, leaves, secrets_in

# Anything shorter is masked only as a whole word, or it would match inside ordinary words.
_SHORTEST_FRAGMENT = 4
# From this length, a match is no coincidence even in another case, or with its end cut off.
_SHORTEST_DISTINCTIVE = 8
_FIELD_NAME = re.compile("[a-z_]+")
_ALPHANUMERIC = re.compile(f"[a-zA-Z0-9]{{1,{_SHORTEST_DISTINCTIVE}}}")
_ELLIPSES = ("...", "…")


def secret_texts(values: Iterable[Value]) -> set[str]:
    """The text of every marked value, and those keys of marked maps that are not field names."""
    texts: set[str] = set()
    for secret in secrets_in(list(values)):
        texts.update(
            str(leaf)
            for leaf in leaves(secret)
            if isinstance(leaf, str | int | float) and not isinstance(leaf, bool) and leaf != ""
        )
        texts.update(filter(is_distinctive, _keys(secret)))
    return texts


def is_distinctive(text: str) -> bool:
    """Whether the text is unlikely to be an ordinary word, such as `password` or `admin`."""
    return len(text) >= _SHORTEST_DISTINCTIVE and not _FIELD_NAME.fullmatch(text)


def scrub(text: str, secrets: Iterable[str]) -> str:
    lowered = text.lower()
    candidates = [secret for secret in secrets if _may_occur(secret, lowered)]
    for secret in sorted(candidates, key=len, reverse=True):
        if len(secret) < _SHORTEST_FRAGMENT:
            text = re.sub(rf"(?<![\w.-]){re.escape(secret)}(?![\w-]|\.\w)", MASK, text)
            continue
        for spelling in sorted(_spellings(secret), key=len, reverse=True):
            text = text.replace(spelling, MASK)
            if len(secret) >= _SHORTEST_DISTINCTIVE:
                text = _mask_shortened(_mask_in_any_case(text, spelling), spelling)
    return text


def scrub_value(value: Value, secrets: Collection[str]) -> Value:
    """Plain data, with secrets taken out of its strings and keys."""
    if isinstance(value, dict):
        return {_scrub_key(k, secrets): scrub_value(v, secrets) for k, v in value.items()}
    if isinstance(value, list):
        return [scrub_value(item, secrets) for item in value]
    return scrub(value, secrets) if isinstance(value, str) else value


def echoes(value: Value, secrets: Collection[str]) -> bool:
    """Whether a string in a value that came back from the cloud repeats any of these secrets."""
    texts = (leaf for leaf in leaves(value) if isinstance(leaf, str))
    return bool(secrets) and any(scrub(text, secrets) != text for text in texts)


def mark_echoes(value: Value, secrets: Collection[str]) -> Value:
    """A copy with a mark on each string that repeats a secret, and on each map whose key does."""
    if isinstance(value, dict):
        if any(_scrub_key(key, secrets) != key for key in value):
            return Secret(value)
        return {key: mark_echoes(item, secrets) for key, item in value.items()}
    if isinstance(value, list):
        return [mark_echoes(item, secrets) for item in value]
    return Secret(value) if isinstance(value, str) and scrub(value, secrets) != value else value


def has_secret_key(value: Value, secrets: Collection[str]) -> bool:
    """Whether a map key is secret. A server's addresses, for example, are keyed by network name."""
    return any(key in secrets for key in _keys(value))


def is_made_from(id: str, secrets: Collection[str]) -> bool:
    """Whether an ID is a secret, or has a secret as a part. URLs are chosen by the service."""
    if id in secrets:
        return True
    return "://" not in id and any(
        secret in id and re.search(rf"(?<![^:/=]){re.escape(secret)}(?![^:/=])", id)
        for secret in secrets
    )


def _keys(value: Value) -> Iterator[str]:
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            yield from (key for key in item if isinstance(key, str))
            pending.extend(item.values())
        elif isinstance(item, list):
            pending.extend(item)
        elif isinstance(item, Secret):
            pending.append(item.value)


def _scrub_key(key: Value, secrets: Collection[str]) -> Value:
    """A field such as `admin_state_up` does not repeat the password `admin`."""
    if not isinstance(key, str) or (_FIELD_NAME.fullmatch(key) and key not in secrets):
        return key
    return scrub(key, secrets)


def _may_occur(secret: str, lowered_text: str) -> bool:
    """A quick test: every spelling but base64 keeps a secret's letters and digits."""
    start = _ALPHANUMERIC.search(secret)
    if start is None or start[0].lower() in lowered_text:
        return True
    return _base64(secret[:6])[:4].lower() in lowered_text


def _spellings(secret: str) -> set[str]:
    """The forms that the secret takes when requests, services or Python quote it."""
    raw = secret.encode(errors="replace")
    in_json, in_url = json.dumps(secret)[1:-1], quote(raw, safe="")
    spellings = {
        secret,
        in_json,
        in_json.replace("/", "\\/"),
        json.dumps(in_json)[1:-1],
        json.dumps(secret, ensure_ascii=False)[1:-1],
        repr(secret)[1:-1],
        repr(secret + '"')[1:-2],  # Inside a longer string, which has both kinds of quote.
        repr(raw)[2:-1],
        in_url,
        quote(raw),
        quote_plus(raw),
        quote(in_url, safe=""),
        html.escape(secret),
        shlex.quote(f" {secret}")[2:-1],
        _base64(secret),
        secret.replace("/", "\N{DIVISION SLASH}"),  # As a sweep labels an object.
    }
    one_line = " ".join(secret.split())
    return spellings | {one_line} if len(one_line) >= _SHORTEST_FRAGMENT else spellings


def _base64(text: str) -> str:
    return base64.b64encode(text.encode(errors="replace")).decode()


def _mask_in_any_case(text: str, spelling: str) -> str:
    if spelling.lower() not in text.lower():
        return text
    return re.sub(re.escape(spelling), MASK, text, flags=re.IGNORECASE)


def _mask_shortened(text: str, spelling: str) -> str:
    """A message may quote only the start of a long value, and then an ellipsis."""
    beginning = spelling[:_SHORTEST_DISTINCTIVE]
    start = text.find(beginning)
    while start >= 0:
        pairs = zip(text[start : start + len(spelling)], spelling, strict=False)
        end = start + sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        if text.startswith(_ELLIPSES, end):
            text, end = text[:start] + MASK + text[end:], start + len(MASK)
        start = text.find(beginning, end)
    return text
