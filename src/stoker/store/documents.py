"""One project's documents, which any process may write without locking a stack."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from sqlalchemy import Connection, Executable, bindparam, delete, func, select, update

from stoker.model.clock import now
from stoker.model.documents import Document
from stoker.model.values import Value
from stoker.store.database import Database
from stoker.store.encryption import RecordCipher
from stoker.store.locks import HeldLock
from stoker.store.tables import documents, stacks

T = TypeVar("T")

# The service polls its jobs constantly, and building a query costs more than running it.
_HAS_KIND = (documents.c.project_id == bindparam("scope")) & (documents.c.kind == bindparam("sort"))
_HAS_OWNER = documents.c.owner == bindparam("owner")
_HAS_ID = _HAS_KIND & (documents.c.id == bindparam("key"))
_BY_ID = select(documents.c.body).where(_HAS_ID)
_REWRITE = update(documents).where(_HAS_ID)
_DELETE = delete(documents).where(_HAS_ID)
_COUNT = select(func.count()).select_from(documents).where(_HAS_KIND)
_OF_KIND = select(documents.c.body).where(_HAS_KIND).order_by(documents.c.sequence)
_OF_OWNER = _OF_KIND.where(_HAS_OWNER)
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
        parameters, written = self._parameters(kind, key=id), b""

        def rewrite(connection: Connection) -> Document | None:
            nonlocal written
            if (sealed := connection.scalar(_BY_ID.with_for_update(), parameters)) is None:
                return None
            document = self._cipher.open(Document, sealed)
            # They are equal if an earlier try was committed, and its reply was lost.
            if sealed != written:
                document = replace(document, body=edit(document.body), updated_at=now())
                written = self._cipher.seal(document)
                connection.execute(_REWRITE, {**parameters, "body": written})
            return document

        return self._write(rewrite)

    def owned_by_stacks(self, kind: str, project_id: str) -> Sequence[Document]:
        """The documents whose owner is one of a project's stacks, oldest first."""
        return self._read(_OF_STACKS, self._parameters(kind, project=project_id))

    def count(self, kind: str, owner: str | None = None) -> int:
        query = _COUNT if owner is None else _COUNT.where(_HAS_OWNER)
        values = self._parameters(kind, owner=owner or "")
        return self._database.read(lambda connection: connection.scalar(query, values)) or 0

    def delete(self, kind: str, id: str) -> None:
        self.delete_together(id, [kind])

    def delete_together(self, id: str, kinds: Sequence[str]) -> None:
        self._write(
            lambda connection: connection.execute(
                _DELETE, [self._parameters(kind, key=id) for kind in kinds]
            )
        )

    def _parameters(self, kind: str, **more: str) -> dict[str, str]:
        return {"scope": self._project_id, "sort": kind, **more}

    def _read(self, query: Executable, values: Mapping[str, str]) -> list[Document]:
        bodies = self._database.read(lambda connection: connection.scalars(query, values).all())
        return [self._cipher.open(Document, sealed) for sealed in bodies]

    def _store(self, given: Sequence[Document]) -> None:
        keys, seal = ("kind", "id", "project_id", "owner"), self._cipher.seal
        rows = [{key: getattr(item, key) for key in keys} | {"body": seal(item)} for item in given]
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
