"""Moves the metadata values that look like secrets to hidden parameters."""

import re

from stoker.operations.from_cloud.draft import Draft, Parameter
from stoker.operations.from_cloud.names import slug

_PROPERTIES = ("metadata", "X-Container-Meta")
_SECRET_KEY = re.compile(
    r"pass(word|wd|phrase)|secret|token|credential|(^|[^a-z])(pass|pwd?)$"
    r"|(api|access|private|auth|encryption|license).?key",
    re.IGNORECASE,
)
_ABOUT_A_SECRET = re.compile(r"[^a-z](name|id|ref|file|path|ttl)$", re.IGNORECASE)
_SECRET_VALUE = re.compile(r"PRIVATE KEY-----|://[^\s/@:]*:[^\s/@]+@")
_FLAGS = ("", "true", "false", "yes", "no", "0", "1")
"""Hiding one of these would mask every equal value in the stack's output."""


def hide_secrets(draft: Draft) -> None:
    for name in _PROPERTIES:
        metadata = draft.properties.get(name, {})
        if hidden := {k: _parameter(draft, k, v) for k, v in metadata.items() if _is_secret(k, v)}:
            draft.properties[name] = metadata | hidden


def _is_secret(key: str, value: str) -> bool:
    if _SECRET_VALUE.search(value):
        return True
    has_secret_key = bool(_SECRET_KEY.search(key)) and not _ABOUT_A_SECRET.search(key)
    return has_secret_key and value.lower() not in _FLAGS


def _parameter(draft: Draft, key: str, value: str) -> Parameter:
    item = draft.item
    name = f"{slug(item.name) or item.kind}_{slug(key) or 'secret'}"
    return Parameter(name, f"A secret in a {item.kind}'s metadata", value, hidden=True)
