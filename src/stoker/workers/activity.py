"""The Temporal activity that runs a stack's jobs on a worker.

The right to run a stack comes from its lease in the store, not from Temporal. So a thread that has
the lease continues when Temporal loses contact with the worker, as in an outage, and the
activity's next attempt waits for the lease.
"""

import asyncio
import logging
from concurrent.futures import Future

from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from stoker.service.app import ServiceApp
from stoker.service.stack_thread import STOP_SECONDS, StackThread
from stoker.workers.workflow import HEARTBEAT, RUN_JOBS

log = logging.getLogger(__name__)

_LACKS_CHECKS = (
    "not running a stack, because the service has a rule or a restricted type that this worker "
    "lacks: start the worker with the service's --config, --rules, --restrict-type and "
    "--environment-dir"
)


class StackActivity:
    def __init__(self, app: ServiceApp) -> None:
        self._app = app
        self._threads: dict[asyncio.Future[bool], StackThread] = {}
        """Keyed by the thread's result."""
        self._stopping = False

    @activity.defn(name=RUN_JOBS)
    async def run_jobs(self, stack_id: str, checks: list[str] | None = None) -> None:
        """Fails if the run leaves jobs, so that Temporal tries another worker."""
        if not self._app.settings.checks().issuperset(checks or ()):
            # A retry would ask for these checks for ever, even after the operator has dropped them.
            # So the workflow ends, and a service's reminder starts one with its current checks.
            log.error(_LACKS_CHECKS, extra={"facts": {"stack_id": stack_id}})
            return
        if self._stopping or not await self._run_with_heartbeats(stack_id):
            # The cause may quote the cloud or the database, so it stays in our own log.
            raise ApplicationError("handed back", category=ApplicationErrorCategory.BENIGN)

    async def stop(self) -> None:
        """Interrupt every running stack, which releases its lease."""
        self._stopping = True
        for thread in self._threads.values():
            thread.stop()
        if self._threads:
            await asyncio.wait(list(self._threads), timeout=STOP_SECONDS)

    async def _run_with_heartbeats(self, stack_id: str) -> bool:
        result: Future[bool] = Future()
        finished = asyncio.wrap_future(result)
        thread = self._threads[finished] = StackThread(self._app, stack_id, result.set_result)
        finished.add_done_callback(self._threads.pop)
        try:
            while not finished.done():
                activity.heartbeat()
                await asyncio.wait([finished], timeout=HEARTBEAT.total_seconds())
        except asyncio.CancelledError:  # Temporal has abandoned this attempt.
            thread.waits_for_lock = False
            return False
        return finished.result()
