"""Runs one operation: records it, watches its deadline and inbox, and sets the final status."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import asdict
from typing import Any

from stoker.engine.apply.orphans import expire_unconfirmed_writes, remove_orphans
from stoker.engine.controls import Stopped
from stoker.engine.identity import ancestors, new_id
from stoker.engine.inventory import Inventory
from stoker.engine.session import Session
from stoker.engine.tree import END, START, Key
from stoker.engine.walker import Walker
from stoker.engine.work import explain
from stoker.model.clock import now
from stoker.model.diagnostics import Position
from stoker.model.errors import Blocked, Blocker, ResourceFailed, StateError, StokerError
from stoker.model.instance import Action, Instance, Status
from stoker.model.masking import mask_blocker
from stoker.model.progress import Failure, Outcome
from stoker.model.stack import Event, Operation
from stoker.model.stack_writer import StackWriter
from stoker.model.values import Value
from stoker.template.source_files import SourceFiles

_INBOX_SECONDS = 0.5
TIMED_OUT = "timed out"


class FailureLog:
    """The failures and skipped resources of one operation."""

    def __init__(self, session: Session) -> None:
        self.failures: list[Failure] = []
        self.skipped: list[str] = []
        self._session = session

    @property
    def is_clean(self) -> bool:
        return not (self.failures or self.skipped or self._session.controls.stopping)

    def add(self, path: str, error: BaseException, position: str = "") -> None:
        if isinstance(error, StateError):
            raise error
        message, blockers = explain(self._session, error), tuple[Blocker, ...]()
        hint = (
            self._session.scrub(error.hint)
            if isinstance(error, StokerError) and error.hint
            else None
        )
        if isinstance(error, Blocked):
            secrets = self._session.secrets_in_project()
            masked = Blocked([mask_blocker(blocker, secrets) for blocker in error.blockers])
            hint, blockers = masked.hint, tuple(masked.blockers)
        self.failures.append(Failure(path, message, hint, position, type(error).__name__, blockers))

    def add_walk(self, walker: Walker[Key], subject: Callable[[Key], Instance | None]) -> None:
        """Add a walk's errors and unstarted resources. `subject` gives each vertex's instance."""
        for key, error in walker.errors.items():
            instance = subject(key) if key[0] in (START, END) else None
            path, position = (instance.path, instance.position) if instance else (key[1], "")
            if not isinstance(error, asyncio.CancelledError | Stopped):
                self.add(path, error, position)
            elif self._session.controls.stopping == TIMED_OUT and instance and instance.reason:
                hint = "Run it again to continue, with a longer --timeout if the cloud is slow."
                self.failures.append(Failure(path, instance.reason, hint, position, "TimedOut"))
        unstarted = (subject(key) for key in walker.unstarted if key[0] == START)
        self.skipped += [instance.path for instance in unstarted if instance]
        for path in self.skipped:
            self._session.observer.waiting(path, None)


async def run_operation(
    session: Session,
    writer: StackWriter,
    action: Action,
    work: Callable[[FailureLog], Awaitable[None]],
    *,
    timeout: float | None = None,
    stop: asyncio.Event | None = None,
    record: dict[str, Value] | None = None,
) -> Outcome:
    """Run `work` as one recorded operation. State errors are raised; others are in the outcome."""
    started, failure_log = now(), FailureLog(session)
    deadline = started + timeout if timeout else None
    operation = Operation(new_id(), session.stack.id, action, started, deadline)
    operation.record = dict(record or {})
    session.writer = writer
    session.journal.open(writer, on_failure=lambda: session.controls.stop("lost its state"))
    watchers: list[asyncio.Task[None]] = []
    try:
        _begin(session, writer, operation)
        await session.journal.flush()
        inbox = _Inbox(session, writer)
        watchers = [
            asyncio.create_task(watcher) for watcher in _watchers(session, inbox, timeout, stop)
        ]
        await _run_and_remove_orphans(session, work, failure_log)
        inbox.read()
        if not session.controls.handed_over:
            _finish(session, operation, failure_log)
        await session.journal.flush()
    finally:
        for watcher in watchers:
            watcher.cancel()
        session.controls.close()
        session.journal.close()
        session.writer = None
    stack, cancelled = session.stack, session.controls.stopping == "cancelled"
    return Outcome(
        stack.name, stack.state, stack.reason, failure_log.failures, failure_log.skipped, cancelled,
        now() - started,
    )  # fmt: skip


def _begin(session: Session, writer: StackWriter, operation: Operation) -> None:
    stack = session.stack
    for message in writer.inbox(stack.id):
        session.journal.consume(message.sequence)  # It was sent to an earlier runner.
    for instance in note_interruption(session.inventory):
        session.journal.save(instance)
    session.memos.clear()
    stack.revision += 1
    stack.updated_at = None if operation.action is Action.CREATE else operation.started_at
    _set_stack_status(session, operation, Status.IN_PROGRESS, f"Stack {operation.action} started")


def note_interruption(inventory: Inventory) -> list[Instance]:
    """Fail and return a dead runner's unfinished instances. Their writes may still take effect."""
    interrupted = [
        instance
        for instance in inventory
        if instance.status is Status.IN_PROGRESS or instance.paused_at
    ]
    for instance in interrupted:
        instance.paused_at = None
        if instance.status is Status.IN_PROGRESS:
            instance.status, instance.reason = Status.FAILED, f"{instance.action} was interrupted"
            if not instance.is_scope and instance.physical_id:
                inventory.note_unconfirmed_write(instance)
    return interrupted


async def _run_and_remove_orphans(
    session: Session, work: Callable[[FailureLog], Awaitable[None]], failure_log: FailureLog
) -> None:
    looked_at = now()
    try:
        await remove_orphans(session)
        await work(failure_log)
        if not session.controls.stopping:
            await remove_orphans(session)
    except Stopped:
        return
    except StokerError as error:
        failure_log.add("", error)
    if failure_log.is_clean:
        expire_unconfirmed_writes(session, looked_at)


class _Inbox:
    def __init__(self, session: Session, writer: StackWriter) -> None:
        self._session = session
        self._writer = writer
        self._seen: set[int] = set()

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_INBOX_SECONDS)
            self.read(running=True)

    def read(self, *, running: bool = False) -> None:
        """Record signals as events. Cancels and cleared hooks apply only while `running`."""
        session = self._session
        try:
            if running and not self._writer.may_have_messages(session.stack.id):
                return
            messages = self._writer.inbox(session.stack.id)
        except StateError:
            return  # If the error persists, the next commit reports it.
        for message in messages:
            if message.sequence in self._seen:
                continue
            if running and message.kind == "cancel":
                # It stays stored until the run ends, so the service sees that a rollback is due.
                session.controls.receive(message)
                continue
            self._seen.add(message.sequence)
            session.journal.consume(message.sequence)
            if message.kind == "signal":
                self._record_signal(**message.body)
            elif running:
                session.controls.receive(message)

    def _record_signal(self, physical_id: str, reason: str) -> None:
        session, state = self._session, (Action.SIGNAL, Status.COMPLETE)
        for owner in session.inventory.owners_of(physical_id)[:1]:
            text = session.scrub(f"Signal: {reason}")
            session.emit_event(Event(now(), owner.path, *state, text, physical_id, owner.type))


def _watchers(
    session: Session, inbox: _Inbox, timeout: float | None, stop: asyncio.Event | None
) -> list[Coroutine[Any, Any, None]]:
    async def stop_after(trigger: Callable[[], Awaitable[object]], why: str) -> None:
        await trigger()
        session.controls.stop(why)

    watchers = [inbox.watch()]
    if timeout:
        watchers.append(stop_after(lambda: asyncio.sleep(timeout), TIMED_OUT))
    if stop:
        watchers.append(stop_after(stop.wait, "cancelled"))
    return watchers


def _finish(session: Session, operation: Operation, failure_log: FailureLog) -> None:
    action = operation.action
    operation.ended_at = now()
    operation.record["timeline"] = session.timeline
    if failure_log.is_clean:
        if action is Action.DELETE:
            session.stack.deleted_at = operation.ended_at
        _set_stack_status(
            session, operation, Status.COMPLETE, f"Stack {action} completed successfully"
        )
        return
    stopped = f"Stack {action} {session.controls.stopping or 'did not finish'}"
    causes: dict[str, str] = {}
    for failure in failure_log.failures:
        for scope in ["", *ancestors(failure.resource)]:
            causes.setdefault(scope, _reason(session.inventory, action, failure, scope))
    for instance in session.inventory:
        if instance.is_scope and instance.status is Status.IN_PROGRESS:
            reason = causes.get(instance.path, stopped)
            session.transition(instance, instance.action, Status.FAILED, reason)
    operation.record["failures"] = _failure_records(session, failure_log.failures)
    reason = causes.get("", stopped)
    if session.controls.stopping == TIMED_OUT:
        reason = f"Timed out: {reason}"
    _set_stack_status(session, operation, Status.FAILED, reason)


def _failure_records(session: Session, failures: list[Failure]) -> list[dict[str, Value]]:
    """Each record has its template line, because a rollback replaces the stored template."""
    source = session.detail.source
    files = SourceFiles(source) if source else None
    records = []
    for failure in failures:
        position = Position.parse(failure.position)
        line = files.line_at(position) if files and position else ""
        records.append(asdict(failure) | {"source_line": session.scrub(line)})
    return records


def _reason(inventory: Inventory, action: Action, failure: Failure, scope: str) -> str:
    """The status reason in Heat's format, which clients match."""
    if not failure.resource:
        return failure.message
    names = failure.resource.removeprefix(f"{scope}/").split("/")
    updated = ""
    paths = [*reversed(ancestors(failure.resource)), failure.resource]
    for depth, path in enumerate(paths[-len(names) :] if action is Action.UPDATE else ()):
        if (instance := inventory.current(path)) and not instance.was_created:
            outer, names, action = names[:depth], names[depth:], Action.CREATE
            updated = "".join(f"Resource UPDATE failed: resources.{name}: " for name in outer)
            break
    where = ".".join(f"resources.{name}" for name in names)
    error = "ResourceInError" if failure.error == ResourceFailed.__name__ else failure.error
    reason = f"{updated}Resource {action} failed: {error}: {where}: {failure.message}"
    return "\n".join([reason, *(server.summary for server in failure.servers)])


def _set_stack_status(session: Session, operation: Operation, status: Status, reason: str) -> None:
    stack = session.stack
    stack.action, stack.status, stack.reason = operation.action, status, reason
    operation.status, operation.reason = status, reason
    session.journal.save_stack(operation)
    session.emit_event(Event(now(), "", stack.action, status, reason, stack.id, about_stack=True))
