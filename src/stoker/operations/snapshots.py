"""Creates and deletes the images and backups that hold the data of a stack's snapshots."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from stoker.engine.apply.actions import run_action
from stoker.engine.apply.operation import FailureLog
from stoker.engine.context import InstanceContext
from stoker.engine.identity import is_under
from stoker.engine.session import Session
from stoker.model.documents import Document, DocumentStore
from stoker.model.instance import Action, Instance, Status
from stoker.model.resource import ResourceType
from stoker.model.sweep import Swept
from stoker.model.values import Value

SNAPSHOT = "snapshot"


def copy_name(snapshot_id: str, physical_id: str | None) -> str:
    return f"snapshot-{snapshot_id}-of-{physical_id}"


def copy_names(documents: DocumentStore, stack_id: str) -> list[str]:
    return [
        copy_name(snapshot.id, physical_id)
        for snapshot in documents.list(SNAPSHOT, stack_id)
        for _, physical_id, _ in snapshot.body["copied"].values()
    ]


async def create(session: Session, snapshot_id: str, failure_log: FailureLog) -> None:
    """Copy the data of each resource that supports it. The snapshot's document exists already."""

    def record(section: str, path: str, value: Value) -> None:
        session.documents.change(
            SNAPSHOT, snapshot_id, lambda body: {**body, section: {**body[section], path: value}}
        )

    async def copy(ctx: InstanceContext) -> None:
        if type(ctx.type).snapshot is ResourceType.snapshot:
            return
        # Recorded first, so that an unfinished copy can still be found and deleted.
        instance = ctx.instance
        record("copied", ctx.path, [instance.kind, instance.physical_id, instance.region])
        if properties := await ctx.type.snapshot(ctx, copy_name(snapshot_id, instance.physical_id)):
            record("overrides", ctx.path, properties)

    await run_action(session, Action.SNAPSHOT, failure_log, copy)
    if failure_log.is_clean:
        reason = "Stack SNAPSHOT completed successfully"
        set_status(session.documents, snapshot_id, Status.COMPLETE, reason)


def set_status(documents: DocumentStore, snapshot_id: str, status: Status, reason: str) -> None:
    documents.change(
        SNAPSHOT,
        snapshot_id,
        lambda body: {**body, "status": status.value, "status_reason": reason},
    )


def planned_removals(session: Session) -> list[Swept]:
    """The stack's snapshots, as the plan of a delete lists them."""
    return [
        Swept(
            "stack snapshot",
            snapshot.id,
            snapshot.body["name"] or "",
            "it goes with the stack",
            loses_data=bool(snapshot.body["copied"]),
        )
        for snapshot in session.documents.list(SNAPSHOT, session.stack.id)
    ]


async def delete_all(session: Session, retain: Sequence[str]) -> None:
    for snapshot in session.documents.list(SNAPSHOT, session.stack.id):
        await delete(session, snapshot, retain)


async def delete(session: Session, snapshot: Document, retain: Sequence[str] = ()) -> None:
    """The copies of the resources to `retain` stay in the cloud."""

    async def delete_copy(path: str, kind: str, physical_id: str, region: str | None) -> None:
        if not any(is_under(path, retained) for retained in retain):
            original = Instance(f"copy {path}", path, kind, kind, physical_id=physical_id)
            ctx = InstanceContext(session, replace(original, region=region))
            await ctx.type.delete_snapshot(ctx, copy_name(snapshot.id, physical_id))

    copied = snapshot.body["copied"].items()
    await asyncio.gather(*(delete_copy(path, *original) for path, original in copied))
    session.documents.delete(SNAPSHOT, snapshot.id)
