"""Runs a coroutine once on behalf of many concurrent callers."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class SharedTask(Generic[T]):
    """Concurrent callers get the same result or error. Cancelling a caller does not cancel the
    task.
    """

    def __init__(self, work: Callable[[], Coroutine[Any, Any, T]]) -> None:
        self._work = work
        self._task: asyncio.Task[T] | None = None

    async def once(self) -> T:
        """Return the cached result, or run the task. A failure is not cached."""
        task = self._task
        if task and task.done() and not task.cancelled() and not task.exception():
            return task.result()
        return await self.again()

    async def again(self) -> T:
        """Run the task again, or join the run that is in progress."""
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._work())
            # Retrieve the exception, or asyncio logs it when no caller is left.
            self._task.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(self._task)

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()
