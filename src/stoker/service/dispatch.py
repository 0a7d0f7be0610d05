"""Runs stored orders in this process: each stack on a thread and an event loop of its own.

So a long plan or a slow commit holds up only its own stack.
"""

import asyncio
import logging
import threading
import time
from contextlib import suppress

from stoker.model.clock import backoff
from stoker.model.errors import StackBusy, StokerError
from stoker.service.app import ServiceApp

log = logging.getLogger(__name__)

STOP_SECONDS = 35
"""A little more than the engine allows for the replies to writes in flight."""


def dispatch_orphans(app: ServiceApp) -> None:
    """Dispatch every stack that has an order and no runner, as after a restart."""
    for job in {each.stack_id: each for each in app.jobs.of()}.values():
        if app.store.runner(job.project_id, app.region, job.stack_name) is None:
            app.dispatcher.remind(job.stack_id)


class ThreadDispatcher:
    """Implements `Dispatcher`."""

    def __init__(self, app: ServiceApp) -> None:
        self._app = app
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._threads: dict[str, threading.Thread] = {}
        self._wanted: set[str] = set()
        self._stops: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}

    def dispatch(self, stack_id: str) -> None:
        with self._lock:
            self._wanted.add(stack_id)
            if stack_id not in self._threads and not self._closed.is_set():
                thread = threading.Thread(target=self._serve, args=[stack_id], daemon=True)
                thread.start()
                self._threads[stack_id] = thread

    remind = dispatch

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            threads = list(self._threads.values())
            for stop, loop in self._stops.items():
                loop.call_soon_threadsafe(stop.set)
        deadline = time.monotonic() + STOP_SECONDS
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))

    def _serve(self, stack_id: str) -> None:
        pauses = backoff(first=0.05, longest=5)
        while self._claim(stack_id):
            try:
                with suppress(StackBusy):
                    asyncio.run(self._run(stack_id))
                    continue
            except StokerError as error:
                log.warning("stack %s has to wait: %s", stack_id, error.message)
            except Exception:
                log.exception("stack %s could not be run", stack_id)
            self._wanted.add(stack_id)
            self._closed.wait(next(pauses))

    def _claim(self, stack_id: str) -> bool:
        """Whether there is reason to go round again. If not, the thread is struck off."""
        with self._lock:
            wanted = stack_id in self._wanted and not self._closed.is_set()
            self._wanted.discard(stack_id)
            if not wanted:
                del self._threads[stack_id]
            return wanted

    async def _run(self, stack_id: str) -> None:
        from stoker.service.runner import run_stored

        stop = asyncio.Event()
        with self._lock:
            if self._closed.is_set():
                return
            self._stops[stop] = asyncio.get_running_loop()
        try:
            await run_stored(self._app, stack_id, stop)
        finally:
            with self._lock:
                del self._stops[stop]
