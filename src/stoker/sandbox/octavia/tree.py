"""A load balancer and its parts form a tree, which takes one change at a time.

While any part is pending, the load balancer is also pending and refuses every other write.
"""

from collections.abc import Mapping
from typing import Any, ClassVar

from stoker.sandbox.core import Json, Refusal, Request, Row, World
from stoker.sandbox.octavia import api, ovn
from stoker.sandbox.octavia.api import TIME, Field, fault, route, service
from stoker.sandbox.traits import has_trait

COMMON = {
    "name": api.text(""),
    "admin_state_up": api.flag(True),
    "tags": api.strings([]),
    "project_id": api.text(fixed=True),
    "tenant_id": api.text(fixed=True),
}
_FILTERS = ("id", "provisioning_status", "operating_status", "loadbalancer_id")


class Part:
    """One kind of object in the tree. Every row holds its `loadbalancer_id`."""

    table: ClassVar[str]
    title: ClassVar[str]
    path: ClassVar[str]  # May hold {parent}.
    key: ClassVar[str]
    fields: ClassVar[Mapping[str, Field]]
    parent: ClassVar[str] = ""  # The table that {parent} is from.
    private: ClassVar[tuple[str, ...]] = ("loadbalancer_id",)  # Stored, but never shown.
    seconds: ClassVar[float] = 2.0

    def __init_subclass__(cls) -> None:
        part = PARTS[cls.table] = cls()
        route("GET", cls.path)(part.list)
        route("POST", cls.path, 201)(part.create)
        route("GET", cls.path + "/{id}")(part.get)
        route("PUT", cls.path + "/{id}")(part.update)
        route("DELETE", cls.path + "/{id}")(part.delete)

    def balancer_of(self, request: Request, values: Json) -> str:
        """The ID of the load balancer that a new object will belong to."""
        raise NotImplementedError

    def check(self, request: Request, row: Json, given: Json) -> None:
        """Validate an object as it will be after a create or update, and fill in its fields."""

    def check_delete(self, request: Request, row: Row) -> None:
        """Refuse to delete an object that is in use."""

    def release(self, world: World, row: Row) -> None:
        """Delete the children of a deleted object, and clear the references to it."""

    def relations(self, world: World, row: Row) -> Json:
        return {}

    def show(self, world: World, row: Row) -> Json:
        hidden = (*self.private, "_assumed")
        shown = {name: value for name, value in row.items() if name not in hidden}
        return shown | {"tenant_id": row["project_id"]} | self.relations(world, row)

    def list(self, request: Request, parent: str = "") -> Json:
        world, caller = request.world, request.caller
        wanted = {} if caller.is_admin else {"project_id": caller.project_id}
        if parent:
            wanted = {f"{self.parent}_id": self._parent(request, parent)}
        return api.page(
            request,
            self.path.rpartition("/")[2],
            world[self.table].where(**wanted),
            lambda row: self.show(world, row),
            {*_FILTERS, *self.fields},
        )

    def get(self, request: Request, id: str, parent: str = "") -> Json:
        return {self.key: self.show(request.world, self._find(request, id, parent))}

    def create(self, request: Request, parent: str = "") -> Json:
        world = request.world
        given = api.read_body(request, self.key, self.fields)
        row: Json = given | {
            "id": world.new_id(),
            "created_at": world.timestamp(TIME),
            "updated_at": None,
        }
        if parent:
            row[f"{self.parent}_id"] = self._parent(request, parent)
        row["loadbalancer_id"] = self.balancer_of(request, row)
        if balancer := world["loadbalancer"].get(row["loadbalancer_id"]):
            row["project_id"] = balancer["project_id"]
            self.lock(world, balancer, "PENDING_CREATE")
        limit = quota(world, row["project_id"]).get(self.table, -1)
        if 0 <= limit <= world[self.table].count("project_id", row["project_id"]):
            name = self.title.replace(" ", "")
            raise fault(403, f"Quota has been met for resources: {name}")
        self.check(request, row, given)
        return self._begin(world, row | {"operating_status": "OFFLINE"}, "PENDING_CREATE")

    def update(self, request: Request, id: str, parent: str = "") -> Json:
        world = request.world
        given = api.read_body(request, self.key, self.fields)
        row = {**self._find(request, id, parent), **given, "updated_at": world.timestamp(TIME)}
        self.lock(world, world["loadbalancer"][row["loadbalancer_id"]], "PENDING_UPDATE")
        self.check(request, row, given)
        return self._begin(world, row, "PENDING_UPDATE")

    def delete(self, request: Request, id: str, parent: str = "") -> None:
        world = request.world
        row = self._find(request, id, parent)
        self.check_delete(request, row)
        self.lock(world, world["loadbalancer"][row["loadbalancer_id"]], "PENDING_DELETE")
        self._begin(world, row, "PENDING_DELETE")

    def lock(self, world: World, balancer: Row, _change: str) -> None:
        id = balancer["id"]
        if balancer["provisioning_status"] != "ACTIVE":
            raise fault(409, f"Load Balancer {id} is immutable and cannot be updated.")
        world["loadbalancer"].update(
            id, provisioning_status="PENDING_UPDATE", updated_at=world.timestamp(TIME)
        )

    def _begin(self, world: World, row: Row, status: str) -> Json:
        touched = {"updated_at": world.timestamp(TIME)} if status == "PENDING_DELETE" else {}
        row = world[self.table].put({**row, "provisioning_status": status, **touched})
        world.later(
            self.seconds, finish_change, table=self.table, id=row["id"], fails=world.should_fail
        )
        return {self.key: self.show(world, row)}

    def _parent(self, request: Request, id: str) -> str:
        if id not in request.world[self.parent]:
            # Octavia's URL router looks up the parent, and has its own error format.
            description = f"{PARTS[self.parent].title} {id} not found."
            raise Refusal(404, {"code": 404, "title": "Bad Request", "description": description})
        return str(find(request, self.parent, id)["id"])

    def _find(self, request: Request, id: str, parent: str) -> Row:
        parent = parent and self._parent(request, parent)
        row = find(request, self.table, id)
        if parent and row[f"{self.parent}_id"] != parent:
            raise fault(404, f"{self.title} {id} not found.")
        return row


PARTS: dict[str, Part] = {}


def find(request: Request, table: str, id: Any) -> Row:
    row = request.world[table].get(id)
    if row is None:
        raise fault(404, f"{PARTS[table].title} {id} not found.")
    if row["project_id"] != request.caller.project_id and not request.caller.is_admin:
        raise api.forbidden()
    return row


def ids(world: World, table: str, **wanted: Any) -> list[Json]:
    return [{"id": row["id"]} for row in world[table].where(**wanted)]


def neutron_object(request: Request, kind: str, id: str) -> Json:
    try:
        return dict(
            request.world.call(request.caller, "network", "GET", f"/v2.0/{kind}s/{id}")[kind]
        )
    except Refusal:
        raise fault(400, f"{kind.title()} {id} not found.") from None


def quota(world: World, project_id: str) -> Json:
    return dict(row["limits"]) if (row := world["_lb_quota"].get(project_id)) else {}


def remove(world: World, table: str, **wanted: Any) -> None:
    for row in world[table].where(**wanted):
        world[table].delete(row["id"])
        PARTS[table].release(world, row)


@service.transition
def finish_change(world: World, table: str, id: str, fails: bool) -> None:
    row = world[table][id]
    if table != "loadbalancer":
        world["loadbalancer"].update(row["loadbalancer_id"], provisioning_status="ACTIVE")
    if fails:
        world[table].update(id, provisioning_status="ERROR")
    elif row["provisioning_status"] == "PENDING_DELETE":
        remove(world, table, id=id)
    else:
        operating = "ONLINE" if row["admin_state_up"] else "OFFLINE"
        world[table].update(id, provisioning_status="ACTIVE", operating_status=operating)
    if has_trait(world, "ovn"):
        ovn.update_health_check_ports(world)
