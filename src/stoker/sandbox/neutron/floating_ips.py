"""Floating IPs and port forwardings, which need a router between the two networks."""

from typing import Any

from stoker.sandbox.core import Json, Refusal, Request, Row, World
from stoker.sandbox.neutron import fields
from stoker.sandbox.neutron.api import bad_request, error, service
from stoker.sandbox.neutron.collection import NeutronCollection, elevated
from stoker.sandbox.neutron.fields import QOS, REQUIRED, Field, optional, reference
from stoker.sandbox.neutron.networks import usable_as_external
from stoker.sandbox.neutron.ports import PORTS
from stoker.sandbox.neutron.rest import serve
from stoker.sandbox.neutron.routers import INTERFACE, gateway_port

_UNBOUND = {"port_id": None, "fixed_ip_address": None, "router_id": None, "_route": None}
_PORT_DETAILS = (
    "name", "network_id", "mac_address", "admin_state_up", "status", "device_id", "device_owner",
)  # fmt: skip
_FORWARDING_SUMMARY = (
    "id", "protocol", "internal_ip_address", "internal_port_id", "internal_port", "external_port",
)  # fmt: skip


def _router_between(world: World, subnet_id: str, external_id: str) -> str | None:
    subnet, external = world["subnet"][subnet_id], world["network"][external_id]
    for interface in world["port"].where(device_owner=INTERFACE, network_id=subnet["network_id"]):
        router = world["router"].get(interface["device_id"])
        if router and any(fixed["subnet_id"] == subnet_id for fixed in interface["fixed_ips"]):
            gateway = gateway_port(world, router["id"])
            uplink = world["network"][gateway["network_id"]] if gateway else {}
            # Two assumed networks may be the same network, given by name and by ID.
            same = uplink is external or ("_assumed" in uplink and "_assumed" in external)
            if same or "_assumed" in router:
                return str(router["id"])
    return subnet.get("_router_id")


class FloatingIPs(NeutronCollection):
    kind = "floatingip"
    path = "floatingips"
    title = "FloatingIP"
    missing = "Floating IP {id} could not be found"
    fields = {
        **QOS,
        "floating_network_id": reference("network", required=True, on_delete="ignore"),
        "subnet_id": Field(optional(fields.uuid), put=False),
        "floating_ip_address": Field(optional(fields.address), None, put=False, admin=True),
        "port_id": reference("port", on_delete="ignore"),
        "fixed_ip_address": Field(optional(fields.address), None),
        "description": Field(fields.text, ""),
        "dns_name": Field(fields.dns_name, "", put=False),
        "dns_domain": Field(fields.dns_domain, "", put=False),
    }
    initial = {"status": "DOWN", "router_id": None}
    derived = ("port_details", "port_forwardings")
    tagged = True

    def update(self, request: Request, old: Row, given: Row) -> Row:
        return super().update(request, old, given or {"port_id": None})

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        world = request.world
        if old is None:
            _allocate(request, new)
        if given.get("fixed_ip_address") and not given.get("port_id"):
            raise bad_request(
                "floatingip", "fixed_ip_address cannot be specified without a port_id"
            )
        if "port_id" not in given:
            return
        if world["port_forwarding"].count("floatingip_id", new["id"]):
            raise _in_use_by_forwarding(new)
        if new["port_id"]:
            _associate(world, new, given.get("fixed_ip_address"))
        else:
            new |= _UNBOUND
        world.at(world.now, settle_floating_ip, id=new["id"])

    def describe(self, request: Request, row: Row, shown: Json) -> None:
        port = request.world["port"].get(row["port_id"])
        shown["port_details"] = port and {name: port[name] for name in _PORT_DETAILS}
        shown["port_forwardings"] = [
            {name: forwarding[name] for name in _FORWARDING_SUMMARY}
            for forwarding in request.world["port_forwarding"].where(floatingip_id=row["id"])
        ]

    def in_use(self, row: Row, kind: str, users: list[Row]) -> Refusal:
        return _in_use_by_forwarding(row)

    def delete(self, request: Request, row: Row) -> None:
        super().delete(request, row)
        for port in request.world["port"].where(device_id=row["id"]):
            PORTS.discard(request, port)


def _in_use_by_forwarding(floating: Row) -> Refusal:
    message = f"Floating IP {floating['id']} in use by Port Forwarding resources."
    return error(409, "FipInUseByPortForwarding", message)


def _allocate(request: Request, floating: Json) -> None:
    """Allocate an address on the external network, on a port that belongs to no project."""
    world, network_id = request.world, floating["floating_network_id"]
    if not usable_as_external(request, world["network"][network_id]):
        raise bad_request("floatingip", f"Network {network_id} is not a valid external network")
    if not world["subnet"].first(network_id=network_id, ip_version=4):
        raise bad_request("floatingip", f"Network {network_id} does not contain any IPv4 subnet")
    requested = {
        "subnet_id": floating.pop("subnet_id", None),
        "ip_address": floating["floating_ip_address"],
    }
    wanted = {name: value for name, value in requested.items() if value}
    port = PORTS.create(
        elevated(request),
        {
            "network_id": network_id,
            "project_id": "",
            "device_id": floating["id"],
            "device_owner": "network:floatingip",
            "status": "N/A",
            **({"fixed_ips": [wanted]} if wanted else {}),
        },
    )
    addresses = [
        fixed["ip_address"] for fixed in port["fixed_ips"] if ":" not in fixed["ip_address"]
    ]
    if not addresses:
        message = f"Unable to find any IP address on external network {network_id}."
        raise error(400, "ExternalIpAddressExhausted", message)
    floating["floating_ip_address"] = addresses[0]


def _associate(world: World, floating: Json, address: str | None) -> None:
    port, network_id = world["port"][floating["port_id"]], floating["floating_network_id"]
    fixed = _fixed_address(port, address)
    router_id = _router_between(world, fixed["subnet_id"], network_id)
    if router_id is None:
        raise error(
            404,
            "ExternalGatewayForFloatingIPNotFound",
            f"External network {network_id} is not reachable from subnet {fixed['subnet_id']}. "
            f" Therefore, cannot associate Port {port['id']} with a Floating IP.",
        )
    for other in world["floatingip"].where(port_id=port["id"], floating_network_id=network_id):
        if other["id"] != floating["id"] and other["fixed_ip_address"] == fixed["ip_address"]:
            raise error(
                409,
                "FloatingIPPortAlreadyAssociated",
                f"Cannot associate floating IP {floating['floating_ip_address']} ({floating['id']})"
                f" with port {port['id']} using fixed IP {fixed['ip_address']}, as that fixed IP"
                f" already has a floating IP on external network {network_id}.",
            )
    floating["fixed_ip_address"] = fixed["ip_address"]
    floating |= {"router_id": router_id, "_route": f"{router_id}/{fixed['subnet_id']}"}


def _fixed_address(port: Row, address: str | None) -> Row:
    usable: list[Row] = [fixed for fixed in port["fixed_ips"] if ":" not in fixed["ip_address"]]
    if address:
        if match := next((fixed for fixed in usable if fixed["ip_address"] == address), None):
            return match
        if len(usable) == 1 and "_assumed" in port:
            return {**usable[0], "ip_address": address}
        raise bad_request("floatingip", f"Port {port['id']} does not have fixed ip {address}")
    if not usable:
        reason = f"Cannot add floating IP to port {port['id']} that has no fixed IPv4 addresses"
        raise bad_request("floatingip", reason)
    if len(usable) > 1:
        reason = "Must provide a specific IPv4 address when assigning a floating IP"
        raise bad_request(
            "floatingip", f"Port {port['id']} has multiple fixed IPv4 addresses. {reason}"
        )
    return usable[0]


@service.transition
def settle_floating_ip(world: World, id: str) -> None:
    if floating := world["floatingip"].get(id):
        world["floatingip"].update(id, status="ACTIVE" if floating["port_id"] else "DOWN")


FLOATING_IPS = serve(FloatingIPs())


@PORTS.before_delete
def _unbind_floating_ips(request: Request, port: Row) -> None:
    for floating in request.world["floatingip"].where(port_id=port["id"]):
        FLOATING_IPS.touch(request, floating["id"], status="DOWN", **_UNBOUND)


def _port_range(value: Any) -> str:
    low, _, high = str(value).partition(":")
    first, last = map(fields.between(1, 65535), (low, high or low))
    if first > last:
        raise ValueError("First port in a port range must be lower than the second port")
    return f"{first}:{last}"


def _ports(forwarding: Row, side: str) -> range:
    first, last = map(int, forwarding[f"{side}_port_range"].split(":"))
    return range(first, last + 1)


class PortForwardings(NeutronCollection):
    kind = "port_forwarding"
    path = "floatingips/{parent}/port_forwardings"
    missing = "Port Forwarding {id} could not be found."
    parent = "floatingip_id"
    fields = {
        "floatingip_id": reference("floatingip", required=True, post=False),
        "internal_port_id": Field(fields.uuid, REQUIRED, refers="port", on_delete="cascade"),
        "internal_ip_address": Field(fields.address, REQUIRED),
        "protocol": Field(
            fields.one_of(
                "tcp", "udp", "icmp", "icmp6", "sctp", "dccp", convert=lambda v: str(v).lower()
            ),
            "tcp",
        ),
        "internal_port": Field(fields.between(1, 65535), None),
        "external_port": Field(fields.between(1, 65535), None),
        "internal_port_range": Field(_port_range, None),
        "external_port_range": Field(_port_range, None),
        "description": Field(fields.text, ""),
    }
    revised = False
    shows_project = False

    def describe(self, request: Request, row: Row, shown: Json) -> None:
        del shown["floatingip_id"]

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        world = request.world
        floating, port = (
            world["floatingip"][new["floatingip_id"]],
            world["port"][new["internal_port_id"]],
        )
        if floating["port_id"]:
            message = f"Floating IP {floating['id']} is already associated with a port."
            raise error(409, "FloatingIPPortAlreadyAssociated", message)
        for side in ("internal", "external"):
            if f"{side}_port" in given:
                new[f"{side}_port_range"] = _port_range(given[f"{side}_port"])
            if not new[f"{side}_port_range"]:
                raise bad_request(self.kind, f"{side}_port or {side}_port_range must be specified")
            span = _ports(new, side)
            new[f"{side}_port"] = span.start if len(span) == 1 else None
        address = new["internal_ip_address"]
        fixed = next((f for f in port["fixed_ips"] if f["ip_address"] == address), None)
        if fixed is None:
            reason = f"internal IP address {address} is not suitable for internal port {port['id']}"
            raise bad_request(self.kind, f"Requested {reason}")
        network_id = floating["floating_network_id"]
        router_id = _router_between(world, fixed["subnet_id"], network_id)
        if router_id is None:
            reason = f"{network_id} is not reachable from subnet {fixed['subnet_id']}"
            raise bad_request(self.kind, f"External network {reason}")
        self._check_collisions(world, new)
        new["_route"] = f"{router_id}/{fixed['subnet_id']}"
        FLOATING_IPS.touch(request, floating["id"], router_id=router_id)

    def _check_collisions(self, world: World, new: Row) -> None:
        for side, shared in (
            ("internal", ("internal_port_id", "internal_ip_address", "protocol")),
            ("external", ("floatingip_id", "protocol")),
        ):
            new_ports = _ports(new, side)
            for other in world[self.kind].where(**{name: new[name] for name in shared}):
                other_ports = _ports(other, side)
                if (
                    other["id"] != new["id"]
                    and new_ports.start < other_ports.stop
                    and other_ports.start < new_ports.stop
                ):
                    raise bad_request(
                        self.kind, f"There is a port collision with the {side}_port_range"
                    )

    def delete(self, request: Request, row: Row) -> None:
        super().delete(request, row)
        if not request.world[self.kind].count("floatingip_id", row["floatingip_id"]):
            FLOATING_IPS.touch(request, row["floatingip_id"], router_id=None)


serve(PortForwardings())
