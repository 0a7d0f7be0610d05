"""What a provider adds to new networks and subnets: other defaults, and OVN's metadata port."""

from stoker.sandbox.core import Json, Request, Row
from stoker.sandbox.neutron.collection import COLLECTIONS, elevated
from stoker.sandbox.traits import has_trait

METADATA_OWNER = "network:distributed"
_RESOLVER = "192.0.2.53"


def apply_defaults(request: Request, kind: str, given: Json) -> None:
    world = request.world
    if kind == "network" and has_trait(world, "port_security_off"):
        given.setdefault("port_security_enabled", False)
    if kind == "subnet" and has_trait(world, "other_defaults") and given["ip_version"] == 4:
        given["dns_nameservers"] = given.get("dns_nameservers") or [_RESOLVER]


def add_metadata_port(request: Request, kind: str, row: Row) -> None:
    """Each network has one port, with the first address of each IPv4 subnet that has DHCP."""
    if not has_trait(request.world, "ovn"):
        return
    if kind == "network":
        owner = {"device_owner": METADATA_OWNER, "device_id": f"ovnmeta-{row['id']}"}
        place = {"network_id": row["id"], "project_id": row["project_id"], "fixed_ips": []}
        COLLECTIONS["port"].create(elevated(request), owner | place)
    elif kind == "subnet" and row["enable_dhcp"] and row["ip_version"] == 4:
        ports = request.world["port"]
        port = ports.first(network_id=row["network_id"], device_owner=METADATA_OWNER)
        if port and row["allocation_pools"]:
            address = {"subnet_id": row["id"], "ip_address": row["allocation_pools"][0]["start"]}
            change = {"fixed_ips": [*port["fixed_ips"], address]}
            COLLECTIONS["port"].update(elevated(request), port, change)
