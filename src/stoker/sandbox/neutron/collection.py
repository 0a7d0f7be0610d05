"""The base class of Neutron's collections: ownership, references, revisions and hooks.

A stored attribute whose name starts with "_" is never shown. "_assumed" marks an object that stands
for an object in a real cloud. The sandbox knows nothing about it, so it skips most checks.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from stoker.sandbox.core import Json, Refusal, Request, Row
from stoker.sandbox.neutron.api import error
from stoker.sandbox.neutron.fields import REQUIRED, UNSET, Field

WriteHook = Callable[[Request, Row | None, Json], None]
DeleteHook = Callable[[Request, Row], None]
ShowHook = Callable[[Request, Json], None]

COLLECTIONS: dict[str, "NeutronCollection"] = {}
_REFERRERS: dict[str, list[tuple["NeutronCollection", str]]] = defaultdict(list)


def elevated(request: Request) -> Request:
    return replace(request, caller=request.world.admin)


def owns(request: Request, row: Row) -> bool:
    caller = request.caller
    return caller.is_admin or row["project_id"] == caller.project_id or "_assumed" in row


def fabric_is_assumed(request: Request) -> bool:
    return len(request.world["_fabric"]) > 0


def granted(request: Request, row: Row, action: str) -> bool:
    """Whether an RBAC policy grants the caller's project this action on the object."""
    return any(
        policy["action"] == action and policy["target_tenant"] in ("*", request.caller.project_id)
        for policy in request.world["rbac_policy"].where(object_id=row["id"])
    )


def is_shared(request: Request, row: Row) -> bool:
    return bool(row.get("shared")) or granted(request, row, "access_as_shared")


class NeutronCollection:
    """One kind of object. A subclass declares its attributes and overrides the hooks it needs."""

    kind: str  # The table's name.
    path: str  # Under /v2.0.
    key: str  # The key of one object in a body. Defaults to the kind.
    title: str  # As in "<title>NotFound". Defaults to the kind in CamelCase.
    missing: str  # The message of the NotFound error.
    fields: Mapping[str, Field]
    initial: Json = {}  # Stored, but not set by clients.
    derived: tuple[str, ...] = ()  # Not stored, but added to replies.
    parent: str | None = None  # The field that "{parent}" in the path gives.
    writer = "member"  # The role that may change the objects.
    revised = True  # Whether the objects have timestamps and a revision number.
    tagged = False
    shows_project = True
    can_fail: ClassVar[bool] = False  # Whether a fault may leave an object in ERROR.

    def __init__(self, **declared: Any) -> None:
        vars(self).update(declared)
        words = self.kind.replace("_", " ")
        for name, default in (
            ("key", self.kind),
            ("title", words.title().replace(" ", "")),
            ("missing", words.capitalize() + " {id} could not be found."),
        ):
            setattr(self, name, getattr(self, name, default))
        self.plural = self.path.rpartition("/")[2].replace("-", "_")
        self._defaults = {
            name: field.default
            for name, field in self.fields.items()
            if field.default is not UNSET and field.default is not REQUIRED
        }
        self._hidden = frozenset(name for name, field in self.fields.items() if field.hidden)
        self._write_hooks: list[WriteHook] = []
        self._delete_hooks: list[DeleteHook] = []
        self._show_hooks: list[ShowHook] = []
        COLLECTIONS[self.kind] = self
        for name, field in self.fields.items():
            if field.refers and field.on_delete != "ignore":
                _REFERRERS[field.refers].append((self, name))

    def before_write(self, hook: WriteHook) -> WriteHook:
        """Call `hook(request, old, new)` before an object is created or changed."""
        self._write_hooks.append(hook)
        return hook

    def before_delete(self, hook: DeleteHook) -> DeleteHook:
        self._delete_hooks.append(hook)
        return hook

    def when_shown(self, hook: ShowHook) -> ShowHook:
        self._show_hooks.append(hook)
        return hook

    def not_found(self, id: object) -> Refusal:
        return error(404, f"{self.title}NotFound", self.missing.format(id=id))

    def in_use(self, row: Row, kind: str, users: list[Row]) -> Refusal:
        message = f"{self.title} {row['id']} is used by {kind} {users[0]['id']}."
        return error(409, f"{self.title}InUse", message)

    def visible(self, request: Request, row: Row) -> bool:
        return owns(request, row) or is_shared(request, row)

    def may_change(self, request: Request, row: Row, verb: str) -> bool:
        return owns(request, row)

    def authorize(self, request: Request, old: Row | None, given: Row) -> None:
        """Apply the policy rules that the fields' `admin` flags do not cover."""

    def before_listing(self, request: Request) -> None:
        """Create the objects that Neutron creates on demand."""

    def find(self, request: Request, id: object) -> Row:
        row = request.world[self.kind].get(id)
        if row is None or not self.visible(request, row):
            raise self.not_found(id)
        return row

    def show(self, request: Request, row: Row) -> Json:
        hidden = () if request.caller.is_admin else self._hidden
        shown = {k: v for k, v in row.items() if k[0] != "_" and k not in hidden}
        if self.shows_project:
            shown["tenant_id"] = row["project_id"]
        else:
            del shown["project_id"]
        if "shared" in shown:
            shown["shared"] = is_shared(request, row)
        self.describe(request, row, shown)
        for hook in self._show_hooks:
            hook(request, shown)
        return shown

    def describe(self, request: Request, row: Row, shown: Json) -> None:
        """Add the derived attributes."""

    def create(self, request: Request, given: Row) -> Row:
        world = request.world
        self._check_references(request, given)
        new = {"id": given.get("id") or world.new_id(), "project_id": request.caller.project_id}
        new |= self._defaults | self.initial | dict(given)
        if self.tagged:
            new.setdefault("tags", [])
        if self.revised:
            now = world.timestamp()
            new |= {"created_at": now, "updated_at": now, "revision_number": 1}
        if self.can_fail and world.should_fail:
            new["status"] = "ERROR"
        return self._write(request, None, new, given)

    def update(self, request: Request, old: Row, given: Row) -> Row:
        self._check_references(request, given)
        return self._write(request, old, {**old, **given, **self._revision(request, old)}, given)

    def touch(self, request: Request, id: str, **changes: Any) -> Row:
        """Store changes that need no check, as a new revision."""
        table = request.world[self.kind]
        return table.update(id, changes | self._revision(request, table[id]))

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        """Check an object that is about to be stored, and fill in its computed attributes."""

    def finish(self, request: Request, old: Row | None, new: Row) -> None:
        """Update related objects after this object is stored."""

    def delete(self, request: Request, row: Row) -> None:
        for hook in self._delete_hooks:
            hook(request, row)
        dependants = []
        for collection, name in _REFERRERS[self.kind]:
            users = request.world[collection.kind].where(**{name: row["id"]})
            if users and collection.fields[name].on_delete == "refuse":
                raise self.in_use(row, collection.kind, users)
            dependants += [(collection, user) for user in users]
        request.world[self.kind].delete(row["id"])
        for collection, user in dependants:
            if user["id"] in request.world[collection.kind]:
                collection.delete(request, user)

    def _write(self, request: Request, old: Row | None, new: Json, given: Row) -> Row:
        self.prepare(request, old, new, given)
        for hook in self._write_hooks:
            hook(request, old, new)
        table = request.world[self.kind]
        self.finish(request, old, table.put(new))
        return table[new["id"]]

    def _revision(self, request: Request, row: Row) -> Json:
        if not self.revised:
            return {}
        now = request.world.timestamp()
        return {"updated_at": now, "revision_number": row["revision_number"] + 1}

    def _check_references(self, request: Request, given: Row) -> None:
        for name, value in given.items():
            if value and name in self.fields and (kind := self.fields[name].refers):
                for id in value if isinstance(value, list) else [value]:
                    COLLECTIONS[kind].find(request, id)
