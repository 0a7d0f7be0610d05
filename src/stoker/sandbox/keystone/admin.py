"""Administering domains, projects, users, groups, roles, regions, services and endpoints."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from stoker.sandbox.core import REGION, Identity, Json, Request, Row, World, is_uuid
from stoker.sandbox.keystone import tokens
from stoker.sandbox.keystone.api import error, forbidden, not_found, service

_FILTERS = ("name", "domain_id", "parent_id", "type", "service_id", "interface", "region_id")


@dataclass(frozen=True)
class KeystoneCollection:
    """One of Keystone's collections. Keystone stores unknown fields and returns them."""

    name: str
    defaults: Json
    required: tuple[str, ...] = ("name",)
    refers_to: Mapping[str, str] = field(default_factory=dict)  # The kind of each reference.
    max_name_length: int = 64

    def serve(self) -> None:
        path = f"/v3/{self.name}s"
        service.route("GET", path)(self.list)
        service.route("POST", path, status=201)(self.create)
        service.route("GET", path + "/{id}")(self.get)
        service.route("PATCH", path + "/{id}")(self.update)
        service.route("DELETE", path + "/{id}")(self.delete)

    def list(self, request: Request) -> Json:
        if self.name != "region":
            require_admin(request, f"list_{self.name}s")
        elif unknown := request.query.keys() - {"parent_region_id"}:
            unexpected = f"'{min(unknown)}' was unexpected"
            raise error(400, f"Additional properties are not allowed ({unexpected})")
        wanted = {name: request.param(name) for name in _FILTERS if name in request.query}
        if self.name == "role":
            wanted.setdefault("domain_id", None)
        return listing(request, self.name, request.world[self.name].where(**wanted))

    def get(self, request: Request, id: str) -> Json:
        caller = request.caller
        home = request.world["project"].get(caller.project_id) or {}
        if self.name != "region" and id not in (
            caller.user_id,
            caller.project_id,
            home.get("domain_id"),
        ):
            require_admin(request, f"get_{self.name}")
        return {self.name: show(request, self.name, find(request.world, self.name, id))}

    def create(self, request: Request) -> Json:
        require_admin(request, f"create_{self.name}")
        world, given = request.world, self._given(request)
        row = self.defaults | {name: value for name, value in given.items() if value is not None}
        row["id"] = (self.name == "region" and given.get("id")) or world.new_hex()
        for name in self.required:
            if name not in row:
                problem = f"'{name}' is a required property"
                raise error(400, f"Invalid input for field/attribute {self.name}. {problem}")
        if row["id"] in world[self.name]:
            raise self._conflict(f"Duplicate ID, {row['id']}.")
        if self.name == "project":
            _set_parent(world, row)
        return self._save(request, row)

    def update(self, request: Request, id: str) -> Json:
        require_admin(request, f"update_{self.name}")
        row, given = find(request.world, self.name, id), self._given(request)
        for name in ("id", "domain_id", "parent_id"):
            if given.get(name, row.get(name)) != row.get(name):
                raise error(
                    400, f"Cannot change {name.replace('_', ' ').title().replace('Id', 'ID')}"
                )
        return self._save(request, {**row, **given})

    def delete(self, request: Request, id: str) -> None:
        require_admin(request, f"delete_{self.name}")
        world = request.world
        row = find(world, self.name, id)
        if self.name == "domain" and row["enabled"]:
            raise error(403, "Cannot delete a domain that is enabled, please disable it first.")
        if self.name == "project" and world["project"].count("parent_id", id):
            raise error(
                403, f"Cannot delete the project {id} since it is not a leaf in the hierarchy."
            )
        _remove(world, self.name, id)

    def _given(self, request: Request) -> Json:
        given = request.json.get(self.name) if isinstance(request.json, dict) else None
        if not isinstance(given, dict):
            raise error(400, f"Expecting to find {self.name} in the request body.")
        name = given.get("name", "-")
        if not isinstance(name, str) or not 0 < len(name) <= self.max_name_length:
            problem = f"{name!r} is too {'long' if name else 'short'}"
            raise error(400, f"Invalid input for field/attribute name. Value: {name}. {problem}")
        return given

    def _save(self, request: Request, row: Json) -> Json:
        world = request.world
        for name, kind in self.refers_to.items():
            if row.get(name) and row[name] not in world[kind]:
                raise error(400, f"Could not find {kind}: {row[name]}.")
        if "name" in self.required:
            for other in world[self.name].where(domain_id=row.get("domain_id")):
                if other["name"].lower() == row["name"].lower() and other["id"] != row["id"]:
                    raise self._conflict(f"Duplicate entry found with name {row['name']}.")
        return {self.name: show(request, self.name, world[self.name].put(row))}

    def _conflict(self, detail: str) -> Exception:
        return error(409, f"Conflict occurred attempting to store {self.name} - {detail}")


_IN_DOMAIN = {"domain_id": "domain"}
_DESCRIBED = {"description": "", "enabled": True, "tags": [], "options": {}}
_KINDS = (
    KeystoneCollection("domain", _DESCRIBED),
    KeystoneCollection(
        "project", _DESCRIBED | {"domain_id": "default", "is_domain": False}, refers_to=_IN_DOMAIN
    ),
    KeystoneCollection(
        "user",
        {"domain_id": "default", "enabled": True, "password_expires_at": None, "options": {}},
        refers_to=_IN_DOMAIN,
        max_name_length=255,
    ),
    KeystoneCollection("group", {"domain_id": "default", "description": ""}, refers_to=_IN_DOMAIN),
    KeystoneCollection(
        "role", {"domain_id": None, "description": None}, refers_to=_IN_DOMAIN, max_name_length=255
    ),
    KeystoneCollection(
        "region", {"description": "", "parent_region_id": None}, (), {"parent_region_id": "region"}
    ),
    KeystoneCollection("service", {"enabled": True}, ("type",), max_name_length=255),
    KeystoneCollection(
        "endpoint",
        {"enabled": True, "region_id": None},
        ("service_id", "interface", "url"),
        {"service_id": "service", "region_id": "region"},
        max_name_length=255,
    ),
)


def require_admin(request: Request, action: str) -> None:
    if not request.caller.is_admin:
        raise forbidden(action)


def find(world: World, kind: str, id: str) -> Row:
    if id not in world[kind]:
        raise not_found(kind, id)
    return world[kind][id]


def show(request: Request, kind: str, row: Row) -> Json:
    shown = {name: value for name, value in row.items() if name != "password"}
    return shown | {"links": {"self": f"{request.root}/v3/{kind}s/{row['id']}"}}


def listing(request: Request, kind: str, rows: list[Row]) -> Json:
    links = {"next": None, "previous": None, "self": request.root + request.path}
    return {f"{kind}s": [show(request, kind, row) for row in rows], "links": links}


def _set_parent(world: World, project: Json) -> None:
    domain_id = project["domain_id"]
    if project.setdefault("parent_id", domain_id) == domain_id:
        return
    parents_domain = find(world, "project", project["parent_id"])["domain_id"]
    if parents_domain != domain_id:
        raise error(
            400,
            f"Cannot create project, since it specifies its domain_id {domain_id}, but specifies "
            f"a parent in a different domain ({parents_domain}).",
        )


def _remove(world: World, kind: str, id: str) -> None:
    """Delete an object and the objects that belong to it."""
    if kind == "region" and world["endpoint"].count("region_id", id):
        raise error(
            403,
            f"Unable to delete region {id} because it or its child regions have associated "
            "endpoints.",
        )
    world[kind].delete(id)
    for other in _KINDS:
        for name, referred in other.refers_to.items():
            for row in world[other.name].where(**{name: id}) if referred == kind else ():
                _remove(world, other.name, row["id"])
    for name in ("actor_id", "target_id", "role_id"):
        world["role_assignment"].delete_where(**{name: id})
    for name in ("user_id", "group_id"):
        world["group_membership"].delete_where(**{name: id})


@service.seed
def seed_catalog(world: World) -> None:
    """Tokens list the sandbox's own services only, whatever is added to these tables."""
    world["region"].put({"id": REGION, "description": "", "parent_region_id": None})
    for entry in tokens.catalog(world, "%(project_id)s"):
        world["service"].put(
            {name: entry[name] for name in ("id", "type", "name")} | {"enabled": True}
        )
        for endpoint in entry["endpoints"]:
            world["endpoint"].put(endpoint | {"service_id": entry["id"], "enabled": True})


def _assume(kind: KeystoneCollection) -> None:
    @service.assumes(kind.name)
    def assume(world: World, _caller: Identity, name_or_id: str) -> str:
        table = world[kind.name]
        id = name_or_id if is_uuid(name_or_id) or kind.name == "region" else world.new_hex()
        row = table.named(name_or_id)
        return str((row or table.put(kind.defaults | {"id": id, "name": name_or_id}))["id"])


for _kind in _KINDS:
    _kind.serve()
    _assume(_kind)
