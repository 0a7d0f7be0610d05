"""Loads load balancers and their parts, and Octavia's flavors and availability zones."""

from stoker.sandbox.cloud_copy import CloudCopy
from stoker.sandbox.core import Json, World
from stoker.sandbox.octavia.tree import PARTS

# Parents come first. Each kind has its table, and its parent's table.
_PARTS = {
    "load balancer": ("loadbalancer", None),
    "listener": ("listener", "loadbalancer"),
    "pool": ("pool", "loadbalancer"),
    "pool member": ("member", "pool"),
    "health monitor": ("healthmonitor", "pool"),
    "L7 policy": ("l7policy", "listener"),
    "L7 rule": ("l7rule", "l7policy"),
}
_OWN_PORT_NAMES = ("octavia-lb-", "ovn-lb-vip-")


def load(world: World, copy: CloudCopy) -> None:
    for body in copy.of("load balancer flavor"):
        world["lb_flavor"].put(body)
    for body in copy.of("load balancer zone"):
        world["lb_zone"].put(body | {"id": body["name"]})
    for kind, (table, parent_table) in _PARTS.items():
        for body in copy.of(kind):
            if body["provisioning_status"] == "PENDING_DELETE":
                continue
            row = {name: field.default for name, field in PARTS[table].fields.items()} | body
            row.pop("healthmonitor_id", None)
            if row["provisioning_status"].startswith("PENDING"):
                row["provisioning_status"] = "ACTIVE"
            if parent_table is None:
                port = world["port"].get(row["vip_port_id"])
                owns_port = bool(port and port["name"].startswith(_OWN_PORT_NAMES))
                world[table].put(row | {"loadbalancer_id": row["id"], "owns_port": owns_port})
            elif parent := world[parent_table].get(_parent_id(body, parent_table)):
                row[f"{parent_table}_id"] = parent["id"]
                world[table].put(row | {"loadbalancer_id": parent["loadbalancer_id"]})


def _parent_id(body: Json, table: str) -> str | None:
    references = (reference["id"] for reference in body.get(f"{table}s", ()))
    return body.get(f"{table}_id") or next(references, None)
