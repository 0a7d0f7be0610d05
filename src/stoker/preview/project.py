"""The objects that one project can see, as the services return them."""

from collections import defaultdict
from collections.abc import Iterable

from stoker.model.cloud import Json


class Project:
    """Objects by kind and ID, in the services' wire format. `kinds.py` names the kinds.

    The objects include those of other projects that this project can see, such as a shared network.
    """

    def __init__(self, id: str) -> None:
        self.id = id
        self.unread: dict[str, str] = {}
        """The reason for each kind that could not be read. An absent service is not a reason."""
        self._objects: dict[str, dict[str, Json]] = defaultdict(dict)

    def add(self, kind: str, body: Json, id: str | None = None) -> None:
        """Replaces any object of this kind that has the same ID."""
        self._objects[kind][id or body["id"]] = body

    def add_all(self, kind: str, bodies: Iterable[Json]) -> None:
        for body in bodies:
            self.add(kind, body)

    def remove(self, kind: str, id: str) -> None:
        self._objects[kind].pop(id, None)

    def get(self, kind: str, id: str | None) -> Json | None:
        return self._objects[kind].get(id or "")

    def of(self, kind: str) -> list[Json]:
        return list(self._objects[kind].values())

    def ids(self, kind: str) -> set[str]:
        return set(self._objects[kind])

    def kinds(self) -> list[str]:
        """The kinds that have objects."""
        return [kind for kind, objects in self._objects.items() if objects]

    def copy(self) -> "Project":
        """The copy shares the bodies, so change an object by adding a new body."""
        other = Project(self.id)
        other.unread.update(self.unread)
        other._objects.update({kind: dict(objects) for kind, objects in self._objects.items()})
        return other

    def __len__(self) -> int:
        return sum(map(len, self._objects.values()))
