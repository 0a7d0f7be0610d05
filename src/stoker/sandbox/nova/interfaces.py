"""A server's ports. Nova deletes those that it made, and only unbinds those that it was given."""

from typing import Any
from urllib.parse import urlencode

from stoker.sandbox.core import Identity, Json, Refusal, Request, Row, World, is_uuid
from stoker.sandbox.dialect import check_fields, fault, given, has_trait, since
from stoker.sandbox.nova.api import SERVER, change, ready_for, server_of, service
from stoker.sandbox.nova.hosts import HOST

_ALL = SERVER + "/os-interface"
_ATTACHABLE = ("active", "paused", "stopped")


def _neutron(world: World, who: Identity, method: str, path: str, body: Any = None) -> Any:
    return world.call(who, "network", method, f"/v2.0{path}", body)


def _fetch(request: Request, kind: str, id: object, status: int) -> Row:
    try:
        found: Row = _neutron(request.world, request.who, "GET", f"/{kind}s/{id}")[kind]
    except Refusal:
        noun = "Port id" if kind == "port" else "Network"
        raise fault(status, f"{noun} {id} could not be found.") from None
    return found


def _default_networks(request: Request) -> list[Json]:
    networks = request.world["network"]
    usable = {n["id"] for n in networks.where(project_id=request.who.project_id)}
    usable |= {n["id"] for n in networks.where(shared=True)}
    if len(usable) > 1 and has_trait(request.world, "one_network"):
        addressed = [each["network_id"] for each in request.world["subnet"]]
        usable = set([id for id in addressed if id in usable][-1:])
    if len(usable) > 1:
        why = "Multiple possible networks found, use a Network ID to be more specific."
        raise fault(409, why)
    return [{"uuid": id} for id in usable]


def check_wishes(request: Request, wishes: object, missing: int = 400) -> list[Json]:
    """The `networks` of a request, as a list in which each entry can be met."""
    if wishes == "none":
        return []
    if wishes in (None, "auto", []):
        found = _default_networks(request)
        if wishes == "auto" and not found:
            raise fault(400, "Unable to automatically allocate a network for the project.")
        wishes = found
    if not isinstance(wishes, list):
        raise fault(400, f"Invalid input for field/attribute networks. Value: {wishes}.")
    for wish in wishes:
        check_fields(
            "networks", wish, (), ("uuid", "port", "fixed_ip", *(["tag"] * since(request, 42)))
        )
        if not is_uuid(wish.get("port") or wish.get("uuid")):
            raise fault(400, f"Bad networks format: network uuid is not in proper format ({wish})")
        (_check_port if wish.get("port") else _check_network)(request, wish, missing)
    ports = [wish["port"] for wish in wishes if wish.get("port")]
    if len(set(ports)) < len(ports):
        raise fault(400, "Port ID is specified more than once.")
    return wishes


def _check_port(request: Request, wish: Json, missing: int) -> None:
    port = _fetch(request, "port", wish["port"], missing)
    if wish.get("fixed_ip"):
        raise fault(400, f"Specified Fixed IP '{wish['fixed_ip']}' cannot be used with a port.")
    if port["device_id"]:
        raise fault(409, f"Port {port['id']} is still in use.")
    if not port["fixed_ips"] and port.get("ip_allocation") == "immediate":
        raise fault(400, f"Port {port['id']} requires a FixedIP in order to be used.")


def _check_network(request: Request, wish: Json, missing: int) -> None:
    network = _fetch(request, "network", wish["uuid"], missing)
    if not network["subnets"]:
        why = "requires a subnet in order to boot instances on."
        raise fault(400, f"Network {network['id']} {why}")
    if address := wish.get("fixed_ip"):
        query = urlencode({"network_id": network["id"], "fixed_ips": f"ip_address={address}"})
        for port in _neutron(request.world, request.world.admin, "GET", f"/ports?{query}")["ports"]:
            holder = port["device_id"]
            raise fault(400, f"Fixed IP address {address} is already in use on instance {holder}.")


def group_ids(request: Request, names: list[str]) -> list[str]:
    if not names:
        return []
    path = f"/security-groups?project_id={request.who.project_id}"
    groups = _neutron(request.world, request.who, "GET", path)["security_groups"]
    ids = []
    for name in names:
        found = [group["id"] for group in groups if name in (group["id"], group["name"])]
        if not found:
            raise fault(400, f"Unable to find security_group with name or id '{name}'")
        if len(found) > 1:
            raise fault(409, f"Multiple security groups found matching '{name}'.")
        ids += found
    return ids


def plug(world: World, server: Row, wish: Json, groups: list[str]) -> str:
    """Give a server one port, or raise Neutron's refusal."""
    port_id: str = wish.get("port") or ""
    if not port_id:
        owner = Identity(server["user_id"], server["project_id"], frozenset({"member", "reader"}))
        body: Json = {"network_id": wish["uuid"]} | ({"security_groups": groups} if groups else {})
        if wish.get("fixed_ip"):
            body["fixed_ips"] = [{"ip_address": wish["fixed_ip"]}]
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
    found: Json = {}
    for port in world["port"].where(device_id=server_id):
        floating = world["floatingip"].where(port_id=port["id"])
        held = [(each["ip_address"], "fixed") for each in port["fixed_ips"]]
        held += [(each["floating_ip_address"], "floating") for each in floating]
        found.setdefault(world["network"][port["network_id"]]["name"], []).extend(
            {
                "version": 6 if ":" in address else 4,
                "addr": address,
                "OS-EXT-IPS:type": kind,
                "OS-EXT-IPS-MAC:mac_addr": port["mac_address"],
            }
            for address, kind in held
        )
    return found


def _shown(port: Row) -> Json:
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
    return {"interfaceAttachments": [_shown(port) for port in ports]}


@service.route("GET", _ALL + "/{port_id}")
def show_interface(request: Request, id: str, port_id: str) -> Json:
    port = _fetch(request, "port", port_id, 404)
    if port["device_id"] != server_of(request, id)["id"]:
        raise fault(404, f"Instance {id} does not have a port with id {port_id}")
    return {"interfaceAttachment": _shown(port)}


@service.route("POST", _ALL)
def attach_interface(request: Request, id: str) -> Json:
    world, server = request.world, ready_for(request, id, "attach_interface", _ATTACHABLE)
    known = ("port_id", "net_id", "fixed_ips", *(["tag"] * since(request, 49)))
    body = given(request, "interfaceAttachment", (), known)
    if body.get("port_id") and body.get("net_id"):
        raise fault(400, "Must not input both network_id and port_id")
    address = next((each["ip_address"] for each in body.get("fixed_ips", ())), None)
    wish = {"port": body.get("port_id"), "uuid": body.get("net_id"), "fixed_ip": address}
    wishes = check_wishes(request, [wish] if wish["port"] or wish["uuid"] else "auto", 404)
    try:
        port_id = plug(world, server, wishes[0], [])
    except Refusal as refusal:
        raise fault(
            400, f"Failed to attach network adapter device to {id}: {refusal.body}"
        ) from None
    change(world, id)
    return {"interfaceAttachment": _shown(world["port"][port_id])}


@service.route("DELETE", _ALL + "/{port_id}", status=202)
def detach_interface(request: Request, id: str, port_id: str) -> None:
    """Nova accepts any port, and then does nothing about one that the server lacks."""
    ready_for(request, id, "detach_interface", _ATTACHABLE)
    request.world.later(3, finish_detaching_port, id=id, port_id=port_id)


@service.transition
def finish_detaching_port(world: World, id: str, port_id: str) -> None:
    port = world["port"].get(port_id)
    if port and port["device_id"] == id and id in world["server"]:
        unplug(world, port_id)
        change(world, id)
