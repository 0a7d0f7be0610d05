"""Nova's API conventions: errors, microversions, validation, paging and quotas.

Cinder, Manila and Trove share them.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from stoker.sandbox.core import Json, Refusal, Reply, Request, Row, Service, World
from stoker.sandbox.traits import has_trait, page_size, page_url

PAGE_SIZE = 1000
PRECISE_TIME = "%Y-%m-%dT%H:%M:%S.000000"

_FAULTS = {
    400: "badRequest",
    403: "forbidden",
    404: "itemNotFound",
    409: "conflictingRequest",
    413: "overLimit",
}


def fault(status: int, message: str) -> Refusal:
    body = {"code": status, "message": message}
    if status == 413:
        return Refusal(status, {"overLimit": body | {"retryAfter": "0"}}, {"retry-after": "0"})
    return Refusal(status, {_FAULTS.get(status, "computeFault"): body})


def route_error(status: int, message: str) -> Refusal:
    """The web framework answers an unknown route, with a body that names no cloud object."""
    if status in (400, 403):
        return fault(status, message)
    body = {"message": f"{message}<br /><br />\n\n\n", "code": "404 Not Found"}
    return Refusal(404, body | {"title": "Not Found"})


def invalid(field: str, value: object, reason: str) -> Refusal:
    return fault(400, f"Invalid input for field/attribute {field}. Value: {value}. {reason}")


def offered_version(world: World, service: str, newest: str) -> str:
    """The newest microversion that both the sandbox and the copied cloud have."""
    return str(min(newest, world.copied(f"{service} version", newest), key=_parse_version))


def default_zone(world: World, service: str) -> str:
    return str(next(iter(world.copied(f"{service} zones", ())), "nova"))


def has_zone(world: World, zone: str, service: str = "") -> bool:
    if copied := world.copied(f"{service} zones"):
        return zone in copied
    return zone == "nova" or zone in world["_zone"] or has_trait(world, "any_zone")


def negotiate(
    service: Service, header_name: str, oldest: str, newest_in: Callable[[World], str]
) -> None:
    """Have a service read the microversion of each request, and confirm it in the reply."""

    @service.middleware
    def read_microversion(request: Request, proceed: Callable[[], Reply]) -> Reply:
        newest = newest_in(request.world)
        header = request.headers.get("openstack-api-version", "")
        match = re.search(rf"{header_name} +([^\s,]+)", header)
        legacy = header_name == "compute" and request.headers.get("x-openstack-nova-api-version")
        requested = match[1] if match else legacy or oldest
        requested = newest if requested == "latest" else requested
        if not re.fullmatch(r"\d+\.\d+", requested):
            raise fault(400, f"API Version String {requested} is of invalid format.")
        if not _parse_version(oldest) <= _parse_version(requested) <= _parse_version(newest):
            raise fault(
                406,
                f"Version {requested} is not supported by the API. "
                f"Minimum is {oldest} and maximum is {newest}.",
            )
        request.notes["minor"] = _parse_version(requested)[1]
        reply = proceed()
        reply.headers["openstack-api-version"] = f"{header_name} {requested}"
        return reply


def _parse_version(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def since(request: Request, minor: int) -> bool:
    """Whether the request's minor microversion is at least `minor`."""
    return bool(request.notes["minor"] >= minor)


def require_version(request: Request, minor: int) -> None:
    if not since(request, minor):
        raise fault(404, "The resource could not be found.")


def require_admin(request: Request, rule: str) -> None:
    if not request.caller.is_admin:
        raise fault(403, f"Policy doesn't allow {rule} to be performed.")


def read_body(
    request: Request,
    key: str,
    required: Collection[str] = (),
    optional: Collection[str] | None = None,
) -> Json:
    """The object under `key` in the body. With `optional`, an unlisted field is refused."""
    body = request.json.get(key) if isinstance(request.json, dict) else None
    if not isinstance(body, dict):
        raise fault(400, f"'{key}' is a required property")
    check_fields(key, body, required, optional)
    return body


def check_fields(
    key: str, body: Json, required: Collection[str], optional: Collection[str] | None
) -> None:
    for name in required:
        if name not in body:
            raise invalid(key, body, f"'{name}' is a required property")
    for name in body if optional is not None else ():
        if name not in required and name not in (optional or ()):
            reason = f"Additional properties are not allowed ('{name}' was unexpected)"
            raise invalid(key, body, reason)


def text(field: str, value: object, min_length: int = 0, max_length: int = 255) -> str:
    if not isinstance(value, str):
        raise invalid(field, value, f"{value!r} is not of type 'string'")
    if not min_length <= len(value) <= max_length:
        length = "short" if len(value) < min_length else "long"
        raise invalid(field, value[:300], f"{value[:300]!r} is too {length}")
    return value


def integer(field: str, value: object, minimum: int = 0) -> int:
    if not re.fullmatch(r"-?\d+", str(value)):
        raise invalid(field, value, f"{value!r} is not of type 'integer'")
    if int(str(value)) < minimum:
        raise invalid(field, value, f"{value} is less than the minimum of {minimum}")
    return int(str(value))


def texts(field: str, mapping: object) -> dict[str, str]:
    if not isinstance(mapping, dict):
        raise invalid(field, mapping, f"{mapping!r} is not of type 'object'")
    return {text(field, key, 1): text(key, value) for key, value in mapping.items()}


def flag(value: object) -> bool:
    return str(value).lower() in ("1", "true", "yes", "on", "t", "y")


def action_of(request: Request, known: Collection[str]) -> tuple[str, Any]:
    if not isinstance(request.json, dict) or len(request.json) != 1:
        raise fault(400, "Malformed request body")
    ((name, argument),) = request.json.items()
    if name not in known:
        raise fault(400, f"There is no such action: {name}")
    return name, argument


def find_owned(request: Request, kind: str, id: object, noun: str, status: int = 404) -> Row:
    """An object of the caller's project, or of any project for an admin."""
    row = request.world[kind].get(id)
    if not row or not (request.caller.is_admin or row["project_id"] == request.caller.project_id):
        raise fault(status, f"{noun} {id} could not be found.")
    return row


def in_scope(request: Request, kind: str) -> list[Row]:
    """The rows to list, newest first. Even an admin must ask for other projects' rows."""
    project: str | None = request.caller.project_id
    if request.caller.is_admin and flag(request.param("all_tenants", "no") or "yes"):
        project = request.param("project_id") or request.param("tenant_id")
    table = request.world[kind]
    return (table.where(project_id=project) if project else list(table))[::-1]


def matching(request: Request, rows: Sequence[Row], *fields: str) -> list[Row]:
    filters = {name: request.param(name) for name in fields if name in request.query}
    return [row for row in rows if all(row[name] == value for name, value in filters.items())]


def page(request: Request, key: str, rows: Sequence[Row], show: Callable[[Row], Json]) -> Json:
    """One page of a listing. A full page links to the next page, even if that will be empty."""
    if marker := request.param("marker"):
        ids = [row["id"] for row in rows]
        if marker not in ids:
            raise fault(400, f"marker [{marker}] not found")
        rows = rows[ids.index(marker) + 1 :]
    limit = min(integer("limit", request.param("limit", "0")) or PAGE_SIZE, PAGE_SIZE)
    limit = page_size(request, limit)
    body = {key: [show(row) for row in rows[:limit]]}
    if len(rows) >= limit:
        query = urlencode(request.query | {"marker": [rows[limit - 1]["id"]]}, doseq=True)
        body[f"{key}_links"] = [{"rel": "next", "href": f"{page_url(request)}?{query}"}]
    return body


def links(request: Request, path: str) -> list[Json]:
    version = request.path.split("/")[1]
    return [
        {"rel": "self", "href": f"{request.root}/{version}{path}"},
        {"rel": "bookmark", "href": f"{request.root}{path}"},
    ]


def quota_of(world: World, kind: str, project_id: str, defaults: Mapping[str, int]) -> Json:
    """A project's limits, where -1 means unlimited."""
    row = world[kind].get(project_id)
    return {**defaults, **(row["limits"] if row else {})}


def set_quota(request: Request, kind: str, project_id: str, known: Collection[str]) -> None:
    body = read_body(request, "quota_set", (), [*known, "force", "tenant_id"])
    limits = {name: integer(name, value, -1) for name, value in body.items() if name in known}
    limits = quota_of(request.world, kind, project_id, {}) | limits
    request.world[kind].put({"id": project_id, "limits": limits})
