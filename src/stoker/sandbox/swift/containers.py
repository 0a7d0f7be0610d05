"""Accounts and their containers."""

from stoker.sandbox.core import Json, Reply, Request, Row, World
from stoker.sandbox.swift.access import authorise, owns
from stoker.sandbox.swift.api import (
    LISTED_TIME,
    MAX_CONTAINER_NAME,
    account_headers,
    error,
    existing_container,
    is_ceph,
    listing,
    merge_headers,
    service,
)

_CONTAINER = "/v1/{account}/{name}"
_ACLS = ("x-container-read", "x-container-write")
_VERSIONING = ("x-versions-location", "x-history-location")


@service.route("GET", "/v1/{account}", public=True)
@service.route("HEAD", "/v1/{account}", public=True)
def list_containers(request: Request, account: str) -> Reply:
    authorise(request, account)
    world = request.world
    entries = [_summary(world, row) for row in world["container"].where(account=account)]
    headers = account_headers(world, account) | {
        "x-account-container-count": str(len(entries)),
        "x-account-object-count": str(sum(entry["count"] for entry in entries)),
        "x-account-bytes-used": str(sum(entry["bytes"] for entry in entries)),
    }
    if request.method == "HEAD":
        return Reply(204, None, headers)
    return listing(request, entries, headers)


@service.route("PUT", _CONTAINER, public=True)
def create_container(request: Request, account: str, name: str) -> Reply:
    authorise(request, account)
    world = request.world
    if (length := len(name.encode())) > MAX_CONTAINER_NAME:
        raise error(400, f"Container name length of {length} longer than {MAX_CONTAINER_NAME}")
    _refuse_versioning_on_ceph(request)
    id = f"{account}/{name}"
    is_new = id not in world["container"]
    if is_new:
        owner = {"account": account, "project_id": request.caller.project_id}
        world["container"].put({"id": id, "name": name, "made": world.now, "headers": {}, **owner})
    update_container(request, account, name)
    return Reply(201 if is_new else 202)


@service.route("POST", _CONTAINER, public=True)
def update_container(request: Request, account: str, name: str) -> None:
    authorise(request, account)
    row = existing_container(request.world, account, name)
    _refuse_versioning_on_ceph(request)
    headers = merge_headers(request, row["headers"], "x-container-meta-", *_ACLS, *_VERSIONING)
    for acl in headers.keys() & _ACLS:
        headers[acl] = ",".join(filter(None, map(str.strip, headers[acl].split(","))))
    if is_ceph(request.world):  # X-Remove- has no effect on an ACL there.
        headers = {
            acl: row["headers"].get(acl) for acl in _ACLS if acl not in request.headers
        } | headers
    headers = {header: value for header, value in headers.items() if value}
    for grantee in headers.get("x-container-write", "").split(","):
        if grantee.startswith(".r:"):
            raise error(400, f"Referrers not allowed in write ACL: {grantee!r}")
    request.world["container"].update(row["id"], headers=headers)


@service.route("GET", _CONTAINER, public=True)
@service.route("HEAD", _CONTAINER, public=True)
def list_objects(request: Request, account: str, name: str) -> Reply:
    authorise(request, account, name)
    world = request.world
    row = existing_container(world, account, name)
    summary = _summary(world, row)
    headers = {
        "x-container-object-count": str(summary["count"]),
        "x-container-bytes-used": str(summary["bytes"]),
        "x-timestamp": f"{row['made']:.5f}",
        "x-storage-policy": "Policy-0",
    }
    for header, value in row["headers"].items():
        if owns(request, account) or not (header in _ACLS or "temp-url-key" in header):
            headers[header] = value
    if request.method == "HEAD":
        return Reply(204, None, headers)
    entries = (
        {key: stored[key] for key in ("name", "bytes", "hash", "content_type")}
        | {"last_modified": world.timestamp(LISTED_TIME, at=stored["made"])}
        for stored in world["object"].where(container=row["id"])
    )
    return listing(request, entries, headers)


@service.route("DELETE", _CONTAINER, public=True)
def delete_container(request: Request, account: str, name: str) -> None:
    authorise(request, account)
    row = existing_container(request.world, account, name)
    if request.world["object"].count("container", row["id"]):
        raise error(409)
    request.world["container"].delete(row["id"])


def _refuse_versioning_on_ceph(request: Request) -> None:
    if is_ceph(request.world) and "x-versions-location" in request.headers:
        raise error(412)


def _summary(world: World, container: Row) -> Json:
    objects = world["object"].where(container=container["id"])
    return {
        "name": container["name"],
        "count": len(objects),
        "bytes": sum(stored["bytes"] for stored in objects),
        "last_modified": world.timestamp(LISTED_TIME, at=container["made"]),
    }
