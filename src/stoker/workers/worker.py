"""A worker: takes stacks from Temporal until it is told to stop, and then hands them over."""

import asyncio
import logging
from contextlib import suppress

from temporalio.client import Client
from temporalio.worker import PollerBehaviorSimpleMaximum, Worker

from stoker.model.clock import backoff
from stoker.model.errors import NotReady, StokerError
from stoker.service.app import ServiceApp
from stoker.workers.activity import Runs
from stoker.workers.client import connect, tls_of
from stoker.workers.settings import TemporalSettings, require_shared_state
from stoker.workers.workflow import HEARTBEAT, SILENCE, StackWorkflow

log = logging.getLogger(__name__)

# Enough that each of a task queue's partitions, four by default, is likely to have one.
_POLLS = 12


async def work(app: ServiceApp, temporal: TemporalSettings, most: int, stop: asyncio.Event) -> None:
    """Run at most `most` stacks at once, until `stop` is set."""
    require_shared_state(app)
    await app.sign_in()
    if (client := await _await_temporal(temporal, stop)) is None:
        return
    runs, queue = Runs(app), temporal.queue_of(app)
    worker = Worker(
        client,
        task_queue=queue,
        workflows=[StackWorkflow],
        activities=[runs.run_jobs],
        # A cached workflow's tasks would wait for this worker, even when it is dead.
        max_cached_workflows=0,
        # A task's timeout runs from when it is taken, so a busy worker leaves them in the queue.
        max_concurrent_workflow_tasks=_POLLS + 4,
        max_concurrent_activities=most,
        max_heartbeat_throttle_interval=HEARTBEAT / 2,
        workflow_task_poller_behavior=PollerBehaviorSimpleMaximum(_POLLS),
        activity_task_poller_behavior=PollerBehaviorSimpleMaximum(_POLLS),
        graceful_shutdown_timeout=SILENCE,
    )
    polling, stopped = asyncio.create_task(worker.run()), asyncio.create_task(stop.wait())
    log.info("working", extra={"facts": {"queue": queue, "region": app.region}})
    await asyncio.wait([polling, stopped], return_when=asyncio.FIRST_COMPLETED)
    leaving = asyncio.create_task(worker.shutdown())
    await runs.hand_over()
    # If Temporal cannot be told in this time, the silence tells it.
    await asyncio.wait([polling, leaving], timeout=SILENCE.total_seconds())
    if polling.done() and (error := polling.exception()):
        raise StokerError(
            f"Temporal at {temporal.address} has turned this worker away: {error}",
            hint="Check the namespace and its permissions, then start the worker again.",
        )
    log.info("stopped")


async def _await_temporal(temporal: TemporalSettings, stop: asyncio.Event) -> Client | None:
    tls, pauses = tls_of(temporal), backoff(longest=5)
    while not stop.is_set():
        try:
            return await connect(temporal, tls)
        except NotReady as error:
            log.warning("%s", error.message)
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), next(pauses))
    return None
