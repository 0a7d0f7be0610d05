"""Tracks one action on one instance: its status, its lock, its waits and its retries."""

import asyncio
import logging
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext

from stoker.engine.context import InstanceContext
from stoker.engine.controls import Stopped
from stoker.engine.session import Session
from stoker.model.activity import Activity, activity
from stoker.model.clock import backoff, now
from stoker.model.errors import Blocked, StokerError, Unsure
from stoker.model.instance import Action, Instance, Status
from stoker.model.scrub import scrub
from stoker.model.shell import shell_command
from stoker.model.values import has_secret

log = logging.getLogger(__name__)

_MAX_UNSURE_ATTEMPTS = 5
_MAX_WAITS_KEPT = 20


class Work(Activity):
    """Receives the reports of one action, and commits the journal before each cloud write."""

    def __init__(self, ctx: InstanceContext) -> None:
        task = asyncio.current_task()
        assert task
        self.ctx = ctx
        self.awaited = ""
        self.retries: list[tuple[float, str]] = []
        self.waits: dict[str, float] = {}
        """The time at which each wait began, by its description."""
        self._task = task
        self._session = ctx.session
        self._in_flight = False

    def waiting(self, what: str) -> None:
        self._answered()
        if has_secret(self.ctx.instance.properties) or self.ctx.instance.secret_external_id:
            what = self._session.scrub(what)
        self.awaited = what
        if len(self.waits) < _MAX_WAITS_KEPT:
            self.waits.setdefault(what, now())
        self._session.observer.waiting(self.ctx.path, what)

    def retrying(self, why: str) -> None:
        self._answered()
        why = self._session.scrub(why)
        self.retries.append((now(), why))
        self._session.observer.retrying(self.ctx.path, why)

    def unanswered(self) -> None:
        self.ctx.unanswered_writes += 1
        self._session.inventory.note_unconfirmed_write(self.ctx.instance)

    async def before_write(self) -> None:
        session = self._session
        assert session.writer, "a resource type wrote to the cloud while it was only asked to read"
        session.controls.check()
        session.journal.save(self.ctx.instance)
        await session.journal.flush()
        session.writer.verify()
        session.controls.shield(self._task)
        self._in_flight = True

    @contextmanager
    def in_effect(self) -> Iterator[None]:
        """Make this the current task's `activity`."""
        token = activity.set(self)
        try:
            yield
        except asyncio.CancelledError:
            if self._in_flight:
                self.unanswered()
            raise
        finally:
            activity.reset(token)
            self._session.controls.unshield(self._task, finished=True)

    async def retry(self, step: Callable[[], Awaitable[None]]) -> None:
        """Run a step, and repeat it after an `Unsure` reply. Steps read before they write."""
        pauses = backoff(first=1)
        for attempt in range(1, _MAX_UNSURE_ATTEMPTS + 1):
            try:
                await step()
                return
            except Unsure as error:
                self.unanswered()
                intents = self.ctx.parts.values()
                gave_up_making = any(intent.unanswered and not intent.id for intent in intents)
                if gave_up_making or attempt == _MAX_UNSURE_ATTEMPTS:
                    raise
                self.retrying(str(error))
                await asyncio.sleep(next(pauses))
                self.ctx.clear_last_read()

    def _answered(self) -> None:
        self._in_flight = False
        self._session.controls.unshield(self._task)


@asynccontextmanager
async def working_on(ctx: InstanceContext, action: Action) -> AsyncIterator[Work]:
    """Take an instance through IN_PROGRESS to COMPLETE or FAILED."""
    session, instance = ctx.session, ctx.instance
    session.controls.check()
    work, started = Work(ctx), now()
    session.transition(instance, action, Status.IN_PROGRESS)
    session.in_progress.add(instance.uid)
    try:
        with work.in_effect():
            key = ctx.type.lock(ctx.properties, session.inventory)
            lock = session.locks[f"object {key}"] if key else None
            if lock and lock.locked():
                work.waiting(f"another change to {key}")
            async with lock or nullcontext():
                yield work
    except (asyncio.CancelledError, Stopped):
        reason = f"{action} {session.controls.stopping or 'timed out'}"
        reason += f" while waiting for {work.awaited}" if work.awaited else ""
        session.transition(instance, action, Status.FAILED, reason)
        raise
    except Exception as error:
        session.transition(instance, action, Status.FAILED, explain(session, error))
        raise
    else:
        session.transition(instance, action, Status.COMPLETE)
    finally:
        session.in_progress.discard(instance.uid)
        session.observer.waiting(instance.path, None)
        span = {"resource": instance.path, "state": instance.state, "start": started, "end": now()}
        extras = {"retries": work.retries, "waits": [(at, what) for what, at in work.waits.items()]}
        session.timeline.append(span | {name: value for name, value in extras.items() if value})


def explain(session: Session, error: BaseException) -> str:
    """An error as text that is safe to store and show."""
    if isinstance(error, Blocked):
        return scrub(error.message, session.secrets_in_project())
    if isinstance(error, StokerError):
        return session.scrub(error.message)
    log.debug("unexpected error\n%s", session.scrub("".join(traceback.format_exception(error))))
    return session.scrub(f"{type(error).__name__}: {error} (a bug in Stoker; see --debug)")


async def pause_at(session: Session, instance: Instance, hook: str) -> None:
    """Wait for the user, if the environment puts this hook on the resource."""
    if hook not in instance.hooks:
        return
    state = instance.action, instance.status
    verb = hook.partition("-")[2].upper()
    instance.paused_at = hook
    session.transition(instance, *state, f"{verb} paused until Hook {hook} is cleared")
    command = shell_command("stoker hook clear", session.stack.name, instance.path)
    session.observer.waiting(instance.path, f"its {hook} hook ({command})")
    session.observer.paused(instance.path, hook)
    try:
        await session.controls.pause(instance.path, hook)
    finally:
        instance.paused_at = None
        session.journal.save(instance)
        session.observer.waiting(instance.path, None)
    session.transition(instance, *state, f"Hook {hook} is cleared")
