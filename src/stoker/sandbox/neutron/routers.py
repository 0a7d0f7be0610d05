"""Routers: the gateway, interfaces and extra routes."""

from typing import Any

from stoker.sandbox.core import Json, Refusal, Request, Row, World
from stoker.sandbox.neutron import fields, ipam, quotas
from stoker.sandbox.neutron.api import bad_request, error, forbidden, service
from stoker.sandbox.neutron.collection import (
    COLLECTIONS,
    NeutronCollection,
    elevated,
    is_shared,
    owns,
)
from stoker.sandbox.neutron.fields import ADMIN_STATE, NAMED, Field, as_address, as_prefix, optional
from stoker.sandbox.neutron.networks import NETWORKS, check_zones, usable_as_external
from stoker.sandbox.neutron.ports import PORTS
from stoker.sandbox.neutron.rest import changeable, checked, serve, unwrap
from stoker.sandbox.neutron.subnets import SUBNETS

INTERFACE = "network:router_interface"
GATEWAY = "network:router_gateway"

_GATEWAY_INFO = fields.record(
    ("network_id",),
    network_id=fields.uuid,
    enable_snat=fields.boolean,
    external_fixed_ips=fields.fixed_ips,
    qos_policy_id=optional(fields.uuid),
)


def _gateway_info(value: Any) -> Any:
    return None if value in (None, {}) else _GATEWAY_INFO(value)


def interfaces(world: World, router_id: str) -> list[Row]:
    return world["port"].where(device_id=router_id, device_owner=INTERFACE)


def gateway_port(world: World, router_id: str) -> Row | None:
    return world["port"].first(device_id=router_id, device_owner=GATEWAY)


def _subnets(world: World, ports: list[Row]) -> list[Row]:
    return [world["subnet"][fixed["subnet_id"]] for port in ports for fixed in port["fixed_ips"]]


class Routers(NeutronCollection):
    kind = "router"
    path = "routers"
    missing = "Router {id} could not be found"
    fields = {
        **NAMED,
        **ADMIN_STATE,
        "external_gateway_info": Field(_gateway_info, None),
        "routes": Field(fields.routes, [], post=False),
        "distributed": Field(optional(fields.boolean), admin=True, hidden=True),
        "ha": Field(optional(fields.boolean), admin=True, hidden=True),
        "availability_zone_hints": Field(fields.list_of(fields.text), [], put=False),
    }
    initial = {
        "status": "ACTIVE",
        "availability_zones": [],
        "flavor_id": None,
        "distributed": False,
        "ha": False,
    }
    tagged = True
    can_fail = True

    def authorize(self, request: Request, old: Row | None, given: Row) -> None:
        for name in ("enable_snat", "external_fixed_ips"):
            if name in (given.get("external_gateway_info") or ()) and not request.caller.is_admin:
                action = "update_router" if old else "create_router"
                raise forbidden(action, f"external_gateway_info:{name}")

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        check_zones(request, given)
        if "external_gateway_info" in given:
            info = new["external_gateway_info"] = _set_gateway(request, new)
            new["_gateway_qos"] = info and info.get("qos_policy_id")
        if old and "routes" in given:
            _check_routes(request.world, new)
            if (added := len(new["routes"]) - len(old["routes"])) > 0:
                quotas.claim(request.world, new["project_id"], "router_route", added)

    def delete(self, request: Request, row: Row) -> None:
        if ports := interfaces(request.world, row["id"]):
            ids = ", ".join(port["id"] for port in ports)
            raise error(409, "RouterInUse", f"Router {row['id']} has ports still attached: {ids}")
        _set_gateway(request, {**row, "external_gateway_info": None})
        super().delete(request, row)


def _set_gateway(request: Request, router: Row) -> Json | None:
    world, info = request.world, router["external_gateway_info"]
    port = gateway_port(world, router["id"])
    if info and not usable_as_external(request, NETWORKS.find(request, info["network_id"])):
        raise bad_request("router", f"Network {info['network_id']} is not an external network")
    if port and (not info or info["network_id"] != port["network_id"]):
        if world["floatingip"].count("router_id", router["id"]):
            raise error(
                409,
                "RouterExternalGatewayInUseByFloatingIp",
                f"Gateway cannot be updated for router {router['id']}, since a gateway to external"
                f" network {port['network_id']} is required by one or more floating IPs.",
            )
        if world["vpnservice"].count("router_id", router["id"]):
            raise _used_by_vpn(router)
        PORTS.discard(request, port)
        port = None
    if not info:
        return None
    wanted = {"fixed_ips": info["external_fixed_ips"]} if info.get("external_fixed_ips") else {}
    if port is None:
        own = {"device_id": router["id"], "device_owner": GATEWAY, "project_id": ""}
        port = PORTS.create(elevated(request), {"network_id": info["network_id"], **own, **wanted})
        _check_overlap(world, _subnets(world, [port]), interfaces(world, router["id"]))
    elif wanted:
        port = PORTS.update(elevated(request), port, wanted)
    if info.get("qos_policy_id"):
        COLLECTIONS["qos_policy"].find(request, info["qos_policy_id"])
    return {"enable_snat": True, **info, "external_fixed_ips": port["fixed_ips"]}


def _used_by_vpn(router: Row) -> Refusal:
    return error(409, "RouterInUse", f"Router {router['id']} is currently used by a VPN service")


def _check_overlap(world: World, added: list[Row], ports: list[Row]) -> None:
    for subnet in added:
        for other in _subnets(world, ports):
            if other["id"] == subnet["id"]:
                raise bad_request("router", f"Router already has a port on subnet {subnet['id']}")
            known = "_assumed" not in subnet and "_assumed" not in other
            if known and fields.overlap(subnet["cidr"], other["cidr"]):
                raise bad_request(
                    "router",
                    f"Cidr {subnet['cidr']} of subnet {subnet['id']} overlaps with cidr"
                    f" {other['cidr']} of subnet {other['id']}",
                )


def _check_routes(world: World, router: Row) -> None:
    ports = world["port"].where(device_id=router["id"])
    subnets = _subnets(world, ports)
    own = {fixed["ip_address"] for port in ports for fixed in port["fixed_ips"]}
    reaches_anything = any("_assumed" in row for row in (router, *subnets))
    for hop in (route["nexthop"] for route in router["routes"]):
        if hop in own:
            reason = "the nexthop is used by router"
        elif reaches_anything or any(as_address(hop) in as_prefix(s["cidr"]) for s in subnets):
            continue
        else:
            reason = "the nexthop is not connected with router"
        raise error(
            400, "InvalidRoutes", f"Invalid format for routes: {router['routes']}, {reason}"
        )


ROUTERS = serve(Routers())


def _interface_request(request: Request) -> tuple[str | None, str | None]:
    body = request.json if isinstance(request.json, dict) else {}
    if "subnet_id" not in body and "port_id" not in body:
        raise bad_request("router", "Either subnet_id or port_id must be specified")
    for name in body.keys() & {"subnet_id", "port_id"}:
        try:
            fields.uuid(body[name])
        except ValueError as reason:
            raise bad_request("router", str(reason)) from None
    return body.get("subnet_id"), body.get("port_id")


def _interface_reply(request: Request, router: Row, port: Row) -> Json:
    ROUTERS.touch(request, router["id"])
    subnet_ids = [fixed["subnet_id"] for fixed in port["fixed_ips"]]
    return {
        "id": router["id"],
        "project_id": port["project_id"],
        "port_id": port["id"],
        "network_id": port["network_id"],
        "subnet_id": next(iter(subnet_ids), None),
        "subnet_ids": subnet_ids,
    }


@service.route("PUT", "/v2.0/routers/{id}/add_router_interface")
def add_interface(request: Request, id: str) -> Json:
    router = changeable(request, ROUTERS, id)
    subnet_id, port_id = _interface_request(request)
    if subnet_id and port_id:
        raise bad_request("router", "Cannot specify both subnet-id and port-id")
    if port_id:
        port = _attach_port(request, router, PORTS.find(request, port_id))
    else:
        port = attach_subnet(request, router, SUBNETS.find(request, subnet_id))
    return _interface_reply(request, router, port)


def _attach_port(request: Request, router: Row, port: Row) -> Row:
    world = request.world
    if port["device_id"] or port["device_owner"]:
        raise error(
            409,
            "PortInUse",
            f"Unable to complete operation on port {port['id']} for network {port['network_id']}."
            f" Port already has an attached device {port['device_id']}.",
        )
    subnets = _subnets(world, [port])
    if not subnets:
        raise bad_request("router", "Router port must have at least one fixed IP")
    if sum(subnet["ip_version"] == 4 for subnet in subnets) > 1:
        raise bad_request("router", "Cannot have multiple IPv4 subnets on router port")
    _check_overlap(world, subnets, world["port"].where(device_id=router["id"]))
    return PORTS.touch(request, port["id"], device_id=router["id"], device_owner=INTERFACE)


def attach_subnet(request: Request, router: Row, subnet: Row) -> Row:
    world, network_id = request.world, subnet["network_id"]
    if not subnet["gateway_ip"]:
        raise bad_request("router", "Subnet for router interface must have a gateway IP")
    network = world["network"][network_id]
    if not owns(request, subnet) and (network["shared"] or not is_shared(request, network)):
        raise bad_request(
            "router",
            f"Subnet {subnet['id']} is not owned by project making the request",
        )
    if subnet["ipv6_address_mode"] and not subnet["ipv6_ra_mode"]:
        raise bad_request(
            "router",
            f"IPv6 subnet {subnet['id']} configured to receive RAs from an external router"
            " cannot be added to Neutron Router",
        )
    _check_overlap(world, [subnet], world["port"].where(device_id=router["id"]))
    fixed = {"subnet_id": subnet["id"], "ip_address": subnet["gateway_ip"]}
    # A network's IPv6 subnets share one port.
    for port in interfaces(world, router["id"]) if subnet["ip_version"] == 6 else ():
        if port["network_id"] == network_id and ":" in port["fixed_ips"][0]["ip_address"]:
            addresses = ipam.assign(request, port, [*port["fixed_ips"], fixed])
            return PORTS.touch(request, port["id"], fixed_ips=addresses)
    own = {"device_id": router["id"], "device_owner": INTERFACE, "project_id": router["project_id"]}
    return PORTS.create(elevated(request), {"network_id": network_id, "fixed_ips": [fixed], **own})


@service.route("PUT", "/v2.0/routers/{id}/remove_router_interface")
def remove_interface(request: Request, id: str) -> Json:
    world, router = request.world, changeable(request, ROUTERS, id)
    subnet_id, port_id = _interface_request(request)
    port = _find_interface(request, id, subnet_id, port_id)
    kept = [f for f in port["fixed_ips"] if not port_id and f["subnet_id"] != subnet_id]
    for fixed in port["fixed_ips"]:
        if fixed not in kept:
            _check_unused(world, router, world["subnet"][fixed["subnet_id"]])
    if kept:
        PORTS.touch(request, port["id"], fixed_ips=ipam.assign(request, port, kept))
    else:
        PORTS.discard(request, port)
    return _interface_reply(request, router, port)


def _find_interface(request: Request, id: str, subnet_id: str | None, port_id: str | None) -> Row:
    def on_subnet(port: Row) -> bool:
        return any(fixed["subnet_id"] == subnet_id for fixed in port["fixed_ips"])

    ports = interfaces(request.world, id)
    if port_id is None:
        SUBNETS.find(request, subnet_id)
        if port := next(filter(on_subnet, ports), None):
            return port
        message = f"Router {id} has no interface on subnet {subnet_id}"
        raise error(404, "RouterInterfaceNotFoundForSubnet", message)
    port = next((port for port in ports if port["id"] == port_id), None)
    if port is None:
        message = f"Router {id} does not have an interface with id {port_id}"
        raise error(404, "RouterInterfaceNotFound", message)
    if subnet_id and not on_subnet(port):
        message = f"Subnet on port {port_id} does not match the requested subnet {subnet_id}."
        raise error(400, "SubnetMismatchForPort", message)
    return port


def _check_unused(world: World, router: Row, subnet: Row) -> None:
    def needed(type: str, users: str) -> Refusal:
        return error(
            409,
            f"RouterInterfaceInUseBy{type}",
            f"Router interface for subnet {subnet['id']} on router {router['id']} cannot be"
            f" deleted, as it is required by one or more {users}.",
        )

    for kind in ("floatingip", "port_forwarding"):
        if world[kind].first(_route=f"{router['id']}/{subnet['id']}"):
            raise needed("FloatingIP", "floating IPs")
    if any(as_address(route["nexthop"]) in as_prefix(subnet["cidr"]) for route in router["routes"]):
        raise needed("Route", "routes")
    if world["vpnservice"].first(router_id=router["id"], subnet_id=subnet["id"]):
        raise error(
            409, "SubnetInUseByVPNService", f"Subnet {subnet['id']} is used by a VPN service"
        )


def _change_routes(request: Request, id: str, *, add: bool) -> Json:
    router = changeable(request, ROUTERS, id)
    body = checked("router", fields.mapping, unwrap(request, "router"))
    named = checked("routes", fields.routes, body.get("routes"))
    routes = [route for route in router["routes"] if route not in named] + (named if add else [])
    return {"router": ROUTERS.show(request, ROUTERS.update(request, router, {"routes": routes}))}


@service.route("PUT", "/v2.0/routers/{id}/add_extraroutes")
def add_routes(request: Request, id: str) -> Json:
    return _change_routes(request, id, add=True)


@service.route("PUT", "/v2.0/routers/{id}/remove_extraroutes")
def remove_routes(request: Request, id: str) -> Json:
    return _change_routes(request, id, add=False)


@PORTS.before_write
def _refuse_interface_address_change(request: Request, old: Row | None, port: Row) -> None:
    if old and old["device_owner"] == INTERFACE and old["fixed_ips"] != port["fixed_ips"]:
        raise bad_request("port", f"Can not change IP address for a port {port['id']} of a router")
