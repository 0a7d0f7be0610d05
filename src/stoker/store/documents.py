"""One project's documents, which any process may write without locking a stack."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from sqlalchemy import Connection, Executable, bindparam, delete, func, select, update

from stoker.model.clock import now
from stoker.model.documents import Document, Parts
from stoker.model.values import Value
from stoker.store.database import Database
from stoker.store.encryption import RecordCipher
from stoker.store.locks import HeldLock
from stoker.store.tables import digest, documents, stacks

T = TypeVar("T")

# The service polls its jobs constantly, and building a query costs more than running it.
_HAS_KIND = (documents.c.project_id == bindparam("scope")) & (documents.c.kind == bindparam("sort"))
_HAS_OWNER = documents.c.owner == bindparam("owner")
_HAS_ID = _HAS_KIND & (documents.c.id == bindparam("key"))
_BY_ID = select(documents.c.body).where(_HAS_ID)
_REWRITE = update(documents).where(_HAS_ID)
_DELETE = delete(documents).where(_HAS_ID)
_DELETE_OF_OWNER = delete(documents).where(_HAS_KIND & _HAS_OWNER)
_COUNT = select(func.count()).select_from(documents).where(_HAS_KIND)
_OF_KIND = select(documents.c.body).where(_HAS_KIND).order_by(documents.c.sequence)
_OF_OWNER = _OF_KIND.where(_HAS_OWNER)
_NEWEST_FIRST = _OF_OWNER.order_by(None).order_by(documents.c.sequence.desc())
_OF_STACKS = _OF_KIND.join(stacks, stacks.c.id == documents.c.owner).where(
    stacks.c.project_id == bindparam("project")
)


class SqlDocumentStore:
    def __init__(
        self, database: Database, cipher: RecordCipher, project_id: str, lock: HeldLock
    ) -> None:
        self._database = database
        self._cipher = cipher
        self._project_id = project_id
        self._lock = lock

    def put(self, kind: str, id: str, body: dict[str, Value], owner: str = "") -> Document:
        document = Document(kind, id, self._project_id, owner, body, created_at=now())
        if earlier := self.get(kind, id):
            document = replace(document, created_at=earlier.created_at, updated_at=now())
        self._store([document])
        return document

    def add_together(self, id: str, bodies: Mapping[str, dict[str, Value]], owner: str) -> None:
        """Add one new document of each kind, in one transaction."""
        project, moment = self._project_id, now()
        self._store(
            [Document(kind, id, project, owner, body, moment) for kind, body in bodies.items()]
        )

    def get(self, kind: str, id: str) -> Document | None:
        return next(iter(self._read(_BY_ID, self._parameters(kind, key=id))), None)

    def change(
        self, kind: str, id: str, edit: Callable[[dict[str, Value]], dict[str, Value]]
    ) -> Document | None:
        return self.change_with_parts(kind, id, lambda body, _parts: edit(body))

    def change_with_parts(
        self, kind: str, id: str, edit: Callable[[dict[str, Value], Parts], dict[str, Value]]
    ) -> Document | None:
        parameters, written = self._parameters(kind, key=id), b""

        def rewrite(connection: Connection) -> Document | None:
            nonlocal written
            if (sealed := connection.scalar(_BY_ID.with_for_update(), parameters)) is None:
                return None
            document = self._cipher.open(Document, sealed)
            # They are equal if an earlier try was committed, and its reply was lost.
            if sealed != written:
                body = edit(document.body, self._parts(connection, kind, id))
                document = replace(document, body=body, updated_at=now())
                written = self._cipher.seal(document)
                connection.execute(_REWRITE, {**parameters, "body": written})
            return document

        return self._write(rewrite)

    def parts(self, kind: str, id: str, newest: int | None = None) -> dict[str, Value]:
        parts = self._read(
            _NEWEST_FIRST.limit(newest), self._parameters(_part_kind(kind), owner=id)
        )
        return {part.body["key"]: part.body["value"] for part in reversed(parts)}

    def owned_by_stacks(self, kind: str, project_id: str) -> Sequence[Document]:
        """The documents whose owner is one of a project's stacks, oldest first."""
        return self._read(_OF_STACKS, self._parameters(kind, project=project_id))

    def count(self, kind: str, owner: str | None = None) -> int:
        query = _COUNT if owner is None else _COUNT.where(_HAS_OWNER)
        values = self._parameters(kind, owner=owner or "")
        return self._database.read(lambda connection: connection.scalar(query, values)) or 0

    def delete(self, kind: str, id: str) -> None:
        def remove(connection: Connection) -> None:
            # The document goes first: that waits for any change that is adding a part.
            connection.execute(_DELETE, self._parameters(kind, key=id))
            self._parts(connection, kind, id).clear()

        self._write(remove)

    def delete_together(self, id: str, kinds: Sequence[str]) -> None:
        self._write(
            lambda connection: connection.execute(
                _DELETE, [self._parameters(kind, key=id) for kind in kinds]
            )
        )

    def _parts(self, connection: Connection, kind: str, id: str) -> Parts:
        return _SqlParts(connection, self._database, self._cipher, self._project_id, kind, id)

    def _parameters(self, kind: str, **more: str) -> dict[str, str]:
        return {"scope": self._project_id, "sort": kind, **more}

    def _read(self, query: Executable, values: Mapping[str, str]) -> list[Document]:
        bodies = self._database.read(lambda connection: connection.scalars(query, values).all())
        return [self._cipher.open(Document, sealed) for sealed in bodies]

    def _store(self, given: Sequence[Document]) -> None:
        rows = [_row(document, self._cipher) for document in given]
        self._write(lambda connection: connection.execute(self._database.upsert(documents), rows))

    def _write(self, work: Callable[[Connection], T]) -> T:
        def guarded(connection: Connection) -> T:
            self._lock.guard(connection)
            return work(connection)

        return self._database.write(guarded)

    def list(self, kind: str, owner: str | None = None) -> list[Document]:
        if owner is None:
            return self._read(_OF_KIND, self._parameters(kind))
        return self._read(_OF_OWNER, self._parameters(kind, owner=owner))


@dataclass(frozen=True, slots=True)
class _SqlParts:
    """A part is a document whose owner is the ID of the whole, so exports include it."""

    connection: Connection
    database: Database
    cipher: RecordCipher
    project_id: str
    kind: str
    id: str

    def get(self, key: str) -> Value:
        sealed = self.connection.scalar(_BY_ID, self._parameters(key=self._id_of(key)))
        return None if sealed is None else self.cipher.open(Document, sealed).body["value"]

    def put(self, key: str, value: Value) -> None:
        kind, body = _part_kind(self.kind), {"key": key, "value": value}
        part = Document(kind, self._id_of(key), self.project_id, self.id, body, now())
        self.connection.execute(self.database.upsert(documents), _row(part, self.cipher))

    def clear(self) -> None:
        self.connection.execute(_DELETE_OF_OWNER, self._parameters(owner=self.id))

    def _id_of(self, key: str) -> str:
        return digest(f"{self.id} {key!a}")

    def _parameters(self, **more: str) -> dict[str, str]:
        return {"scope": self.project_id, "sort": _part_kind(self.kind), **more}


def _part_kind(kind: str) -> str:
    return f"{kind}_part"


def _row(document: Document, cipher: RecordCipher) -> dict[str, Value]:
    keys = ("kind", "id", "project_id", "owner")
    return {key: getattr(document, key) for key in keys} | {"body": cipher.seal(document)}
