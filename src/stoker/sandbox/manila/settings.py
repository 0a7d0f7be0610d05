"""The objects that shares refer to: share types, share networks and security services."""

from contextlib import suppress

from stoker.sandbox.core import Json, Refusal, Reply, Request, Row, World
from stoker.sandbox.generic import GenericCollection
from stoker.sandbox.manila.api import not_found, service
from stoker.sandbox.nova_style import action_of, fault, read_body, texts

_DRIVER = "driver_handles_share_servers"
_SERVER_DELETION_SECONDS = 60
_NEUTRON_FIELDS = ("neutron_net_id", "neutron_subnet_id")

TYPES = (
    GenericCollection(
        api=service,
        table="share_type",
        path="/v2/types",
        missing="Share type {} could not be found.",
        item_key="share_type",
        list_key="share_types",
        required=("name", "extra_specs"),
        optional={"share_type_access:is_public": True},
        unique="name",
        is_global=True,
    )
    .serve_reads()
    .assumable("share_type", extra_specs={})
)
NETWORKS = (
    GenericCollection(
        api=service,
        table="share_network",
        path="/v2/share-networks",
        missing="Share network {} could not be found.",
        item_key="share_network",
        list_key="share_networks",
        optional=dict.fromkeys(("name", "description", *_NEUTRON_FIELDS)),
    )
    .serve_reads()
    .assumable("share_network", _services=[])
)
SERVICES = (
    GenericCollection(
        api=service,
        table="security_service",
        path="/v2/security-services",
        missing="Security service {} could not be found.",
        item_key="security_service",
        list_key="security_services",
        required=("type",),
        optional=dict.fromkeys(
            ("name", "description", "dns_ip", "server", "domain", "user", "password")
        ),
    )
    .serve_reads()
    .assumable("security_service", type="assumed")
)


@service.route("POST", TYPES.path)
def create_type(request: Request) -> Reply:
    fields = TYPES.given(request)
    if _DRIVER not in texts("extra_specs", fields["extra_specs"]):
        raise fault(400, f"Required extra specs '{_DRIVER}' not specified.")
    return TYPES.reply(TYPES.add(request, fields))


@service.route("POST", "/v2/types/{id}/extra_specs")
def set_specs(request: Request, id: str) -> Json:
    TYPES.authorise(request)
    new = texts("extra_specs", read_body(request, "extra_specs"))
    request.world[TYPES.table].update(id, extra_specs=TYPES.find(request, id)["extra_specs"] | new)
    return {"extra_specs": new}


@service.route("DELETE", "/v2/types/{id}/extra_specs/{key}", status=202)
def unset_spec(request: Request, id: str, key: str) -> None:
    TYPES.authorise(request)
    specs = dict(TYPES.find(request, id)["extra_specs"])
    if key == _DRIVER:
        raise fault(403, f"Extra spec '{key}' can't be deleted.")
    if specs.pop(key, None) is None:
        raise fault(404, f"Share Type {id} has no extra specs with key {key}.")
    request.world[TYPES.table].update(id, extra_specs=specs)


@service.route("DELETE", "/v2/types/{id}", status=202)
def delete_type(request: Request, id: str) -> None:
    TYPES.authorise(request)
    if TYPES.get(request, id) is None:
        raise not_found()
    if request.world["share"].count("share_type", id):
        raise fault(400, f"Share type {id} is still in use.")
    request.world[TYPES.table].delete(id)


def _with_subnet_details(request: Request, fields: Json) -> Json:
    network, subnet = (fields[name] for name in _NEUTRON_FIELDS)
    if bool(network) != bool(subnet):
        raise fault(400, "A neutron net and subnet must be given together.")
    details = service.find_in_service(request, "network", "subnet", subnet) if subnet else {}
    if details and details["network_id"] != network:
        raise fault(400, f"The subnet {subnet} is not on the network {network}.")
    facts = ("cidr", "ip_version", "network_type", "segmentation_id")
    return fields | {name: details.get(name) for name in facts}


@service.route("POST", NETWORKS.path)
def create_network(request: Request) -> Reply:
    fields: Json = _with_subnet_details(request, NETWORKS.given(request)) | {"_services": []}
    return NETWORKS.reply(NETWORKS.add(request, fields))


@service.route("PUT", "/v2/share-networks/{id}")
def update_network(request: Request, id: str) -> Reply:
    changes = read_body(request, "share_network", (), NETWORKS.optional)
    if changes.keys() & {*_NEUTRON_FIELDS} and request.world["share"].count("share_network_id", id):
        raise fault(403, f"Cannot update share network {id}. It is used by share servers.")
    changed = _with_subnet_details(request, {**NETWORKS.find(request, id), **changes})
    return NETWORKS.reply(request.world[NETWORKS.table].put(changed))


@service.route("POST", "/v2/share-networks/{id}/action")
def link_service(request: Request, id: str) -> Reply:
    action, argument = action_of(request, ["add_security_service", "remove_security_service"])
    service_ids = NETWORKS.find(request, id)["_services"]
    other = SERVICES.find(request, argument.get("security_service_id"))
    if action == "add_security_service":
        if any(
            SERVICES.find(request, service_id)["type"] == other["type"]
            for service_id in service_ids
        ):
            raise fault(409, f"Security service with '{other['type']}' type already exists.")
        service_ids = [*service_ids, other["id"]]
    elif NETWORKS.find(request, id).get("_port"):
        raise fault(403, "Cannot remove security services. Share network is used.")
    elif other["id"] in service_ids:
        service_ids = [service_id for service_id in service_ids if service_id != other["id"]]
    else:
        raise fault(400, "No association defined.")
    return NETWORKS.reply(request.world[NETWORKS.table].update(id, _services=service_ids))


@service.route("DELETE", "/v2/share-networks/{id}", status=202)
def delete_network(request: Request, id: str) -> None:
    if count := request.world["share"].count("share_network_id", NETWORKS.find(request, id)["id"]):
        raise fault(409, f"Can not delete share network {id}, it has {count} share(s).")
    if port := NETWORKS.find(request, id).get("_port"):
        request.world.later(_SERVER_DELETION_SECONDS, delete_server_port, port=port)
    request.world[NETWORKS.table].delete(id)


def add_server_port(world: World, network: Row) -> None:
    """A network's first share gets a share server, which stays until the network is deleted."""
    if network["neutron_subnet_id"] and not network.get("_port"):
        port = {
            "network_id": network["neutron_net_id"],
            "fixed_ips": [{"subnet_id": network["neutron_subnet_id"]}],
            "device_owner": "manila:share",
            "device_id": world.new_id(),
        }
        reply = world.call(world.admin, "network", "POST", "/v2.0/ports", {"port": port})
        world[NETWORKS.table].update(network["id"], _port=reply["port"]["id"])


@service.transition
def delete_server_port(world: World, port: str) -> None:
    with suppress(Refusal):  # Someone has deleted the port.
        world.call(world.admin, "network", "DELETE", f"/v2.0/ports/{port}")


@service.route("GET", SERVICES.path)
def list_services(request: Request) -> Json:
    rows = SERVICES.visible(request)
    if network := request.param("share_network_id"):
        rows = [row for row in rows if row["id"] in NETWORKS.find(request, network)["_services"]]
    return {"security_services": [{k: row[k] for k in ("id", "name", "type")} for row in rows]}


def _addressed_service(request: Request, id: str) -> Row:
    if row := SERVICES.get(request, id):
        return row
    raise not_found()


@service.route("GET", "/v2/security-services/{id}")
def show_service(request: Request, id: str) -> Reply:
    return SERVICES.reply(_addressed_service(request, id))


@service.route("POST", SERVICES.path)
def create_service(request: Request) -> Reply:
    return SERVICES.reply(SERVICES.add(request, SERVICES.given(request)))


@service.route("PUT", "/v2/security-services/{id}")
def update_service(request: Request, id: str) -> Reply:
    changes = read_body(request, "security_service", (), SERVICES.optional)
    id = _addressed_service(request, id)["id"]
    return SERVICES.reply(request.world[SERVICES.table].update(id, changes))


@service.route("DELETE", "/v2/security-services/{id}", status=202)
def delete_service(request: Request, id: str) -> None:
    if request.world[NETWORKS.table].count("_services", _addressed_service(request, id)["id"]):
        raise fault(403, f"Security service {id} is in use by a share network.")
    request.world[SERVICES.table].delete(id)
