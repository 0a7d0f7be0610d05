"""Software deployments: documents in the format of the Heat API, indexed by server ID."""

import uuid
from collections.abc import Mapping

from stoker.guests import configs
from stoker.model.documents import Document, DocumentStore
from stoker.model.errors import NotFound, Refused
from stoker.model.values import Value

KIND = "software_deployment"
IN_PROGRESS, COMPLETE, FAILED = "IN_PROGRESS", "COMPLETE", "FAILED"
CANCELLED = "Deployment cancelled."
STANDARD_OUTPUTS = ("deploy_stdout", "deploy_stderr", "deploy_status_code")

_FIELDS: dict[str, type] = {
    "server_id": str,
    "config_id": str,
    "action": str,
    "status": str,
    "status_reason": str,
    "input_values": dict,
    "output_values": dict,
}
_LONGEST_SERVER_ID = 255


def create(
    documents: DocumentStore, fields: Mapping[str, Value], *, id: str | None = None
) -> Document:
    """Raises `Refused` for malformed fields, and `NotFound` for a config that does not exist."""
    given = _checked(documents, fields)
    if not given.keys() >= {"server_id", "config_id"}:
        raise Refused("a deployment needs a server_id and a config_id")
    if len(given["server_id"]) > _LONGEST_SERVER_ID:
        raise Refused(f"a server_id has at most {_LONGEST_SERVER_ID} characters")
    defaults = {"action": "INIT", "status": COMPLETE, "status_reason": "", "input_values": {}}
    body = {**defaults, "output_values": None, **given}
    return documents.put(KIND, id or str(uuid.uuid4()), body, given["server_id"])


def get(documents: DocumentStore, id: str) -> Document:
    return _require(documents.get(KIND, id), id)


def update(documents: DocumentStore, id: str, fields: Mapping[str, Value]) -> Document:
    """Change the fields that are given and not empty. The server cannot change."""
    given = _checked(documents, {**fields, "server_id": None})
    return _require(documents.change(KIND, id, lambda body: body | given), id)


def view(document: Document) -> dict[str, Value]:
    shown = {"id": document.id, **document.body}
    shown["creation_time"] = configs.timestamp(document.created_at)
    if document.updated_at:
        shown["updated_time"] = configs.timestamp(document.updated_at)
    return shown


def for_server(documents: DocumentStore, server_id: str) -> list[dict[str, Value]]:
    """The configs that a server's agent is to apply, in order."""
    listed = documents.list(KIND, server_id)
    stored_configs = (
        documents.get(configs.KIND, deployment.body["config_id"]) for deployment in listed
    )
    views = [configs.view(config) for config in stored_configs if config]
    return sorted(views, key=lambda config: config["name"] or "")


def delete_config(documents: DocumentStore, id: str) -> None:
    """For the API, which refuses to delete a config that a deployment uses."""
    configs.get(documents, id)
    if any(deployment.body["config_id"] == id for deployment in documents.list(KIND)):
        raise Refused(f"Software config with id {id} can not be deleted as it is referenced.")
    documents.delete(configs.KIND, id)


def is_open(body: Mapping[str, Value]) -> bool:
    """Whether a signal is accepted. A guest runs a config only once, even if cancelled."""
    return bool(body["status"] == IN_PROGRESS or body["status_reason"] == CANCELLED)


def record(documents: DocumentStore, id: str, details: Value) -> str | None:
    """Store a guest's signal, and return the reason for its event. None if it was not expected."""
    if not isinstance(details, dict | None):
        raise Refused("a deployment's signal must be a JSON object")
    deployment = get(documents, id).body
    if not is_open(deployment):
        return None
    result = _result(configs.get(documents, deployment["config_id"]).body["outputs"], details or {})

    def finish(body: dict[str, Value]) -> dict[str, Value]:
        if not is_open(body) or body["config_id"] != deployment["config_id"]:
            return body
        outputs = (body["output_values"] or {}) | result["output_values"]
        return body | result | {"output_values": outputs}

    documents.change(KIND, id, finish)
    return f"deployment {id} {'failed' if result['status'] == FAILED else 'succeeded'}"


def _result(declared: list[dict[str, Value]], details: Mapping[str, Value]) -> dict[str, Value]:
    given = [output for output in declared if output["name"] in details]
    errors = [
        f"{output['name']} : {details[output['name']]}"
        for output in given
        if output["error_output"]
    ]
    code = details.get("deploy_status_code")
    if code and str(code) != "0":
        exited = f"Deployment exited with non-zero status code: {code}"
        errors.insert(0, f"deploy_status_code : {exited}")
    names = [*(output["name"] for output in given), *STANDARD_OUTPUTS]
    return {
        "status": FAILED if errors else COMPLETE,
        "status_reason": ", ".join(errors) or "Outputs received",
        "output_values": {name: details.get(name) for name in names},
    }


def _checked(documents: DocumentStore, fields: Mapping[str, Value]) -> dict[str, Value]:
    given = {name: fields[name] for name in _FIELDS if fields.get(name)}
    for name, value in given.items():
        if not isinstance(value, _FIELDS[name]):
            wanted = "a string" if _FIELDS[name] is str else "a map"
            raise Refused(f"a deployment's {name} must be {wanted}")
    if "config_id" in given:
        configs.get(documents, given["config_id"])
    return given


def _require(document: Document | None, id: str) -> Document:
    if document is None:
        raise NotFound(f"Deployment with id {id} not found")
    return document
