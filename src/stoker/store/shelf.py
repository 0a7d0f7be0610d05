"""One project's documents, which any process may write without holding a stack."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, select, update

from stoker.model.clock import now
from stoker.model.shelf import Document
from stoker.model.values import Value
from stoker.store.database import Database
from stoker.store.locks import Grip
from stoker.store.tables import documents
from stoker.store.vault import Vault

T = TypeVar("T")

# The service looks at its orders all the time, and building a query costs more than running it.
_OF_KIND = (
    select(documents.c.body)
    .where(documents.c.project_id == bindparam("project"), documents.c.kind == bindparam("kind"))
    .order_by(documents.c.sequence)
)
_OF_OWNER = _OF_KIND.where(documents.c.owner == bindparam("owner"))


class SqlShelf:
    def __init__(self, database: Database, vault: Vault, project_id: str, grip: Grip) -> None:
        self._database = database
        self._vault = vault
        self._project_id = project_id
        self._grip = grip

    def put(self, kind: str, id: str, body: dict[str, Value], owner: str = "") -> Document:
        document = Document(kind, id, self._project_id, owner, body, created_at=now())
        if earlier := self.get(kind, id):
            document = replace(document, created_at=earlier.created_at, updated_at=now())
        row = {"kind": kind, "id": id, "project_id": self._project_id, "owner": owner}
        sealed = {**row, "body": self._vault.seal(document)}
        self._write(lambda it: it.execute(self._database.upsert(documents), sealed))
        return document

    def get(self, kind: str, id: str) -> Document | None:
        query = select(documents.c.body).where(self._one(kind, id))
        sealed = self._database.read(lambda connection: connection.scalar(query))
        return None if sealed is None else self._vault.open(Document, sealed)

    def change(
        self, kind: str, id: str, edit: Callable[[dict[str, Value]], dict[str, Value]]
    ) -> Document | None:
        query = select(documents.c.body).where(self._one(kind, id)).with_for_update()
        written = b""

        def rewrite(connection: Connection) -> Document | None:
            nonlocal written
            if (sealed := connection.scalar(query)) is None:
                return None
            document = self._vault.open(Document, sealed)
            # They are equal if an earlier try was committed, and its reply was lost.
            if sealed != written:
                document = replace(document, body=edit(document.body), updated_at=now())
                written = self._vault.seal(document)
                connection.execute(update(documents).where(self._one(kind, id)), {"body": written})
            return document

        return self._write(rewrite)

    def list(self, kind: str, owner: str | None = None) -> list[Document]:
        query = _OF_KIND if owner is None else _OF_OWNER
        values = {"project": self._project_id, "kind": kind, "owner": owner}
        bodies = self._database.read(lambda connection: connection.scalars(query, values).all())
        return [self._vault.open(Document, sealed) for sealed in bodies]

    def count(self, kind: str, owner: str | None = None) -> int:
        query = select(func.count()).where(self._all(kind))
        query = query if owner is None else query.where(documents.c.owner == owner)
        return self._database.read(lambda connection: connection.scalar(query)) or 0

    def delete(self, kind: str, id: str) -> None:
        self._write(lambda it: it.execute(delete(documents).where(self._one(kind, id))))

    def _write(self, work: Callable[[Connection], T]) -> T:
        def guarded(connection: Connection) -> T:
            self._grip.guard(connection)
            return work(connection)

        return self._database.write(guarded)

    def _all(self, kind: str) -> ColumnElement[bool]:
        return (documents.c.project_id == self._project_id) & (documents.c.kind == kind)

    def _one(self, kind: str, id: str) -> ColumnElement[bool]:
        return self._all(kind) & (documents.c.id == id)
