"""Software configs: immutable documents in the format of the Heat API."""

import re
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime

from stoker.model.documents import Document, DocumentStore
from stoker.model.errors import NotFound, Refused
from stoker.model.values import Value

KIND = "software_config"
UNGROUPED = "Heat::Ungrouped"

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_VALUE_TYPES = ("String", "Number", "CommaDelimitedList", "Json", "Boolean")
_INPUT_KEYS = {"name", "description", "type", "default", "replace_on_change", "value"}
_OUTPUT_KEYS = {"name", "description", "type", "error_output"}


def create(
    documents: DocumentStore, fields: Mapping[str, Value], *, id: str | None = None, owner: str = ""
) -> Document:
    """Raises `Refused` if the fields are malformed. `owner` is the root stack's ID, if any."""
    return documents.put(KIND, id or str(uuid.uuid4()), body(fields), owner)


def get(documents: DocumentStore, id: str) -> Document:
    document = documents.get(KIND, id)
    if document is None:
        raise NotFound(f"Software config with id {id} not found")
    return document


def view(document: Document, *, detail: bool = True) -> dict[str, Value]:
    """A config as the API shows it, and as a guest finds it among its deployments."""
    shown = document.body if detail else {key: document.body[key] for key in ("name", "group")}
    return {"id": document.id, **shown, "creation_time": timestamp(document.created_at)}


def text(documents: DocumentStore, value: str) -> str:
    """The text of the config that has this ID, or else the value itself."""
    document = documents.get(KIND, value) if _UUID.fullmatch(value) else None
    if document is None:
        return value
    config = document.body["config"] or ""
    if not isinstance(config, str):
        raise Refused(
            f"the software config {document.body['name']} is structured, so it has no text",
            hint="Apply it with a deployment, or use OS::Heat::SoftwareConfig or CloudConfig.",
        )
    return config


def body(fields: Mapping[str, Value]) -> dict[str, Value]:
    for key in ("name", "group"):
        if not isinstance(fields.get(key), str | None):
            raise Refused(f"a software config's {key} must be a string")
    inputs = _declarations(fields.get("inputs"), "input", _INPUT_KEYS)
    outputs = _declarations(fields.get("outputs"), "output", _OUTPUT_KEYS)
    for declaration in inputs:
        if not declaration.get("replace_on_change"):
            declaration.pop("replace_on_change", None)
    return {
        "name": fields.get("name"),
        "group": fields.get("group"),
        "config": fields.get("config"),
        "inputs": inputs,
        "outputs": [{"error_output": False, **declaration} for declaration in outputs],
        "options": fields.get("options") or {},
    }


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _declarations(given: Value, noun: str, allowed: set[str]) -> list[dict[str, Value]]:
    if not isinstance(given, list | None):
        raise Refused(f"a software config's {noun}s must be a list")
    declared = []
    for declaration in given or []:
        if not isinstance(declaration, dict) or not isinstance(declaration.get("name"), str):
            raise Refused(f"each {noun} of a software config must be a map with a name")
        if unknown := declaration.keys() - allowed:
            raise Refused(
                f"the {noun} {declaration['name']} has an unknown key: {min(map(str, unknown))}"
            )
        # A null value is still a value: the guest's hooks expect the key.
        present = {
            key: item for key, item in declaration.items() if item is not None or key == "value"
        }
        if present.setdefault("type", "String") not in _VALUE_TYPES:
            raise Refused(f"the type of {noun} {declaration['name']} must be one of {_VALUE_TYPES}")
        declared.append(present)
    return declared
