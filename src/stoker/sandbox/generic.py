"""A generic service, for APIs that differ only in their fields, checks and error messages."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

from stoker.sandbox.core import Identity, Json, Refusal, Reply, Request, Row, Service, World

ErrorFactory = Callable[[int, str], Refusal]


def wsme_fault(message: str) -> Json:
    return {"faultcode": "Client", "faultstring": message, "debuginfo": None}


def listed_error(status: int, message: str) -> Refusal:
    """The API working group's error format, which Magnum and Zun use."""
    error = {"status": status, "code": "client", "title": HTTPStatus(status).phrase}
    return Refusal(status, {"errors": [error | {"detail": message, "links": []}]})


class GenericService(Service):
    """A service that publishes a version document if given `microversions` (oldest, newest)."""

    def __init__(
        self, type: str, error: ErrorFactory, microversions: tuple[str, str] | None = None
    ):
        super().__init__(type, error=error)

        def settle(world: World, table: str, id: str, changes: Json | None) -> None:
            if id in world[table] and changes is None:
                world[table].delete(id)
            elif id in world[table]:
                world[table].update(id, changes)

        self._settle = self.transition(settle)
        if microversions:
            oldest, newest = microversions
            version = {"id": "v1", "status": "CURRENT", "min_version": oldest}
            document = {"versions": [version | {"max_version": newest}]}
            self.route("GET", "/", public=True)(lambda _request: document)

    def after(
        self, world: World, seconds: float, table: str, id: str, changes: Json | None
    ) -> None:
        """Apply `changes` to a row later. With None, delete the row."""
        world.later(seconds, self._settle, table=table, id=id, changes=changes)

    def fields(
        self, body: object, required: Collection[str] = (), optional: Collection[str] = ()
    ) -> Json:
        """The fields that are not null. A missing or unknown field is refused."""
        if not isinstance(body, dict):
            raise self.error(400, "Invalid input: the value is not of type 'object'.")
        for name in required:
            if body.get(name) is None:
                raise self.error(400, f"Invalid input: '{name}' is a required property.")
        if unknown := sorted(body.keys() - {*required, *optional}):
            raise self.error(400, f"Invalid input: unknown attribute {', '.join(unknown)}.")
        return {name: value for name, value in body.items() if value is not None}

    def decoded(self, name: str, text: object) -> Json:
        """Parse a field that holds a JSON object as text."""
        try:
            value = json.loads(text) if isinstance(text, str) else None
        except ValueError:
            value = None
        if not isinstance(value, dict):
            raise self.error(400, f"Invalid input for field {name}: it is not a JSON object.")
        return value

    def find_in_service(self, request: Request, type: str, table: str, name: object) -> Row:
        """An object of another service, by its ID or name."""
        request.world.service(type)
        if row := request.world[table].named(str(name)):
            return row
        raise self.error(400, f"Unable to find {table} {name}.")


@dataclass(frozen=True, kw_only=True)
class GenericCollection:
    """One collection. Fields that start with "_" are stored but never shown."""

    api: GenericService
    table: str
    path: str
    missing: str = "{} could not be found."
    item_key: str | None = None
    list_key: str | None = None
    id_key: str = "id"
    required: tuple[str, ...] = ()
    optional: Mapping[str, Any] = field(default_factory=dict)
    """The optional fields, with their defaults."""
    unique: str | None = None
    """A field whose value is unique, and which can be used in place of the ID."""
    is_global: bool = False
    """The objects belong to no project, and only an admin may write them."""
    filters: tuple[str, ...] | None = None
    """The filters that a listing accepts. With None, it filters by any field and ignores others."""

    def visible(self, request: Request) -> list[Row]:
        rows = request.world[self.table]
        return list(rows) if self.is_global else rows.where(project_id=request.caller.project_id)

    def get(self, request: Request, id: object) -> Row | None:
        matches = (r for r in self.visible(request) if id in (r["id"], r[self.unique or "id"]))
        return next(matches, None)

    def find(self, request: Request, id: object, status: int = 404) -> Row:
        if row := self.get(request, id):
            return row
        raise self.api.error(status, self.missing.format(id))

    def given(self, request: Request) -> Json:
        """The fields of a create request, with the defaults."""
        body = request.json
        if self.item_key and isinstance(body, dict):
            body = body.get(self.item_key)
        return {**self.optional, **self.api.fields(body, self.required, self.optional)}

    def authorise(self, request: Request) -> None:
        if self.is_global and not request.caller.is_admin:
            raise self.api.error(403, f"Policy doesn't allow changes to a {self.table}.")

    def add(self, request: Request, fields: Row) -> Row:
        self.authorise(request)
        self.refuse_duplicate(request, fields)
        return self.put(request.world, request.caller, fields)

    def refuse_duplicate(self, request: Request, fields: Row) -> None:
        duplicate = self.get(request, fields[self.unique]) if self.unique else None
        if duplicate and duplicate["id"] != fields.get("id"):
            raise self.api.error(
                409, f"Duplicate entry: {duplicate[str(self.unique)]} already exists."
            )

    def put(self, world: World, caller: Identity, fields: Row) -> Row:
        owner = {} if self.is_global else {"project_id": caller.project_id}
        generated = {"id": world.new_id(), "created_at": world.timestamp(), "updated_at": None}
        return world[self.table].put({**generated, **owner, **fields})

    def patched(self, request: Request, row: Row, changeable: Collection[str]) -> Json:
        """The row after the request's JSON patch."""
        self.authorise(request)
        changed = dict(row)
        for step in request.json if isinstance(request.json, list) else [request.json]:
            step = self.api.fields(step, ("op", "path"), ("value",))
            if (name := str(step["path"]).removeprefix("/")) not in changeable:
                raise self.api.error(400, f"Cannot change the property {name}.")
            if step["op"] != "remove" and "value" not in step:
                raise self.api.error(400, "'add' and 'replace' operations need a value.")
            changed[name] = step.get("value", self.optional.get(name))
        return changed

    def view(self, row: Row) -> Json:
        shown = {name: value for name, value in row.items() if not name.startswith("_")}
        return {self.id_key: shown.pop("id"), **shown}

    def reply(self, row: Row, status: int = 200) -> Reply:
        return Reply(status, {self.item_key: self.view(row)} if self.item_key else self.view(row))

    def serve_reads(self) -> "GenericCollection":
        """Add the routes that list the collection and show one object."""

        def show(request: Request, id: str, **_parents: str) -> Reply:
            return self.reply(self.find(request, id))

        def index(request: Request, **_parents: str) -> Any:
            if self.filters is not None and (unknown := request.query.keys() - {*self.filters}):
                raise self.api.error(400, f'Unknown argument: "{min(unknown)}"')
            wanted = {name: values[-1] for name, values in request.query.items()}
            if "q.field" in wanted:
                wanted = {wanted["q.field"]: wanted.get("q.value", "")}
            items = [
                self.view(row)
                for row in self.visible(request)
                if all(row.get(name, value) == value for name, value in wanted.items())
            ]
            return {self.list_key: items} if self.list_key else items

        self.api.route("GET", self.path)(index)
        self.api.route("GET", f"{self.path}/detail")(index)
        self.api.route("GET", f"{self.path}/{{id}}")(show)
        return self

    def assumable(self, kind: str, **fields: Any) -> "GenericCollection":
        """Let `Sandbox.assume` create an object of this kind, with these fields."""

        @self.api.assumes(kind)
        def assume(world: World, caller: Identity, name: str, **_hints: Any) -> str:
            existing = world[self.table].named(name)
            new = {**self.optional, **fields, "name": name}
            return str((existing or self.put(world, caller, new))["id"])

        return self
