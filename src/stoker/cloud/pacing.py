"""Decides how many requests one service gets at once, from how it copes.

The allowance grows while replies are as quick as ever, and shrinks when they slow down (requests
are queueing at the service, so more would gain nothing) or when the service refuses.
"""

import asyncio
import math
from collections import Counter, deque
from collections.abc import Hashable

_AT_FIRST = 16
_AT_MOST = 256
_WHEN_SLOW = 6
_SLOW_FACTOR = 2.5
_JITTER = 0.05
"""Seconds of delay that say nothing about load."""
_UNHURRIED_FACTOR, _BRISK = 1.25, 1.0
"""A reply that is within both found an idle worker, so there are likely to be more."""
_NEAR_TIMEOUT = 20.0
"""A service that shares one core slows all replies alike, even the first. Proxies wait 60 s."""
_CAUTIOUS_FOR = 30.0


class Pacer:
    def __init__(self) -> None:
        self._allowed: float = _AT_FIRST
        self._running = 0
        self._queue: deque[tuple[Hashable, asyncio.Future[None]]] = deque()
        self._errands: Counter[Hashable] = Counter()
        self._quickest: dict[Hashable, float] = {}
        self._shrunk_at = -math.inf
        self._full_at = -math.inf
        """When the whole allowance was last in use. One that is not used proves nothing."""
        self._paused_until = -math.inf
        self._resumption: asyncio.TimerHandle | None = None

    async def enter(self, errand: Hashable, *, first_in_line: bool = False) -> None:
        """Wait for a turn, which must be ended with `leave`.

        One whose `errand` nobody else is queueing for goes first. A crowd may be waiting on it, as
        500 servers do on the router interface that would otherwise follow their 500 ports.
        """
        if not self._queue and self._has_room():
            self._running += 1
            if not self._has_room():
                self._full_at = asyncio.get_running_loop().time()
            return
        turn = asyncio.get_running_loop().create_future()
        goes_first = first_in_line or not self._errands[errand]
        (self._queue.appendleft if goes_first else self._queue.append)((errand, turn))
        self._errands[errand] += 1
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.leave()
            raise

    def leave(self) -> None:
        self._running -= 1
        self._admit()

    def answered(self, kind: Hashable, sent_at: float) -> None:
        """Learn from a success. Only requests of one `kind` can be compared."""
        now = asyncio.get_running_loop().time()
        took = now - sent_at
        # A reply that is slow when we send little is not our doing, so the record then fades.
        fade = 1.02 if self._running <= _WHEN_SLOW else 1
        quickest = self._quickest[kind] = min(took, self._quickest.get(kind, took) * fade)
        if took > min(quickest * _SLOW_FACTOR + _JITTER, _NEAR_TIMEOUT):
            self._shrink(sent_at, 0.75, _WHEN_SLOW)
        elif (self._queue or sent_at <= self._full_at) and took < _NEAR_TIMEOUT / _SLOW_FACTOR:
            if now - self._shrunk_at < _CAUTIOUS_FOR:
                step = 0.25 / self._allowed
            else:
                step = 3 if took <= min(quickest * _UNHURRIED_FACTOR, _BRISK) else 1
            self._allowed = min(_AT_MOST, self._allowed + step)

    def overloaded(self, sent_at: float) -> None:
        self._shrink(sent_at, 0.75, _WHEN_SLOW)

    def throttled(self, sent_at: float, pause: float) -> None:
        """Send nothing for a while, and less afterwards."""
        self._shrink(sent_at, 0.5, 1)
        loop = asyncio.get_running_loop()
        if loop.time() + pause > self._paused_until:
            self._paused_until = loop.time() + pause
            if self._resumption:
                self._resumption.cancel()
            self._resumption = loop.call_later(pause, self._resume)

    def _shrink(self, sent_at: float, factor: float, floor: int) -> None:
        # Requests that left before the last cut tell of the old allowance.
        if sent_at > self._shrunk_at and self._allowed > floor:
            self._allowed = max(floor, self._allowed * factor)
            self._shrunk_at = asyncio.get_running_loop().time()

    def _resume(self) -> None:
        self._resumption = None
        self._admit()

    def _has_room(self) -> bool:
        return self._resumption is None and self._running < int(self._allowed)

    def _admit(self) -> None:
        while self._queue and self._has_room():
            errand, turn = self._queue.popleft()
            self._errands[errand] -= 1
            if not turn.cancelled():
                self._running += 1
                turn.set_result(None)
