"""Starts a thread in this process for each stack that has jobs."""

import threading
import time
from collections.abc import Iterator
from functools import partial

from stoker.model.clock import backoff
from stoker.service.app import ServiceApp
from stoker.service.stack_thread import STOP_SECONDS, StackThread


def dispatch_orphans(app: ServiceApp) -> None:
    """Dispatch every stack that has a job and no runner, as after a restart."""
    for job in {job.stack_id: job for job in app.jobs.unfinished()}.values():
        if app.store.runner(job.project_id, app.region, job.stack_name) is None:
            app.dispatcher.remind(job.stack_id)


class ThreadDispatcher:
    """Implements `Dispatcher`. It retries a stack whose thread fails, with growing pauses."""

    def __init__(self, app: ServiceApp) -> None:
        self._app = app
        self._lock = threading.Lock()
        self._closed = False
        self._threads: dict[str, StackThread] = {}
        self._dispatched_again: set[str] = set()
        """Stacks that were dispatched while their thread ran, which may have missed a new job."""

    def dispatch(self, stack_id: str) -> None:
        with self._lock:
            if stack_id in self._threads:
                self._dispatched_again.add(stack_id)
            else:
                self._start(stack_id, backoff(first=0.05, longest=5))

    remind = dispatch

    def close(self) -> None:
        with self._lock:
            self._closed = True
            threads = list(self._threads.values())
        for thread in threads:
            thread.stop()
        deadline = time.monotonic() + STOP_SECONDS
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))

    def _start(self, stack_id: str, pauses: Iterator[float], delay: float = 0) -> None:
        """The caller holds `_lock`."""
        self._dispatched_again.discard(stack_id)
        if not self._closed:
            on_finished = partial(self._on_finished, stack_id, pauses)
            self._threads[stack_id] = StackThread(self._app, stack_id, on_finished, delay)

    def _on_finished(self, stack_id: str, pauses: Iterator[float], done: bool) -> None:
        with self._lock:
            del self._threads[stack_id]
            if not done:
                self._start(stack_id, pauses, next(pauses))
            elif stack_id in self._dispatched_again:
                self._start(stack_id, pauses)
