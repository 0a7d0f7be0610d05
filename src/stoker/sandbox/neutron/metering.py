"""Metering labels and their rules."""

from stoker.sandbox.core import Json, Request, Row
from stoker.sandbox.neutron import fields
from stoker.sandbox.neutron.api import error
from stoker.sandbox.neutron.collection import NeutronCollection
from stoker.sandbox.neutron.fields import REQUIRED, Field, optional, reference
from stoker.sandbox.neutron.rest import serve

_TEXT = Field(fields.text, "", put=False)
_PREFIX = Field(optional(fields.cidr), None, put=False)


class Rules(NeutronCollection):
    kind = "metering_label_rule"
    path = "metering/metering-label-rules"
    missing = "Metering label rule '{id}' does not exist."
    fields = {
        "metering_label_id": reference("metering_label", required=True, on_delete="cascade"),
        "direction": Field(fields.one_of("ingress", "egress"), REQUIRED, put=False),
        "excluded": Field(fields.boolean, False, put=False),
        "remote_ip_prefix": _PREFIX,
        "source_ip_prefix": _PREFIX,
        "destination_ip_prefix": _PREFIX,
    }
    writer = "manager"
    revised = False
    shows_project = False

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        remote = new["remote_ip_prefix"]
        alike = {name: new[name] for name in ("metering_label_id", "direction", "excluded")}
        for other in request.world[self.kind].where(**alike) if remote and not old else ():
            if other["remote_ip_prefix"] and fields.overlap(remote, other["remote_ip_prefix"]):
                message = f"Metering label rule with remote_ip_prefix '{remote}' overlaps another."
                raise error(409, "MeteringLabelRuleOverlaps", message)


serve(Rules())
serve(
    NeutronCollection(
        kind="metering_label",
        path="metering/metering-labels",
        missing="Metering label '{id}' does not exist.",
        fields={
            "name": _TEXT,
            "description": _TEXT,
            "shared": Field(fields.boolean, False, put=False),
        },
        writer="manager",
        revised=False,
    )
)
