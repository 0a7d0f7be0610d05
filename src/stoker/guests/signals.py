"""Stores a wait handle's signals in one document, whichever transport they arrive by."""

import hashlib
import itertools
import json
from collections.abc import Mapping
from enum import StrEnum

from stoker.model.documents import Document, DocumentStore
from stoker.model.errors import NotFound, Refused
from stoker.model.values import Value

KIND = "wait_handle"
SUCCESS, FAILURE = "SUCCESS", "FAILURE"
MOST_SIGNALS = 10_000

_AWS_KEYS = {"Status": "status", "Reason": "reason", "Data": "data", "UniqueId": "id"}


class SignalFormat(StrEnum):
    NATIVE = "native"
    """Every key has a default."""
    SWIFT = "swift"
    """As native, but other keys are ignored, and a malformed signal fails the wait."""
    AWS = "aws"
    """Every key is capitalised, and required."""


def open_handle(
    documents: DocumentStore,
    id: str,
    reference: str,
    dialect: SignalFormat,
    route: Mapping[str, Value],
) -> None:
    """`route` holds the guests' `url`, without its secret, and the `swift` container, if any."""
    body = {
        "dialect": dialect.value,
        **route,
        "signals": {},
        "received": 0,
        "malformed": [],
        "collected": [],
        "conditions": {},
        "suspended": False,
    }
    documents.put(KIND, id, body, _digest(reference))


def find(documents: DocumentStore, reference: str) -> Document | None:
    """Find a handle by the value of a template's reference to it: an ID or a URL."""
    return next(iter(documents.list(KIND, _digest(reference))), None)


def record(documents: DocumentStore, id: str, details: Value) -> str:
    """Store a signal, and return the reason for its event. Raises `Refused` if it is malformed."""
    outcome: list[str | Refused] = []

    def add(handle: dict[str, Value]) -> dict[str, Value]:
        outcome[:] = [_add(handle, details)]
        return handle

    if documents.change(KIND, id, add) is None:
        raise NotFound(f"there is no wait handle {id}")
    if isinstance(outcome[0], Refused):
        raise outcome[0]
    return str(outcome[0])


def collect(documents: DocumentStore, id: str, uploads: Mapping[str, bytes]) -> None:
    """Store the signals that were uploaded to Swift. An upload's key prevents storing it twice."""

    def add(handle: dict[str, Value]) -> dict[str, Value]:
        for key, content in uploads.items():
            if key not in handle["collected"]:
                handle["collected"].append(key)
                _add(handle, parse(content))
        return handle

    documents.change(KIND, id, add)


def parse(content: bytes) -> Value:
    """A request's body: None if it is empty, and its text if it is not JSON."""
    # curl joins the empty --data-binary in `curl_cli` to the template's data with an ampersand.
    text = content.decode("utf-8-sig", "replace").removeprefix("&").strip()
    try:
        return json.loads(text) if text else None
    except (ValueError, RecursionError):
        return text


def metadata(handle: Document) -> dict[str, Value]:
    """The signals by ID, as the API shows a handle's metadata."""
    aws = handle.body["dialect"] == SignalFormat.AWS
    return {
        id: {key.capitalize() if aws else key: signal[key] for key in ("status", "reason", "data")}
        for id, signal in handle.body["signals"].items()
    }


def _add(handle: dict[str, Value], details: Value) -> str | Refused:
    if handle["suspended"]:
        return Refused("a suspended handle takes no signals")
    signals = handle["signals"]
    try:
        given = _checked(details, SignalFormat(handle["dialect"]))
    except Refused as refusal:
        handle["malformed"] = [*handle["malformed"][-9:], refusal.message]
        return refusal
    number = next(n for n in itertools.count(len(signals) + 1) if str(n) not in signals)
    id = str(given.get("id", number))
    if id not in signals and len(signals) >= MOST_SIGNALS:
        return Refused(f"a handle keeps at most {MOST_SIGNALS:,} signals")
    handle["received"] += 1
    named = id if handle["dialect"] == SignalFormat.SWIFT else number
    signals[id] = signal = {
        "status": given.get("status", SUCCESS),
        "reason": given.get("reason", f"Signal {named} received"),
        "data": given.get("data"),
        "serial": handle["received"],
    }
    return f"status:{signal['status']} reason:{signal['reason']}"


def _checked(details: Value, dialect: SignalFormat) -> dict[str, Value]:
    if not isinstance(details, dict | None):
        raise Refused("Metadata format invalid: a signal must be a JSON object")
    given: dict[str, Value] = details or {}
    if dialect == SignalFormat.AWS:
        if given.keys() != _AWS_KEYS.keys():
            raise Refused(f"Metadata format invalid: its keys must be {', '.join(_AWS_KEYS)}")
        given = {_AWS_KEYS[key]: value for key, value in given.items()}
    if dialect == SignalFormat.NATIVE and not given.keys() <= set(_AWS_KEYS.values()):
        raise Refused("Metadata format invalid: its keys may be status, reason, data and id")
    if given.get("status", SUCCESS) not in (SUCCESS, FAILURE):
        raise Refused(f"Metadata format invalid: its status must be {SUCCESS} or {FAILURE}")
    return given


def _digest(reference: str) -> str:
    """Hash the reference, which may hold a secret, because a document's owner is not encrypted."""
    return hashlib.sha256(reference.encode()).hexdigest()
