"""Documents that guests and other stacks share with a stack: configs, deployments, signals."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from stoker.model.values import Value


@dataclass(frozen=True, slots=True)
class Document:
    kind: str
    id: str
    project_id: str
    owner: str
    """The ID that the document is listed under, such as a deployment's server."""
    body: dict[str, Value]
    created_at: float
    updated_at: float | None = None


class Parts(Protocol):
    """A document's parts, during one change. Each is stored alone, so the others cost nothing."""

    def get(self, key: str) -> Value:
        """None if there is no such part."""

    def put(self, key: str, value: Value) -> None: ...

    def clear(self) -> None: ...


class DocumentStore(Protocol):
    """One project's documents. Any process may write, and a write is durable when it returns."""

    def put(self, kind: str, id: str, body: dict[str, Value], owner: str = "") -> Document: ...

    def get(self, kind: str, id: str) -> Document | None: ...

    def change(
        self, kind: str, id: str, edit: Callable[[dict[str, Value]], dict[str, Value]]
    ) -> Document | None:
        """Rewrite a body atomically. None if there is no such document."""

    def change_with_parts(
        self, kind: str, id: str, edit: Callable[[dict[str, Value], Parts], dict[str, Value]]
    ) -> Document | None:
        """As `change`, and `edit` may change the document's parts in the same transaction."""

    def parts(self, kind: str, id: str, newest: int | None = None) -> dict[str, Value]:
        """A document's parts by key, oldest first. `newest` limits them to the last so many."""

    def list(self, kind: str, owner: str | None = None) -> list[Document]:
        """Oldest first."""

    def count(self, kind: str, owner: str | None = None) -> int: ...

    def delete(self, kind: str, id: str) -> None:
        """Delete a document and its parts."""
