"""Ironic: the ports of bare metal nodes. Nodes and port groups can only be assumed."""

import json
import re

from stoker.sandbox.core import Json, Refusal, Reply, Request
from stoker.sandbox.generic import GenericCollection, GenericService, wsme_fault


def _error(status: int, message: str) -> Refusal:
    return Refusal(status, {"error_message": json.dumps(wsme_fault(message))})


service = GenericService("baremetal", _error, ("1.1", "1.96"))


def _assumed(noun: str) -> GenericCollection:
    kind = GenericCollection(
        api=service,
        table=f"baremetal_{noun}",
        path=f"/v1/{noun}s",
        missing=noun.capitalize() + " {} could not be found.",
        list_key=f"{noun}s",
        id_key="uuid",
        is_global=True,
        filters=(),
    )
    return kind.serve_reads().assumable(noun)


NODES, GROUPS = _assumed("node"), _assumed("portgroup")
PORTS = GenericCollection(
    api=service,
    table="baremetal_port",
    path="/v1/ports",
    missing="Port {} could not be found.",
    list_key="ports",
    id_key="uuid",
    required=("node_uuid", "address"),
    optional={
        "portgroup_uuid": None,
        "local_link_connection": {},
        "pxe_enabled": True,
        "physical_network": None,
        "extra": {},
        "is_smartnic": False,
    },
    unique="address",
    is_global=True,
    filters=("address",),
).serve_reads()


def _checked(request: Request, port: Json) -> Json:
    address = str(port["address"]).lower()
    if not re.fullmatch(r"[0-9a-f]{2}(:[0-9a-f]{2}){5}", address):
        raise _error(400, f"Expected a MAC address but received {address}.")
    NODES.find(request, port["node_uuid"], 400)
    if port["portgroup_uuid"]:
        GROUPS.find(request, port["portgroup_uuid"], 400)
    if port["is_smartnic"] and not {"port_id", "hostname"} <= port["local_link_connection"].keys():
        raise _error(400, "Smart NIC port must have port_id and hostname in local_link_connection")
    return port | {"address": address, "internal_info": {}}


@service.route("POST", PORTS.path)
def create_port(request: Request) -> Reply:
    return PORTS.reply(PORTS.add(request, _checked(request, PORTS.given(request))), 201)


@service.route("PATCH", "/v1/ports/{id}")
def update_port(request: Request, id: str) -> Reply:
    old = PORTS.find(request, id)
    port = PORTS.patched(request, old, [*PORTS.required, *PORTS.optional])
    if request.json[0]["path"] != "/portgroup_uuid":  # Ironic looks only at the first step.
        port["portgroup_uuid"] = old["portgroup_uuid"]
    port = _checked(request, port)
    PORTS.refuse_duplicate(request, port)
    return PORTS.reply(request.world[PORTS.table].put(port))


@service.route("DELETE", "/v1/ports/{id}")
def delete_port(request: Request, id: str) -> None:
    PORTS.authorise(request)
    request.world[PORTS.table].delete(PORTS.find(request, id)["id"])
