"""The single compute host, host aggregates, and availability zones."""

from typing import Any

from stoker.sandbox.core import Identity, Json, Request, Row, World
from stoker.sandbox.nova.api import service
from stoker.sandbox.nova_style import action_of, fault, read_body, require_admin, text
from stoker.sandbox.traits import has_trait

HOST = "lab"
_ALL = "/v2.1/os-aggregates"
_ZONE = "availability_zone"


@service.assumes("availability_zone")
def assume_zone(world: World, _caller: Identity, name: str, **_hints: Any) -> str:
    if name != "nova":
        world["_zone"].put({"id": name})
    return name


def zones(world: World) -> list[str]:
    if copied := world.copied("compute zones"):
        return list(copied)
    named = [row["metadata"].get(_ZONE) for row in world["aggregate"] if row["hosts"]]
    return list(
        dict.fromkeys(["nova", *(row["id"] for row in world["_zone"]), *filter(None, named)])
    )


@service.route("GET", "/v2.1/os-availability-zone")
def list_zones(request: Request) -> Json:
    state = {"zoneState": {"available": True}, "hosts": None}
    return {"availabilityZoneInfo": [{"zoneName": name} | state for name in zones(request.world)]}


def _view(row: Row) -> Json:
    return {**row, "id": int(row["id"]), _ZONE: row["metadata"].get(_ZONE)}


def _aggregate(request: Request, id: str) -> Row:
    require_admin(request, "os_compute_api:os-aggregates:show")
    row = request.world["aggregate"].get(id)
    if row is None:
        raise fault(404, f"Aggregate {id} could not be found.")
    return row


def _store(world: World, row: Row, body: Json, metadata: Json) -> Json:
    """A null in the metadata removes the key."""
    name = text("name", body.get("name", row.get("name")), 1)
    if any(other["id"] != row["id"] for other in world["aggregate"].where(name=name)):
        raise fault(409, f"Aggregate {name} already exists.")
    given = metadata | ({_ZONE: body[_ZONE]} if _ZONE in body else {})
    if "name" in row and _ZONE in given and not given[_ZONE]:
        raise fault(400, f"Aggregate {name} does not support empty named availability zone.")
    merged = row["metadata"] | given
    kept = {key: text(key, value) for key, value in merged.items() if value is not None}
    return {"aggregate": _view(world["aggregate"].put({**row, "name": name, "metadata": kept}))}


@service.route("POST", _ALL)
def create_aggregate(request: Request) -> Json:
    require_admin(request, "os_compute_api:os-aggregates:create")
    row = {"id": str(request.world.count("aggregates")), "hosts": [], "metadata": {}}
    return _store(request.world, row, read_body(request, "aggregate", ["name"], [_ZONE]), {})


@service.route("GET", _ALL)
def list_aggregates(request: Request) -> Json:
    require_admin(request, "os_compute_api:os-aggregates:index")
    return {"aggregates": [_view(row) for row in request.world["aggregate"]]}


@service.route("GET", _ALL + "/{id}")
def show_aggregate(request: Request, id: str) -> Json:
    return {"aggregate": _view(_aggregate(request, id))}


@service.route("PUT", _ALL + "/{id}")
def update_aggregate(request: Request, id: str) -> Json:
    body = read_body(request, "aggregate", (), ["name", _ZONE])
    return _store(request.world, _aggregate(request, id), body, {})


@service.route("DELETE", _ALL + "/{id}", status=200)
def delete_aggregate(request: Request, id: str) -> None:
    if _aggregate(request, id)["hosts"]:
        raise fault(400, f"Cannot delete aggregate {id}. Reason: Host aggregate is not empty.")
    request.world["aggregate"].delete(id)


@service.route("POST", _ALL + "/{id}/action")
def change_aggregate(request: Request, id: str) -> Json:
    world, row = request.world, _aggregate(request, id)
    action, _ = action_of(request, ("add_host", "remove_host", "set_metadata"))
    if action == "set_metadata":
        return _store(world, row, {}, read_body(request, action, ["metadata"])["metadata"])
    host, hosts = read_body(request, action, ["host"])["host"], set(row["hosts"])
    if action == "remove_host" and host not in hosts:
        raise fault(404, f"Cannot remove host {host} in aggregate {id}")
    if action == "add_host" and host in hosts:
        raise fault(409, f"Aggregate {id} already has host {host}.")
    if host != HOST and not has_trait(world, "many_hosts"):
        raise fault(404, f"Compute host {host} could not be found.")
    return _store(world, {**row, "hosts": sorted(hosts ^ {host})}, {}, {})
