"""Cinder's version document, and the life cycle that volumes, snapshots and backups share."""

from stoker.sandbox.core import Json, Reply, Request, Row, Service, World
from stoker.sandbox.nova_style import PRECISE_TIME, fault, negotiate, offered_version, route_error
from stoker.sandbox.traits import has_trait


def _newest(world: World) -> str:
    return offered_version(world, "block-storage", "3.59" if has_trait(world, "train") else "3.71")


service = Service("block-storage", error=route_error)
negotiate(service, "volume", "3.0", _newest)


@service.route("GET", "/", public=True)
@service.route("GET", "/v3", public=True)
def list_versions(request: Request) -> Reply:
    newest = _newest(request.world)
    version = {"id": "v3.0", "status": "CURRENT", "version": newest, "min_version": "3.0"}
    link = {"rel": "self", "href": f"{request.root}/v3/"}
    return Reply(200 if "v3" in request.path else 300, {"versions": [version | {"links": [link]}]})


@service.route("GET", "/v3/os-availability-zone")
def list_zones(request: Request) -> Json:
    world = request.world
    names = world.copied("block-storage zones", ["nova", *(zone["id"] for zone in world["_zone"])])
    zones = [{"zoneName": name, "zoneState": {"available": True}} for name in names]
    return {"availabilityZoneInfo": zones}


def stamp(world: World) -> Json:
    return {"created_at": world.timestamp(PRECISE_TIME), "updated_at": None}


def change(world: World, kind: str, id: str, **fields: object) -> Row:
    return world[kind].update(id, fields, updated_at=world.timestamp(PRECISE_TIME))


def require_status(volume: Row, *allowed: str) -> None:
    if volume["status"] not in allowed:
        raise fault(
            400,
            f"Invalid volume: Volume {volume['id']} status must be {' or '.join(allowed)}, "
            f"but current status is: {volume['status']}.",
        )


def begin(
    world: World, kind: str, id: str, status: str, seconds: float, then: Json | None, failed: str
) -> Row:
    """Set a pending status. Later, set the fields in `then`, or delete the object if it is None."""
    outcome = {"status": failed} if world.should_fail else then
    world.later(seconds, finish, kind=kind, id=id, pending=status, outcome=outcome)
    return change(world, kind, id, status=status)


@service.transition
def finish(world: World, kind: str, id: str, pending: str, outcome: Json | None) -> None:
    row = world[kind].get(id)
    if row is None or row["status"] != pending:
        return
    if outcome is None:
        world[kind].delete(id)
    else:
        change(world, kind, id, **outcome)
