"""Adapts the number of concurrent requests to one service to the service's latency.

The limit grows while replies stay fast. It shrinks when the service refuses requests or replies
slow down, because requests are then queueing at the service and more would gain nothing.
"""

import asyncio
import math
from collections import Counter, deque
from collections.abc import Hashable

_INITIAL_LIMIT = 16
_MAX_LIMIT = 256
_MIN_LIMIT_WHEN_SLOW = 6
_SLOW_FACTOR = 2.5
_JITTER = 0.05
"""Seconds of delay that say nothing about load."""
_FAST_FACTOR, _FAST_SECONDS = 1.25, 1.0
"""A reply within both bounds found an idle worker, so more workers are probably idle."""
_NEAR_TIMEOUT = 20.0
"""A service on one core slows all replies equally, even the first. Proxies time out after 60 s."""
_CAUTIOUS_FOR = 30.0


class Pacer:
    def __init__(self) -> None:
        self._limit: float = _INITIAL_LIMIT
        self._running = 0
        self._queue: deque[tuple[Hashable, asyncio.Future[None]]] = deque()
        self._queued_by_route: Counter[Hashable] = Counter()
        self._quickest: dict[Hashable, float] = {}
        self._shrunk_at = -math.inf
        self._full_at = -math.inf
        """When the limit was last reached. A limit that is never reached is not raised."""
        self._paused_until = -math.inf
        self._resumption: asyncio.TimerHandle | None = None

    async def enter(self, route: Hashable, *, first_in_line: bool = False) -> None:
        """Wait for a slot, which must be released with `leave`.

        A request goes first if no other request for its `route` is queued, because many may depend
        on it. For example, 500 servers wait for a router interface, which must not queue behind
        their 500 ports.
        """
        if not self._queue and self._has_free_slot():
            self._running += 1
            if not self._has_free_slot():
                self._full_at = asyncio.get_running_loop().time()
            return
        slot = asyncio.get_running_loop().create_future()
        goes_first = first_in_line or not self._queued_by_route[route]
        (self._queue.appendleft if goes_first else self._queue.append)((route, slot))
        self._queued_by_route[route] += 1
        try:
            await slot
        except asyncio.CancelledError:
            if not slot.cancelled():
                self.leave()
            raise

    def leave(self) -> None:
        self._running -= 1
        self._admit()

    def answered(self, kind: Hashable, sent_at: float) -> None:
        """Adjust the limit after a success. Latency is compared only within one `kind`."""
        now = asyncio.get_running_loop().time()
        took = now - sent_at
        # Slow replies under light load are not caused by Stoker, so the baseline drifts up.
        fade = 1.02 if self._running <= _MIN_LIMIT_WHEN_SLOW else 1
        quickest = self._quickest[kind] = min(took, self._quickest.get(kind, took) * fade)
        if took > min(quickest * _SLOW_FACTOR + _JITTER, _NEAR_TIMEOUT):
            self._shrink(sent_at, 0.75, _MIN_LIMIT_WHEN_SLOW)
        elif (self._queue or sent_at <= self._full_at) and took < _NEAR_TIMEOUT / _SLOW_FACTOR:
            if now - self._shrunk_at < _CAUTIOUS_FOR:
                step = 0.25 / self._limit
            else:
                step = 3 if took <= min(quickest * _FAST_FACTOR, _FAST_SECONDS) else 1
            self._limit = min(_MAX_LIMIT, self._limit + step)

    def overloaded(self, sent_at: float) -> None:
        self._shrink(sent_at, 0.75, _MIN_LIMIT_WHEN_SLOW)

    def throttled(self, sent_at: float, pause: float) -> None:
        """Pause all requests, and lower the limit."""
        self._shrink(sent_at, 0.5, 1)
        loop = asyncio.get_running_loop()
        if loop.time() + pause > self._paused_until:
            self._paused_until = loop.time() + pause
            if self._resumption:
                self._resumption.cancel()
            self._resumption = loop.call_later(pause, self._resume)

    def _shrink(self, sent_at: float, factor: float, floor: int) -> None:
        # Requests sent before the last reduction reflect the old limit.
        if sent_at > self._shrunk_at and self._limit > floor:
            self._limit = max(floor, self._limit * factor)
            self._shrunk_at = asyncio.get_running_loop().time()

    def _resume(self) -> None:
        self._resumption = None
        self._admit()

    def _has_free_slot(self) -> bool:
        return self._resumption is None and self._running < int(self._limit)

    def _admit(self) -> None:
        while self._queue and self._has_free_slot():
            route, slot = self._queue.popleft()
            self._queued_by_route[route] -= 1
            if not slot.cancelled():
                self._running += 1
                slot.set_result(None)
