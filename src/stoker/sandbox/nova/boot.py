"""Server creation: the checks on the request, and the failures during the build."""

import base64
import re
from typing import Any

from stoker.sandbox.core import Identity, Json, Refusal, Request, Row, World, is_uuid
from stoker.sandbox.glance import api as glance
from stoker.sandbox.glance import images
from stoker.sandbox.nova import disks, flavors, groups, hosts, interfaces, quotas
from stoker.sandbox.nova.api import change, failure, service
from stoker.sandbox.nova_style import (
    PRECISE_TIME,
    default_zone,
    fault,
    flag,
    has_zone,
    invalid,
    links,
    read_body,
    since,
    text,
    texts,
)
from stoker.sandbox.traits import has_trait

_FIELDS = (
    *("imageRef", "networks", "metadata", "key_name", "user_data", "security_groups"),
    *("availability_zone", "block_device_mapping", "block_device_mapping_v2", "config_drive"),
    *("adminPass", "OS-DCF:diskConfig", "accessIPv4", "accessIPv6", "min_count", "max_count"),
    "return_reservation_id",
)
_FIELD_MICROVERSIONS = {"description": 19, "tags": 52, "hostname": 90}


def usable_image(request: Request, id: object, flavor: Row) -> str:
    image = glance.visible(request.world, request.caller, id)
    if image is None:
        raise fault(400, "Can not find requested image")
    if image["status"] != "active":
        raise fault(400, f"Image {id} is not active.")
    if flavor["ram"] < image["min_ram"]:
        raise fault(400, "Flavor's memory is too small for requested image.")
    if 0 < flavor["disk"] < image["min_disk"]:
        raise fault(
            400, "Flavor's disk is smaller than the minimum size specified in image metadata."
        )
    return str(image["id"])


def check_user_data(value: object) -> str:
    encoded = text("user_data", value, max_length=65535)
    try:
        base64.b64decode(encoded, validate=True)
    except ValueError:
        raise invalid("user_data", encoded[:100], "It is not a 'base64'") from None
    return encoded


def _provider_metadata(world: World) -> Json:
    return {"provider:billing": "hourly"} if has_trait(world, "other_defaults") else {}


def check_metadata(request: Request, value: object) -> Json:
    metadata = texts("metadata", value)
    for key in metadata:
        if not re.fullmatch(r"[a-zA-Z0-9_:. -]+", key):
            raise invalid("metadata", metadata, f"'{key}' does not match any of the regexes")
    limit = quotas.limits_of(request.world, request.caller.project_id)["metadata_items"]
    if 0 <= limit < len(metadata):
        raise fault(403, f"Maximum number of metadata items exceeds {limit}")
    return metadata


def check_tags(tags: object) -> list[str]:
    if not isinstance(tags, list) or len(tags) > 50:
        raise invalid("tags", tags, "It is not a list of at most 50 tags.")
    for tag in tags:
        if re.search("[,/]", text("tags", tag, 1, 60)):
            raise invalid("tags", tag, f"'{tag}' does not match '^[^,/]*$'")
    return sorted(set(tags))


def check_name(value: object) -> str:
    name = text("name", value, 1)
    if name != name.strip():
        raise invalid("name", name, "It has leading or trailing whitespace.")
    return name


def _placement(request: Request, body: Json) -> Json:
    world = request.world
    zone, _, host = (body.get("availability_zone") or default_zone(world, service.type)).partition(
        ":"
    )
    if host and not request.caller.is_admin:
        raise fault(
            403, "Policy doesn't allow os_compute_api:servers:create:forced_host to be performed."
        )
    if zone not in hosts.zones(world) and not has_zone(world, zone, service.type):
        raise fault(400, "The requested availability zone is not available")
    hints = request.json.get("os:scheduler_hints") or request.json.get("OS-SCH-HNT:scheduler_hints")
    if group := (hints or {}).get("group"):
        groups.admit(request, group)
    return {"zone": zone, "group": group}


@service.route("POST", "/v2.1/servers", status=202)
def create_server(request: Request) -> Json:
    world, caller = request.world, request.caller
    known = [
        *_FIELDS,
        *(name for name, minor in _FIELD_MICROVERSIONS.items() if since(request, minor)),
    ]
    body = read_body(
        request,
        "server",
        ["name", "flavorRef", *(["networks"] * since(request, 37))],
        known if since(request, 57) else [*known, "personality"],
    )
    flavor = flavors.flavor_of(request, body["flavorRef"], 400)
    mappings = disks.mappings_of(request, body)
    from_volume = any(disks.is_root(m) and m.get("destination_type") != "local" for m in mappings)
    if not body.get("imageRef") and not from_volume:
        raise fault(400, "Missing imageRef attribute")
    key_name = text("key_name", body["key_name"], 1) if "key_name" in body else None
    if key_name and f"{caller.user_id}/{key_name}" not in world["keypair"]:
        raise fault(400, "Invalid key_name provided.")
    if isinstance(body.get("networks"), str) and not since(request, 37):
        raise invalid("networks", body["networks"], "It is not of type 'array'")
    networks = interfaces.check_networks(request, body.get("networks"))
    group_ids = interfaces.group_ids(request, [g["name"] for g in body.get("security_groups", ())])
    quotas.reserve(world, caller.project_id, instances=1, cores=flavor["vcpus"], ram=flavor["ram"])
    row = {
        "id": world.new_id(),
        "name": check_name(body["name"]),
        "description": body.get("description"),
        "project_id": caller.project_id,
        "user_id": caller.user_id,
        "flavor": flavor,
        "image": None if from_volume else usable_image(request, body["imageRef"], flavor),
        "metadata": check_metadata(request, body.get("metadata", {})) | _provider_metadata(world),
        "tags": check_tags(body.get("tags", [])),
        "user_data": check_user_data(body["user_data"]) if "user_data" in body else None,
        "key_name": key_name,
        "config_drive": "True" if flag(body.get("config_drive")) else "",
        "OS-DCF:diskConfig": body.get("OS-DCF:diskConfig", "MANUAL"),
        "accessIPv4": body.get("accessIPv4", ""),
        "accessIPv6": body.get("accessIPv6", ""),
        "number": world.count("servers"),
        "vm_state": "building",
        "task_state": "spawning",
        "locked": False,
        "launched_at": None,
        "created": world.timestamp(),
        "updated": world.timestamp(),
        **_placement(request, body),
    }
    id = world["server"].put(row)["id"]
    disks.prepare(request, id, mappings)
    world.later(2, allocate, id=id, wishes=networks, group_ids=group_ids, doomed=world.should_fail)
    password = body.get("adminPass") or world.new_hex()[:12]
    return {"server": {"id": id, "links": links(request, f"/servers/{id}"), "adminPass": password}}


@service.assumes("server")
def assume_server(world: World, caller: Identity, name: str, **_hints: Any) -> str:
    if existing := world["server"].named(name):
        return str(existing["id"])
    body = {"name": name, "flavorRef": "1", "networks": "none"}
    body["imageRef"] = images.assume_image(world, caller, "cirros")
    version = {"openstack-api-version": "compute 2.37"}
    created = world.call(caller, "compute", "POST", "/v2.1/servers", {"server": body}, version)
    row = world["server"][created["server"]["id"]]
    world["server"].delete(row["id"])
    running = {"vm_state": "active", "task_state": None, "launched_at": row["created"]}
    id: str = name if is_uuid(name) else row["id"]
    server = world["server"].put({**row, **running, "id": id})
    network = world.service("network").assumers["network"](world, caller, f"network of {id}")
    interfaces.plug(world, server, {"uuid": network}, [])
    return id


@service.transition
def allocate(world: World, id: str, wishes: list[Json], group_ids: list[str], doomed: bool) -> None:
    """Schedule a server and plug in the networks in `wishes`. With `doomed`, the boot fails later.

    The sandbox file stores these argument names, so they cannot change.
    """
    server = world["server"].get(id)
    if server is None or server["task_state"] != "spawning":
        return
    if not groups.has_capacity(world, server["group"]):
        message = "No valid host was found. There are not enough hosts available."
        change(world, id, **failure(world, message))
        return
    try:
        with world.tables.atomic():
            for network in wishes:
                interfaces.plug(world, server, network, group_ids)
    except Refusal:
        message = f"Build of instance {id} aborted: Failed to allocate the network(s)."
        change(world, id, **failure(world, message))
        return
    change(world, id, launched_at=world.timestamp(PRECISE_TIME))
    world.later(12, finish_boot, id=id, doomed=doomed)


@service.transition
def finish_boot(world: World, id: str, doomed: bool) -> None:
    """With `doomed`, the boot fails, and leaves its ports bound and its volumes reserved."""
    server = world["server"].get(id)
    if server is None or server["task_state"] != "spawning":
        return
    if doomed:
        change(
            world, id, **failure(world, f"Build of instance {id} aborted: The hypervisor failed.")
        )
        return
    for link in disks.volumes_of(world, id):
        disks.finish_attaching_volume(world, id, link["volume_id"])
    change(world, id, vm_state="active", task_state=None)
