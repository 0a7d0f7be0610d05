"""Zun: containers. A container has ports in the sandbox's Neutron, but runs nothing."""

from contextlib import suppress

from stoker.sandbox.core import Json, Refusal, Reply, Request, Row
from stoker.sandbox.generic import GenericCollection, GenericService, listed_error

service = GenericService("application-container", listed_error, ("1.1", "1.40"))

_CONTAINER = "/v1/containers/{id}"
_ADDRESS_KEYS = ("v4-fixed-ip", "v6-fixed-ip", "fixed_ip")
_STOPPED = ("Created", "Error", "Stopped", "Deleted", "Dead")
_OTHERS = (
    "name command cpu memory environment workdir labels image_pull_policy restart_policy "
    "interactive tty image_driver hints hostname"
)

CONTAINERS = GenericCollection(
    api=service,
    table="application_container",
    path="/v1/containers",
    missing="Container {} could not be found.",
    list_key="containers",
    id_key="uuid",
    required=("image",),
    optional=dict.fromkeys(_OTHERS.split()) | {"security_groups": [], "mounts": [], "nets": []},
    unique="name",
).serve_reads()


def _plug(request: Request, container: Row, wanted: Json) -> Row:
    world = request.world
    owner = {"device_id": container["id"], "device_owner": "compute:zun"}
    if wanted.get("port"):
        port = service.find_in_service(request, "network", "port", wanted["port"])
        if port["device_id"]:
            raise service.error(400, f"Port {port['id']} is still in use.")
    else:
        network = service.find_in_service(request, "network", "network", wanted.get("network"))
        fields: Json = {"network_id": network["id"]}
        if ":" in wanted.get("v4-fixed-ip", ""):
            raise service.error(400, "Invalid input for field 'v4-fixed-ip': it is not a 'ipv4'.")
        if address := next((wanted[key] for key in _ADDRESS_KEYS if key in wanted), None):
            fields["fixed_ips"] = [{"ip_address": address}]
        if container["security_groups"]:
            fields["security_groups"] = container["security_groups"]
        port = world.call(request.caller, "network", "POST", "/v2.0/ports", {"port": fields})[
            "port"
        ]
    world.call(world.admin, "network", "PUT", f"/v2.0/ports/{port['id']}", {"port": owner})
    new = [
        {
            "addr": fixed["ip_address"],
            "version": 6 if ":" in fixed["ip_address"] else 4,
            "port": port["id"],
            "subnet_id": fixed["subnet_id"],
            "preserve_on_delete": bool(wanted.get("port")),
        }
        for fixed in port["fixed_ips"]
    ]
    current = container["addresses"]
    addresses = current | {port["network_id"]: [*current.get(port["network_id"], ()), *new]}
    return world[CONTAINERS.table].update(container["id"], addresses=addresses)


def _unplug(request: Request, id: str, port: str) -> None:
    world, current = request.world, request.world[CONTAINERS.table][id]["addresses"]
    own = [entry for entries in current.values() for entry in entries if entry["port"] == port]
    if not own:
        raise service.error(400, f"Port {port} is not attached to the container.")
    with suppress(Refusal):  # Someone has deleted the port.
        if own[0]["preserve_on_delete"]:
            free = {"port": {"device_id": "", "device_owner": ""}}
            world.call(world.admin, "network", "PUT", f"/v2.0/ports/{port}", free)
        else:
            world.call(world.admin, "network", "DELETE", f"/v2.0/ports/{port}")
    kept = {
        net: [entry for entry in entries if entry not in own] for net, entries in current.items()
    }
    world[CONTAINERS.table].update(id, addresses={net: kept[net] for net in kept if kept[net]})


@service.route("POST", CONTAINERS.path)
def create_container(request: Request) -> Reply:
    world, given = request.world, CONTAINERS.given(request)
    if not isinstance(given["command"], list | None):
        raise service.error(400, "Invalid input for field 'command': it is not of type 'array'.")
    if not all(isinstance(value, str) for value in (given["environment"] or {}).values()):
        raise service.error(400, "Invalid input for field 'environment': a value is not a string.")
    for mount in given.pop("mounts"):
        if "source" in service.fields(mount, ("destination",), ("type", "source", "size")):
            service.find_in_service(request, "block-storage", "volume", mount["source"])
    given["security_groups"] = [
        service.find_in_service(request, "network", "security_group", group)["id"]
        for group in given["security_groups"]
    ]
    nets = given.pop("nets") or [{"network": "private"}]
    given |= {"name": given["name"] or world.new_hex(), "addresses": {}, "status_reason": None}
    container = CONTAINERS.add(request, given | {"status": "Creating"})
    for wanted in nets:
        container = _plug(request, container, wanted)
    end = {"status": "Running" if request.param("run") == "true" else "Created"}
    if world.should_fail:
        end = {"status": "Error", "status_reason": "The image could not be pulled."}
    service.after(world, 10, CONTAINERS.table, container["id"], end)
    return CONTAINERS.reply(container, 202)


@service.route("PATCH", _CONTAINER)
def update_container(request: Request, id: str) -> Reply:
    changes = service.fields(request.json, (), ("name", "cpu", "memory"))
    changed = {**CONTAINERS.find(request, id), **changes}
    CONTAINERS.refuse_duplicate(request, changed)
    return CONTAINERS.reply(request.world[CONTAINERS.table].put(changed))


@service.route("POST", f"{_CONTAINER}/network_attach", status=200)
def attach(request: Request, id: str) -> None:
    _plug(request, CONTAINERS.find(request, id), {k: v[-1] for k, v in request.query.items()})


@service.route("POST", f"{_CONTAINER}/network_detach", status=202)
def detach(request: Request, id: str) -> None:
    _unplug(request, CONTAINERS.find(request, id)["id"], request.param("port") or "")


@service.route("POST", f"{_CONTAINER}/pause", status=202)
@service.route("POST", f"{_CONTAINER}/unpause", status=202)
def pause_or_unpause(request: Request, id: str) -> None:
    container, verb = CONTAINERS.find(request, id), request.path.rpartition("/")[2]
    before, after = ("Running", "Paused") if verb == "pause" else ("Paused", "Running")
    if container["status"] != before:
        raise service.error(409, f"Cannot {verb} container {id} in {container['status']} state")
    service.after(request.world, 1, CONTAINERS.table, container["id"], {"status": after})


@service.route("DELETE", _CONTAINER)
def delete_container(request: Request, id: str) -> None:
    container = CONTAINERS.find(request, id)
    id, status = container["id"], container["status"]
    if request.param("force") == "true":
        if not request.caller.is_admin:
            raise service.error(403, "Policy doesn't allow container:delete_force to be performed.")
        is_allowed = status != "Paused"
    else:
        is_allowed = status in _STOPPED or (status, request.param("stop")) == ("Running", "true")
    if not is_allowed:
        raise service.error(409, f"Cannot delete container {id} in {status} state")
    for port in sorted(
        {entry["port"] for entries in container["addresses"].values() for entry in entries}
    ):
        _unplug(request, id, port)
    request.world[CONTAINERS.table].update(id, status="Deleting")
    service.after(request.world, 3, CONTAINERS.table, id, None)
