"""Threads for the routes, shared out so that no project can take them all."""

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
_AT_ONCE = 8
_MOST_QUEUED = 1000


class ThreadLimits:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(_THREADS, "request")
        self._turns: dict[str, asyncio.Semaphore] = {}
        self._present: Counter[str] = Counter()

    @asynccontextmanager
    async def turn(self, lane: str) -> AsyncIterator[None]:
        if self._present[lane] >= _MOST_QUEUED:
            raise ApiError(
                "TooManyRequests", f"{_MOST_QUEUED:,} requests are waiting before this one."
            )
        self._present[lane] += 1
        try:
            async with self._turns.setdefault(lane, asyncio.Semaphore(_AT_ONCE)):
                yield
        finally:
            self._present[lane] -= 1
            if not self._present[lane]:
                del self._present[lane], self._turns[lane]

    async def run(self, work: Callable[[], T]) -> T:
        context = contextvars.copy_context()
        return await asyncio.get_running_loop().run_in_executor(self._pool, context.run, work)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
