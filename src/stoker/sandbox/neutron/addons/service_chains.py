"""Service function chaining."""

from stoker.sandbox.core import Json, Request, Row
from stoker.sandbox.neutron import fields
from stoker.sandbox.neutron.addons.declared import declare
from stoker.sandbox.neutron.api import error
from stoker.sandbox.neutron.fields import NAMED, REQUIRED, Field, one_of, optional, reference

_IDS = fields.list_of(fields.uuid)
_PORT_NUMBER = Field(optional(fields.between(0, 65535)), None, put=False)
_PREFIX = Field(optional(fields.prefix), None, put=False)
_PARAMETERS = Field(optional(fields.mapping), {}, put=False)

declare(
    "flow_classifier",
    "sfc/flow_classifiers",
    {
        **NAMED,
        "ethertype": Field(one_of("IPv4", "IPv6"), "IPv4", put=False),
        "protocol": Field(optional(lambda value: str(value).lower()), None, put=False),
        "source_port_range_min": _PORT_NUMBER,
        "source_port_range_max": _PORT_NUMBER,
        "destination_port_range_min": _PORT_NUMBER,
        "destination_port_range_max": _PORT_NUMBER,
        "source_ip_prefix": _PREFIX,
        "destination_ip_prefix": _PREFIX,
        "logical_source_port": reference("port", put=False),
        "logical_destination_port": reference("port", put=False),
        "l7_parameters": _PARAMETERS,
    },
)
PAIRS = declare(
    "port_pair",
    "sfc/port_pairs",
    {
        **NAMED,
        "ingress": reference("port", required=True),
        "egress": reference("port", required=True),
        "service_function_parameters": _PARAMETERS,
    },
)
declare(
    "port_pair_group",
    "sfc/port_pair_groups",
    {
        **NAMED,
        "port_pairs": Field(_IDS, [], refers="port_pair"),
        "port_pair_group_parameters": _PARAMETERS,
        "tap_enabled": Field(fields.boolean, False, put=False),
    },
    exclusive=("port_pairs",),
)
declare(
    "port_chain",
    "sfc/port_chains",
    {
        **NAMED,
        "port_pair_groups": Field(_IDS, REQUIRED, refers="port_pair_group"),
        "flow_classifiers": Field(_IDS, [], refers="flow_classifier"),
        "chain_parameters": _PARAMETERS,
        "chain_id": Field(fields.between(0), 0, put=False),
    },
    exclusive=("flow_classifiers",),
)


@PAIRS.before_write
def _check_pair(request: Request, old: Row | None, pair: Json) -> None:
    ends = {side: pair[side] for side in ("ingress", "egress")}
    for side, port in ends.items() if old is None else ():
        if not request.world["port"][port]["device_id"]:
            message = f"Port Pair {side} port {port} does not belong to a host."
            raise error(400, f"PortPair{side.capitalize()}NoHost", message)
    if old is None and (other := request.world[PAIRS.kind].first(**ends)):
        message = f"Port Pair with these ingress and egress ports already exists: {other['id']}."
        raise error(409, "PortPairIngressEgressInUse", message)
