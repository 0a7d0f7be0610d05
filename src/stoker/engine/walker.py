"""Walks a graph concurrently: each node starts as soon as the nodes that it needs are done.

A failure blocks only the nodes that need the failed node. The graph may grow during the walk.
"""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Coroutine, Iterable
from functools import partial
from typing import Any, Generic, TypeAlias

from stoker.engine.graph import Graph, N

Visit: TypeAlias = Coroutine[Any, Any, None] | None
"""The work for one node, or None if it has none."""


class Walker(Generic[N]):
    def __init__(
        self,
        graph: Graph[N],
        visit: Callable[[N], Visit],
        on_waiting: Callable[[N, N], None] | None = None,
    ) -> None:
        self.graph = graph
        self.running: dict[N, asyncio.Task[None]] = {}
        self.done: set[N] = set()
        self.errors: dict[N, BaseException] = {}
        """In the order in which they happened."""
        self.released_by: dict[N, N] = {}
        """The need that each node waited for last."""
        self.halted = False
        self._visit = visit
        self._on_waiting = on_waiting
        self._started: set[N] = set()
        self._unmet: dict[N, dict[N, None]] = {}
        self._waiters: dict[N, list[N]] = defaultdict(list)
        self._ready: deque[N] = deque()
        self._idle = asyncio.Event()

    async def run(self) -> None:
        self.admit(list(self.graph.needs))
        try:
            await self._drain()
        except asyncio.CancelledError:
            self.halted = True
            for task in self.running.values():
                task.cancel()
            await self._drain()
            raise

    def has_started(self, node: N) -> bool:
        return node in self._started

    @property
    def unstarted(self) -> list[N]:
        return [node for node in self.graph.needs if node not in self._started]

    def admit(self, nodes: Iterable[N]) -> None:
        """Schedule nodes that are new to the graph, or that have new needs."""
        for node in nodes:
            if node in self._started:
                continue
            unmet = self._unmet.setdefault(node, {})
            for needed in self.graph.needs[node]:
                if needed not in self.done and needed not in unmet:
                    unmet[needed] = None
                    self._waiters[needed].append(node)
            self._review(node)
        self._start_ready()

    async def _drain(self) -> None:
        while self.running:
            self._idle.clear()
            await self._idle.wait()

    def _review(self, node: N) -> None:
        if not (unmet := self._unmet[node]):
            self._ready.append(node)
        elif self._on_waiting:
            self._on_waiting(node, next(reversed(unmet)))

    def _start_ready(self) -> None:
        while self._ready and not self.halted:
            node = self._ready.popleft()
            if node in self._started:
                continue
            self._started.add(node)
            if (work := self._visit(node)) is None:
                self._release(node)
            else:
                self.running[node] = task = asyncio.create_task(work)
                task.add_done_callback(partial(self._finished, node))

    def _release(self, node: N) -> None:
        self.done.add(node)
        for waiter in self._waiters.pop(node, ()):
            del self._unmet[waiter][node]
            self.released_by[waiter] = node
            self._review(waiter)

    def _finished(self, node: N, task: asyncio.Task[None]) -> None:
        del self.running[node]
        try:
            if task.cancelled():
                self.errors[node] = asyncio.CancelledError()
            elif (error := task.exception()) is not None:
                self.errors[node] = error
            else:
                self._release(node)
                self._start_ready()
        finally:
            if not self.running:
                self._idle.set()
