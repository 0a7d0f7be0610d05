"""Collects changes to the state, and commits them in groups.

Every commit includes all changes so far, so the database always holds a state that the run really
passed through. Only a write to the cloud has to wait for a commit.
"""

import asyncio
from collections.abc import Callable

from stoker.engine.inventory import Inventory
from stoker.model.errors import StateError
from stoker.model.instance import Instance
from stoker.model.stack import Event, Operation, Stack, StackDetail
from stoker.model.stack_writer import JournalEntry, StackWriter

_LONGEST_DELAY = 0.2


class Journal:
    """Before `open`, as while planning, the journal collects changes but commits nothing."""

    def __init__(self, stack: Stack, detail: StackDetail, inventory: Inventory) -> None:
        self.failure: StateError | None = None
        self._stack = stack
        self._detail = detail
        self._inventory = inventory
        self._writer: StackWriter | None = None
        self._on_failure: Callable[[], None] = lambda: None
        self._timer: asyncio.TimerHandle | None = None
        self._committed: asyncio.Event | None = None
        self._begin_entry()

    def _begin_entry(self) -> None:
        self._dirty = False
        self._operation: Operation | None = None
        self._stack_changed = False
        self._instances: dict[str, Instance] = {}
        self._removed: list[str] = []
        self._events: list[Event] = []
        self._consumed: list[int] = []

    def open(self, writer: StackWriter, on_failure: Callable[[], None] = lambda: None) -> None:
        self._writer = writer
        self._on_failure = on_failure

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._writer = self._timer = None

    def save(self, instance: Instance) -> None:
        self._inventory.put(instance)
        self._instances[instance.uid] = instance
        self._changed()

    def remove(self, instance: Instance) -> None:
        self._inventory.drop(instance)
        self._instances.pop(instance.uid, None)
        self._removed.append(instance.uid)
        self._changed()

    def save_stack(self, operation: Operation | None = None) -> None:
        self._stack_changed = True
        self._operation = operation or self._operation
        self._changed()

    def record(self, event: Event) -> None:
        self._events.append(event)
        self._changed()

    def consume(self, sequence: int) -> None:
        self._consumed.append(sequence)
        self._changed()

    async def flush(self) -> None:
        """Wait until all earlier changes are on disk. Concurrent callers share one commit."""
        if self._dirty and self._writer and not self.failure:
            if self._committed is None:
                self._committed = asyncio.Event()
                asyncio.get_running_loop().call_soon(self._commit)
            await self._committed.wait()
        if self.failure:
            raise self.failure

    async def commit_to(self, writer: StackWriter) -> None:
        """Commit the collected changes now. This is for an edit that is not an operation."""
        self.open(writer)
        try:
            await self.flush()
        finally:
            self.close()

    def _changed(self) -> None:
        self._dirty = True
        if self._writer and self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_LONGEST_DELAY, self._commit)

    def _commit(self) -> None:
        if self._timer:
            self._timer.cancel()
        committed, self._committed, self._timer = self._committed, None, None
        try:
            if self._dirty and self._writer and not self.failure:
                self._writer.commit(self._entry())
                self._begin_entry()
        except Exception as error:
            self.failure = _as_state_error(error)
            self._on_failure()
        finally:
            if committed:
                committed.set()

    def _entry(self) -> JournalEntry:
        return JournalEntry(
            self._stack,
            stack_changed=self._stack_changed,
            detail=self._detail if self._stack_changed else None,
            operation=self._operation,
            instances=list(self._instances.values()),
            removed=self._removed,
            events=self._events,
            consumed=self._consumed,
        )


def _as_state_error(error: Exception) -> StateError:
    """Any failure to commit must stop the run, so it becomes a `StateError`."""
    if isinstance(error, StateError):
        return error
    wrapped = StateError(f"the state could not be written: {error}")
    wrapped.__cause__ = error
    return wrapped
