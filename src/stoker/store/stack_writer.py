"""Commits journal entries. This is the hot path: one transaction, and one statement per table."""

import threading
from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, Executable, Table, bindparam, delete, insert, select

from stoker.model.instance import Instance
from stoker.model.stack import Event, Message, Stack
from stoker.model.stack_writer import JournalEntry
from stoker.store import codec, tables
from stoker.store.database import Database, Row
from stoker.store.encryption import RecordCipher
from stoker.store.inbox_poller import InboxPoller
from stoker.store.locks import HeldLock
from stoker.store.revisions import SqlRevisions
from stoker.store.tables import key

Batch = tuple[Executable, Sequence[Row]]


def _deletion(table: Table, column: str) -> Executable:
    in_stack = table.c.stack_id == bindparam("stack")
    return delete(table).where(in_stack, table.c[column] == bindparam("key"))


_DROP_INSTANCE = _deletion(tables.instances, "uid")
_DROP_MESSAGE = _deletion(tables.messages, "sequence")
_DROP_LINKS = delete(tables.links).where(tables.links.c.stack_id == bindparam("stack"))
_ADD_LINK = insert(tables.links)
_ADD_EVENT = insert(tables.events)
_INBOX = (
    select(tables.messages.c.sequence, tables.messages.c.body)
    .where(tables.messages.c.stack_id == bindparam("stack"))
    .order_by(tables.messages.c.sequence)
)


def read_inbox(database: Database, cipher: RecordCipher, stack_id: str) -> list[Message]:
    rows = database.read(lambda connection: connection.execute(_INBOX, {"stack": stack_id}).all())
    return [cipher.open(Message, row.body, sequence=row.sequence) for row in rows]


class SqlStackWriter:
    def __init__(
        self, database: Database, cipher: RecordCipher, inbox_poller: InboxPoller, lock: HeldLock
    ) -> None:
        self._database = database
        self._cipher = cipher
        self._inbox_poller = inbox_poller
        self.lock = lock
        self._commits = 0
        self._mutex = threading.Lock()

    def commit(self, entry: JournalEntry) -> None:
        batches = [(statement, rows) for statement, rows in self._batches(entry) if rows]

        def write(connection: Connection) -> None:
            if self.lock.fence(connection, self._commits):
                for statement, rows in batches:
                    self._database.execute_many(connection, statement, rows)

        with self._mutex:
            self._commits += 1
            self._database.write(write)
            self.lock.committed()

    def inbox(self, stack_id: str) -> list[Message]:
        return read_inbox(self._database, self._cipher, stack_id)

    def may_have_messages(self, stack_id: str) -> bool:
        return self._inbox_poller.has_messages(stack_id)

    def verify(self) -> None:
        self.lock.verify()

    def _batches(self, entry: JournalEntry) -> Iterator[Batch]:
        stack, seal, upsert = entry.stack, self._cipher.seal, self._database.upsert
        stack_id = key(stack.id)
        if entry.stack_changed:
            yield upsert(tables.stacks), [_stack_row(stack)]
        if entry.detail:
            yield upsert(tables.details), [{"stack_id": stack_id, "body": seal(entry.detail)}]
            read = sorted({link.stack_id for _, link in entry.detail.links})
            yield _DROP_LINKS, [{"stack": stack_id}]
            yield _ADD_LINK, [{"stack_id": stack_id, "read_stack_id": key(id)} for id in read]
        if operation := entry.operation:
            row = {"stack_id": stack_id, "id": key(operation.id), "body": seal(operation)}
            yield upsert(tables.operations), [row]
        instances = [
            _instance_row(stack_id, instance, seal(instance)) for instance in entry.instances
        ]
        yield upsert(tables.instances), instances
        yield _DROP_INSTANCE, [{"stack": stack_id, "key": key(uid)} for uid in entry.removed]
        yield _ADD_EVENT, [_event_row(stack_id, event) for event in entry.events]
        yield _DROP_MESSAGE, [{"stack": stack_id, "key": number} for number in entry.consumed]
        if entry.revisions:
            yield from SqlRevisions(self._database, self._cipher).batches(entry)


def _stack_row(stack: Stack) -> Row:
    keys = {name: key(getattr(stack, name)) for name in ("id", "name", "project_id", "region")}
    return {**keys, "deleted_at": stack.deleted_at, "body": codec.encode(stack)}


def _instance_row(stack_id: str | None, instance: Instance, sealed: bytes) -> Row:
    return {
        "stack_id": stack_id,
        "uid": key(instance.uid),
        "scope": key(instance.scope),
        "path": key(instance.path),
        "physical_id": key(instance.physical_id),
        "body": sealed,
    }


def _event_row(stack_id: str | None, event: Event) -> Row:
    return {
        "stack_id": stack_id,
        "scope": key(event.path if event.about_stack else event.path.rpartition("/")[0]),
        "path": key(event.path),
        "time": event.time,
        "body": codec.encode(event),
    }
