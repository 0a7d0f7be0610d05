"""Load balancers, each with its virtual IP on a Neutron port."""

from contextlib import suppress

from stoker.sandbox.core import Json, Refusal, Request, Row, World
from stoker.sandbox.octavia import api
from stoker.sandbox.octavia.api import fault, invalid
from stoker.sandbox.octavia.tree import COMMON, PARTS, Part, ids, neutron_object, remove
from stoker.sandbox.traits import has_trait


class LoadBalancer(Part):
    table = key = "loadbalancer"
    title = "Load Balancer"
    path = "/loadbalancers"
    private = ("loadbalancer_id", "owns_port")
    seconds = 40.0
    fields = COMMON | {
        "description": api.text(""),
        "vip_address": api.address(fixed=True),
        "vip_port_id": api.reference(fixed=True),
        "vip_subnet_id": api.reference(fixed=True),
        "vip_network_id": api.reference(fixed=True),
        "vip_qos_policy_id": api.reference(),
        "provider": api.text(fixed=True),
        "flavor_id": api.reference(fixed=True),
        "availability_zone": api.text(fixed=True),
    }

    def balancer_of(self, request: Request, values: Json) -> str:
        caller = request.caller
        values["project_id"] = values["project_id"] or values["tenant_id"] or caller.project_id
        if values["project_id"] != caller.project_id and not caller.is_admin:
            raise api.forbidden()
        return str(values["id"])

    def check(self, request: Request, row: Json, given: Json) -> None:
        if request.method != "POST":
            return
        row["provider"] = row["provider"] or next(iter(api.providers(request.world)))
        if row["provider"] not in api.providers(request.world):
            raise fault(400, f"Provider '{row['provider']}' is not enabled.")
        for name, table in (("flavor_id", "lb_flavor"), ("availability_zone", "lb_zone")):
            chosen = request.world[table].get(row[name])
            if row[name] and not (chosen and chosen["enabled"]):
                raise invalid(f"Invalid {name}.")
        row["owns_port"] = not row["vip_port_id"]
        if row["owns_port"]:
            port = _create_port(request, row)
        else:
            port = neutron_object(request, "port", row["vip_port_id"])
        if not port["fixed_ips"]:
            raise invalid("VIP port has no fixed IP address.")
        row.update(
            vip_port_id=port["id"],
            vip_network_id=port["network_id"],
            vip_subnet_id=port["fixed_ips"][0]["subnet_id"],
            vip_address=port["fixed_ips"][0]["ip_address"],
        )

    def check_delete(self, request: Request, row: Row) -> None:
        cascade = (request.param("cascade") or "").lower() in ("true", "1")
        if not cascade and any(self.relations(request.world, row).values()):
            raise invalid(f"Cannot delete Load Balancer {row['id']} - it has children")

    def lock(self, world: World, balancer: Row, change: str) -> None:
        status = balancer["provisioning_status"]
        if status != "ACTIVE" and (status, change) != ("ERROR", "PENDING_DELETE"):
            raise fault(409, f"Invalid state {status} of loadbalancer resource {balancer['id']}")

    def release(self, world: World, row: Row) -> None:
        for table in PARTS:
            remove(world, table, loadbalancer_id=row["id"])
        if row["owns_port"]:
            with suppress(Refusal):
                world.call(world.admin, "network", "DELETE", f"/v2.0/ports/{row['vip_port_id']}")

    def relations(self, world: World, row: Row) -> Json:
        return {f"{t}s": ids(world, t, loadbalancer_id=row["id"]) for t in ("listener", "pool")}


def _create_port(request: Request, row: Json) -> Json:
    subnet_id = row["vip_subnet_id"]
    if not subnet_id and row["vip_network_id"]:
        subnets = neutron_object(request, "network", row["vip_network_id"])["subnets"]
        if not subnets:
            raise invalid("Supplied network does not contain a subnet.")
        subnet_id = subnets[0]
    if not subnet_id:
        raise invalid("VIP must contain one of: vip_port_id, vip_network_id, vip_subnet_id.")
    address = {"ip_address": row["vip_address"]} if row["vip_address"] else {}
    port = {
        "name": f"octavia-lb-{row['id']}",
        "network_id": neutron_object(request, "subnet", subnet_id)["network_id"],
        "project_id": row["project_id"],
        "admin_state_up": False,
        "device_id": f"lb-{row['id']}",
        "device_owner": "Octavia",
        "fixed_ips": [{"subnet_id": subnet_id, **address}],
    }
    world = request.world
    if has_trait(world, "ovn"):
        port |= {"name": f"ovn-lb-vip-{row['id']}", "device_id": "", "device_owner": ""}
    try:
        return dict(
            world.call(world.admin, "network", "POST", "/v2.0/ports", {"port": port})["port"]
        )
    except Refusal as refusal:
        error = refusal.body["NeutronError"]
        if error["type"] == "IpAddressAlreadyAllocated":
            raise fault(409, f"The VIP IP address is already in use: {error['message']}") from None
        # Octavia reports the user's mistake as its own failure.
        cause = "BadRequestException" if refusal.status == 400 else "ConflictException"
        message = f"Provider '{row['provider']}' reports error: {cause}: {refusal.status}"
        raise fault(500, message) from None
