"""Octavia's errors, request bodies and listings."""

import ipaddress
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from stoker.sandbox.core import Json, Refusal, Request, Row, Service, World, is_uuid
from stoker.sandbox.tags import TAG_FILTERS
from stoker.sandbox.traits import page_size, page_url

TIME = "%Y-%m-%dT%H:%M:%S"
PAGE_LIMIT = 1000
_PROVIDERS = ("amphora", "octavia")

_PAGING = {"limit", "marker", "fields", "sort", "sort_key", "sort_dir", "page_reverse"}
_FILTER_ALIASES = {"load_balancer_id": "loadbalancer_id", "tenant_id": "project_id"}


def providers(world: World) -> Collection[str]:
    return tuple(world.copied("providers", _PROVIDERS))


def fault(status: int, message: str) -> Refusal:
    code = "Server" if status >= 500 else "Client"
    return Refusal(status, {"faultcode": code, "faultstring": message, "debuginfo": None})


def invalid(message: str) -> Refusal:
    return fault(400, f"Validation failure: {message}")


def forbidden() -> Refusal:
    return fault(403, "Policy does not allow this request to be performed.")


def routing_error(status: int, message: str) -> Refusal:
    if status in (400, 403):
        return fault(status, message)
    return Refusal(status, {"code": status, "title": HTTPStatus(status).phrase, "description": ""})


service = Service("load-balancer", error=routing_error)


def route(method: str, path: str, status: int | None = None) -> Callable[[Any], Any]:
    """Serve a path below /lbaas, under both spellings of the version."""

    def register(handler: Any) -> Any:
        for version in ("v2", "v2.0"):
            service.route(method, f"/{version}/lbaas{path}", status=status)(handler)
        return handler

    return register


@service.route("GET", "/", public=True)
def list_versions(request: Request) -> Json:
    links = [{"href": f"{request.root}/v2", "rel": "self"}]
    statuses = {"v2.0": "SUPPORTED", "v2.30": "CURRENT"}
    return {"versions": [{"id": id, "status": s, "links": links} for id, s in statuses.items()]}


@dataclass(frozen=True)
class Field:
    accepts: Callable[[Any], bool]
    expected: str
    default: Any = None
    required: bool = False
    fixed: bool = False  # An update refuses the field as unknown.


def text(default: str | None = None, **options: bool) -> Field:
    expected = "a string of at most 255 characters"
    return Field(lambda v: isinstance(v, str) and len(v) <= 255, expected, default, **options)


def document(**options: bool) -> Field:
    return Field(lambda value: isinstance(value, str), "a string", **options)


def flag(default: bool) -> Field:
    return Field(lambda value: isinstance(value, bool), "a boolean", default)


def number(low: int, high: int = 2**31 - 1, default: int | None = None, **options: bool) -> Field:
    expected = f"an integer from {low} to {high}"
    return Field(lambda v: type(v) is int and low <= v <= high, expected, default, **options)


def choice(*values: str, **options: bool) -> Field:
    return Field(lambda value: value in values, f"one of: {', '.join(values)}", **options)


def reference(**options: bool) -> Field:
    return Field(is_uuid, "UUID format", **options)


def address(**options: bool) -> Field:
    return Field(
        lambda value: parses(ipaddress.ip_address, value), "IPv4 or IPv6 format", **options
    )


def strings(default: list[str] | None = None) -> Field:
    def accepts(value: Any) -> bool:
        return isinstance(value, list) and all(isinstance(item, str) for item in value)

    return Field(accepts, "a list of strings", default)


def mapping(default: Json | None = None) -> Field:
    return Field(lambda value: isinstance(value, dict), "an object", default)


def parses(parse: Callable[[str], object], value: Any) -> bool:
    try:
        return isinstance(value, str) and parse(value) is not None
    except ValueError:
        return False


def read_body(request: Request, key: str, fields: Mapping[str, Field]) -> Json:
    """Every field for a POST, and the given ones for a PUT. Null means the default."""
    given = request.json.get(key) if isinstance(request.json, dict) else None
    if not isinstance(given, dict):
        raise fault(400, f'Missing argument: "{key}"')
    is_new = request.method == "POST"
    for name in given:
        if name not in fields or (fields[name].fixed and not is_new):
            raise fault(400, f"Unknown attribute for argument {key}: {name}")
    values = {}
    for name in fields if is_new else given:
        field, value = fields[name], given.get(name)
        problem = f"Invalid input for field/attribute {name}. Value: '{value}'."
        if value is None and field.required:
            raise fault(400, f"{problem} Mandatory field missing.")
        if value is not None and not field.accepts(value):
            raise fault(400, f"{problem} Value should be {field.expected}")
        values[name] = field.default if value is None else value
    return values


def page(
    request: Request,
    key: str,
    rows: Iterable[Row],
    show: Callable[[Row], Json],
    filters: Collection[str],
) -> Json:
    """One page of a listing. An unknown filter is refused."""
    matches = list(rows)
    for given, values in request.query.items():
        name = _FILTER_ALIASES.get(given, given)
        if name in TAG_FILTERS:
            wanted = {tag for value in values for tag in value.split(",")}
            matches = [
                row for row in matches if TAG_FILTERS[name](wanted, set(row.get("tags", ())))
            ]
        elif name in filters:
            matches = [row for row in matches if _filter_text(row.get(name)) == values[-1]]
        elif name not in _PAGING:
            raise fault(400, "One or more arguments are either duplicate or invalid")
    if marker := request.param("marker"):
        ids = [row["id"] for row in matches]
        if marker not in ids:
            raise fault(400, f"Supplied pagination marker '{marker}' is not valid.")
        matches = matches[ids.index(marker) + 1 :]
    limit_text = request.param("limit") or ""
    limit = (
        min(int(limit_text), PAGE_LIMIT) if limit_text.isdigit() and int(limit_text) else PAGE_LIMIT
    )
    limit = page_size(request, limit)
    matches = matches[:limit]
    links = []
    if len(matches) == limit:
        # As in Octavia, the link drops the filters, and a full last page also has a link.
        query = urlencode({"limit": limit, "marker": matches[-1]["id"]})
        links.append({"href": f"{page_url(request)}?{query}", "rel": "next"})
    shown = [show(row) for row in matches]
    if names := request.query.get("fields"):
        shown = [{name: item[name] for name in names if name in item} for item in shown]
    return {key: shown, f"{key}_links": links}


def _filter_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
