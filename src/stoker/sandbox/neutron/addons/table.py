"""A collection that is only a table of attributes, with its references checked both ways."""

from typing import Any

from stoker.sandbox.core import Json, Request, Row, World
from stoker.sandbox.neutron.api import error, service
from stoker.sandbox.neutron.collection import Collection
from stoker.sandbox.neutron.rest import serve

_PENDING_SECONDS = 3


class Declared(Collection):
    revised = False
    pending: str | None = None  # Its status at first, if it takes a while to become ACTIVE.
    exclusive: tuple[str, ...] = ()  # References to what only one such object may hold.

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        world = request.world
        for name in self.exclusive:
            for held in new[name] if isinstance(new[name], list) else [new[name]]:
                for other in world[self.kind].where(**{name: held}):
                    if other["id"] != new["id"]:
                        message = f"{held} is already used by {self.kind} {other['id']}."
                        raise error(409, f"{self.title}InUse", message)
        if old is None and self.pending:
            new["status"] = self.pending
            status = "ERROR" if world.doomed else "ACTIVE"
            world.later(_PENDING_SECONDS, settle, kind=self.kind, id=new["id"], status=status)


def declare(kind: str, path: str, fields: Json, **options: Any) -> Declared:
    derived = ("status",) if "pending" in options else ()
    return serve(Declared(kind=kind, path=path, fields=fields, derived=derived, **options))


@service.transition
def settle(world: World, kind: str, id: str, status: str) -> None:
    if id in world[kind]:
        world[kind].update(id, status=status)
