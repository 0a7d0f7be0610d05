"""Designate's errors, request bodies, listings and pending states."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from urllib.parse import urlencode

from stoker.sandbox.core import Json, Refusal, Reply, Request, Row, Service, World, is_uuid
from stoker.sandbox.traits import page_size, page_url

TIME = "%Y-%m-%dT%H:%M:%S.000000"
NAME = re.compile(r"(\*\.)?([A-Za-z0-9_-]{1,63}\.)+")

_DEFAULT_LIMIT, _MAX_LIMIT = 20, 1000
_PAGING = {"limit", "marker", "sort_key", "sort_dir"}
_TITLES = {"zone": "Zone", "recordset": "RecordSet"}
_PROPAGATION_SECONDS = 5.0


def error(status: int, kind: str, message: str) -> Refusal:
    return Refusal(status, {"code": status, "type": kind, "message": message})


def invalid(message: str) -> Refusal:
    return error(400, "invalid_object", f"Provided object is not valid. {message}")


def invalid_field(path: list[object], message: str) -> Refusal:
    errors = {"errors": [{"path": path, "message": message}]}
    return Refusal(400, {"code": 400, "type": "invalid_object", "errors": errors})


def _routing_error(status: int, message: str) -> Refusal:
    if status == 404:
        return error(404, "not_found", "resource not found")
    return error(status, "bad_request", message)


service = Service("dns", error=_routing_error)


@service.route("GET", "/", public=True)
def list_versions(request: Request) -> Json:
    links = [{"href": f"{request.root}/v2", "rel": "self"}]
    return {"versions": [{"id": "v2", "status": "CURRENT", "links": links}]}


@service.route("GET", "/v2/quotas/{project_id}")
def show_quotas(request: Request, project_id: str) -> Json:
    names = ("zones", "zone_recordsets", "zone_records", "recordset_records")
    return dict(request.world.copied("dns quotas", dict.fromkeys(names, -1)))


def read_body(request: Request, kind: str, *allowed: str) -> Json:
    given = request.json
    if not isinstance(given, dict):
        raise error(415, "empty_request_body", "Request Body is empty")
    if unknown := sorted(given.keys() - set(allowed)):
        message = f"Provided object does not match schema. Keys {unknown} are not valid for {kind}"
        raise error(400, "invalid_object", message)
    ttl = given.get("ttl")
    if ttl is not None and not (type(ttl) is int and 0 <= ttl < 2**31):
        raise invalid(f"Value must be from 0 to {2**31 - 1} for field ttl")
    if len(str(given.get("description") or "")) > 160:
        raise invalid("Value too long for description")
    return given


def check_name(name: object, noun: str) -> str:
    if not isinstance(name, str):
        raise invalid_field(["name"], "'name' is a required property")
    if not name.endswith("."):
        raise invalid(f"Got a ValueError error with message {noun} {name} does not end with a dot")
    if len(name) > 255 or not NAME.fullmatch(name):
        raise invalid(f"Got a ValueError error with message {noun} {name} is invalid")
    return name


def visible(request: Request) -> Json:
    """The filter for the rows that a request may see. Even an admin must ask for all projects."""
    wants_all = request.headers.get("x-auth-all-projects", "").lower() == "true"
    return (
        {} if wants_all and request.caller.is_admin else {"project_id": request.caller.project_id}
    )


def find(request: Request, kind: str, id: str, **wanted: str) -> Row:
    if not is_uuid(id):
        raise error(400, "invalid_uuid", f"Invalid UUID {kind}_id: {id}")
    row = request.world[kind].first(id=id, **wanted, **visible(request))
    if row is None:
        raise error(404, f"{kind}_not_found", f"Could not find {_TITLES[kind]}")
    return row


def show(request: Request, row: Row) -> Json:
    path = f"{row['zone_id']}/recordsets/{row['id']}" if "zone_id" in row else row["id"]
    return {**row, "links": {"self": f"{request.root}/v2/zones/{path}"}}


def page(request: Request, key: str, rows: Iterable[Row], filters: Collection[str]) -> Json:
    if unknown := request.query.keys() - _PAGING - set(filters):
        raise error(400, "bad_request", f"Invalid filters {', '.join(sorted(unknown))}")
    query = {name: values[-1] for name, values in request.query.items()}
    matches = [
        row
        for row in rows
        if all(fnmatchcase(str(row[n]).lower(), query[n].lower()) for n in query.keys() - _PAGING)
    ]
    total = len(matches)
    if marker := query.get("marker"):
        ids = [row["id"] for row in matches]
        if marker not in ids:
            raise error(400, "marker_not_found", f"Marker {marker} could not be found")
        matches = matches[ids.index(marker) + 1 :]
    limit = query.get("limit", str(_DEFAULT_LIMIT)).replace("max", str(_MAX_LIMIT))
    if not limit.isdigit() or not 0 < int(limit) <= _MAX_LIMIT:
        raise error(400, "invalid_limit", f"limit should be an integer from 1 to {_MAX_LIMIT}")
    size = page_size(request, int(limit))
    matches = matches[:size]
    links = {"self": page_url(request)}
    if len(matches) == size:
        links["next"] = f"{links['self']}?{urlencode(query | {'marker': matches[-1]['id']})}"
    shown = [show(request, row) for row in matches]
    return {key: shown, "links": links, "metadata": {"total_count": total}}


def begin(request: Request, kind: str, row: Row, action: str) -> Reply:
    """Store a change, which stays pending until the name servers have it."""
    world, now = request.world, request.world.timestamp(TIME)
    version = row.get("version", 0) + 1
    times = {"created_at": now, "updated_at": None} if version == 1 else {"updated_at": now}
    row = world[kind].put(
        {**row, **times, "status": "PENDING", "action": action, "version": version}
    )
    change = {"kind": kind, "id": row["id"], "version": version, "fails": world.should_fail}
    world.later(_PROPAGATION_SECONDS, propagate, **change)
    return Reply(202, show(request, row))


@service.transition
def propagate(world: World, kind: str, id: str, version: int, fails: bool) -> None:
    row = world[kind].get(id)
    if row is None or row["version"] != version:
        return
    if fails:
        world[kind].update(id, status="ERROR")
    elif row["action"] == "DELETE":
        world[kind].delete(id)
        world["recordset"].delete_where(zone_id=id)
    else:
        world[kind].update(id, status="ACTIVE", action="NONE")
