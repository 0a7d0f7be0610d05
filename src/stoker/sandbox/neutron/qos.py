"""Quality-of-service policies and their rules."""

from collections.abc import Mapping

from stoker.sandbox.core import Json, Refusal, Request, Row, World
from stoker.sandbox.neutron import fields
from stoker.sandbox.neutron.api import error, service
from stoker.sandbox.neutron.collection import NeutronCollection
from stoker.sandbox.neutron.fields import NAMED, REQUIRED, Field, one_of, reference
from stoker.sandbox.neutron.networks import NETWORKS
from stoker.sandbox.neutron.ports import PORTS
from stoker.sandbox.neutron.rest import serve

_RATE = Field(fields.between(0), REQUIRED)
_BURST = Field(fields.between(0), 0)
_DIRECTION = Field(one_of("egress", "ingress"), "egress")
_DSCP_MARKS = (0, *range(8, 41, 2), 44, 46, 48, 56)
_RULES: dict[str, Mapping[str, Field]] = {
    "bandwidth_limit": {"max_kbps": _RATE, "max_burst_kbps": _BURST, "direction": _DIRECTION},
    "dscp_marking": {"dscp_mark": Field(one_of(*_DSCP_MARKS, convert=fields.integer), REQUIRED)},
    "minimum_bandwidth": {"min_kbps": _RATE, "direction": _DIRECTION},
    "minimum_packet_rate": {
        "min_kpps": _RATE,
        "direction": Field(one_of("egress", "ingress", "any"), "egress"),
    },
    "packet_rate_limit": {"max_kpps": _RATE, "max_burst_kpps": _BURST, "direction": _DIRECTION},
}
_ENFORCED = ("minimum_bandwidth", "dscp_marking", "bandwidth_limit")  # By the lab's driver.


def _rules(world: World, policy_id: str) -> list[tuple[str, Row]]:
    return [
        (type, rule)
        for type in _RULES
        for rule in world[f"qos_{type}_rule"].where(qos_policy_id=policy_id)
    ]


class Policies(NeutronCollection):
    kind = "qos_policy"
    path = "qos/policies"
    key = "policy"
    missing = "QoS policy {id} could not be found."
    fields = {
        **NAMED,
        "shared": Field(fields.boolean, False),
        "is_default": Field(fields.boolean, False),
    }
    derived = ("rules",)
    writer = "manager"
    tagged = True

    def describe(self, request: Request, row: Row, shown: Json) -> None:
        shown["rules"] = [
            {name: rule[name] for name in ("id", "qos_policy_id", *_RULES[type])} | {"type": type}
            for type, rule in _rules(request.world, row["id"])
        ]

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        default = request.world[self.kind].first(is_default=True, project_id=new["project_id"])
        if new["is_default"] and default and default["id"] != new["id"]:
            message = f"A default QoS policy exists for project {new['project_id']}."
            raise error(409, "QoSPolicyDefaultAlreadyExists", message)

    def in_use(self, row: Row, kind: str, users: list[Row]) -> Refusal:
        message = f"QoS Policy {row['id']} is used by {kind} {users[0]['id']}."
        return error(409, "QosPolicyInUse", message)

    def delete(self, request: Request, row: Row) -> None:
        if routers := request.world["router"].where(_gateway_qos=row["id"]):
            raise self.in_use(row, "router", routers)
        super().delete(request, row)


class Rules(NeutronCollection):
    title = "QosRule"
    missing = "QoS rule {id} could not be found."
    parent = "qos_policy_id"
    writer = "manager"
    revised = False
    shows_project = False

    def visible(self, request: Request, row: Row) -> bool:
        return POLICIES.visible(request, request.world[POLICIES.kind][row["qos_policy_id"]])

    def describe(self, request: Request, row: Row, shown: Json) -> None:
        del shown["qos_policy_id"]

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        policy_id = new["qos_policy_id"]
        for type, other in _rules(request.world, policy_id):
            if other["id"] == new["id"] or other.get("direction") != new.get("direction"):
                continue
            if self.key == f"{type}_rule":
                conflict = f"Rule {type} conflicts with rule {other['id']}"
                message = f"{conflict} which already exists in QoS Policy {policy_id}."
                raise error(409, "QoSRulesConflict", message)
            both = {**other, **new}
            for low, high in (("min_kbps", "max_kbps"), ("min_kpps", "max_kpps")):
                if low in both and high in both and both[low] > both[high]:
                    message = f"The rule conflicts with the {type} rule of policy {policy_id}."
                    raise error(409, "QoSRuleParameterConflict", message)
        POLICIES.touch(request, policy_id)


POLICIES = serve(Policies())
for _type, _fields in _RULES.items():
    _policy = reference("qos_policy", required=True, post=False, on_delete="cascade")
    serve(
        Rules(
            kind=f"qos_{_type}_rule",
            key=f"{_type}_rule",
            path=f"qos/policies/{{parent}}/{_type}_rules",
            fields={"qos_policy_id": _policy, **_fields},
        )
    )


@service.route("GET", "/v2.0/qos/rule-types")
def list_rule_types(request: Request) -> Json:
    return {"rule_types": [{"type": type} for type in _ENFORCED]}


@PORTS.before_write
def _check_rules_are_enforced(request: Request, old: Row | None, port: Row) -> None:
    policy_id = port["qos_policy_id"]
    if policy_id and old and old["qos_policy_id"] != policy_id:
        for type, _ in _rules(request.world, policy_id):
            if type not in _ENFORCED:
                message = f"Rule {type} is not supported by port {port['id']}"
                raise error(409, "QosRuleNotSupported", message)


@NETWORKS.before_write
def _apply_default_policy(request: Request, old: Row | None, network: Json) -> None:
    if old is None and not network["qos_policy_id"]:
        policies = request.world[POLICIES.kind]
        if default := policies.first(is_default=True, project_id=network["project_id"]):
            network["qos_policy_id"] = default["id"]
