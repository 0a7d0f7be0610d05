"""Trunks and their subports."""

from stoker.sandbox.core import Json, Refusal, Request, Row, World
from stoker.sandbox.neutron import fields
from stoker.sandbox.neutron.api import error, invalid, service
from stoker.sandbox.neutron.collection import NeutronCollection
from stoker.sandbox.neutron.fields import ADMIN_STATE, NAMED, Field, reference
from stoker.sandbox.neutron.ports import PORTS
from stoker.sandbox.neutron.rest import changeable, checked, serve, unwrap

_SUBPORTS = fields.list_of(
    fields.record(
        ("port_id",),
        port_id=fields.uuid,
        segmentation_type=fields.text,
        segmentation_id=fields.integer,
    ),
    unique=False,
)


def _not_a_parent(port_id: str) -> Refusal:
    message = f"Port {port_id} is currently in use and is not eligible for use as a parent port."
    return error(409, "ParentPortInUse", message)


def _in_another_trunk(port_id: str) -> Refusal:
    return error(409, "TrunkPortInUse", f"Port {port_id} is in use by another trunk.")


def _refuse_if_disabled(trunk: Row) -> None:
    if not trunk["admin_state_up"]:
        raise error(409, "TrunkDisabled", f"Trunk {trunk['id']} is currently disabled.")


def _is_bound(world: World, port_id: str) -> bool:
    return bool(world["port"][port_id]["binding:host_id"])


class Trunks(NeutronCollection):
    """As in the lab, a trunk cannot be created or deleted while its parent port is bound."""

    kind = "trunk"
    path = "trunks"
    fields = {
        **NAMED,
        **ADMIN_STATE,
        "port_id": reference("port", required=True, on_delete="ignore"),
        "sub_ports": Field(_SUBPORTS, [], put=False),
    }
    initial = {"status": "DOWN"}
    tagged = True

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        trunks, parent_id = request.world[self.kind], new["port_id"]
        if old is None:
            if trunks.count("_subport_ids", parent_id):
                raise _in_another_trunk(parent_id)
            if trunks.count("port_id", parent_id) or _is_bound(request.world, parent_id):
                raise _not_a_parent(parent_id)
        current = old["sub_ports"] if old else []
        kept: list[Row] = []
        for position, subport in enumerate(new["sub_ports"]):
            if subport not in current or subport in new["sub_ports"][:position]:
                subport = _check_subport(request, new, subport, kept)
            kept.append(subport)
        new |= {"sub_ports": kept, "_subport_ids": [subport["port_id"] for subport in kept]}

    def delete(self, request: Request, row: Row) -> None:
        _refuse_if_disabled(row)
        if _is_bound(request.world, row["port_id"]):
            raise error(409, "TrunkInUse", f"Trunk {row['id']} is currently in use.")
        super().delete(request, row)


def _check_subport(request: Request, trunk: Row, subport: Row, others: list[Row]) -> Row:
    world, port = request.world, PORTS.find(request, subport["port_id"])
    type, number = subport.get("segmentation_type"), subport.get("segmentation_id")
    if type == "inherit":
        segment = world["segment"].first(network_id=port["network_id"]) or {}
        type, number = segment.get("network_type"), segment.get("segmentation_id")
    if type is None or number is None:
        raise invalid("Must specify both segmentation_id and segmentation_type")
    if type != "vlan":
        raise invalid(f"Unknown segmentation_type '{type}'")
    if not 1 <= number <= 4094:
        raise invalid(f"Segmentation ID '{number}' is not in range")
    if port["id"] == trunk["port_id"]:
        raise _not_a_parent(port["id"])
    mtu, parent_mtu = (
        world["network"][each["network_id"]]["mtu"]
        for each in (port, world["port"][trunk["port_id"]])
    )
    if mtu > parent_mtu:
        message = f"The MTU {mtu} of subport {port['id']} is above the trunk's, {parent_mtu}."
        raise error(409, "SubPortMtuGreaterThanTrunkPortMtu", message)
    taken = world["trunk"].count("_subport_ids", port["id"]) or any(
        other["port_id"] == port["id"] for other in others
    )
    if taken or world["trunk"].count("port_id", port["id"]):
        raise _in_another_trunk(port["id"])
    if port["device_id"]:
        message = f"Port {port['id']} already has an attached device {port['device_id']}."
        raise error(409, "PortInUse", message)
    if any(other["segmentation_id"] == number for other in others):
        description = f"segmentation_type {type} and segmentation_id {number}"
        raise error(
            409, "DuplicateSubPort", f"{description} already in use on trunk {trunk['id']}."
        )
    return {"port_id": port["id"], "segmentation_type": type, "segmentation_id": number}


TRUNKS = serve(Trunks())


def _subport_request(request: Request, id: str) -> tuple[Row, list[Json]]:
    trunk = changeable(request, TRUNKS, id)
    _refuse_if_disabled(trunk)
    return trunk, checked("sub_ports", _SUBPORTS, unwrap(request, "sub_ports"))


@service.route("GET", "/v2.0/trunks/{id}/get_subports")
def list_subports(request: Request, id: str) -> Json:
    return {"sub_ports": TRUNKS.find(request, id)["sub_ports"]}


@service.route("PUT", "/v2.0/trunks/{id}/add_subports")
def add_subports(request: Request, id: str) -> Json:
    trunk, added = _subport_request(request, id)
    subports = [*trunk["sub_ports"], *added]
    return TRUNKS.show(request, TRUNKS.update(request, trunk, {"sub_ports": subports}))


@service.route("PUT", "/v2.0/trunks/{id}/remove_subports")
def remove_subports(request: Request, id: str) -> Json:
    trunk, removed = _subport_request(request, id)
    ids = [subport["port_id"] for subport in removed]
    for port_id in ids:
        if port_id not in trunk["_subport_ids"]:
            raise error(
                404, "SubPortNotFound", f"SubPort {port_id} on trunk {id} could not be found."
            )
    kept = [subport for subport in trunk["sub_ports"] if subport["port_id"] not in ids]
    return TRUNKS.show(request, TRUNKS.update(request, trunk, {"sub_ports": kept}))


@PORTS.before_delete
def _refuse_deleting_trunk_port(request: Request, port: Row) -> None:
    for field, type, role in (
        ("port_id", "PortInUseAsTrunkParent", "parent port"),
        ("_subport_ids", "PortInUseAsSubPort", "subport"),
    ):
        if trunk := request.world["trunk"].first(**{field: port["id"]}):
            raise error(
                409, type, f"Port {port['id']} is currently a {role} for trunk {trunk['id']}."
            )


@PORTS.when_shown
def _add_trunk_details(request: Request, shown: Json) -> None:
    world = request.world
    if len(world["trunk"]) and (trunk := world["trunk"].first(port_id=shown["id"])):
        subports = [
            {**subport, "mac_address": world["port"][subport["port_id"]]["mac_address"]}
            for subport in trunk["sub_ports"]
        ]
        shown["trunk_details"] = {"trunk_id": trunk["id"], "sub_ports": subports}
