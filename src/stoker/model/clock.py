"""Time, real or virtual. Code that waits uses `asyncio.sleep` and `now`, and works on both."""

import asyncio
import random
import selectors
import time
from collections.abc import Coroutine, Iterator
from typing import Any, TypeVar

T = TypeVar("T")

_VIRTUAL_EPOCH = 1_800_000_000.0


class _SkippingSelector(selectors.DefaultSelector):
    """Moves the clock forward instead of sleeping."""

    elapsed = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout is None:
            return super().select(None)
        ready = super().select(0)
        if not ready:
            self.elapsed += timeout
        return ready


class VirtualLoop(asyncio.SelectorEventLoop):
    """An event loop on which waiting takes no time. Real I/O and threads seem very slow on it."""

    def __init__(self, epoch: float = _VIRTUAL_EPOCH) -> None:
        self.epoch = epoch
        self._skipping = _SkippingSelector()
        super().__init__(self._skipping)
        # A large float cannot distinguish two times that are a nanosecond apart.
        self._clock_resolution = 1e-6

    def time(self) -> float:
        return self._skipping.elapsed


def run_virtual(main: Coroutine[Any, Any, T], *, start: float = _VIRTUAL_EPOCH) -> T:
    with asyncio.Runner(loop_factory=lambda: VirtualLoop(start)) as runner:
        return runner.run(main)


def now() -> float:
    """Seconds since the Unix epoch."""
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        return time.time()
    return loop.epoch + loop.time() if isinstance(loop, VirtualLoop) else time.time()


def backoff(first: float = 0.25, longest: float = 10.0) -> Iterator[float]:
    """Pauses that double in length, with jitter so that callers do not retry together."""
    pause = first
    while True:
        yield pause * random.uniform(0.75, 1.0)
        pause = min(pause * 2, longest)
