"""Loads servers, with their flavors, key pairs, groups, ports and volumes."""

from string import ascii_lowercase

from stoker.sandbox.cloud_copy import CloudCopy
from stoker.sandbox.core import Json, Row, World
from stoker.sandbox.nova import flavors

_SHOWN_AS_STORED: Json = {
    "id": "",
    "name": "",
    "user_id": "",
    "metadata": {},
    "created": "",
    "updated": "",
    "key_name": None,
    "config_drive": "",
    "accessIPv4": "",
    "accessIPv6": "",
    "OS-DCF:diskConfig": "MANUAL",
    "locked": False,
    "description": None,
    "tags": [],
}
_ROOT_DEVICES = ("vda", "sda", "hda")


def load(world: World, copy: CloudCopy) -> None:
    for body in copy.of("flavor"):
        access = body.get("access_list", [{"tenant_id": copy.project_id}])
        stored: Json = {
            "swap": body.get("swap") or 0,
            "projects": [row["tenant_id"] for row in access],
        }
        shown = {name: body[name] for name in body.keys() - {"links", "access_list"}}
        flavors.add(world, **shown | stored)
    for body in copy.of("key pair"):
        owner = {"id": f"{copy.user_id}/{body['name']}", "user_id": copy.user_id}
        world["keypair"].put({"type": "ssh", "created_at": world.timestamp()} | body | owner)
    groups: dict[str, str] = {}
    for body in copy.of("server group"):
        policy = body.get("policy") or body["policies"][0]
        row = {"id": body["id"], "name": body["name"], "rules": body.get("rules") or {}}
        owner = {"project_id": copy.project_id, "user_id": body.get("user_id", copy.user_id)}
        world["server_group"].put(row | owner | {"policy": policy})
        groups |= dict.fromkeys(body["members"], body["id"])
    for body in reversed(copy.of("server")):  # Nova lists the newest first.
        server = world["server"].put(_server(world, body) | {"group": groups.get(body["id"])})
        _link_volumes(world, server, body.get("os-extended-volumes:volumes_attached", []))
        for port in world["port"].where(device_id=server["id"]):
            # Nova does not tell which ports it created, but it leaves those ports unnamed.
            if not (port["name"] or port.get("description")):
                world["_nova_port"].put({"id": port["id"]})


def _server(world: World, body: Json) -> Json:
    state = body.get("OS-EXT-STS:vm_state") or "active"
    launched_at = body.get("OS-SRV-USG:launched_at")
    flavor = _flavor(world, body["flavor"]["id"])
    return {name: body.get(name, default) for name, default in _SHOWN_AS_STORED.items()} | {
        "project_id": body["tenant_id"],
        "flavor": flavor,
        "image": body["image"]["id"] if body["image"] else None,
        "user_data": None,
        "number": world.count("servers"),
        "vm_state": "active" if state == "building" else state,
        "task_state": None,
        "launched_at": launched_at or (None if state == "error" else body["created"]),
        "zone": body.get("OS-EXT-AZ:availability_zone") or "nova",
        **({"fault": body["fault"]} if "fault" in body else {}),
        **({"before": {"flavor": flavor, "vm_state": "active"}} if state == "resized" else {}),
    }


def _flavor(world: World, id: str) -> Row:
    """A server keeps a flavor that has been deleted. Its size is then not known."""
    if flavor := world["flavor"].get(id):
        return flavor
    flavor = flavors.add(world, id, id, 0, 0, 0)
    world["flavor"].delete(id)
    return flavor


def _link_volumes(world: World, server: Row, attached: list[Json]) -> None:
    for position, volume in enumerate(attached):
        if volume["id"] not in world["volume"]:
            continue
        ends = {"instance": server["id"], "volume_id": volume["id"]}
        attachment = world["volume_attachment"].first(**ends) or {}
        letter = ascii_lowercase[(position + bool(server["image"])) % len(ascii_lowercase)]
        device = attachment.get("device") or f"/dev/sd{letter}"
        world["_server_volume"].put(
            {
                "id": f"{server['id']}/{volume['id']}",
                "server_id": server["id"],
                "volume_id": volume["id"],
                "device": device,
                "delete_on_termination": volume.get("delete_on_termination", False),
                "root": not server["image"] and device.endswith(_ROOT_DEVICES),
            }
        )
