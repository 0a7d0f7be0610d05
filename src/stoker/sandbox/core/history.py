"""Keeps recent changes, so that a listing can be stale, as it is on a lagging replica."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from stoker.sandbox.core.tables import RowChange
from stoker.sandbox.core.world import BOOKKEEPING, World

_RETENTION_SECONDS = 120.0


class History:
    def __init__(self, world: World) -> None:
        self._world = world
        self._commits: deque[tuple[float, list[RowChange]]] = deque()

    def record(self) -> None:
        now, changes = self._world.now, self._world.tables.changes
        if changes:
            self._commits.append((now, changes.copy()))
        while self._commits and self._commits[0][0] < now - _RETENTION_SECONDS:
            self._commits.popleft()

    @contextmanager
    def rewound(self, seconds: float) -> Iterator[None]:
        """Within the block, show the tables as they were `seconds` ago. Discard its changes."""
        world = self._world
        savepoint = len(world.tables.changes)
        commits = [changes for at, changes in self._commits if at >= world.now - seconds]
        past = [change for changes in (*commits, world.tables.changes) for change in changes]
        try:
            for kind, id, before in reversed(past):
                if kind in BOOKKEEPING:
                    continue
                if before is not None:
                    world[kind].put(before)
                elif not world.in_seed(kind, id):
                    world[kind].delete(id)
            yield
        finally:
            world.tables.undo(savepoint)
