"""Waits for another runner to release a stack's lock."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from stoker.model.clock import now
from stoker.model.errors import StackBusy

T = TypeVar("T")

_POLL_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class LockWait:
    timeout: float = 0
    on_wait: Callable[[str], None] = lambda message: None

    async def retry(self, acquire: Callable[[], T]) -> T:
        import asyncio

        began, waited = now(), 0.0
        while True:
            try:
                return acquire()
            except StackBusy as busy:
                await asyncio.sleep(self._pause(busy, waited))
            waited = now() - began

    def retry_blocking(self, acquire: Callable[[], T]) -> T:
        began, waited = time.monotonic(), 0.0
        while True:
            try:
                return acquire()
            except StackBusy as busy:
                time.sleep(self._pause(busy, waited))
            waited = time.monotonic() - began

    def _pause(self, busy: StackBusy, waited: float) -> float:
        """The time until the next attempt. Raises `StackBusy` if there is to be none."""
        if not self.timeout:
            raise StackBusy(busy.message, hint=f"{busy.hint} --lock-timeout makes Stoker wait.")
        if waited >= self.timeout:
            message = f"{busy.message} It did not end within {self.timeout:g} seconds."
            raise StackBusy(message, hint=busy.hint)
        if not waited:
            self.on_wait(f"{busy.message} Waiting for up to {self.timeout:g} seconds.")
        return _POLL_SECONDS
