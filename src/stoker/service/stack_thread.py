"""Runs one stack's jobs on a thread and an event loop of their own.

A long plan or a slow commit then delays no other stack. Both `stoker serve` and `stoker worker`
run stacks this way.
"""

import asyncio
import logging
import threading
from collections.abc import Callable
from contextlib import suppress

from stoker.model.clock import backoff
from stoker.model.errors import StackBusy, StokerError
from stoker.service.app import ServiceApp
from stoker.service.runner import run_stored

log = logging.getLogger(__name__)

STOP_SECONDS = 35
"""A little more than the engine allows for the replies to writes in flight."""


class StackThread:
    """One attempt to run all of a stack's jobs. It starts at once, or after `delay` seconds.

    The thread's last step is to call `on_finished`, with True if the stack has no job left.
    """

    def __init__(
        self, app: ServiceApp, stack_id: str, on_finished: Callable[[bool], None], delay: float = 0
    ) -> None:
        self.waits_for_lock = True
        """Whether to keep trying while another runner has the stack locked."""
        self._app = app
        self._stack_id = stack_id
        self._stopping = threading.Event()
        self._stop_run = asyncio.Event()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._thread = threading.Thread(target=self._main, args=[on_finished, delay], daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Interrupt the running job, which stays stored. Any thread may call this."""
        self._stopping.set()
        if self._loop:
            with suppress(RuntimeError):  # The loop has closed.
                self._loop.call_soon_threadsafe(self._stop_run.set)

    def join(self, timeout: float) -> None:
        self._thread.join(timeout)

    def _main(self, on_finished: Callable[[bool], None], delay: float) -> None:
        done, extra = False, {"facts": {"stack_id": self._stack_id}}
        try:
            if not self._stopping.wait(delay):
                done = asyncio.run(self._run())
        except StokerError as error:
            log.warning("handing a stack back: %s", error.message, extra=extra)
        except Exception:
            log.exception("a stack could not be run", extra=extra)
        finally:
            on_finished(done)

    async def _run(self) -> bool:
        # Set before `_stopping` is read, so that a concurrent `stop` is never missed.
        self._loop = asyncio.get_running_loop()
        app, stack_id = self._app, self._stack_id
        if app.store.stack(stack_id) is None and not app.jobs.unfinished(stack_id):
            log.warning("stack %s is not in this state: check the task queue", stack_id)
        pauses = backoff(first=0.05, longest=1)
        while self.waits_for_lock and not self._stopping.is_set():
            with suppress(StackBusy):
                await run_stored(app, stack_id, self._stop_run)
                return not self._stopping.is_set()
            await asyncio.sleep(next(pauses))
        return False
