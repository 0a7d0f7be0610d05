"""The images and backups that a stack's snapshots keep, which go when the stack does."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from stoker.engine.context import InstanceContext
from stoker.engine.identity import is_under
from stoker.engine.session import Session
from stoker.model.documents import Document, DocumentStore
from stoker.model.instance import Instance

SNAPSHOT = "snapshot"


def copy_name(snapshot_id: str, physical_id: str | None) -> str:
    return f"snapshot-{snapshot_id}-of-{physical_id}"


def copy_names(documents: DocumentStore, stack_id: str) -> list[str]:
    return [
        copy_name(snapshot.id, physical_id)
        for snapshot in documents.list(SNAPSHOT, stack_id)
        for _, physical_id, _ in snapshot.body["copied"].values()
    ]


async def delete_all(session: Session, retain: Sequence[str]) -> None:
    for snapshot in session.documents.list(SNAPSHOT, session.stack.id):
        await delete(session, snapshot, retain)


async def delete(session: Session, snapshot: Document, retain: Sequence[str] = ()) -> None:
    """The copies of the resources to `retain` stay in the cloud."""

    async def delete_copy(path: str, kind: str, physical_id: str, region: str | None) -> None:
        if not any(is_under(path, each) for each in retain):
            original = Instance(f"copy {path}", path, kind, kind, physical_id=physical_id)
            ctx = InstanceContext(session, replace(original, region=region))
            await ctx.type.delete_snapshot(ctx, copy_name(snapshot.id, physical_id))

    copied = snapshot.body["copied"].items()
    await asyncio.gather(*(delete_copy(path, *original) for path, original in copied))
    session.documents.delete(SNAPSHOT, snapshot.id)
