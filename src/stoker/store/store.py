"""The store's public interface: reads, stack locks and maintenance. Synchronous and thread-safe."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import Connection, Executable, Row, Table, bindparam, delete, exists, func, select

from stoker.model.documents import Document
from stoker.model.errors import StackBusy
from stoker.model.instance import Instance
from stoker.model.stack import Event, Message, Operation, Stack, StackDetail
from stoker.model.stack_writer import StackWriter
from stoker.store import codec, schema, tables
from stoker.store.contents import InstanceSearch
from stoker.store.database import Database
from stoker.store.encryption import RecordCipher
from stoker.store.inbox_poller import InboxPoller
from stoker.store.key_location import KeySecret, KeyVault
from stoker.store.lease import Leases
from stoker.store.location import locate
from stoker.store.locks import FileLocks, HeldLock, Locks, LockTaken, MemoryLocks
from stoker.store.revisions import SqlRevisions
from stoker.store.stack_search import StackSearch
from stoker.store.stack_writer import SqlStackWriter, read_inbox

if TYPE_CHECKING:
    from stoker.store.documents import SqlDocumentStore

T = TypeVar("T")

_LATE_REQUEST_SECONDS = 24 * 3600
_PURGE_BATCH = 5000
_FIRST_BATCH, _LARGEST_BATCH = 64, 4096
_BEYOND = "beyond"
"""Selects the rows that follow a sequence number in the query's own direction."""
_AFTER = "after"
"""A pseudo-column for `_find`, which selects the rows after a sequence number."""


@dataclass(frozen=True, slots=True)
class Purged:
    stacks: int
    events: int


class Store:
    """The URL defaults to STOKER_STATE, or a file in the data directory.

    `sqlite://` is in memory.
    """

    is_read_only = False

    def __init__(self, url: str | None = None, vault: Callable[[], KeyVault] | None = None) -> None:
        self.location = locate(url)
        self._database = Database(self.location, read_only=self.is_read_only)
        self._cipher = RecordCipher(self._database, vault)
        self.revisions = SqlRevisions(self._database, self._cipher)
        self.search = StackSearch(self._database)
        self.contents = InstanceSearch(self._database, self._cipher)
        self._inbox_poller = InboxPoller(self._database)
        self._locks = _locks_for(self._database)
        try:
            schema.prepare(self._database)
        except BaseException:
            self.close()
            raise

    @property
    def directory(self) -> Path | None:
        return self.location.directory

    @property
    def key_file(self) -> Path | None:
        """None if the key comes from STOKER_KEY or Barbican, or the state is in memory."""
        return self._cipher.key_file

    @property
    def key_source(self) -> str:
        """Where the key is, for a message."""
        return self._cipher.key_source

    @property
    def key_secret(self) -> KeySecret | None:
        return self._cipher.key_secret

    @property
    def is_shared(self) -> bool:
        """Whether other machines can use it too."""
        return self._database.backend != "sqlite"

    def initialize(self, *, in_barbican: bool = False) -> bool:
        """Give the database its key, and return False if it has one already."""
        return self._cipher.initialize(in_barbican=in_barbican)

    def unlock(self) -> None:
        """Raise `StateError` if the key is missing or wrong."""
        self._cipher.unlock()

    def stacks(
        self,
        *,
        id: str | None = None,
        name: str | None = None,
        project_id: str | None = None,
        region: str | None = None,
        deleted: bool = False,
    ) -> list[Stack]:
        """Oldest first. `deleted` includes the deleted ones."""
        wanted = {"id": id, "name": name, "project_id": project_id, "region": region}
        rows = self._find(tables.stacks, wanted, live_only=not deleted)
        return [codec.decode(Stack, row.body) for row in rows]

    def scan_stacks(
        self,
        *,
        id: str | None = None,
        name: str | None = None,
        project_id: str | None = None,
        deleted: bool = False,
        newest_first: bool = False,
        after: str | None = None,
    ) -> Iterator[Stack]:
        """As `stacks`, but reads only as far as the caller does. `after` is a stack's ID."""
        wanted = {"id": id, "name": name, "project_id": project_id}
        marks = self._find(tables.stacks, {"id": after}, columns=("sequence",)) if after else ()
        position, size = marks[0].sequence if marks else None, _FIRST_BATCH
        while True:
            shape = {"live_only": not deleted, "newest_first": newest_first, "limit": size}
            rows = self._find(tables.stacks, wanted | {_BEYOND: position}, **shape)
            yield from (codec.decode(Stack, row.body) for row in rows)
            if len(rows) < size:
                return
            position, size = rows[-1].sequence, min(size * 4, _LARGEST_BATCH)

    def count_stacks(self, project_id: str, region: str) -> int:
        stacks = tables.stacks.c
        here = (
            stacks.project_id == project_id,
            stacks.region == region,
            stacks.deleted_at.is_(None),
        )
        return int(self._rows(select(func.count()).where(*here))[0][0])

    def stack(self, id: str) -> Stack | None:
        return next(iter(self.stacks(id=id, deleted=True)), None)

    def readers(self, stack_id: str) -> list[Stack]:
        """The stacks, not deleted, that read an output of this stack."""
        rows = self._find(tables.links, {"read_stack_id": stack_id}, columns=("stack_id",))
        return [stack for row in rows for stack in self.stacks(id=row.stack_id)]

    def detail(self, stack_id: str) -> StackDetail:
        rows = self._find(tables.details, {"stack_id": stack_id})
        return self._cipher.open(StackDetail, rows[0].body) if rows else StackDetail()

    def instances(
        self, stack_id: str, *, scope: str | None = None, path: str | None = None
    ) -> list[Instance]:
        """The instances of every phase, in the order in which they were first stored."""
        if path is not None and scope is None:
            scope = path.rpartition("/")[0]
        rows = self._find(tables.instances, {"stack_id": stack_id, "scope": scope, "path": path})
        return [self._cipher.open(Instance, row.body) for row in rows]

    def find_instances(self, physical_id: str) -> list[tuple[str, Instance]]:
        """The instances with this physical ID, each with the ID of its root stack."""
        wanted = {"physical_id": physical_id}
        rows = self._find(tables.instances, wanted, columns=("stack_id", "body"))
        return [(row.stack_id, self._cipher.open(Instance, row.body)) for row in rows]

    def operations(self, stack_id: str, limit: int | None = None) -> list[Operation]:
        """Newest first."""
        rows = self._find(tables.operations, {"stack_id": stack_id}, newest_first=True, limit=limit)
        return [self._cipher.open(Operation, row.body) for row in rows]

    def events(
        self,
        stack_id: str,
        *,
        after: int = 0,
        path: str | None = None,
        scope: str | None = None,
        limit: int | None = None,
        newest_first: bool = False,
    ) -> list[Event]:
        """A scope's events are those of its own resources, and those about itself as a stack."""
        wanted = {"stack_id": stack_id, "path": path, "scope": scope, _AFTER: after}
        rows = self._find(tables.events, wanted, newest_first=newest_first, limit=limit)
        return [codec.decode(Event, row.body, sequence=row.sequence) for row in rows]

    def inbox(self, stack_id: str) -> list[Message]:
        return read_inbox(self._database, self._cipher, stack_id)

    def send(self, stack_id: str, message: Message) -> None:
        # The token makes a retry harmless if the reply to a commit was lost.
        token = os.urandom(16).hex()
        row = {"stack_id": stack_id, "token": token, "body": self._cipher.seal(message)}
        self._database.write(
            lambda connection: connection.execute(self._database.upsert(tables.messages), row)
        )

    @contextmanager
    def lock(self, project_id: str, region: str, name: str) -> Iterator[StackWriter]:
        """Lock the stack with this name and yield its writer, or raise `StackBusy`."""
        self._cipher.unlock()
        with ExitStack() as held:
            try:
                lock = held.enter_context(self._locks.acquire(_lock_name(project_id, region, name)))
            except LockTaken as runner:
                raise StackBusy(
                    f"Stack {name} is being run by {runner}.",
                    hint=f"Wait for it to end, or stop it with `stoker cancel {name}`.",
                ) from None
            try:
                yield SqlStackWriter(self._database, self._cipher, self._inbox_poller, lock)
            finally:
                lock.released = True

    def runner(self, project_id: str, region: str, name: str) -> str | None:
        return self._locks.runner(_lock_name(project_id, region, name))

    def documents(
        self, project_id: str, fenced_by: StackWriter | None = None
    ) -> "SqlDocumentStore":
        """A project's documents. With `fenced_by`, writes fail once that writer loses its lock."""
        from stoker.store.documents import SqlDocumentStore

        lock = fenced_by.lock if isinstance(fenced_by, SqlStackWriter) else HeldLock()
        return SqlDocumentStore(self._database, self._cipher, project_id, lock)

    def document(self, kind: str, id: str) -> Document | None:
        """Find a document in any project, for a guest that knows only its secret ID."""
        rows = self._find(tables.documents, {"kind": kind, "id": id})
        return self._cipher.open(Document, rows[0].body) if rows else None

    def list_documents(self, project_id: str) -> list[Document]:
        rows = self._find(tables.documents, {"project_id": project_id})
        return [self._cipher.open(Document, row.body) for row in rows]

    def seal(self, record: Any) -> bytes:
        """Encrypt a dataclass that is to leave the database, such as a saved plan."""
        return self._cipher.seal_for_export(record)

    def unseal(self, kind: type[T], sealed: bytes, key_file: Path | None = None) -> T | None:
        """Decrypt a sealed record. None if no key in the file fits, or if the data was altered."""
        return self._cipher.open_export(kind, sealed, key_file)

    def purge(self, before: float) -> Purged:
        """Drop the events from before a time, and the stacks that were deleted before it."""
        stacks, events = tables.stacks, tables.events
        # A deleted stack keeps a tombstone only while a request for it may still take effect.
        has_tombstones = exists().where(tables.instances.c.stack_id == stacks.c.id)
        purgeable = ~has_tombstones | (stacks.c.deleted_at < time.time() - _LATE_REQUEST_SECONDS)
        to_delete = self._rows(select(stacks.c.id).where(stacks.c.deleted_at < before, purgeable))
        old = select(events.c.sequence).where(events.c.time < before).limit(_PURGE_BATCH)
        dropped = 0
        while numbers := [row.sequence for row in self._rows(old)]:
            self._write(delete(events).where(events.c.sequence.in_(numbers)))
            dropped += len(numbers)
        for row in to_delete:
            parts = [delete(table).where(table.c.stack_id == row.id) for table in tables.OF_A_STACK]
            self._write(*parts, delete(stacks).where(stacks.c.id == row.id))
        return Purged(stacks=len(to_delete), events=dropped)

    def rotate_key(self, *, in_barbican: bool | None = None) -> None:
        """Add a new key and encrypt everything again. Stacks may be running."""
        self._cipher.rotate(in_barbican=in_barbican)

    def close(self) -> None:
        self._database.close()

    def _find(self, table: Table, wanted: dict[str, Any], **shape: Any) -> Sequence[Row[Any]]:
        """The rows whose columns have the values given, ignoring those given as None."""
        given = {column: value for column, value in wanted.items() if value is not None}
        return self._rows(_query(table, tuple(given), **shape), given)

    def _rows(self, query: Executable, values: dict[str, Any] | None = None) -> Sequence[Row[Any]]:
        return self._database.read(lambda connection: connection.execute(query, values).all())

    def _write(self, *statements: Executable) -> None:
        def run(connection: Connection) -> None:
            for statement in statements:
                connection.execute(statement)

        self._database.write(run)


@lru_cache(256)
def _query(
    table: Table,
    given: tuple[str, ...],
    *,
    columns: tuple[str, ...] = ("sequence", "body"),
    live_only: bool = False,
    newest_first: bool = False,
    limit: int | None = None,
) -> Executable:
    """Cached, because building a query costs more than running it."""
    sequence = table.c.sequence
    beyond = sequence < bindparam(_BEYOND) if newest_first else sequence > bindparam(_BEYOND)
    cursors = {_AFTER: sequence > bindparam(_AFTER), _BEYOND: beyond}
    tests = [
        cursors[item] if item in cursors else table.c[item] == bindparam(item) for item in given
    ]
    tests += [table.c.deleted_at.is_(None)] if live_only else []
    query = select(*(table.c[name] for name in columns)).where(*tests)
    return query.order_by(sequence.desc() if newest_first else sequence).limit(limit)


def _locks_for(database: Database) -> Locks:
    if database.backend != "sqlite":
        return Leases(database)
    return MemoryLocks() if database.location.in_memory else FileLocks(database.location)


def _lock_name(project_id: str, region: str, name: str) -> str:
    return tables.digest(f"{project_id}\0{region}\0{name}")
