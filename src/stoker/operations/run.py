"""Runs any operation: records it, and takes over from an interrupted run or a deleted stack."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeAlias

from stoker.cloud import Connection
from stoker.engine.apply.operation import TIMED_OUT, FailureLog, note_interruption, run_operation
from stoker.engine.controls import Stopped
from stoker.engine.identity import new_id
from stoker.engine.inventory import Inventory
from stoker.engine.session import Session
from stoker.model.clock import now
from stoker.model.errors import Refused
from stoker.model.instance import Action, Status
from stoker.model.progress import Observer, Outcome
from stoker.model.resource import TypeCatalogue
from stoker.model.stack import NAME_ADVICE, STACK_NAME, Event, Operation, Stack, StackDetail
from stoker.model.stack_writer import JournalEntry, StackWriter
from stoker.model.values import Value
from stoker.operations.history.recording import Draft, RevisionWriter
from stoker.operations.pending import Target
from stoker.operations.stack_marks import with_mark
from stoker.operations.workspace import Workspace
from stoker.store import Store

__all__ = ["FailureLog", "Work", "new_stack", "record_failure", "run", "target_of"]

Work: TypeAlias = Callable[[FailureLog], Awaitable[None]]
"""The body of an operation. It reports each failure to the log that it is given."""


def new_stack(cloud: Connection, name: str) -> Stack:
    if not STACK_NAME.fullmatch(name):
        raise Refused(
            f"{name[:80]!r} cannot be the name of a stack.",
            hint=f"{NAME_ADVICE.capitalize()}.",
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
    work: Work,
    *,
    timeout: float | None,
    observer: Observer | None = None,
    stop: asyncio.Event | None = None,
    record: dict[str, Value] | None = None,
    draft: Draft | None = None,
) -> Outcome:
    """Run `work` as one recorded operation. `record` is stored with the operation.

    `draft` describes the revision, where the action and the connection's user do not.
    """
    cloud, stack = await workspace.connect(), session.stack
    draft = draft or Draft(action.lower())
    draft = replace(
        draft,
        author=draft.author or workspace.author,
        plan=session.plan,
        secrets=session.secrets,
        only_if_failed=action is Action.UPDATE and _changes_nothing(workspace.store, session),
    )
    recording = _recording(workspace.store, writer, action, draft)
    stack.cloud, stack.project_name = cloud.name, cloud.project_name
    session.observer = Observer() if observer is None else observer
    _close_interrupted_operation(workspace.store, stack, writer)
    predecessors = _inherit_tombstones(workspace, session, cloud)

    async def marked_work(failure_log: FailureLog) -> None:
        # The tombstones are now stored under this stack, so their old stack can drop them.
        for entry in predecessors:
            writer.commit(entry)
        try:
            await with_mark(session, action, work, failure_log)
        except Stopped:
            await _explain_failures(session, failure_log)
            raise
        await _explain_failures(session, failure_log)

    unfenced, session.documents = (
        session.documents,
        workspace.store.documents(stack.project_id, fenced_by=writer),
    )
    try:
        return await run_operation(
            session, recording, action, marked_work, timeout=timeout, stop=stop, record=record
        )
    finally:
        session.documents = unfenced


def record_failure(
    store: Store,
    catalogue: TypeCatalogue,
    writer: StackWriter,
    stack: Stack,
    detail: StackDetail,
    action: Action,
    reason: str,
    record: dict[str, Value],
    draft: Draft,
) -> Outcome:
    """Record an operation that could not begin, or could not continue."""
    moment = now()
    stored = store.stack(stack.id) or stack
    _close_interrupted_operation(store, stored, writer)
    stack.tags, stack.description = stored.tags, stored.description
    stack.action, stack.status, stack.reason = action, Status.FAILED, reason
    stack.updated_at = None if action is Action.CREATE else moment
    stack.revision += 1
    operation = Operation(new_id(), stack.id, action, moment, None, Status.FAILED, reason)
    operation.ended_at, operation.record = moment, record
    interrupted = note_interruption(Inventory(store.instances(stack.id), catalogue))
    event = Event(moment, "", action, Status.FAILED, reason, stack.id, about_stack=True)
    entry = JournalEntry(stack, True, detail, operation, interrupted, events=[event])
    _recording(store, writer, action, draft).commit(entry)
    return Outcome(stack.name, stack.state, reason)


def _recording(store: Store, writer: StackWriter, action: Action, draft: Draft) -> StackWriter:
    is_read_only = action in (Action.CHECK, Action.SNAPSHOT)
    return writer if is_read_only else RevisionWriter(store, writer, draft)


def _changes_nothing(store: Store, session: Session) -> bool:
    """Whether an update repeats the last one, as a pipeline's updates often do."""
    detail, stored = session.detail, store.stack(session.stack.id)
    if not session.plan or session.plan.has_changes or stored is None:
        return False
    is_same_stack = (stored.status, stored.tags) == (Status.COMPLETE, session.stack.tags)
    return is_same_stack and detail.source == detail.last_good == store.detail(stored.id).source


async def _explain_failures(session: Session, failure_log: FailureLog) -> None:
    """A run that was cancelled or handed over ends at once."""
    if failure_log.failures and session.controls.stopping in (None, TIMED_OUT):
        from stoker.operations.guest_failures import add_server_reports  # Slow to import.

        await add_server_reports(session, failure_log.failures)


def _close_interrupted_operation(store: Store, stack: Stack, writer: StackWriter) -> None:
    if stack.status is not Status.IN_PROGRESS:
        return
    for operation in store.operations(stack.id, limit=1):
        operation.status, operation.reason = Status.FAILED, "interrupted"
        writer.commit(JournalEntry(stack, operation=operation))


def _inherit_tombstones(
    workspace: Workspace, session: Session, cloud: Connection
) -> list[JournalEntry]:
    """Take over the unanswered requests of the deleted stack that last had this name."""
    same_name = workspace.stacks_named(cloud, session.stack.name)
    earlier = [stack for stack in same_name if stack.id != session.stack.id]
    known = {instance.mark for instance in session.inventory.with_tombstones()}
    entries = []
    for stack in earlier[-1:]:
        tombstones = workspace.store.instances(stack.id) if stack.deleted_at else []
        for tombstone in tombstones:
            if tombstone.mark not in known:
                session.journal.save(replace(tombstone, uid=new_id()))
        if tombstones:
            uids = [tombstone.uid for tombstone in tombstones]
            entries.append(JournalEntry(stack, removed=uids))
    return entries
