"""Recent changes, kept so that a listing can be served as a lagging replica would."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from stoker.sandbox.core.store import Change
from stoker.sandbox.core.world import BOOKKEEPING, World

_MEMORY = 120.0  # Seconds.


class History:
    def __init__(self, world: World) -> None:
        self._world = world
        self._commits: deque[tuple[float, list[Change]]] = deque()

    def record(self) -> None:
        now, changes = self._world.now, self._world.tables.changes
        if changes:
            self._commits.append((now, changes.copy()))
        while self._commits and self._commits[0][0] < now - _MEMORY:
            self._commits.popleft()

    @contextmanager
    def rewound(self, seconds: float) -> Iterator[None]:
        """Show the past for the length of the block, and drop whatever the block changes."""
        world = self._world
        mark = len(world.tables.changes)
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
            world.tables.undo(mark)
