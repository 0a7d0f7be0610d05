"""Runs a stack's stored jobs, from the store alone. A worker calls only `run_stored`."""

import asyncio
import logging
from contextlib import AsyncExitStack
from dataclasses import replace

from stoker.cloud import Connection
from stoker.engine.session import Session
from stoker.guests.scaling import NoAction
from stoker.model.clock import now
from stoker.model.errors import LeaseLost, NotReady, StateError, StokerError
from stoker.model.instance import Action, Status
from stoker.model.progress import Outcome
from stoker.model.stack import Stack, StackDetail
from stoker.model.stack_writer import JournalEntry, StackWriter
from stoker.operations.history.recording import Draft
from stoker.operations.run import FailureLog, Work, record_failure, run
from stoker.operations.run_control import cancel_asks_for_rollback, polling
from stoker.operations.scale import signal_event
from stoker.service import abandon_data, job_handlers, snapshots, trusts
from stoker.service.app import ServiceApp, request_id
from stoker.service.jobs import WITHDRAWN, Job, source_digest, still_due

log = logging.getLogger(__name__)

_CLEANUP_SECONDS = 1
"""Shorter than a create waits for the stack's lock, which the clean-up between two jobs holds."""


async def run_stored(app: ServiceApp, stack_id: str, stop: asyncio.Event | None = None) -> None:
    """Carry out the stack's jobs until none is left. An extra call does no harm.

    Setting `stop` makes it return soon, leaving the work for the next call, as a crash would. It
    raises `StackBusy`, `StateError` or `NotReady` if it should be called again after a pause. It
    blocks on SQL and on planning, so give it an event loop of its own.
    """
    stop = stop or asyncio.Event()
    if not (jobs := app.jobs.unfinished(stack_id)):
        return
    # The last job cleans up after the unlock, so that a slow Keystone blocks no other request.
    async with AsyncExitStack() as cleanup:
        with app.store.lock(jobs[0].project_id, app.region, jobs[0].stack_name) as writer:
            while not stop.is_set() and (jobs := app.jobs.unfinished(stack_id)):
                job = still_due(jobs)[0]
                request_id.set(job.request_id)
                writer.verify()
                await _JobAttempt(app, writer, job, stop, cleanup).run(jobs)
                if app.jobs.unfinished(stack_id):
                    await cleanup.aclose()  # The next job has a connection of its own.


class _JobAttempt:
    """One attempt at one job. `cleanup` deletes its dropped trusts and closes its connection."""

    def __init__(
        self,
        app: ServiceApp,
        writer: StackWriter,
        job: Job,
        stop: asyncio.Event,
        cleanup: AsyncExitStack,
    ) -> None:
        self._app = app
        self._writer = writer
        self._jobs = app.jobs.under(writer)
        self._job = job
        self._stop = stop
        self._cleanup = cleanup
        self._has_ended = False
        self._last_operation = app.jobs.last_operation(job.stack_id)
        self._cloud: Connection | None = None
        self._seconds_left = job.accepted_at + job.timeout - now()

    async def run(self, jobs: list[Job]) -> None:
        app, job, last = self._app, self._job, self._last_operation
        stack = app.store.stack(job.stack_id)
        due = {queued.id for queued in still_due(jobs)}
        finished = [queued for queued in jobs if queued.id not in due]
        async with AsyncExitStack() as adoption_lock:
            if stack is None or stack.deleted_at or job.is_overtaken(last):
                finished.append(job)
            elif last and job.began(last) and last.ended_at:
                finished += self._conclude(last.status)
            elif outcome := await self._attempt(stack, adoption_lock):
                self._report(outcome)
                finished += self._conclude(stack.status)
            self._note_dropped_trusts(finished)
            for finished_job in finished:
                self._jobs.remove(finished_job)
        if finished:
            self._has_ended = True
            self._cleanup.push_async_callback(self._delete_dropped_trusts)

    async def _attempt(self, stack: Stack, adoption_lock: AsyncExitStack) -> Outcome | None:
        """Returns None if the work was handed over, or if there was nothing to do."""
        app, job = self._app, self._job
        if self._seconds_left <= 0:
            return self._fail(stack, "Timed out before it could be carried out")
        try:
            connected = app.connected(job.credentials, may_send=self._may_send)
            self._cloud = await self._cleanup.enter_async_context(connected)
        except NotReady:
            raise
        except StokerError as error:
            return self._fail(stack, f"Stoker can no longer act for its user: {error.message}")
        workspace = app.workspace(self._cloud)
        session = workspace.session(stack, self._cloud)
        try:
            if job.action is Action.ADOPT:
                await adoption_lock.enter_async_context(abandon_data.wait_to_adopt(app, stack))
            work = await self._prepare(session)
            if self._stop.is_set() or not self._reload_job():
                return None
            if job.brings_template:
                self._replace_trust(stack, session.detail)
            if job.brings_template or job.action is Action.ROLLBACK:
                session.detail.extras.pop(WITHDRAWN, None)
            outcome = await run(
                workspace,
                session,
                self._writer,
                job.action,
                self._watched(session, work),
                timeout=self._seconds_left,
                record={
                    "order": job.step,
                    "request_id": job.request_id,
                    "roles": sorted(self._cloud.roles),
                },
                draft=self._draft(),
            )
        except StateError:
            raise
        except NoAction as reason:
            log.info("not scaling: %s", reason.message, extra={"facts": {"stack_id": stack.id}})
            self._jobs.remove(job)
            return None
        except StokerError as error:
            return self._fail(stack, session.scrub(error.message))
        except Exception:
            log.exception("a bug stopped stack %s", stack.id)
            return self._fail(stack, f"Stoker met a bug. Its log has it under {job.request_id}.")
        return None if session.controls.handed_over else outcome

    async def _prepare(self, session: Session) -> Work:
        """A resize that is refused has changed nothing, so only its policy gets a failed event."""
        job, continuing = self._job, self._job.began(self._last_operation)
        try:
            return await job_handlers.prepare(self._app, session, job, continuing=continuing)
        except (StateError, NoAction):
            raise
        except StokerError as error:
            if continuing or not job.policy_id:
                raise
            reason = session.scrub(error.message)
            events = [
                signal_event(policy, Status.FAILED, reason)
                for policy in session.inventory.owners_of(job.policy_id)
            ]
            self._writer.commit(JournalEntry(session.stack, events=events))
            raise NoAction(reason) from None

    def _watched(self, session: Session, work: Work) -> Work:
        """Wrap the work, so that it stops if its job is cancelled or superseded."""

        async def watched(failure_log: FailureLog) -> None:
            self._stop_if_needed(session, due=True)
            try:
                with polling(
                    session, lambda: self._stop_if_needed(session, self._reload_job()), self._stop
                ):
                    await work(failure_log)
            finally:
                # `stoker cancel` sends a message, and does not know of the job.
                if (asked := cancel_asks_for_rollback(session)) is not None:
                    roll_back = asked and self._job.can_roll_back
                    self._jobs.amend(self._job, cancelled=True, roll_back=roll_back)
                    self._job = replace(self._job, cancelled=True, roll_back=roll_back)
                if self._job.is_withdrawn:
                    session.detail.extras[WITHDRAWN] = source_digest(session.detail.source)

        return watched

    def _stop_if_needed(self, session: Session, due: bool) -> None:
        if self._stop.is_set() or not due or not self._has_lock():
            session.controls.hand_over()
        elif self._job.cancelled:
            session.controls.stop("cancelled")

    def _may_send(self) -> bool:
        """Deleting a trust that nothing holds needs no lock."""
        return self._has_ended or self._has_lock()

    def _has_lock(self) -> bool:
        try:
            self._writer.verify()
        except LeaseLost:
            return False
        return True

    def _reload_job(self) -> bool:
        """Read the job again, to see a cancel. Returns False if it has been superseded."""
        due = still_due(self._app.jobs.unfinished(self._job.stack_id))
        if not due or due[0].id != self._job.id:
            return False
        self._job = due[0]
        return True

    def _conclude(self, status: Status) -> list[Job]:
        """Returns the job if it is finished, or nothing if it has become a rollback."""
        if not (self._reload_job() and status is Status.FAILED and self._job.roll_back):
            return [self._job]
        self._jobs.amend(
            self._job, action=Action.ROLLBACK, accepted_at=now(), roll_back=False, cancelled=False
        )
        return []

    def _fail(self, stack: Stack, reason: str) -> Outcome:
        """Record an operation that could not begin, or could not continue."""
        self._writer.verify()  # A runner that lost the lock cannot send, which is no failure.
        store, job = self._app.store, self._job
        detail = store.detail(stack.id)
        if job.action in (Action.CREATE, Action.ADOPT):  # Its template is already the stack's.
            self._replace_trust(stack, detail)
        record = {"order": job.step}
        source = self._app.jobs.payload(job).source if job.brings_template else None
        draft = replace(self._draft(), rejected_source=source)
        catalogue = self._app.catalogue
        return record_failure(
            store, catalogue, self._writer, stack, detail, job.action, reason, record, draft
        )

    def _draft(self) -> Draft:
        job = self._job
        if job.policy_id:
            return Draft("scale", "a signal to a scaling policy")
        is_abandon = job.abandon and job.action is Action.DELETE
        return Draft("abandon" if is_abandon else job.action.lower(), author=job.author)

    def _report(self, outcome: Outcome) -> None:
        job = self._job
        if job.action is Action.SNAPSHOT:
            snapshots.conclude(self._app.store.documents(job.project_id), job, outcome)
        facts = {"stack_id": job.stack_id, "project_id": job.project_id}
        facts |= {"state": outcome.state, "reason": outcome.reason}
        log.info("operation ended", extra={"facts": {**facts, "seconds": outcome.seconds}})
        for listener in self._app.on_outcome:
            listener(outcome)

    def _replace_trust(self, stack: Stack, detail: StackDetail) -> None:
        earlier, trust = trusts.stored_trust(detail), self._job.credentials.trust
        if earlier and earlier != trust:
            self._app.trust_intents.add(stack, earlier.user_id, earlier.id)
        trusts.store_trust(detail, trust)

    def _note_dropped_trusts(self, finished: list[Job]) -> None:
        """Record the trusts that will have no holder once these jobs are removed."""
        app, job = self._app, self._job
        stack = app.store.stack(job.stack_id) or app.unstored_stack(job)
        stored_trust = trusts.stored_trust(app.store.detail(job.stack_id))
        dropped = {
            trust.id: trust
            for finished_job in finished
            if (trust := finished_job.credentials.trust)
        }
        if stored_trust and stack.deleted_at:
            dropped[stored_trust.id] = stored_trust
        elif stored_trust:
            dropped.pop(stored_trust.id, None)
        for trust in dropped.values():
            app.trust_intents.add(stack, trust.user_id, trust.id)

    async def _delete_dropped_trusts(self) -> None:
        """A slow deletion is given up once another job waits for it."""
        app, job = self._app, self._job
        deletion = asyncio.create_task(
            trusts.delete_dropped(app, job.stack_id, self._cloud, job.credentials.trust)
        )
        try:
            while not (await asyncio.wait([deletion], timeout=_CLEANUP_SECONDS))[0]:
                if app.jobs.unfinished(job.stack_id):
                    return
            deletion.result()
        finally:
            deletion.cancel()
            await asyncio.wait([deletion])
