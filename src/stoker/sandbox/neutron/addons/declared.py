"""A collection defined by its attributes alone. References are checked on write and delete."""

from typing import Any

from stoker.sandbox.core import Json, Request, Row, World
from stoker.sandbox.neutron.api import error, service
from stoker.sandbox.neutron.collection import NeutronCollection
from stoker.sandbox.neutron.rest import serve

_PENDING_SECONDS = 3


class DeclaredCollection(NeutronCollection):
    revised = False
    pending: str | None = None  # The first status, if the object takes time to become ACTIVE.
    exclusive: tuple[str, ...] = ()  # Reference fields whose target two objects may not share.

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        world = request.world
        for name in self.exclusive:
            for target in new[name] if isinstance(new[name], list) else [new[name]]:
                for other in world[self.kind].where(**{name: target}):
                    if other["id"] != new["id"]:
                        message = f"{target} is already used by {self.kind} {other['id']}."
                        raise error(409, f"{self.title}InUse", message)
        if old is None and self.pending:
            new["status"] = self.pending
            status = "ERROR" if world.should_fail else "ACTIVE"
            world.later(_PENDING_SECONDS, settle, kind=self.kind, id=new["id"], status=status)


def declare(kind: str, path: str, fields: Json, **options: Any) -> DeclaredCollection:
    derived = ("status",) if "pending" in options else ()
    return serve(
        DeclaredCollection(kind=kind, path=path, fields=fields, derived=derived, **options)
    )


@service.transition
def settle(world: World, kind: str, id: str, status: str) -> None:
    if id in world[kind]:
        world[kind].update(id, status=status)
