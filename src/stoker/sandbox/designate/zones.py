"""Zones. A zone is created with its NS and SOA record sets."""

from stoker.sandbox.core import Identity, Json, Reply, Request, Row, World, is_uuid
from stoker.sandbox.designate import api
from stoker.sandbox.designate.api import error, service

_CHANGEABLE = ("email", "ttl", "description", "masters")
_NAME_SERVER = "ns.sandbox.invalid."


@service.route("GET", "/v2/zones")
def list_zones(request: Request) -> Json:
    zones = request.world["zone"].where(**api.visible(request))
    return api.page(
        request, "zones", zones, ("name", "type", "email", "status", "description", "ttl")
    )


@service.route("GET", "/v2/zones/{id}")
def show_zone(request: Request, id: str) -> Json:
    return api.show(request, api.find(request, "zone", id))


@service.route("POST", "/v2/zones")
def create_zone(request: Request) -> Reply:
    world = request.world
    given = api.read_body(request, "zone", "name", "type", "attributes", *_CHANGEABLE)
    name = api.check_name(given.get("name"), "Domain")
    if name.count(".") < 2:
        raise error(400, "invalid_zone_name", "More than one label is required")
    zone = _new_zone(world, request.caller, world.new_id(), name)
    zone |= {key: value for key, value in given.items() if value is not None}
    _check(zone, given)
    for other in world["zone"]:
        if other["name"].lower() == name.lower():
            raise error(409, "duplicate_zone", "Duplicate Zone")
        if _is_within(zone, other) and other["project_id"] != zone["project_id"]:
            raise error(403, "forbidden", "Unable to create subzone in another tenants zone")
    reply = api.begin(request, "zone", zone, "CREATE")
    start = f"{_NAME_SERVER} {str(zone['email']).replace('@', '.')}. {zone['serial']}"
    for kind, record in (("NS", _NAME_SERVER), ("SOA", f"{start} 3600 600 86400 3600")):
        recordset = new_recordset(world, zone) | {"name": name, "type": kind, "records": [record]}
        api.begin(request, "recordset", recordset, "CREATE")
    return reply


@service.route("PATCH", "/v2/zones/{id}")
def update_zone(request: Request, id: str) -> Reply:
    zone = writable_zone(request, id)
    given = api.read_body(request, "zone", *_CHANGEABLE)
    if "ttl" in given and given["ttl"] is None:
        raise error(500, "unknown", "")
    _check({**zone, **given}, given)
    return api.begin(request, "zone", {**zone, **given, "serial": zone["serial"] + 1}, "UPDATE")


@service.route("DELETE", "/v2/zones/{id}")
def delete_zone(request: Request, id: str) -> Reply:
    zone = api.find(request, "zone", id)
    if any(_is_within(other, zone) for other in request.world["zone"]):
        raise error(
            400, "zone_has_sub_zone", "Please delete any subzones before deleting this zone"
        )
    return api.begin(request, "zone", zone, "DELETE")


@service.assumes("zone")
def assume_zone(world: World, caller: Identity, name_or_id: str) -> str:
    """A zone that is known only by its ID is named ".", so any name is inside it."""
    name = name_or_id.removesuffix(".") + "."
    zone = world["zone"].get(name_or_id) or world["zone"].first(name=name)
    if zone is None:
        id, name = (name_or_id, ".") if is_uuid(name_or_id) else (world.new_id(), name)
        state = {"status": "ACTIVE", "action": "NONE", "version": 1}
        zone = world["zone"].put(_new_zone(world, caller, id, name) | state)
    return str(zone["id"])


def writable_zone(request: Request, id: str) -> Row:
    zone = api.find(request, "zone", id)
    if zone["action"] == "DELETE":
        raise error(400, "bad_request", "Can not update a deleting zone")
    return zone


def new_recordset(world: World, zone: Row) -> Json:
    zone_fields = {
        "zone_id": zone["id"],
        "zone_name": zone["name"],
        "project_id": zone["project_id"],
    }
    return {"id": world.new_id(), "records": [], "description": None, "ttl": None, **zone_fields}


def _new_zone(world: World, caller: Identity, id: str, name: str) -> Json:
    return {
        "id": id,
        "name": name,
        "project_id": caller.project_id,
        "type": "PRIMARY",
        "email": None,
        "description": None,
        "ttl": 3600,
        "serial": int(world.now),
        "attributes": {},
        "masters": [],
    }


def _check(zone: Row, given: Json) -> None:
    is_primary = zone["type"] == "PRIMARY"
    required = "email" if is_primary else "masters"
    if not zone[required]:
        raise api.invalid_field(["type", required], f"'{required}' is a required property")
    for name in ("masters",) if is_primary else ("email", "ttl"):
        if given.get(name):
            raise api.invalid_field(["type", name], f"'{name}' is not for a {zone['type']} zone")
    if is_primary and "@" not in str(zone["email"]):
        raise api.invalid(f"Email {zone['email']} is not correct")


def _is_within(inner: Row, outer: Row) -> bool:
    return bool(inner["name"].endswith(f".{outer['name']}"))
