"""The main loop of `stoker worker`: runs stacks from Temporal until it is told to stop."""

import asyncio
import logging
from contextlib import suppress

from temporalio.client import Client
from temporalio.worker import PollerBehaviorSimpleMaximum, Worker

from stoker.model.clock import backoff
from stoker.model.errors import NotReady, StokerError
from stoker.service.app import ServiceApp
from stoker.workers.activity import StackActivity
from stoker.workers.client import connect, load_api_key, load_tls
from stoker.workers.settings import TemporalSettings, require_shared_state
from stoker.workers.workflow import HEARTBEAT, HEARTBEAT_TIMEOUT, StackWorkflow

log = logging.getLogger(__name__)

# Enough that each of a task queue's partitions, four by default, is likely to have a poller.
_POLLERS = 12


async def work(
    app: ServiceApp, temporal: TemporalSettings, concurrency: int, stop: asyncio.Event
) -> None:
    """Run at most `concurrency` stacks at once, until `stop` is set."""
    require_shared_state(app)
    await app.sign_in()
    if (client := await _connect_when_ready(temporal, stop)) is None:
        return
    activity, queue = StackActivity(app), temporal.queue_of(app)
    worker = Worker(
        client,
        task_queue=queue,
        workflows=[StackWorkflow],
        activities=[activity.run_jobs],
        # A cached workflow's tasks would wait for this worker, even when it is dead.
        max_cached_workflows=0,
        # A task's timeout runs from when it is taken, so a busy worker leaves them in the queue.
        max_concurrent_workflow_tasks=_POLLERS + 4,
        max_concurrent_activities=concurrency,
        max_heartbeat_throttle_interval=HEARTBEAT / 2,
        workflow_task_poller_behavior=PollerBehaviorSimpleMaximum(_POLLERS),
        activity_task_poller_behavior=PollerBehaviorSimpleMaximum(_POLLERS),
        graceful_shutdown_timeout=HEARTBEAT_TIMEOUT,
    )
    polling, stopped = asyncio.create_task(worker.run()), asyncio.create_task(stop.wait())
    log.info("working", extra={"facts": {"queue": queue, "region": app.region}})
    await asyncio.wait([polling, stopped], return_when=asyncio.FIRST_COMPLETED)
    shutdown = asyncio.create_task(worker.shutdown())
    await activity.stop()
    # If Temporal cannot be told in this time, it notices that the heartbeats have stopped.
    await asyncio.wait([polling, shutdown], timeout=HEARTBEAT_TIMEOUT.total_seconds())
    if polling.done() and (error := polling.exception()):
        raise StokerError(
            f"Temporal at {temporal.address} has refused this worker: {error}",
            hint="Check the namespace and its permissions, then start the worker again.",
        )
    log.info("stopped")


async def _connect_when_ready(temporal: TemporalSettings, stop: asyncio.Event) -> Client | None:
    tls, api_key, pauses = load_tls(temporal), load_api_key(temporal), backoff(longest=5)
    while not stop.is_set():
        try:
            return await connect(temporal, tls, api_key)
        except NotReady as error:
            log.warning("%s", error.message)
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), next(pauses))
    return None
