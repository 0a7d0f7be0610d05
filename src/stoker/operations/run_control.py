"""Connects a running operation to the cancels and the deadline that can stop it."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from stoker.engine.graph import Graph
from stoker.engine.session import Session
from stoker.engine.walker import Walker
from stoker.model.clock import backoff
from stoker.model.errors import StateError


def cancel_asks_for_rollback(session: Session) -> bool | None:
    """None if the run received no cancel message."""
    cancel = session.controls.cancel
    return None if cancel is None else bool(cancel.body.get("rollback"))


@contextmanager
def polling(session: Session, poll: Callable[[], None], wake: asyncio.Event) -> Iterator[None]:
    """Call `poll` at intervals, and when `wake` is set, until the run stops or the block ends."""

    async def loop() -> None:
        # Most of a long operation is waiting, so these polls are much of its cost.
        pauses = backoff(first=0.25, longest=1.5)
        while not session.controls.stopping:
            with suppress(TimeoutError):
                await asyncio.wait_for(wake.wait(), next(pauses))
            # If the state stays unreachable, the next commit reports that.
            with suppress(StateError):
                poll()

    task = asyncio.create_task(loop())
    try:
        yield
    finally:
        task.cancel()


async def run_stoppable(session: Session, step: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """Run `step` in a task of its own, so that a cancel or the deadline ends its waits."""
    graph: Graph[str] = Graph()
    graph.add("step")
    walker = Walker(graph, lambda _: step())
    await session.controls.walk(walker)
    for error in walker.errors.values():
        if not isinstance(error, asyncio.CancelledError):
            raise error
