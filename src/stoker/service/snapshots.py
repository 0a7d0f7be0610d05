"""The API's snapshots. Each has a stack's inputs, and names the copies of its resources' data."""

import uuid
from dataclasses import replace

from stoker.cloud import Connection
from stoker.model.documents import Document, DocumentStore
from stoker.model.instance import Status
from stoker.model.progress import Outcome
from stoker.model.stack import Source
from stoker.operations import snapshots
from stoker.operations.snapshots import SNAPSHOT
from stoker.service import abandon_data
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller, Credentials
from stoker.service.errors import missing, unsupported
from stoker.service.jobs import Job
from stoker.service.stack_refs import StackRef
from stoker.store import codec


def list_all(app: ServiceApp, ref: StackRef) -> list[Document]:
    return app.store.documents(ref.project_id).list(SNAPSHOT, ref.id)


def get(app: ServiceApp, ref: StackRef, id: str) -> Document:
    document = app.store.documents(ref.project_id).get(SNAPSHOT, id)
    if document is None or document.owner != ref.id:
        raise missing("Snapshot", id)
    return document


def begin(app: ServiceApp, ref: StackRef, name: str | None, source: Source) -> Document:
    body = {
        "name": name,
        "status": Status.IN_PROGRESS.value,
        "status_reason": "",
        "data": abandon_data.export(app, ref),
        "source": codec.encode(source),
        "copied": {},
        "overrides": {},
    }
    return app.store.documents(ref.project_id).put(SNAPSHOT, str(uuid.uuid4()), body, ref.id)


def conclude(documents: DocumentStore, job: Job, outcome: Outcome) -> None:
    if not outcome.ok:
        snapshots.set_status(documents, job.snapshot_id or "", Status.FAILED, outcome.reason)


def status(app: ServiceApp, snapshot: Document) -> tuple[str, str]:
    """The status and its reason. A snapshot whose job was superseded counts as failed."""
    body = snapshot.body
    if body["status"] != Status.IN_PROGRESS:
        return body["status"], body["status_reason"]
    if any(job.snapshot_id == snapshot.id for job in app.jobs.unfinished(snapshot.owner)):
        return body["status"], ""
    latest = app.store.documents(snapshot.project_id).get(SNAPSHOT, snapshot.id) or snapshot
    if latest.body["status"] != Status.IN_PROGRESS:
        return latest.body["status"], latest.body["status_reason"]
    return Status.FAILED.value, "Stack SNAPSHOT was interrupted"


def restoring_source(snapshot: Document) -> Source:
    if snapshot.body["status"] != Status.COMPLETE:
        raise unsupported("Restoring incomplete snapshot")
    source = codec.decode(Source, snapshot.body["source"])
    return replace(source, overrides=snapshot.body["overrides"])


def delete(
    app: ServiceApp, credentials: Caller | Credentials, ref: StackRef, snapshot: Document
) -> None:
    if status(app, snapshot)[0] == Status.IN_PROGRESS:
        raise unsupported("Deleting in-progress snapshot")

    async def work(cloud: Connection) -> None:
        await snapshots.delete(app.workspace(cloud).session(ref.stack, cloud), snapshot)

    app.with_cloud(credentials, work)
