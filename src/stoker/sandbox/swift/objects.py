"""Objects, and object versioning."""

import base64
import hashlib
import mimetypes
from email.utils import formatdate
from urllib.parse import unquote

from stoker.sandbox.core import Json, Reply, Request, Row, World
from stoker.sandbox.swift.access import authorise
from stoker.sandbox.swift.api import (
    MAX_OBJECT_NAME,
    error,
    existing_container,
    merge_headers,
    service,
)

_OBJECT = "/v1/{account}/{container}/{name...}"
_DELETE_MARKER = "application/x-deleted;swift_versions_deleted=1"
# Swift's timestamps have five decimals, and two writes to one object never share a timestamp.
_TICK = 2e-5


@service.route("PUT", _OBJECT, public=True)
def put_object(request: Request, account: str, container: str, name: str) -> Reply:
    authorise(request, account, container, name)
    world = request.world
    container_row = existing_container(world, account, container)
    if (length := len(name.encode())) > MAX_OBJECT_NAME:
        raise error(400, f"Object name length of {length} longer than {MAX_OBJECT_NAME}")
    old = world["object"].get(f"{container_row['id']}/{name}")
    if old and request.headers.get("if-none-match") == "*":
        raise error(412)
    if old and (archive := _archive(world, container_row)):
        _store(world, archive, _version_name(old), old)
    content_type = request.headers.get("content-type") or mimetypes.guess_type(name)[0]
    content: Json = _content(request.body, content_type or "application/octet-stream") | {
        "headers": merge_headers(request, {}, "x-object-meta-"),
        "made": max(world.now, old["made"] + _TICK if old else 0),
    }
    _store(world, container_row, name, content)
    return Reply(201, None, {"etag": content["hash"]})


@service.route("GET", _OBJECT, public=True)
@service.route("HEAD", _OBJECT, public=True)
def get_object(request: Request, account: str, container: str, name: str) -> Reply:
    row = _existing(request, account, container, name)
    headers = {
        "content-type": row["content_type"],
        "etag": row["hash"],
        "last-modified": formatdate(row["made"], usegmt=True),
        "x-timestamp": f"{row['made']:.5f}",
    }
    return Reply(200, base64.b64decode(row["data"]), headers | row["headers"])


@service.route("POST", _OBJECT, public=True, status=202)
def update_object(request: Request, account: str, container: str, name: str) -> None:
    row = _existing(request, account, container, name)
    request.world["object"].update(row["id"], headers=merge_headers(request, {}, "x-object-meta-"))


@service.route("DELETE", _OBJECT, public=True)
def delete_object(request: Request, account: str, container: str, name: str) -> None:
    """X-Versions-Location restores the previous version. X-History-Location archives this one."""
    world = request.world
    row = _existing(request, account, container, name)
    container_row = existing_container(world, account, container)
    world["object"].delete(row["id"])
    archive = _archive(world, container_row, required=False)
    if archive is None:
        return
    if "x-history-location" in container_row["headers"]:
        marker = {
            **row,
            **_content(b"", _DELETE_MARKER),
            "made": max(world.now, row["made"] + _TICK),
        }
        for version in (row, marker):
            _store(world, archive, _version_name(version), version)
        return
    kept = world["object"].where(container=archive["id"])
    versions = [version for version in kept if version["name"].startswith(_version_prefix(name))]
    if versions:
        latest = max(versions, key=lambda version: version["name"])
        world["object"].delete(latest["id"])
        _store(world, container_row, name, latest)


def _existing(request: Request, account: str, container: str, name: str) -> Row:
    authorise(request, account, container, name)
    row = request.world["object"].get(f"{account}/{container}/{name}")
    if row is None:
        raise error(404)
    return row


def _content(data: bytes, content_type: str) -> Json:
    return {
        "data": base64.b64encode(data).decode(),
        "bytes": len(data),
        "hash": hashlib.md5(data, usedforsecurity=False).hexdigest(),
        "content_type": content_type,
    }


def _store(world: World, container: Row, name: str, content: Row) -> None:
    location = {"id": f"{container['id']}/{name}", "container": container["id"], "name": name}
    world["object"].put({**content, **location, "project_id": container["project_id"]})


def _archive(world: World, container: Row, *, required: bool = True) -> Row | None:
    headers = container["headers"]
    name = headers.get("x-versions-location") or headers.get("x-history-location")
    archive = world["container"].get(f"{container['account']}/{unquote(name)}") if name else None
    if name and required and archive is None:
        raise error(412)
    return archive


def _version_prefix(name: str) -> str:
    return f"{len(name):03x}{name}/"


def _version_name(row: Row) -> str:
    return f"{_version_prefix(row['name'])}{row['made']:016.5f}"
