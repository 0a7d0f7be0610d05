"""A server's ports. Nova deletes the ports that it created, and only unbinds the others."""

from typing import Any
from urllib.parse import urlencode

from stoker.sandbox.core import Identity, Json, Refusal, Request, Row, World, is_uuid
from stoker.sandbox.nova.api import SERVER, change, ready_for, server_of, service
from stoker.sandbox.nova.hosts import HOST
from stoker.sandbox.nova_style import check_fields, fault, read_body, since
from stoker.sandbox.traits import has_trait

_ALL = SERVER + "/os-interface"
_ATTACHABLE = ("active", "paused", "stopped")


def _neutron(world: World, caller: Identity, method: str, path: str, body: Any = None) -> Any:
    return world.call(caller, "network", method, f"/v2.0{path}", body)


def _fetch(request: Request, kind: str, id: object, status: int) -> Row:
    try:
        row: Row = _neutron(request.world, request.caller, "GET", f"/{kind}s/{id}")[kind]
    except Refusal:
        noun = "Port id" if kind == "port" else "Network"
        raise fault(status, f"{noun} {id} could not be found.") from None
    return row


def _default_networks(request: Request) -> list[Json]:
    networks = request.world["network"]
    usable = {n["id"] for n in networks.where(project_id=request.caller.project_id)}
    usable |= {n["id"] for n in networks.where(shared=True)}
    if len(usable) > 1 and has_trait(request.world, "one_network"):
        addressed = [subnet["network_id"] for subnet in request.world["subnet"]]
        usable = set([id for id in addressed if id in usable][-1:])
    if len(usable) > 1:
        reason = "Multiple possible networks found, use a Network ID to be more specific."
        raise fault(409, reason)
    return [{"uuid": id} for id in usable]


def check_networks(request: Request, nics: object, missing_status: int = 400) -> list[Json]:
    """Check a request's `networks`, and return them as a list of network requests."""
    if nics == "none":
        return []
    if nics in (None, "auto", []):
        defaults = _default_networks(request)
        if nics == "auto" and not defaults:
            raise fault(400, "Unable to automatically allocate a network for the project.")
        nics = defaults
    if not isinstance(nics, list):
        raise fault(400, f"Invalid input for field/attribute networks. Value: {nics}.")
    for nic in nics:
        check_fields(
            "networks", nic, (), ("uuid", "port", "fixed_ip", *(["tag"] * since(request, 42)))
        )
        if not is_uuid(nic.get("port") or nic.get("uuid")):
            raise fault(400, f"Bad networks format: network uuid is not in proper format ({nic})")
        (_check_port if nic.get("port") else _check_network)(request, nic, missing_status)
    ports = [nic["port"] for nic in nics if nic.get("port")]
    if len(set(ports)) < len(ports):
        raise fault(400, "Port ID is specified more than once.")
    return nics


def _check_port(request: Request, nic: Json, missing_status: int) -> None:
    port = _fetch(request, "port", nic["port"], missing_status)
    if nic.get("fixed_ip"):
        raise fault(400, f"Specified Fixed IP '{nic['fixed_ip']}' cannot be used with a port.")
    if port["device_id"]:
        raise fault(409, f"Port {port['id']} is still in use.")
    if not port["fixed_ips"] and port.get("ip_allocation") == "immediate":
        raise fault(400, f"Port {port['id']} requires a FixedIP in order to be used.")


def _check_network(request: Request, nic: Json, missing_status: int) -> None:
    network = _fetch(request, "network", nic["uuid"], missing_status)
    if not network["subnets"]:
        reason = "requires a subnet in order to boot instances on."
        raise fault(400, f"Network {network['id']} {reason}")
    if address := nic.get("fixed_ip"):
        query = urlencode({"network_id": network["id"], "fixed_ips": f"ip_address={address}"})
        for port in _neutron(request.world, request.world.admin, "GET", f"/ports?{query}")["ports"]:
            holder = port["device_id"]
            raise fault(400, f"Fixed IP address {address} is already in use on instance {holder}.")


def group_ids(request: Request, names: list[str]) -> list[str]:
    if not names:
        return []
    path = f"/security-groups?project_id={request.caller.project_id}"
    groups = _neutron(request.world, request.caller, "GET", path)["security_groups"]
    ids = []
    for name in names:
        matches = [group["id"] for group in groups if name in (group["id"], group["name"])]
        if not matches:
            raise fault(400, f"Unable to find security_group with name or id '{name}'")
        if len(matches) > 1:
            raise fault(409, f"Multiple security groups found matching '{name}'.")
        ids += matches
    return ids


def plug(world: World, server: Row, nic: Json, groups: list[str]) -> str:
    """Give a server one port, or raise Neutron's refusal."""
    port_id: str = nic.get("port") or ""
    if not port_id:
        owner = Identity(server["user_id"], server["project_id"], frozenset({"member", "reader"}))
        body: Json = {"network_id": nic["uuid"]} | ({"security_groups": groups} if groups else {})
        if nic.get("fixed_ip"):
            body["fixed_ips"] = [{"ip_address": nic["fixed_ip"]}]
        port_id = _neutron(world, owner, "POST", "/ports", {"port": body})["port"]["id"]
        world["_nova_port"].put({"id": port_id})
    elif world["port"].get(port_id) and world["port"][port_id]["device_id"]:
        raise fault(409, f"Port {port_id} is still in use.")
    device = {"device_id": server["id"], "device_owner": f"compute:{server['zone']}"}
    _neutron(
        world, world.admin, "PUT", f"/ports/{port_id}", {"port": device | {"binding:host_id": HOST}}
    )
    return port_id


def unplug(world: World, port_id: str) -> None:
    path = f"/ports/{port_id}"
    unbound = {"device_id": "", "device_owner": "", "binding:host_id": ""}
    _neutron(world, world.admin, "PUT", path, {"port": unbound})
    if port_id in world["_nova_port"] and not world["trunk"].first(port_id=port_id):
        world["_nova_port"].delete(port_id)
        _neutron(world, world.admin, "DELETE", path)


def addresses(world: World, server_id: str) -> Json:
    by_network: Json = {}
    for port in world["port"].where(device_id=server_id):
        floating = world["floatingip"].where(port_id=port["id"])
        typed_addresses = [(fixed["ip_address"], "fixed") for fixed in port["fixed_ips"]]
        typed_addresses += [(row["floating_ip_address"], "floating") for row in floating]
        by_network.setdefault(world["network"][port["network_id"]]["name"], []).extend(
            {
                "version": 6 if ":" in address else 4,
                "addr": address,
                "OS-EXT-IPS:type": kind,
                "OS-EXT-IPS-MAC:mac_addr": port["mac_address"],
            }
            for address, kind in typed_addresses
        )
    return by_network


def _view(port: Row) -> Json:
    return {
        "net_id": port["network_id"],
        "port_id": port["id"],
        "mac_addr": port["mac_address"],
        "port_state": port["status"],
        "fixed_ips": port["fixed_ips"],
    }


@service.route("GET", _ALL)
def list_interfaces(request: Request, id: str) -> Json:
    ports = request.world["port"].where(device_id=server_of(request, id)["id"])
    return {"interfaceAttachments": [_view(port) for port in ports]}


@service.route("GET", _ALL + "/{port_id}")
def show_interface(request: Request, id: str, port_id: str) -> Json:
    port = _fetch(request, "port", port_id, 404)
    if port["device_id"] != server_of(request, id)["id"]:
        raise fault(404, f"Instance {id} does not have a port with id {port_id}")
    return {"interfaceAttachment": _view(port)}


@service.route("POST", _ALL)
def attach_interface(request: Request, id: str) -> Json:
    world, server = request.world, ready_for(request, id, "attach_interface", _ATTACHABLE)
    known = ("port_id", "net_id", "fixed_ips", *(["tag"] * since(request, 49)))
    body = read_body(request, "interfaceAttachment", (), known)
    if body.get("port_id") and body.get("net_id"):
        raise fault(400, "Must not input both network_id and port_id")
    address = next((fixed["ip_address"] for fixed in body.get("fixed_ips", ())), None)
    nic = {"port": body.get("port_id"), "uuid": body.get("net_id"), "fixed_ip": address}
    nics = check_networks(request, [nic] if nic["port"] or nic["uuid"] else "auto", 404)
    try:
        port_id = plug(world, server, nics[0], [])
    except Refusal as refusal:
        raise fault(
            400, f"Failed to attach network adapter device to {id}: {refusal.body}"
        ) from None
    change(world, id)
    return {"interfaceAttachment": _view(world["port"][port_id])}


@service.route("DELETE", _ALL + "/{port_id}", status=202)
def detach_interface(request: Request, id: str, port_id: str) -> None:
    """Nova accepts any port, and ignores the request if the server does not have that port."""
    ready_for(request, id, "detach_interface", _ATTACHABLE)
    request.world.later(3, finish_detaching_port, id=id, port_id=port_id)


@service.transition
def finish_detaching_port(world: World, id: str, port_id: str) -> None:
    port = world["port"].get(port_id)
    if port and port["device_id"] == id and id in world["server"]:
        unplug(world, port_id)
        change(world, id)
