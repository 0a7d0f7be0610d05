"""A worker's runs: each stack on a thread and an event loop of its own.

The lease, not Temporal, gives the right to run a stack. So a run that has the lease carries on
when Temporal loses sight of it, as in an outage, and the activity's next attempt stands by.
"""

import asyncio
import logging
import threading
from concurrent.futures import Future
from contextlib import suppress

from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from stoker.model.clock import backoff
from stoker.model.errors import StackBusy, StokerError
from stoker.service.app import ServiceApp
from stoker.service.dispatch import STOP_SECONDS
from stoker.service.runner import run_stored
from stoker.workers.workflow import HEARTBEAT, RUN_JOBS

log = logging.getLogger(__name__)


class Runs:
    def __init__(self, app: ServiceApp) -> None:
        self._app = app
        self._runs: set[_Run] = set()
        self._stopping = False

    @activity.defn(name=RUN_JOBS)
    async def run_jobs(self, stack_id: str) -> None:
        """Whatever keeps this worker from finishing, another may do better."""
        if self._stopping or not await self._attend(_Run(self._app, stack_id)):
            # The cause may quote the cloud or the database, so it stays in our own log.
            raise ApplicationError("handed back", category=ApplicationErrorCategory.BENIGN)

    async def hand_over(self) -> None:
        """Stop every run where it is, and give up its lease."""
        self._stopping = True
        for run in self._runs:
            run.stop()
        if self._runs:
            await asyncio.wait([run.finished for run in self._runs], timeout=STOP_SECONDS)

    async def _attend(self, run: "_Run") -> bool:
        self._runs.add(run)
        run.finished.add_done_callback(lambda _: self._runs.remove(run))
        try:
            while not run.finished.done():
                activity.heartbeat()
                await asyncio.wait([run.finished], timeout=HEARTBEAT.total_seconds())
        except asyncio.CancelledError:  # Temporal has given this attempt up.
            run.stands_by = False
            return False
        return run.finished.result()


class _Run:
    def __init__(self, app: ServiceApp, stack_id: str) -> None:
        self.stands_by = True
        """Whether to wait for the lease, while another runner has it."""
        self._app = app
        self._stack_id = stack_id
        self._stop = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        verdict: Future[bool] = Future()
        self.finished = asyncio.wrap_future(verdict)
        """True if the stack has no order left."""
        threading.Thread(target=self._serve, args=[verdict], daemon=True).start()

    def stop(self) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._stop.set)

    def _serve(self, verdict: Future[bool]) -> None:
        done, about = False, {"facts": {"stack_id": self._stack_id}}
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                done = runner.run(self._run())
        except StokerError as error:
            log.warning("handing a stack back: %s", error.message, extra=about)
        except Exception:
            log.exception("a stack could not be run", extra=about)
        finally:
            verdict.set_result(done)

    async def _run(self) -> bool:
        app, stack_id = self._app, self._stack_id
        if app.store.stack(stack_id) is None and not app.jobs.of(stack_id):
            log.warning("stack %s is not in this state: is the task queue another's?", stack_id)
        pauses = backoff(first=0.05, longest=1)
        while self.stands_by and not self._stop.is_set():
            with suppress(StackBusy):
                await run_stored(app, stack_id, self._stop)
                return not self._stop.is_set()
            await asyncio.sleep(next(pauses))
        return False
