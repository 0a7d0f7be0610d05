"""Extracts the error type and message from an error reply. Each service wraps them differently."""

import html
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from stoker.model.cloud import Reply

_MESSAGE_KEYS = ("message", "faultstring", "description", "error_message", "detail", "title")
_MARKUP = re.compile(
    r"<(head|style|script)\b.*?</\1>|<!doctype[^>]*>"
    r"|</?(html|body|h\d|p|br|hr|center|address|a|div|span|pre|title)\b[^>]*>",
    re.DOTALL | re.IGNORECASE,
)
_MOST_READ = 8192
AUTH_RECEIPT = "AuthReceipt"
"""The error type that Stoker gives to Keystone's request for more authentication methods."""


@dataclass(frozen=True, slots=True)
class ErrorBody:
    type: str
    message: str
    structured: bool
    """Whether the body was JSON. Any other body may come from a proxy."""

    @classmethod
    def of(cls, reply: Reply) -> "ErrorBody":
        if "openstack-auth-receipt" in reply.headers:
            with suppress(KeyError, TypeError):
                rules = ", or ".join(map(" and ".join, reply.json["required_auth_methods"]))
                message = f"the user needs a second factor: {rules or 'this method is not allowed'}"
                return cls(AUTH_RECEIPT, _plain(message), structured=True)
        if parsed := _unwrap(reply.json):
            return cls(parsed[0], _plain(parsed[1]), structured=True)
        return cls("", _plain(reply.body[:_MOST_READ].decode(errors="replace")), structured=False)


def _unwrap(body: Any, wrapper: str = "") -> tuple[str, str] | None:
    if isinstance(body, str) and wrapper:
        with suppress(ValueError):  # Ironic puts JSON in a string.
            return _unwrap(json.loads(body), wrapper) or (wrapper, body)
        return wrapper, body
    if isinstance(body, list):
        return _unwrap(body[0], wrapper) if body else None
    if not isinstance(body, dict):
        return None
    # Designate lists the faults of a body one level further down.
    for key in ("NeutronError", "error", "errors", "error_message"):
        if isinstance(body.get(key), dict | list) and (parsed := _unwrap(body[key], key)):
            return str(body.get("type") or parsed[0]), parsed[1]
    error_type = str(body.get("type") or body.get("faultcode") or wrapper)
    for key in _MESSAGE_KEYS:
        if body.get(key) and isinstance(body[key], str):
            nested = _unwrap(body[key], key) if key == "error_message" else None
            return nested or (error_type, body[key])
    if len(body) == 1:  # Nova and Cinder: {"itemNotFound": {...}}
        [(key, inner)] = body.items()
        return _unwrap(inner, key)
    return (error_type, error_type) if "type" in body else None


def _plain(text: str) -> str:
    """Reduce text to one line, without markup or control characters."""
    words = html.unescape(_MARKUP.sub(" ", text[:_MOST_READ])).split()
    return "".join(filter(str.isprintable, " ".join(words)))
