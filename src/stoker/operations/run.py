"""What every operation has in common: the stack's row, and what an earlier runner left behind."""

import asyncio
import re
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import replace

from stoker.cloud import Connection
from stoker.engine.apply.operation import FailureLog, run_operation
from stoker.engine.identity import new_id
from stoker.engine.session import Session
from stoker.model.clock import now
from stoker.model.errors import Refused
from stoker.model.instance import Action, Status
from stoker.model.progress import Observer, Outcome
from stoker.model.stack import Stack
from stoker.model.stack_writer import JournalEntry, StackWriter
from stoker.model.values import Value
from stoker.operations.pending import Target
from stoker.operations.stack_marks import with_mark
from stoker.operations.workspace import Workspace

_NAME = re.compile(r"[a-zA-Z][a-zA-Z0-9_.-]{0,254}")


def new_stack(cloud: Connection, name: str) -> Stack:
    if not _NAME.fullmatch(name):
        raise Refused(
            f"{name[:80]!r} cannot be the name of a stack.",
            hint="Start with a letter, and use at most 255 letters, digits, '_', '.' and '-'.",
        )
    id = str(uuid.UUID(new_id(), version=4))
    return Stack(id, name, cloud.project_id, cloud.region, created_at=now())


def target_of(cloud: Connection) -> Target:
    return Target(cloud.name, cloud.project_name, cloud.project_id, cloud.region)


async def run(
    workspace: Workspace,
    session: Session,
    writer: StackWriter,
    action: Action,
    work: Callable[[FailureLog], Awaitable[None]],
    *,
    timeout: float | None,
    observer: Observer | None = None,
    stop: asyncio.Event | None = None,
    record: dict[str, Value] | None = None,
) -> Outcome:
    cloud, stack = await workspace.connect(), session.stack
    stack.cloud, stack.project_name = cloud.name, cloud.project_name
    session.observer = Observer() if observer is None else observer
    _close_interrupted_operation(workspace, stack, writer)
    predecessors = _inherit_ghosts(workspace, session, cloud)

    async def after_handover(failure_log: FailureLog) -> None:
        # Only now are the ghosts on disk under their new stack.
        for entry in predecessors:
            writer.commit(entry)
        await with_mark(session, action, work, failure_log)

    unfenced, session.documents = (
        session.documents,
        workspace.store.documents(stack.project_id, fenced_by=writer),
    )
    try:
        return await run_operation(
            session, writer, action, after_handover, timeout=timeout, stop=stop, record=record
        )
    finally:
        session.documents = unfenced


def _close_interrupted_operation(workspace: Workspace, stack: Stack, writer: StackWriter) -> None:
    if stack.status is not Status.IN_PROGRESS:
        return
    for operation in workspace.store.operations(stack.id, limit=1):
        operation.status, operation.reason = Status.FAILED, "interrupted"
        writer.commit(JournalEntry(stack, operation=operation))


def _inherit_ghosts(
    workspace: Workspace, session: Session, cloud: Connection
) -> list[JournalEntry]:
    """Take over the unanswered requests of the deleted stack that last had this name."""
    earlier = [
        e for e in workspace.stacks_named(cloud, session.stack.name) if e.id != session.stack.id
    ]
    known = {each.mark for each in session.inventory.with_tombstones()}
    entries = []
    for stack in earlier[-1:]:
        tombstones = workspace.store.instances(stack.id) if stack.deleted_at else []
        for tombstone in tombstones:
            if tombstone.mark not in known:
                session.journal.save(replace(tombstone, uid=new_id()))
        if tombstones:
            entries.append(JournalEntry(stack, removed=[each.uid for each in tombstones]))
    return entries
