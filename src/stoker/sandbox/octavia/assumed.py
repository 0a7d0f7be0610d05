"""The Octavia objects that a rehearsal can assume. They skip the protocol pairing checks."""

from collections.abc import Callable

from stoker.sandbox.core import Identity, Json, Row, World, is_uuid
from stoker.sandbox.octavia.api import TIME, service
from stoker.sandbox.octavia.tree import PARTS

_SETTINGS: dict[str, Json] = {
    "loadbalancer": {"owns_port": False, "provider": "amphora"},
    "listener": {"protocol": "HTTP", "protocol_port": 0},
    "pool": {"protocol": "HTTP", "lb_algorithm": "ROUND_ROBIN"},
    "l7policy": {"action": "REJECT", "position": 1},
}


def _add(world: World, caller: Identity, table: str, name: str) -> Row:
    id = name if is_uuid(name) else world.new_id()
    row = {key: field.default for key, field in PARTS[table].fields.items()} | _SETTINGS[table]
    if table == "loadbalancer":
        port = world["port"][world.service("network").assumers["port"](world, caller, f"vip-{id}")]
        address = port["fixed_ips"][0]
        row |= {"loadbalancer_id": id, "vip_port_id": port["id"]}
        row |= {"vip_network_id": port["network_id"], "vip_subnet_id": address["subnet_id"]}
        row |= {"vip_address": address["ip_address"]}
    elif table == "l7policy":
        listener = _add(world, caller, "listener", "")
        row |= {"listener_id": listener["id"], "loadbalancer_id": listener["loadbalancer_id"]}
    else:
        row["loadbalancer_id"] = _add(world, caller, "loadbalancer", "")["id"]
    row |= {"id": id, "name": name, "project_id": caller.project_id, "_assumed": True}
    row |= {"provisioning_status": "ACTIVE", "operating_status": "ONLINE"}
    return world[table].put(row | {"created_at": world.timestamp(TIME), "updated_at": None})


def _assumer(table: str) -> Callable[[World, Identity, str], str]:
    def assume(world: World, caller: Identity, name_or_id: str) -> str:
        existing = world[table].named(name_or_id)
        return str((existing or _add(world, caller, table, name_or_id))["id"])

    return assume


for _table in _SETTINGS:
    service.assumes(_table)(_assumer(_table))
