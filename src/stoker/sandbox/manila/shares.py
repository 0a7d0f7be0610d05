"""Shares. One that has snapshots cannot be deleted."""

from stoker.sandbox.core import Json, Request
from stoker.sandbox.dialect import fault, given, in_scope, matching, owned, page, texts, whole
from stoker.sandbox.manila import api
from stoker.sandbox.manila.api import service

_SHARE = "/v2/shares/{id}"
_PROTOCOLS = ("NFS", "CIFS", "CEPHFS", "GLUSTERFS", "HDFS", "MAPRFS")
_DELETABLE = ("available", "error", "inactive")


@service.route("POST", "/v2/shares")
def create_share(request: Request) -> Json:
    body = given(request, "share", ["share_proto", "size"])
    if (protocol := str(body["share_proto"]).upper()) not in _PROTOCOLS:
        raise fault(400, f"Invalid input received: Invalid share protocol provided: {protocol}.")
    if source := body.get("snapshot_id"):
        owned(request, "share_snapshot", source, "Snapshot")
    share = api.create(
        request,
        "share",
        body,
        share_proto=protocol,
        size=whole("size", body["size"], 1),
        snapshot_id=source,
        metadata=texts("metadata", body.get("metadata") or {}),
    )
    return {"share": share}


@service.route("GET", "/v2/shares")
@service.route("GET", "/v2/shares/detail")
def list_shares(request: Request) -> Json:
    rows = matching(request, in_scope(request, "share"), "name", "status", "snapshot_id")
    if request.path.endswith("detail"):
        return page(request, "shares", rows, dict)
    return page(request, "shares", rows, lambda row: {"id": row["id"], "name": row["name"]})


@service.route("GET", _SHARE)
def show_share(request: Request, id: str) -> Json:
    return {"share": owned(request, "share", id, "Share")}


@service.route("DELETE", _SHARE, status=202)
def delete_share(request: Request, id: str) -> None:
    if owned(request, "share", id, "Share")["status"] not in _DELETABLE:
        raise fault(403, f"Invalid share: Share status must be one of {_DELETABLE}.")
    if count := request.world["share_snapshot"].count("share_id", id):
        raise fault(403, f"Invalid share: Share still has {count} dependent snapshots.")
    api.delete(request.world, "share", id)
