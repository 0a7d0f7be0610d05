"""Layer 2 gateways, which join a network to a switch's VLAN."""

from stoker.sandbox.neutron import fields
from stoker.sandbox.neutron.addons.declared import declare
from stoker.sandbox.neutron.fields import NAME, REQUIRED, Field, optional, reference

_INTERFACE = fields.record(("name",), name=fields.text, segmentation_id=fields.anything)
_DEVICE = fields.record(
    ("device_name", "interfaces"), device_name=fields.text, interfaces=fields.list_of(_INTERFACE)
)

declare(
    "l2_gateway",
    "l2-gateways",
    {**NAME, "devices": Field(fields.list_of(_DEVICE), REQUIRED)},
    writer="admin",
)
declare(
    "l2_gateway_connection",
    "l2-gateway-connections",
    {
        "l2_gateway_id": reference("l2_gateway", required=True),
        "network_id": reference("network", required=True),
        "segmentation_id": Field(optional(fields.between(1, 4094)), "", put=False),
    },
    writer="admin",
)
