"""Controls a run from outside: cancelling, the deadline, and clearing hooks.

A stopping run starts no new work and abandons its waits at once. A write in flight gets a grace
period, so that its result is recorded.
"""

import asyncio
from collections.abc import Callable
from typing import Any

from stoker.engine.walker import Walker
from stoker.model.errors import StokerError
from stoker.model.stack import Message

_GRACE_SECONDS = 30


class Stopped(StokerError):
    """The run is stopping, so this work was not started."""


class Controls:
    def __init__(self) -> None:
        self.stopping: str | None = None
        """Why the run is stopping, worded to follow the action's name: "cancelled"."""
        self.cancel: Message | None = None
        self.handed_over = False
        self._walkers: list[Walker[Any]] = []
        self._shielded: set[asyncio.Task[Any]] = set()
        self._paused: dict[tuple[str, str], asyncio.Event] = {}
        self._grace: asyncio.TimerHandle | None = None

    async def walk(self, walker: Walker[Any]) -> None:
        """Run a walker so that `stop` also stops it. Walks may nest."""
        walker.halted = self.stopping is not None
        caller = asyncio.current_task()
        assert caller
        self._walkers.append(walker)
        self._shielded.add(caller)
        try:
            await walker.run()
        finally:
            self._walkers.remove(walker)
            self._shielded.discard(caller)

    def stop(self, why: str) -> None:
        if self.stopping:
            return
        self.stopping = why
        self._cancel_tasks(lambda task: task not in self._shielded)
        loop = asyncio.get_running_loop()
        self._grace = loop.call_later(_GRACE_SECONDS, self._cancel_tasks, lambda task: True)

    def hand_over(self) -> None:
        """Stop without a final status. The stack stays in progress for the next run."""
        if not self.stopping:
            self.handed_over = True
            self.stop("interrupted")

    def close(self) -> None:
        if self._grace:
            self._grace.cancel()

    def check(self) -> None:
        if self.stopping:
            raise Stopped(self.stopping)

    def shield(self, task: asyncio.Task[Any]) -> None:
        """Let the task finish its request, within the grace period, if the run stops."""
        self._shielded.add(task)

    def unshield(self, task: asyncio.Task[Any], *, finished: bool = False) -> None:
        if task in self._shielded:
            self._shielded.remove(task)
            if self.stopping and not finished:
                task.cancel()

    async def pause(self, path: str, hook: str) -> None:
        cleared = self._paused[path, hook] = asyncio.Event()
        try:
            await cleared.wait()
        finally:
            del self._paused[path, hook]

    def receive(self, message: Message) -> None:
        if message.kind == "cancel":
            self.cancel = message
            self.stop("cancelled")
        elif message.kind == "clear-hook":
            for (path, hook), cleared in self._paused.items():
                if path == message.body["path"] and message.body.get("hook") in (None, hook):
                    cleared.set()

    def _cancel_tasks(self, chosen: Callable[[asyncio.Task[Any]], bool]) -> None:
        for walker in self._walkers:
            walker.halted = True
            for task in walker.running.values():
                if chosen(task):
                    task.cancel()
