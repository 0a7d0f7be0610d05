"""Segments: the VLANs, tunnels and flat networks that carry a network."""

from stoker.sandbox.core import Json, Refusal, Request, Row
from stoker.sandbox.neutron import fields
from stoker.sandbox.neutron.api import error, invalid
from stoker.sandbox.neutron.collection import NeutronCollection, fabric_is_assumed
from stoker.sandbox.neutron.fields import REQUIRED, Field, optional, reference
from stoker.sandbox.neutron.rest import serve

MTU = {"vxlan": 1450, "vlan": 1500, "flat": 1500}
_HIGHEST_ID = {"vxlan": 2**24 - 1, "vlan": 4094}
_VLAN_NETWORK = "physnet1"


class Segments(NeutronCollection):
    kind = "segment"
    path = "segments"
    fields = {
        "network_id": reference("network", required=True, on_delete="cascade"),
        "name": Field(optional(fields.text), None),
        "description": Field(optional(fields.text), ""),
        "network_type": Field(fields.text, REQUIRED, put=False),
        "physical_network": Field(optional(fields.text), None, put=False),
        "segmentation_id": Field(optional(fields.integer), None, put=False),
    }
    writer = "admin"
    shows_project = False

    def visible(self, request: Request, row: Row) -> bool:
        return request.caller.is_admin

    def in_use(self, row: Row, kind: str, users: list[Row]) -> Refusal:
        ids = ", ".join(user["id"] for user in users)
        reason = f"The segment is still associated with subnet(s) {ids}."
        return error(409, "SegmentInUse", f"Segment '{row['id']}' cannot be deleted: {reason}")

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        if old:
            return
        network = request.world["network"][new["network_id"]]
        type, number = new["network_type"], new["segmentation_id"]
        if fabric_is_assumed(request):
            slot = {name: new[name] for name in ("network_type", "physical_network")}
            taken = request.world[self.kind].first(segmentation_id=number, **slot)
            if taken and (number is not None or type == "flat"):
                raise _taken(type, new["physical_network"], number)
            return
        _check(new)
        if network["mtu"] > MTU[type]:
            raise invalid(f"Requested MTU is too big, maximum is {MTU[type]}")
        table = request.world[self.kind]
        while type != "flat" and number is None:
            number = request.world.count(f"segments/{type}") % _HIGHEST_ID[type] + 1
            if table.first(_slot=f"{type}/{new['physical_network']}/{number}"):
                number = None
        new |= {"segmentation_id": number, "_slot": f"{type}/{new['physical_network']}/{number}"}
        if table.first(_slot=new["_slot"]):
            raise _taken(type, new["physical_network"], number)


def _check(segment: Json) -> None:
    type, physical = segment["network_type"], segment["physical_network"]
    number = segment["segmentation_id"]
    if type is None:
        raise invalid("network_type required")
    if type not in MTU:
        raise invalid(f"network_type value '{type}' not supported")
    if type == "flat" and not physical:
        raise invalid("physical_network required for flat provider network")
    if type == "flat" and number is not None:
        raise invalid("segmentation_id prohibited for flat provider network")
    if type == "vxlan" and physical:
        raise invalid("provider:physical_network specified for vxlan network")
    if type == "vlan":
        if not physical and number is not None:
            raise invalid("segmentation_id requires physical_network for VLAN provider network")
        if physical and physical != _VLAN_NETWORK:
            raise invalid(f"physical_network '{physical}' unknown for VLAN provider network")
        segment["physical_network"] = _VLAN_NETWORK
    if number is not None and not 1 <= number <= _HIGHEST_ID[type]:
        raise invalid(f"segmentation_id out of range (1 through {_HIGHEST_ID[type]})")


def _taken(type: str, physical: str, number: int | None) -> Refusal:
    if type == "flat":
        message = f"Unable to create the flat network. Physical network {physical} is in use."
        return error(409, "FlatNetworkInUse", message)
    if type == "vlan":
        vlan = f"The VLAN {number} on physical network {physical}"
        return error(409, "VlanIdInUse", f"Unable to create the network. {vlan} is in use.")
    message = f"Unable to create the network. The tunnel ID {number} is in use."
    return error(409, "TunnelIdInUse", message)


SEGMENTS = serve(Segments())
