"""Swift's errors, limits, metadata headers and listings."""

import json
from collections.abc import Iterable
from http import HTTPStatus

from stoker.sandbox.core import Json, Refusal, Reply, Request, Row, Service, World
from stoker.sandbox.traits import has_trait

LISTING_LIMIT = 10_000
MAX_CONTAINER_NAME = 256
MAX_OBJECT_NAME = 1024
MAX_META_VALUE = 256
MAX_BULK_DELETES = 10_000
MAX_FAILED_DELETES = 1000
TEMP_URL_DIGESTS = ("sha1", "sha256", "sha512")
LISTED_TIME = "%Y-%m-%dT%H:%M:%S.%f"

_HTML = {"content-type": "text/html; charset=UTF-8"}
_EXPLANATIONS = {
    401: "This server could not verify that you are authorized to access the document you "
    "requested.",
    403: "Access was denied to this resource.",
    404: "The resource could not be found.",
    409: "There was a conflict when trying to complete your request.",
}


def error(status: int, message: str = "") -> Refusal:
    """An HTML page that names no object. A malformed request gets the message instead."""
    if status in _EXPLANATIONS:
        message = f"<html><h1>{HTTPStatus(status).phrase}</h1><p>{_EXPLANATIONS[status]}</p></html>"
    return Refusal(status, message.encode(), _HTML)


service = Service("object-store", error=error)


@service.route("GET", "/info", public=True)
def show_info(request: Request) -> Json:
    info: Json = {
        "swift": {
            "version": "2.38.3",
            "policies": [{"name": "Policy-0", "aliases": "Policy-0", "default": True}],
            "account_autocreate": True,
            "max_meta_value_length": MAX_META_VALUE,
            "max_object_name_length": MAX_OBJECT_NAME,
            "max_container_name_length": MAX_CONTAINER_NAME,
            "container_listing_limit": LISTING_LIMIT,
            "account_listing_limit": LISTING_LIMIT,
        },
        "versioned_writes": {"allowed_flags": ["x-versions-location", "x-history-location"]},
        "tempurl": {
            "methods": ["GET", "HEAD", "PUT", "POST", "DELETE"],
            "allowed_digests": list(TEMP_URL_DIGESTS),
        },
        "bulk_delete": {
            "max_deletes_per_request": MAX_BULK_DELETES,
            "max_failed_deletes": MAX_FAILED_DELETES,
        },
    }
    if is_ceph(request.world):
        info["swift"]["version"] = "16.2.15"
        del info["versioned_writes"], info["tempurl"]["allowed_digests"]
    if has_trait(request.world, "no_temp_urls"):
        del info["tempurl"]
    return info


def is_ceph(world: World) -> bool:
    return has_trait(world, "ceph_gateway")


def existing_container(world: World, account: str, name: str) -> Row:
    container = world["container"].get(f"{account}/{name}")
    if container is None:
        raise error(404)
    return container


def account_headers(world: World, account: str) -> Json:
    return dict(row["headers"]) if (row := world["_account"].get(account)) else {}


def merge_headers(request: Request, kept: Row, *prefixes: str) -> Json:
    """The stored headers after a request. An empty value or X-Remove- header removes a header."""
    merged = dict(kept)
    for name, value in request.headers.items():
        # The WSGI server in front of Swift drops these.
        if "_" in name and not is_ceph(request.world):
            continue
        name = name.replace("_", "-")
        if name.startswith("x-remove-"):
            merged.pop(name.replace("x-remove-", "x-", 1), None)
        elif name.startswith(prefixes):
            if "-meta-" in name and len(value.encode()) > MAX_META_VALUE:
                raise error(400, f"Metadata value longer than {MAX_META_VALUE}: {name}")
            merged[name] = value.strip()
    return {name: value for name, value in merged.items() if value}


def listing(request: Request, entries: Iterable[Json], headers: Json) -> Reply:
    """One page of names in order, as JSON or as lines of text."""
    text = request.param("limit") or ""
    limit = int(text) if text.isdigit() else LISTING_LIMIT
    if limit > LISTING_LIMIT:
        raise error(412, f"Maximum limit is {LISTING_LIMIT}")
    prefix, marker, end, delimiter = (
        request.param(name) or "" for name in ("prefix", "marker", "end_marker", "delimiter")
    )
    by_name: dict[str, Json] = {}
    for entry in sorted(entries, key=lambda entry: entry["name"]):
        name = entry["name"]
        if not name.startswith(prefix) or name <= marker or (end and name >= end):
            continue
        cut = name.find(delimiter, len(prefix)) if delimiter else -1
        if cut < 0:
            by_name[name] = entry
        elif (folder := name[: cut + len(delimiter)]) != marker:
            by_name[folder] = {"subdir": folder}
    names = list(by_name)[:limit]
    if request.param("format") == "json" or "json" in request.headers.get("accept", ""):
        body = json.dumps([by_name[name] for name in names]).encode()
        return Reply(200, body, headers | {"content-type": "application/json; charset=utf-8"})
    body = "".join(f"{name}\n" for name in names).encode()
    return Reply(
        200 if body else 204, body, headers | {"content-type": "text/plain; charset=utf-8"}
    )
