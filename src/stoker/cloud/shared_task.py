"""Work that many tasks need at once, and that only one should do."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class SharedTask(Generic[T]):
    """All who ask while it runs get the same result or error. It outlives one who is cancelled."""

    def __init__(self, work: Callable[[], Coroutine[Any, Any, T]]) -> None:
        self._work = work
        self._task: asyncio.Task[T] | None = None

    async def once(self) -> T:
        """The result, which is kept. A failure is not."""
        task = self._task
        if task and task.done() and not task.cancelled() and not task.exception():
            return task.result()
        return await self.again()

    async def again(self) -> T:
        """A new result, or the one that is on its way."""
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._work())
            # Everyone may have left by the time it fails, and asyncio would complain.
            self._task.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(self._task)

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()
