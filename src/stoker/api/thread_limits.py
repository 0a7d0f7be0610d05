"""The thread pool for routes, with limits so that no project can take every thread."""

import asyncio
import contextvars
from collections import Counter
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import TypeVar

from stoker.service.errors import ApiError

T = TypeVar("T")

_THREADS = 256
_MAX_RUNNING = 8
_MAX_QUEUED = 1000


class ThreadLimits:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(_THREADS, "request")
        self._semaphores: dict[str, asyncio.Semaphore] = {}
        self._requests: Counter[str] = Counter()

    @asynccontextmanager
    async def slot(self, group: str) -> AsyncIterator[None]:
        """Wait until fewer than `_MAX_RUNNING` requests of this group, such as a project, run."""
        if self._requests[group] >= _MAX_QUEUED:
            raise ApiError(
                "TooManyRequests", f"{_MAX_QUEUED:,} requests are waiting before this one."
            )
        self._requests[group] += 1
        try:
            async with self._semaphores.setdefault(group, asyncio.Semaphore(_MAX_RUNNING)):
                yield
        finally:
            self._requests[group] -= 1
            if not self._requests[group]:
                del self._requests[group], self._semaphores[group]

    async def run(self, work: Callable[[], T]) -> T:
        context = contextvars.copy_context()
        return await asyncio.get_running_loop().run_in_executor(self._pool, context.run, work)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
