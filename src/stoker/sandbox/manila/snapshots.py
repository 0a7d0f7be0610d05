"""Snapshots of shares."""

from stoker.sandbox.core import Identity, Json, Request, World
from stoker.sandbox.manila import api
from stoker.sandbox.manila.api import service
from stoker.sandbox.nova_style import fault, find_owned, in_scope, matching, page, read_body

_KIND = "share_snapshot"
_SNAPSHOT = "/v2/snapshots/{id}"


@service.route("POST", "/v2/snapshots", status=202)
def create_snapshot(request: Request) -> Json:
    body = read_body(request, "snapshot", ["share_id"])
    share = find_owned(request, "share", body["share_id"], "Share")
    if share["status"] != "available":
        raise fault(400, "Invalid share: Source share status must be available.")
    inherited = {
        "share_id": share["id"],
        "size": share["size"],
        "share_proto": share["share_proto"],
    }
    return {"snapshot": api.create(request, _KIND, body, **inherited)}


@service.route("GET", "/v2/snapshots")
@service.route("GET", "/v2/snapshots/detail")
def list_snapshots(request: Request) -> Json:
    rows = matching(request, in_scope(request, _KIND), "name", "status", "share_id")
    if request.path.endswith("detail"):
        return page(request, "snapshots", rows, dict)
    return page(request, "snapshots", rows, lambda row: {"id": row["id"], "name": row["name"]})


@service.route("GET", _SNAPSHOT)
def show_snapshot(request: Request, id: str) -> Json:
    return {"snapshot": api.find(request, _KIND, id)}


@service.route("DELETE", _SNAPSHOT, status=202)
def delete_snapshot(request: Request, id: str) -> None:
    if api.find(request, _KIND, id)["status"] not in ("available", "error"):
        raise fault(400, "Invalid share snapshot: Its status must be available or error.")
    api.delete(request.world, _KIND, id)


@service.assumes("share_snapshot")
def assume_snapshot(world: World, caller: Identity, name: str, **_hints: object) -> str:
    existing = world[_KIND].named(name)
    fields = {
        "name": name,
        "project_id": caller.project_id,
        "status": "available",
        "share_id": None,
    }
    return str((existing or world[_KIND].put({"id": world.new_id(), **fields}))["id"])
