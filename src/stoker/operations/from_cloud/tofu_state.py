"""Reads the names and IDs in an OpenTofu or Terraform state. No other value is taken from it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from stoker.model.cloud import Json
from stoker.model.errors import Refused
from stoker.operations.from_cloud.kinds import RULE
from stoker.operations.from_cloud.project import Project
from stoker.resources.designate.zone import RECORD_SET
from stoker.resources.neutron.routing import route_id
from stoker.sweep.kinds import FORWARDING, INTERFACE, ROUTE, VOLUME_ATTACHMENT, Item

_KINDS = {
    "networking_network": "network",
    "networking_subnet": "subnet",
    "networking_router": "router",
    "networking_router_interface": INTERFACE,
    "networking_router_route": ROUTE,
    "networking_router_routes": ROUTE,
    "networking_secgroup": "security group",
    "compute_secgroup": "security group",
    "networking_secgroup_rule": RULE,
    "networking_port": "port",
    "networking_trunk": "trunk",
    "networking_floatingip": "floating IP",
    "compute_floatingip": "floating IP",
    "networking_portforwarding": FORWARDING,
    "compute_servergroup": "server group",
    "compute_instance": "server",
    "compute_volume_attach": VOLUME_ATTACHMENT,
    "blockstorage_volume": "volume",
    "lb_loadbalancer": "load balancer",
    "lb_listener": "listener",
    "lb_pool": "pool",
    "lb_member": "member",
    "lb_members": "member",
    "lb_monitor": "health monitor",
    "lb_l7policy": "L7 policy",
    "lb_l7rule": "L7 rule",
    "dns_zone": "zone",
    "dns_recordset": RECORD_SET,
    "objectstorage_container": "container",
}
_SETTINGS = {
    "networking_floatingip_associate": ("floating IP", "floating_ip"),
    "compute_floatingip_associate": ("floating IP", "floating_ip"),
    "networking_port_secgroup_associate": ("port", "port_id"),
    "networking_subnet_route": ("subnet", "subnet_id"),
    "compute_interface_attach": ("server", "instance_id"),
}
"""The types that only set something on an object, with its kind and the attribute that names it."""

_TYPE = re.compile(r"openstack_(\w+)_v\d")
_PULL = "Give the output of `tofu state pull`, or of `terraform state pull`."


@dataclass(frozen=True, slots=True)
class TofuResource:
    address: str
    name: str
    """The modules, the name and the index, joined by underscores."""
    kind: str | None
    """None if the type cannot be imported."""
    ids: tuple[str, ...]
    is_setting: bool
    region: str | None


@dataclass(frozen=True, slots=True)
class TofuState:
    resources: list[TofuResource]
    """The managed resources of the OpenStack provider."""
    borrowed_ids: set[str]
    """The objects that the configuration refers to. They are not its own unless it manages them."""

    def items(self, project: Project) -> dict[TofuResource, list[Item]]:
        """The objects that each resource still has."""
        index: dict[tuple[str | None, str], list[Item]] = {}
        for item in project.inventory.everything():
            for id in {*item.ids, item.body.get("floating_ip_address") or item.id}:
                index.setdefault((item.kind, id), []).append(item)

        def find(resource: TofuResource) -> list[Item]:
            # A container's ID is its name, which another region may have too.
            is_elsewhere = project.region and resource.region not in (None, project.region)
            if resource.kind == "container" and is_elsewhere:
                return []
            return [item for id in resource.ids for item in index.get((resource.kind, id), ())]

        return {resource: find(resource) for resource in self.resources}


def read_state(path: str) -> TofuState:
    try:
        state = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}.", hint="Check the path.") from None
    except (ValueError, RecursionError):
        raise Refused(f"{path} is not JSON, so it is not a state file.", hint=_PULL) from None
    if isinstance(state, dict) and "encrypted_data" in state:
        raise Refused(f"{path} is encrypted.", hint=_PULL)
    if not isinstance(state, dict) or state.get("version") != 4:
        raise Refused(f"{path} is not a state file of version 4.", hint=_PULL)
    try:
        return _parse(state)
    except (AttributeError, KeyError, TypeError):
        raise Refused(f"{path} has a resource that is damaged.", hint=_PULL) from None


def _parse(state: Json) -> TofuState:
    resources, borrowed = {}, set()
    for block in state.get("resources") or ():
        type = _TYPE.fullmatch(block["type"])
        for instance in block["instances"] if block["type"].startswith("openstack_") else ():
            attributes = instance.get("attributes") or {}
            borrowed |= {device.get("uuid") for device in attributes.get("block_device") or ()}
            if block["mode"] == "data":
                borrowed.add(attributes.get("id"))
            elif "deposed" not in instance:
                resource = _resource(block, instance, type[1] if type else "")
                resources[resource.address] = resource
    return TofuState([resources[address] for address in sorted(resources)], borrowed)


def _resource(block: Json, instance: Json, type: str) -> TofuResource:
    module, attributes = block.get("module", ""), instance.get("attributes") or {}
    keys = [instance["index_key"]] if "index_key" in instance else []
    address = ".".join(filter(None, [module, block["type"], block["name"]]))
    address += "".join(f"[{json.dumps(key, ensure_ascii=False)}]" for key in keys)
    modules = re.sub(r"(^|\.)module\.", " ", module)
    name = "_".join([*re.findall(r"[\w-]+", modules), block["name"], *map(str, keys)])
    kind = _SETTINGS[type][0] if type in _SETTINGS else _KINDS.get(type)
    ids, region = tuple(map(str, _ids(type, attributes))), attributes.get("region")
    return TofuResource(
        address, name, kind, ids, type in _SETTINGS, str(region) if region else None
    )


def _ids(type: str, attributes: Json) -> Iterator[str]:
    if type in _SETTINGS:
        yield attributes[_SETTINGS[type][1]]
    elif type in ("networking_router_route", "networking_router_routes"):
        for route in attributes.get("routes", [attributes]):
            ends = {"destination": route["destination_cidr"], "nexthop": route["next_hop"]}
            yield route_id(attributes["router_id"], ends)
    elif type == "lb_members":
        yield from (member["id"] for member in attributes["member"] or ())
    elif type == "dns_recordset":
        yield attributes["id"].rpartition("/")[2]
    else:
        yield attributes.get("id", "")
