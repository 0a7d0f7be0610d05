"""What a listener does with a guest's request, once `keys` has said whose it is."""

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


def metadata(documents: DocumentStore, physical_id: str) -> dict[str, Value] | None:
    """A server's or a handle's metadata. None if the template's `metadata` is all there is."""
    handle = documents.get(signals.KIND, physical_id)
    return signals.metadata(handle) if handle else servers.document(documents, physical_id)


def poll(documents: DocumentStore, physical_id: str) -> dict[str, Value] | None:
    """`metadata`, for the resource's own guest, which is then known to have its deployments."""
    found = metadata(documents, physical_id)
    if found and "deployments" in found:
        servers.record_fetch(documents, physical_id, found)
    return found


@dataclass(frozen=True, slots=True)
class ExpectedSignal:
    """A signal that has not come yet."""

    physical_id: str
    success: dict[str, Value]
    """What a guest for which all went well would give to `signal`."""


def awaited(documents: DocumentStore) -> list[ExpectedSignal]:
    """Everything that waits for a guest, so that a rehearsal can play the guests."""
    missing = [
        ExpectedSignal(handle.id, success)
        for handle in documents.list(signals.KIND)
        for success in _missing_signals(handle)
    ]
    for deployment in documents.list(deployments.KIND):
        if deployment.body["status"] == deployments.IN_PROGRESS:
            declared = configs.get(documents, deployment.body["config_id"]).body["outputs"]
            outputs = {each["name"]: _sample(each) for each in declared if not each["error_output"]}
            standard = {"deploy_stdout": "", "deploy_stderr": "", "deploy_status_code": 0}
            missing.append(ExpectedSignal(deployment.id, standard | outputs))
    return missing


def _missing_signals(handle: Document) -> list[dict[str, Value]]:
    have = handle.body["signals"]
    successes = sum(each["status"] == signals.SUCCESS for each in have.values())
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
