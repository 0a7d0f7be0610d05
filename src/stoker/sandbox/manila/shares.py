"""Shares. A share that has snapshots cannot be deleted."""

from stoker.sandbox.core import Json, Reply, Request
from stoker.sandbox.manila import api
from stoker.sandbox.manila.api import service
from stoker.sandbox.manila.settings import NETWORKS, TYPES, add_server_port
from stoker.sandbox.nova_style import (
    action_of,
    fault,
    find_owned,
    in_scope,
    integer,
    matching,
    page,
    read_body,
    require_version,
    texts,
)

_SHARE = "/v2/shares/{id}"
_PROTOCOLS = ("NFS", "CIFS", "CEPHFS", "GLUSTERFS", "HDFS", "MAPRFS")
_DELETABLE = ("available", "error", "inactive")
_CHANGEABLE = {
    "display_name": "name",
    "display_description": "description",
    "is_public": "is_public",
}
_RULES = "share_access"


@service.route("POST", "/v2/shares")
def create_share(request: Request) -> Json:
    body = read_body(request, "share", ["share_proto", "size"])
    if (protocol := str(body["share_proto"]).upper()) not in _PROTOCOLS:
        raise fault(400, f"Invalid input received: Invalid share protocol provided: {protocol}.")
    if source := body.get("snapshot_id"):
        find_owned(request, "share_snapshot", source, "Snapshot")
    type, network = body.get("share_type"), body.get("share_network_id")
    share = api.create(
        request,
        "share",
        body,
        share_proto=protocol,
        size=integer("size", body["size"], 1),
        snapshot_id=source,
        share_type=type and TYPES.find(request, type)["id"],
        share_network_id=network and NETWORKS.find(request, network)["id"],
        is_public=bool(body.get("is_public")),
        availability_zone="nova",
        host="sandbox@generic#pool",
        share_server_id=None,
        metadata=texts("metadata", body.get("metadata") or {}),
    )
    if network:
        add_server_port(request.world, NETWORKS.find(request, network))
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
    return {"share": api.find(request, "share", id)}


@service.route("DELETE", _SHARE, status=202)
def delete_share(request: Request, id: str) -> None:
    if api.find(request, "share", id)["status"] not in _DELETABLE:
        raise fault(403, f"Invalid share: Share status must be one of {_DELETABLE}.")
    if count := request.world["share_snapshot"].count("share_id", id):
        raise fault(403, f"Invalid share: Share still has {count} dependent snapshots.")
    request.world[_RULES].delete_where(share_id=id)
    api.delete(request.world, "share", id)


@service.route("PUT", _SHARE)
def update_share(request: Request, id: str) -> Json:
    api.find(request, "share", id)
    body = read_body(request, "share")
    changes = {field: body[name] for name, field in _CHANGEABLE.items() if name in body}
    return {"share": request.world["share"].update(id, changes)}


@service.route("PUT", f"{_SHARE}/metadata")
def replace_metadata(request: Request, id: str) -> Json:
    find_owned(request, "share", id, "Share")
    metadata = texts("metadata", read_body(request, "metadata"))
    request.world["share"].update(id, metadata=metadata)
    return {"metadata": metadata}


@service.route("GET", f"{_SHARE}/export_locations")
def list_exports(request: Request, id: str) -> Json:
    find_owned(request, "share", id, "Share")
    return {"export_locations": [{"path": f"192.0.2.20:/shares/share-{id}"}]}


@service.route("GET", "/v2/share-access-rules")
def list_rules(request: Request) -> Json:
    require_version(request, 45)
    share = find_owned(request, "share", request.param("share_id"), "Share", 400)
    return {"access_list": request.world[_RULES].where(share_id=share["id"])}


@service.route("POST", f"{_SHARE}/action")
def manage_access(request: Request, id: str) -> Json | Reply:
    world, share = request.world, find_owned(request, "share", id, "Share")
    action, argument = action_of(request, ["allow_access", "deny_access"])
    if share["status"] != "available":
        raise fault(400, "Invalid share: Share status must be available.")
    if action == "deny_access":
        if (rule := world[_RULES].get(argument.get("access_id"))) is None:
            raise fault(404, f"Access rule {argument.get('access_id')} could not be found.")
        world[_RULES].update(rule["id"], state="queued_to_deny")
        service.after(world, 2, _RULES, rule["id"], None)
        return Reply(202)
    fields = service.fields(argument, ("access_type", "access_to"), ("access_level",))
    key = {"share_id": id, "access_type": fields["access_type"], "access_to": fields["access_to"]}
    if world[_RULES].first(**key):
        raise fault(400, f"Share access {key['access_type']}:{key['access_to']} exists.")
    level = fields.get("access_level", "rw")
    rule = world[_RULES].put(
        key | {"id": world.new_id(), "access_level": level, "state": "queued_to_apply"}
    )
    service.after(
        world, 2, _RULES, rule["id"], {"state": "error" if world.should_fail else "active"}
    )
    return {"access": rule}
