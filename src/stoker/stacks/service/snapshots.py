"""Snapshots: a stack's inputs, and a copy of the data of each resource that can make one."""

import uuid
from dataclasses import replace

from stoker.cloud import Connection
from stoker.engine.context import InstanceContext
from stoker.engine.operation import Tally
from stoker.engine.session import Session
from stoker.engine.upkeep import act
from stoker.model.instance import Action, Status
from stoker.model.progress import Outcome
from stoker.model.resource import ResourceType
from stoker.model.shelf import Document, Shelf
from stoker.model.stack import Source
from stoker.model.values import Value
from stoker.stacks import snapshot_copies
from stoker.stacks.service import transfer
from stoker.stacks.service.credentials import Caller, Credentials
from stoker.stacks.service.errors import missing, unsupported
from stoker.stacks.service.orders import Order
from stoker.stacks.service.places import Place
from stoker.stacks.service.site import Site
from stoker.stacks.snapshot_copies import SNAPSHOT
from stoker.store import codec


def of(site: Site, place: Place) -> list[Document]:
    return site.store.shelf(place.project_id).list(SNAPSHOT, place.id)


def get(site: Site, place: Place, id: str) -> Document:
    document = site.store.shelf(place.project_id).get(SNAPSHOT, id)
    if document is None or document.owner != place.id:
        raise missing("Snapshot", id)
    return document


def begin(site: Site, place: Place, name: str | None, source: Source) -> Document:
    body = {
        "name": name,
        "status": Status.IN_PROGRESS.value,
        "status_reason": "",
        "data": transfer.export(site, place),
        "source": codec.encode(source),
        "copied": {},
        "overrides": {},
    }
    return site.store.shelf(place.project_id).put(SNAPSHOT, str(uuid.uuid4()), body, place.id)


async def take(session: Session, order: Order, tally: Tally) -> None:
    id = order.snapshot_id or ""

    def note(section: str, path: str, value: Value) -> None:
        session.shelf.change(SNAPSHOT, id, lambda it: {**it, section: {**it[section], path: value}})

    async def copy(ctx: InstanceContext) -> None:
        if type(ctx.type).snapshot is ResourceType.snapshot:
            return
        # Noted first, so that a copy which is only begun can still be found and deleted.
        instance = ctx.instance
        note("copied", ctx.path, [instance.kind, instance.physical_id, instance.region])
        if properties := await ctx.type.snapshot(
            ctx, snapshot_copies.copy_name(id, instance.physical_id)
        ):
            note("overrides", ctx.path, properties)

    await act(session, Action.SNAPSHOT, tally, copy)
    if tally.is_clean:
        _settle(session.shelf, id, Status.COMPLETE, "Stack SNAPSHOT completed successfully")


def conclude(shelf: Shelf, order: Order, outcome: Outcome) -> None:
    if not outcome.ok:
        _settle(shelf, order.snapshot_id or "", Status.FAILED, outcome.reason)


def status(site: Site, snapshot: Document) -> tuple[str, str]:
    """With its reason. One whose order was superseded will never be finished."""
    body = snapshot.body
    if body["status"] != Status.IN_PROGRESS:
        return body["status"], body["status_reason"]
    if any(each.snapshot_id == snapshot.id for each in site.orders.of(snapshot.owner)):
        return body["status"], ""
    latest = site.store.shelf(snapshot.project_id).get(SNAPSHOT, snapshot.id) or snapshot
    if latest.body["status"] != Status.IN_PROGRESS:
        return latest.body["status"], latest.body["status_reason"]
    return Status.FAILED.value, "Stack SNAPSHOT was interrupted"


def restoring_source(snapshot: Document) -> Source:
    if snapshot.body["status"] != Status.COMPLETE:
        raise unsupported("Restoring incomplete snapshot")
    source = codec.decode(Source, snapshot.body["source"])
    return replace(source, overrides=snapshot.body["overrides"])


def delete(site: Site, who: Caller | Credentials, place: Place, snapshot: Document) -> None:
    if status(site, snapshot)[0] == Status.IN_PROGRESS:
        raise unsupported("Deleting in-progress snapshot")

    async def work(cloud: Connection) -> None:
        await snapshot_copies.delete(site.workspace(cloud).session(place.stack, cloud), snapshot)

    site.with_cloud(who, work)


def _settle(shelf: Shelf, id: str, status: Status, reason: str) -> None:
    shelf.change(
        SNAPSHOT, id, lambda body: {**body, "status": status.value, "status_reason": reason}
    )
