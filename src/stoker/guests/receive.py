"""Handles a guest's signal or metadata request, after `keys` has authenticated the guest."""

from dataclasses import dataclass

from stoker.guests import configs, deployments, servers, signals
from stoker.model.documents import Document, DocumentStore
from stoker.model.errors import NotFound
from stoker.model.values import Value


def signal(documents: DocumentStore, physical_id: str, details: Value) -> str | None:
    """Give a signal to a handle or a deployment, and return the reason for an event, if any.

    Raises `Refused` for a malformed signal, and `NotFound` for any other kind of resource.
    """
    if documents.get(signals.KIND, physical_id):
        return signals.record(documents, physical_id, details)
    if documents.get(deployments.KIND, physical_id):
        return deployments.record(documents, physical_id, details)
    raise NotFound(f"no wait handle or deployment has the ID {physical_id}")


def metadata(
    documents: DocumentStore, physical_id: str, *, after_signal: bool = False
) -> dict[str, Value] | None:
    """A server's or a handle's metadata. None if there is only the template's `metadata`.

    `after_signal` is for the reply to a signal, which has only the handle's newest signals.
    """
    handle = documents.get(signals.KIND, physical_id)
    if handle:
        return signals.metadata(
            documents, handle, signals.SIGNALS_IN_REPLY if after_signal else None
        )
    return servers.document(documents, physical_id)


def poll(documents: DocumentStore, physical_id: str) -> dict[str, Value] | None:
    """Return `metadata` to the resource's own guest, and record which deployments it fetched."""
    document = metadata(documents, physical_id)
    if document and "deployments" in document:
        servers.record_fetch(documents, physical_id, document)
    return document


@dataclass(frozen=True, slots=True)
class ExpectedSignal:
    """A signal that has not come yet."""

    physical_id: str
    success: dict[str, Value]
    """The details that a successful guest would pass to `signal`."""


def awaited(documents: DocumentStore) -> list[ExpectedSignal]:
    """List the signals that are still expected, so that a rehearsal can simulate the guests."""
    missing = [
        ExpectedSignal(handle.id, success)
        for handle in documents.list(signals.KIND)
        for success in _missing_signals(handle)
    ]
    for deployment in documents.list(deployments.KIND):
        if deployment.body["status"] == deployments.IN_PROGRESS:
            declared = configs.get(documents, deployment.body["config_id"]).body["outputs"]
            outputs = {
                output["name"]: _sample(output) for output in declared if not output["error_output"]
            }
            standard = {"deploy_stdout": "", "deploy_stderr": "", "deploy_status_code": 0}
            missing.append(ExpectedSignal(deployment.id, standard | outputs))
    return missing


def _missing_signals(handle: Document) -> list[dict[str, Value]]:
    successes = signals.counts(handle.body)[signals.SUCCESS]
    lacking = max(handle.body["conditions"].values(), default=0) - successes
    if handle.body["dialect"] != signals.SignalFormat.AWS:
        return [{"data": "played"} for _ in range(lacking)]
    first = handle.body["received"] + 1
    return [
        {"Status": signals.SUCCESS, "Reason": "played", "Data": "played", "UniqueId": f"guest-{n}"}
        for n in range(first, first + lacking)
    ]


def _sample(output: dict[str, Value]) -> Value:
    samples = {"Number": 1, "Boolean": True, "Json": {}, "CommaDelimitedList": []}
    return samples.get(output["type"], output["name"])
