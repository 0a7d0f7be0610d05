"""What Nova and Cinder have in common: faults, microversions, paging, quotas and traits."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from stoker.sandbox.core import Json, Refusal, Reply, Request, Row, Service, World

PAGE_SIZE = 1000
PRECISE_TIME = "%Y-%m-%dT%H:%M:%S.000000"

TRAITS = {
    "any_zone": "every availability zone exists",
    "consoles": "servers have remote consoles",
    "many_hosts": "an anti-affinity group never runs out of hosts",
    "no_backups": "Cinder has no backup service, so a backup ends in error",
    "no_web_download": "Glance imports no image from a URL",
    "one_network": "a server that names no network gets the newest, where Nova would refuse",
    "slow_detach": "a guest takes 160 seconds to release a volume",
    "soft_delete": "a deleted server keeps its ports and volumes for an hour",
    "train": "Nova's microversions end at 2.79",
}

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
    """An unknown route is answered by the framework, in a shape that names no object."""
    if status == 400:
        return fault(status, message)
    body = {"message": f"{message}<br /><br />\n\n\n", "code": "404 Not Found"}
    return Refusal(404, body | {"title": "Not Found"})


def invalid(field: str, value: object, why: str) -> Refusal:
    return fault(400, f"Invalid input for field/attribute {field}. Value: {value}. {why}")


def has_trait(world: World, trait: str) -> bool:
    return trait in world["_trait"]


def has_zone(world: World, zone: str) -> bool:
    return zone == "nova" or zone in world["_zone"] or has_trait(world, "any_zone")


def negotiate(
    service: Service, header_name: str, oldest: str, newest_in: Callable[[World], str]
) -> None:
    """Have a service read the microversion of each request, and confirm it in the reply."""

    @service.middleware
    def read_microversion(request: Request, proceed: Callable[[], Reply]) -> Reply:
        newest = newest_in(request.world)
        header = request.headers.get("openstack-api-version", "")
        named = re.search(rf"{header_name} +([^\s,]+)", header)
        legacy = header_name == "compute" and request.headers.get("x-openstack-nova-api-version")
        asked = named[1] if named else legacy or oldest
        asked = newest if asked == "latest" else asked
        if not re.fullmatch(r"\d+\.\d+", asked):
            raise fault(400, f"API Version String {asked} is of invalid format.")
        if not _numbers(oldest) <= _numbers(asked) <= _numbers(newest):
            raise fault(
                406,
                f"Version {asked} is not supported by the API. "
                f"Minimum is {oldest} and maximum is {newest}.",
            )
        request.notes["minor"] = _numbers(asked)[1]
        reply = proceed()
        reply.headers["openstack-api-version"] = f"{header_name} {asked}"
        return reply


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def since(request: Request, minor: int) -> bool:
    """Whether the request's microversion is at least this one."""
    return bool(request.notes["minor"] >= minor)


def require_version(request: Request, minor: int) -> None:
    if not since(request, minor):
        raise fault(404, "The resource could not be found.")


def require_admin(request: Request, rule: str) -> None:
    if not request.who.is_admin:
        raise fault(403, f"Policy doesn't allow {rule} to be performed.")


def given(
    request: Request,
    key: str,
    required: Collection[str] = (),
    optional: Collection[str] | None = None,
) -> Json:
    """The object that a body wraps. With `optional`, any field not listed is refused."""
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
            why = f"Additional properties are not allowed ('{name}' was unexpected)"
            raise invalid(key, body, why)


def text(field: str, value: object, shortest: int = 0, longest: int = 255) -> str:
    if not isinstance(value, str):
        raise invalid(field, value, f"{value!r} is not of type 'string'")
    if not shortest <= len(value) <= longest:
        length = "short" if len(value) < shortest else "long"
        raise invalid(field, value[:300], f"{value[:300]!r} is too {length}")
    return value


def whole(field: str, value: object, least: int = 0) -> int:
    if not re.fullmatch(r"-?\d+", str(value)):
        raise invalid(field, value, f"{value!r} is not of type 'integer'")
    if int(str(value)) < least:
        raise invalid(field, value, f"{value} is less than the minimum of {least}")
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


def owned(request: Request, kind: str, id: object, noun: str, status: int = 404) -> Row:
    """An object of the caller's project, or of any project for an admin."""
    row = request.world[kind].get(id)
    if not row or not (request.who.is_admin or row["project_id"] == request.who.project_id):
        raise fault(status, f"{noun} {id} could not be found.")
    return row


def in_scope(request: Request, kind: str) -> list[Row]:
    """What a listing starts from, newest first. Even an admin must ask for other projects."""
    project: str | None = request.who.project_id
    if request.who.is_admin and flag(request.param("all_tenants", "no") or "yes"):
        project = request.param("project_id") or request.param("tenant_id")
    table = request.world[kind]
    return (table.where(project_id=project) if project else list(table))[::-1]


def matching(request: Request, rows: Sequence[Row], *fields: str) -> list[Row]:
    wanted = {name: request.param(name) for name in fields if name in request.query}
    return [row for row in rows if all(row[name] == value for name, value in wanted.items())]


def page(request: Request, key: str, rows: Sequence[Row], show: Callable[[Row], Json]) -> Json:
    """One page. A full page links to a next one, even if that will be empty."""
    if marker := request.param("marker"):
        ids = [row["id"] for row in rows]
        if marker not in ids:
            raise fault(400, f"marker [{marker}] not found")
        rows = rows[ids.index(marker) + 1 :]
    limit = min(whole("limit", request.param("limit", "0")) or PAGE_SIZE, PAGE_SIZE)
    body = {key: [show(row) for row in rows[:limit]]}
    if len(rows) >= limit:
        query = urlencode(request.query | {"marker": [rows[limit - 1]["id"]]}, doseq=True)
        body[f"{key}_links"] = [{"rel": "next", "href": f"{request.root}{request.path}?{query}"}]
    return body


def links(request: Request, path: str) -> list[Json]:
    version = request.path.split("/")[1]
    return [
        {"rel": "self", "href": f"{request.root}/{version}{path}"},
        {"rel": "bookmark", "href": f"{request.root}{path}"},
    ]


def quota_of(world: World, kind: str, project_id: str, defaults: Mapping[str, int]) -> Json:
    """A project's limits, where -1 means none."""
    row = world[kind].get(project_id)
    return {**defaults, **(row["limits"] if row else {})}


def set_quota(request: Request, kind: str, project_id: str, known: Collection[str]) -> None:
    body = given(request, "quota_set", (), [*known, "force", "tenant_id"])
    limits = {name: whole(name, value, -1) for name, value in body.items() if name in known}
    limits = quota_of(request.world, kind, project_id, {}) | limits
    request.world[kind].put({"id": project_id, "limits": limits})
