"""Servers: show, list, update, metadata, tags and delete."""

import hashlib
import re
from collections.abc import Callable
from datetime import UTC, datetime

from stoker.sandbox.core import Json, Reply, Request, Row, World
from stoker.sandbox.nova import boot, disks, flavors, hosts, interfaces
from stoker.sandbox.nova.api import SERVER, change, ready_for, require_unlocked, server_of, service
from stoker.sandbox.nova_style import (
    fault,
    in_scope,
    links,
    page,
    read_body,
    require_version,
    since,
)
from stoker.sandbox.traits import has_trait

_STATUSES = {
    "building": "BUILD",
    "stopped": "SHUTOFF",
    "resized": "VERIFY_RESIZE",
    "soft-delete": "SOFT_DELETED",
}
_TASK_STATUSES = {
    "rebuilding": "REBUILD",
    "resize_migrating": "RESIZE",
    "resize_reverting": "REVERT_RESIZE",
    "rebooting": "REBOOT",
}
_COPIED = (
    *("id", "name", "user_id", "metadata", "created", "updated", "key_name", "config_drive"),
    *("accessIPv4", "accessIPv6", "OS-DCF:diskConfig"),
)
_FIELD_MICROVERSIONS = {"locked": 9, "description": 19, "tags": 26}
_EDITABLE = ("active", "paused", "suspended", "stopped")
_RECLAIM_SECONDS = 3600


def _status(server: Row) -> str:
    state: str = server["vm_state"]
    return _TASK_STATUSES.get(server["task_state"]) or _STATUSES.get(state, state.upper())


def _flavor(request: Request, flavor: Row) -> Json:
    if not since(request, 47):
        return {"id": flavor["id"]}
    sizes = {name: flavor[name] for name in ("vcpus", "ram", "disk", "swap", "extra_specs")}
    return sizes | {"original_name": flavor["name"], "ephemeral": flavor[flavors.EPHEMERAL]}


def _host_id(world: World, server: Row) -> str:
    """Nova hides a host's name behind a hash that differs between projects."""
    host = server["id"] if has_trait(world, "many_hosts") else "host"
    digest = hashlib.sha224(f"{server['project_id']}{host}".encode()).hexdigest()
    return digest if server["launched_at"] else ""


def view(request: Request, server: Row) -> Json:
    world, id = request.world, server["id"]
    ports = world["port"].where(device_id=id)
    groups = [world["security_group"][g]["name"] for p in ports for g in p["security_groups"]]
    body = {name: server[name] for name in _COPIED} | {
        "status": _status(server),
        "tenant_id": server["project_id"],
        "flavor": _flavor(request, server["flavor"]),
        "image": {"id": server["image"]} if server["image"] else "",
        "addresses": interfaces.addresses(world, id),
        "links": links(request, f"/servers/{id}"),
        "hostId": _host_id(world, server),
        "OS-EXT-AZ:availability_zone": server["zone"],
        "OS-EXT-STS:vm_state": server["vm_state"],
        "OS-EXT-STS:task_state": server["task_state"],
        "OS-SRV-USG:launched_at": server["launched_at"],
        "os-extended-volumes:volumes_attached": [
            {"id": link["volume_id"], "delete_on_termination": link["delete_on_termination"]}
            for link in disks.volumes_of(world, id)
        ],
    }
    body |= {
        name: server[name] for name, minor in _FIELD_MICROVERSIONS.items() if since(request, minor)
    }
    if groups:
        body["security_groups"] = [{"name": name} for name in groups]
    if server["vm_state"] == "error" and "fault" in server:
        body["fault"] = server["fault"]
    if since(request, 71):
        body["server_groups"] = [server["group"]] * (server["group"] in world["server_group"])
    if request.caller.is_admin:
        body["OS-EXT-SRV-ATTR:host"] = hosts.HOST
        body["OS-EXT-SRV-ATTR:instance_name"] = f"instance-{server['number']:08x}"
        body["OS-EXT-SRV-ATTR:user_data"] = server["user_data"]
    return body


def _filtered(request: Request) -> list[Row]:
    """Apply the request's filters. Unknown filters, such as an ID, are ignored."""
    rows = in_scope(request, "server")
    if moment := request.param("changes-since"):
        try:
            start = datetime.fromisoformat(moment)
        except ValueError:
            raise fault(400, f"Invalid filter field: changes-since {moment}.") from None
        earliest = request.world.timestamp(at=start.replace(tzinfo=start.tzinfo or UTC).timestamp())
        rows = [
            r for r in (*rows, *in_scope(request, "_deleted_server")) if r["updated"] >= earliest
        ]
        rows.sort(key=lambda row: -row["number"])
    else:
        rows = [row for row in rows if row["vm_state"] != "soft-delete"]
    if name := request.param("name"):
        try:
            rows = [row for row in rows if re.search(name, row["name"], re.IGNORECASE)]
        except re.error:
            raise fault(400, f"Invalid input for query parameters name. Value: {name}.") from None
    if statuses := request.query.get("status"):
        rows = [row for row in rows if _status(row) in map(str.upper, statuses)]
    for option, needs in (("tags", all), ("tags-any", any)):
        if since(request, 26) and (tags := request.param(option)):
            rows = [row for row in rows if needs(tag in row["tags"] for tag in tags.split(","))]
    return rows


def _listing(request: Request, show: Callable[[Row], Json]) -> Json:
    """A cell that is down shows only in a plain listing from 2.69, and with few fields."""
    rows = _filtered(request)
    if not has_trait(request.world, "down_cell"):
        return page(request, "servers", rows, show)
    if not since(request, 69) or request.query.keys() - {"all_tenants"}:
        return {"servers": []}
    known = ("id", "tenant_id", "created", "links")
    shown = ({key: value for key, value in show(row).items() if key in known} for row in rows)
    return {"servers": [server | {"status": "UNKNOWN"} for server in shown]}


@service.route("GET", "/v2.1/servers")
def list_servers(request: Request) -> Json:
    return _listing(request, lambda server: {"id": server["id"], "name": server["name"]})


@service.route("GET", "/v2.1/servers/detail")
def list_servers_in_detail(request: Request) -> Json:
    return _listing(request, lambda server: view(request, server))


@service.route("GET", SERVER)
def show_server(request: Request, id: str) -> Json:
    server = server_of(request, id)
    if has_trait(request.world, "down_cell"):
        raise fault(500, "Unexpected API Error. <class 'nova.exception.NovaException'>")
    return {"server": view(request, server)}


@service.route("PUT", SERVER)
def update_server(request: Request, id: str) -> Json:
    known = ("name", "accessIPv4", "accessIPv6", "OS-DCF:diskConfig")
    body = read_body(request, "server", (), (*known, *(["description"] * since(request, 19))))
    boot.check_name(body.get("name", server_of(request, id)["name"]))
    return {"server": view(request, change(request.world, id, **body))}


@service.route("GET", SERVER + "/metadata")
def show_metadata(request: Request, id: str) -> Json:
    return {"metadata": server_of(request, id)["metadata"]}


@service.route("POST", SERVER + "/metadata")
@service.route("PUT", SERVER + "/metadata")
def set_metadata(request: Request, id: str) -> Json:
    old = ready_for(request, id, "update metadata", _EDITABLE)["metadata"]
    new = {**(old if request.method == "POST" else {}), **read_body(request, "metadata")}
    change(request.world, id, metadata=boot.check_metadata(request, new))
    return {"metadata": new}


@service.route("DELETE", SERVER + "/metadata/{key}")
def unset_metadata(request: Request, id: str, key: str) -> None:
    if key not in server_of(request, id)["metadata"]:
        raise fault(404, "Metadata item was not found")
    old = ready_for(request, id, "delete metadata", _EDITABLE)["metadata"]
    change(request.world, id, metadata={k: v for k, v in old.items() if k != key})


@service.route("GET", SERVER + "/tags")
def show_tags(request: Request, id: str) -> Json:
    require_version(request, 26)
    return {"tags": server_of(request, id)["tags"]}


def _store_tags(request: Request, id: str, tags: object) -> Json:
    require_version(request, 26)
    state = server_of(request, id)["vm_state"]
    if state not in _EDITABLE:
        raise fault(409, f"Cannot 'update tags' instance {id} while it is in vm_state {state}")
    return {"tags": request.world["server"].update(id, tags=boot.check_tags(tags))["tags"]}


@service.route("PUT", SERVER + "/tags")
def set_tags(request: Request, id: str) -> Json:
    return _store_tags(request, id, (request.json or {}).get("tags"))


@service.route("PUT", SERVER + "/tags/{tag}")
def add_tag(request: Request, id: str, tag: str) -> Reply:
    old = show_tags(request, id)["tags"]
    _store_tags(request, id, [*old, tag])
    return Reply(204 if tag in old else 201)


@service.route("DELETE", SERVER + "/tags/{tag}")
def remove_tag(request: Request, id: str, tag: str) -> None:
    old = show_tags(request, id)["tags"]
    if tag not in old:
        raise fault(404, f"Server {id} has no tag '{tag}'")
    _store_tags(request, id, [other for other in old if other != tag])


@service.route("DELETE", SERVER)
def delete_server(request: Request, id: str) -> None:
    world, server = request.world, server_of(request, id)
    require_unlocked(request, server)
    if not has_trait(world, "soft_delete") or server["vm_state"] in ("building", "error"):
        destroy(world, id)
    elif server["vm_state"] != "soft-delete":
        change(world, id, vm_state="soft-delete", task_state=None)
        world.at(world.now + _RECLAIM_SECONDS, reclaim, id=id)


def destroy(world: World, id: str) -> None:
    change(world, id, task_state="deleting")
    world.later(5, finish_deleting, id=id)


@service.transition
def reclaim(world: World, id: str) -> None:
    if id in world["server"] and world["server"][id]["vm_state"] == "soft-delete":
        finish_deleting(world, id)


@service.transition
def finish_deleting(world: World, id: str) -> None:
    if id not in world["server"]:
        return
    for port in world["port"].where(device_id=id):
        interfaces.unplug(world, port["id"])
    disks.release_all(world, id)
    world["_server_action"].delete_where(server_id=id)
    world["_deleted_server"].put(
        change(world, id, vm_state="deleted", task_state=None, user_data=None)
    )
    world["server"].delete(id)
