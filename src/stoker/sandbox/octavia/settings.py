"""The operator's settings: providers, flavors, availability zones, profiles and quotas."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from stoker.sandbox.core import Identity, Json, Request, Row, World, is_uuid
from stoker.sandbox.octavia import api
from stoker.sandbox.octavia.api import Field, fault, route, service
from stoker.sandbox.octavia.tree import PARTS, quota

_OLD_QUOTA_NAMES = {"load_balancer": "loadbalancer", "health_monitor": "healthmonitor"}


def _require_admin(request: Request) -> None:
    if not request.caller.is_admin:
        raise api.forbidden()


@dataclass(frozen=True)
class Setting:
    """A flavor or availability zone, which everyone can read, or its admin-only profile."""

    table: str
    title: str
    key: str
    fields: Mapping[str, Field]
    used_by: tuple[str, str]  # A table, and its field that refers to this setting.
    profile: "Setting | None" = None
    has_id: bool = True  # Otherwise the name serves as the ID.

    def serve(self) -> None:
        path = f"/{self.key.replace('_', '')}s"
        route("GET", path)(self.list)
        route("POST", path, 201)(self.create)
        route("GET", path + "/{id}")(self.get)
        route("PUT", path + "/{id}")(self.update)
        route("DELETE", path + "/{id}")(self.delete)

    def list(self, request: Request) -> Json:
        if self.profile is None:
            _require_admin(request)
        rows = request.world[self.table]
        return api.page(request, f"{self.key}s", rows, self._show, {"id", *self.fields})

    def get(self, request: Request, id: str) -> Json:
        if self.profile is None:
            _require_admin(request)
        return {self.key: self._show(self._find(request.world, id))}

    def create(self, request: Request) -> Json:
        _require_admin(request)
        row = api.read_body(request, self.key, self.fields)
        row["id"] = request.world.new_id() if self.has_id else row["name"]
        return self._save(request, row)

    def update(self, request: Request, id: str) -> Json:
        _require_admin(request)
        given = api.read_body(request, self.key, self.fields)
        if self.profile is None and given.keys() - {"name"}:
            self._refuse_in_use(request.world, id)
        return self._save(request, {**self._find(request.world, id), **given})

    def delete(self, request: Request, id: str) -> None:
        _require_admin(request)
        self._refuse_in_use(request.world, self._find(request.world, id)["id"])
        request.world[self.table].delete(id)

    def _save(self, request: Request, row: Json) -> Json:
        table = request.world[self.table]
        if self.profile:
            self.profile._find(request.world, row[self.profile.used_by[1]])
            other = table.first(name=row["name"])
            if other and (request.method == "POST" or other["id"] != row["id"]):
                raise fault(409, f"A {self.title.lower()} of {row['name']} already exists.")
        elif row["provider_name"] not in api.providers(request.world):
            raise fault(400, f"Provider '{row['provider_name']}' is not enabled.")
        for name, value in row.items():
            if name.endswith("_data") and not api.parses(json.loads, value):
                raise fault(400, f"{value} is not a valid option for {name}")
        return {self.key: self._show(table.put(row))}

    def _find(self, world: World, id: str) -> Row:
        if id not in world[self.table]:
            raise fault(404, f"{self.title} {id} not found.")
        return world[self.table][id]

    def _refuse_in_use(self, world: World, id: str) -> None:
        table, field = self.used_by
        if world[table].count(field, id):
            raise fault(409, f"{self.title.capitalize()} {id} is in use and cannot be modified.")

    def _show(self, row: Row) -> Json:
        return {name: value for name, value in row.items() if self.has_id or name != "id"}


def _serve(table: str, title: str, key: str, profile_key: str, *, has_id: bool) -> None:
    name, link = api.text(required=True), f"{key}_profile_id"
    profile = Setting(
        f"{table}_profile",
        f"{title} Profile",
        profile_key,
        {"name": name, "provider_name": name, f"{key}_data": api.document(required=True)},
        used_by=(table, link),
    )
    fields = {
        "name": api.text(required=True, fixed=not has_id),
        "description": api.text(""),
        "enabled": api.flag(True),
        link: api.reference(required=True, fixed=True),
    }
    used_by = ("loadbalancer", f"{key}_id" if has_id else key)
    profile.serve()
    Setting(table, title, key, fields, used_by, profile, has_id).serve()


_serve("lb_flavor", "Flavor", "flavor", "flavorprofile", has_id=True)
_serve(
    "lb_zone", "Availability Zone", "availability_zone", "availability_zone_profile", has_id=False
)


@service.assumes("lb_flavor")
def assume_flavor(world: World, _caller: Identity, name_or_id: str) -> str:
    flavors = world["lb_flavor"]
    id = name_or_id if is_uuid(name_or_id) else world.new_id()
    flavor = flavors.named(name_or_id)
    return str((flavor or flavors.put({"id": id, "name": name_or_id, "enabled": True}))["id"])


@service.assumes("lb_zone")
def assume_zone(world: World, _caller: Identity, name: str) -> str:
    if name not in world["lb_zone"]:
        world["lb_zone"].put({"id": name, "name": name, "enabled": True})
    return name


@route("GET", "/providers")
def list_providers(request: Request) -> Json:
    return {
        "providers": [{"name": name, "description": ""} for name in api.providers(request.world)]
    }


@route("GET", "/quotas/{project_id}")
def show_quota(request: Request, project_id: str) -> Json:
    if project_id != request.caller.project_id:
        _require_admin(request)
    limits = dict.fromkeys(PARTS, -1) | quota(request.world, project_id)
    old = {old: limits[new] for old, new in _OLD_QUOTA_NAMES.items()}
    return {"quota": limits | old | {"project_id": project_id, "tenant_id": project_id}}


@route("PUT", "/quotas/{project_id}", 202)
def update_quota(request: Request, project_id: str) -> Json:
    _require_admin(request)
    fields = dict.fromkeys([*PARTS, *_OLD_QUOTA_NAMES], api.number(-1, default=-1))
    given = api.read_body(request, "quota", fields)
    limits = {_OLD_QUOTA_NAMES.get(name, name): limit for name, limit in given.items()}
    world = request.world
    world["_lb_quota"].put({"id": project_id, "limits": quota(world, project_id) | limits})
    return dict(show_quota(request, project_id))


@route("DELETE", "/quotas/{project_id}", 202)
def reset_quota(request: Request, project_id: str) -> None:
    _require_admin(request)
    if project_id not in request.world["_lb_quota"]:
        raise fault(404, f"Quotas {project_id} not found.")
    request.world["_lb_quota"].update(project_id, limits={})
