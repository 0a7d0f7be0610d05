"""Tap as a service: copies of a port's traffic, sent to another port."""

from stoker.sandbox.neutron import fields
from stoker.sandbox.neutron.addons.declared import declare
from stoker.sandbox.neutron.fields import NAMED, REQUIRED, Field, one_of, optional, reference

declare(
    "tap_service",
    "taas/tap_services",
    {**NAMED, "port_id": reference("port", required=True, on_delete="cascade")},
    pending="DOWN",
)
declare(
    "tap_flow",
    "taas/tap_flows",
    {
        **NAMED,
        "tap_service_id": reference("tap_service", required=True, on_delete="cascade"),
        "source_port": reference("port", required=True, on_delete="cascade"),
        "direction": Field(one_of("IN", "OUT", "BOTH"), REQUIRED, put=False),
        "vlan_filter": Field(optional(fields.text), None, put=False),
    },
    pending="DOWN",
)
