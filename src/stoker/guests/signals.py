"""Stores a wait handle's signals, whichever transport they arrive by.

Each signal is a part of the handle's document, so storing one does not rewrite the others. The
body counts them by status. A handle from an older state has its signals in the body, under
`signals`, until its next signal moves them.
"""

import hashlib
import itertools
import json
from collections import Counter
from collections.abc import Mapping
from enum import StrEnum

from stoker.model.documents import Document, DocumentStore, Parts
from stoker.model.errors import NotFound, Refused
from stoker.model.values import Value

KIND = "wait_handle"
SUCCESS, FAILURE = "SUCCESS", "FAILURE"
MOST_SIGNALS = 10_000
SIGNALS_IN_REPLY = 10
"""A reply that repeated every earlier signal, as Heat's does, would make N signals cost N²."""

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
        "counts": {},
        "received": 0,
        "malformed": [],
        "collected": [],
        "conditions": {},
        "suspended": False,
    }
    if documents.get(KIND, id):
        documents.delete(KIND, id)  # An earlier attempt's signals would not match the new counts.
    documents.put(KIND, id, body, _digest(reference))


def find(documents: DocumentStore, reference: str) -> Document | None:
    """Find a handle by the value of a template's reference to it: an ID or a URL."""
    return next(iter(documents.list(KIND, _digest(reference))), None)


def record(documents: DocumentStore, id: str, details: Value) -> str:
    """Store a signal, and return the reason for its event. Raises `Refused` if it is malformed."""
    outcome: list[str | Refused] = []

    def add(handle: dict[str, Value], parts: Parts) -> dict[str, Value]:
        outcome[:] = [_add(handle, parts, details)]
        return handle

    if documents.change_with_parts(KIND, id, add) is None:
        raise NotFound(f"there is no wait handle {id}")
    if isinstance(outcome[0], Refused):
        raise outcome[0]
    return str(outcome[0])


def collect(documents: DocumentStore, id: str, uploads: Mapping[str, bytes]) -> None:
    """Store the signals that were uploaded to Swift. An upload's key prevents storing it twice."""

    def add(handle: dict[str, Value], parts: Parts) -> dict[str, Value]:
        for key, content in uploads.items():
            if key not in handle["collected"]:
                handle["collected"].append(key)
                _add(handle, parts, parse(content))
        return handle

    documents.change_with_parts(KIND, id, add)


def remove_condition(documents: DocumentStore, id: str, mark: str) -> None:
    """A later condition starts with no signals, but this condition's replacement keeps them."""

    def remove(handle: dict[str, Value], parts: Parts) -> dict[str, Value]:
        handle["conditions"].pop(mark, None)
        if handle["conditions"]:
            return handle
        parts.clear()
        return handle | {"signals": {}, "counts": {}, "malformed": []}

    documents.change_with_parts(KIND, id, remove)


def counts(handle: Mapping[str, Value]) -> Counter[str]:
    """The number of signals with each status, from a handle's body."""
    in_body = Counter(signal["status"] for signal in handle["signals"].values())
    return in_body + Counter(handle.get("counts", {}))


def read_all(
    documents: DocumentStore, handle: Document, newest: int | None = None
) -> dict[str, Value]:
    """The signals by ID, oldest first. Some may have arrived since `handle` was read."""
    return {**handle.body["signals"], **documents.parts(KIND, handle.id, newest)}


def parse(content: bytes) -> Value:
    """A request's body: None if it is empty, and its text if it is not JSON."""
    # curl joins the empty --data-binary in `curl_cli` to the template's data with an ampersand.
    text = content.decode("utf-8-sig", "replace").removeprefix("&").strip()
    try:
        return json.loads(text) if text else None
    except (ValueError, RecursionError):
        return text


def metadata(
    documents: DocumentStore, handle: Document, newest: int | None = None
) -> dict[str, Value]:
    """The signals by ID, or the `newest` of them, as the API shows a handle's metadata."""
    aws = handle.body["dialect"] == SignalFormat.AWS
    return {
        id: {key.capitalize() if aws else key: signal[key] for key in ("status", "reason", "data")}
        for id, signal in read_all(documents, handle, newest).items()
    }


def _add(handle: dict[str, Value], parts: Parts, details: Value) -> str | Refused:
    if handle["suspended"]:
        return Refused("a suspended handle takes no signals")
    try:
        given = _checked(details, SignalFormat(handle["dialect"]))
    except Refused as refusal:
        handle["malformed"] = [*handle["malformed"][-9:], refusal.message]
        return refusal
    by_status = handle["counts"] = dict(counts(handle))
    for id, signal in handle["signals"].items():
        parts.put(id, signal)
    handle["signals"], total = {}, sum(by_status.values())
    number = next(n for n in itertools.count(total + 1) if "id" in given or not parts.get(str(n)))
    id = str(given.get("id", number))
    if earlier := parts.get(id):
        by_status[earlier["status"]] -= 1
    elif total >= MOST_SIGNALS:
        return Refused(f"a handle keeps at most {MOST_SIGNALS:,} signals")
    handle["received"] += 1
    named = id if handle["dialect"] == SignalFormat.SWIFT else number
    signal = {
        "status": given.get("status", SUCCESS),
        "reason": given.get("reason", f"Signal {named} received"),
        "data": given.get("data"),
        "serial": handle["received"],
    }
    parts.put(id, signal)
    by_status[signal["status"]] = by_status.get(signal["status"], 0) + 1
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
