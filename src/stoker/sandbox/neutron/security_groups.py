"""Security groups, their rules, and the address groups that a rule may name."""

from typing import Any

from stoker.sandbox.core import Json, Refusal, Request, Row
from stoker.sandbox.neutron import fields, quotas
from stoker.sandbox.neutron.api import error, forbidden
from stoker.sandbox.neutron.collection import NeutronCollection, elevated, owns
from stoker.sandbox.neutron.fields import NAMED, REQUIRED, Field, optional, reference
from stoker.sandbox.neutron.rest import serve

_PROTOCOLS = {
    "hopopt": 0, "ip": 0, "icmp": 1, "igmp": 2, "ipip": 4, "tcp": 6, "egp": 8, "udp": 17,
    "dccp": 33, "ipv6-encap": 41, "ipv6-route": 43, "ipv6-frag": 44, "rsvp": 46, "gre": 47,
    "esp": 50, "ah": 51, "icmpv6": 58, "ipv6-icmp": 58, "ipv6-nonxt": 59, "ipv6-opts": 60,
    "ospf": 89, "vrrp": 112, "pgm": 113, "sctp": 132, "udplite": 136,
}  # fmt: skip
_WITH_PORTS = (6, 17, 33, 132, 136)
_ICMP = (1, 58)
_IPV6_ONLY = (41, 43, 44, 58, 59, 60)
_ETHERTYPES = {"ipv4": "IPv4", "ipv6": "IPv6"}
_REMOTES = ("remote_ip_prefix", "remote_group_id", "remote_address_group_id")


def _refused(type: str, message: str) -> Refusal:
    return error(400, f"SecurityGroup{type}", message)


def _protocol(value: Any) -> str:
    name = str(value).lower()
    if name in _PROTOCOLS or name == "any" or (name.isdecimal() and int(name) <= 255):
        return name
    raise _refused("RuleInvalidProtocol", f"Security group rule protocol {value} not supported.")


def _port(value: Any) -> int:
    if not str(value).isdecimal() or int(value) > 65535:
        raise _refused("InvalidPortValue", f"Invalid value for port {value}")
    return int(value)


def _ethertype(value: Any) -> str:
    if str(value).lower() not in _ETHERTYPES:
        message = f"Security group rule for ethertype '{value}' not supported."
        raise _refused("RuleInvalidEtherType", message)
    return _ETHERTYPES[value.lower()]


def _remote_prefix(value: Any) -> str:
    """Host bits are kept, so 10.0.0.5/8 is no duplicate of 10.0.0.0/8."""
    try:
        length = fields.as_prefix(fields.text(value)).prefixlen
        return f"{fields.address(value.partition('/')[0])}/{length}"
    except ValueError:
        raise error(400, "InvalidCIDR", f"Invalid CIDR {value} given as IP prefix.") from None


class SecurityGroups(NeutronCollection):
    kind = "security_group"
    path = "security-groups"
    missing = "Security group {id} does not exist"
    fields = {**NAMED, "stateful": Field(fields.boolean, True)}
    initial = {"shared": False}
    derived = ("security_group_rules",)
    tagged = True

    def default(self, request: Request, project_id: str) -> Row:
        """A project's default group, which is created on first use."""
        world = request.world
        if group := world[self.kind].first(_default_of=project_id):
            return group
        given = {"name": "default", "description": "Default security group"}
        with world.seeding(f"default group/{project_id}"):
            return self.create(
                elevated(request), given | {"project_id": project_id, "_default_of": project_id}
            )

    def before_listing(self, request: Request) -> None:
        if request.caller.project_id:
            self.default(request, request.caller.project_id)

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        if "_default_of" in new:
            if new["name"] != "default":
                message = "Updating default security group not allowed."
                raise error(409, "SecurityGroupCannotUpdateDefault", message)
        elif new["name"].lower() == "default":
            message = "Default security group already exists."
            raise error(409, "SecurityGroupDefaultAlreadyExists", message)
        elif old is None:
            self.default(request, new["project_id"])
            quotas.claim(request.world, new["project_id"], RULES.kind, 2)
        elif old["stateful"] != new["stateful"] and (
            ports := request.world["port"].where(security_groups=old["id"])
        ):
            raise self.in_use(old, "port", ports)

    def finish(self, request: Request, old: Row | None, new: Row) -> None:
        common = {"security_group_id": new["id"], "project_id": new["project_id"]}
        for ethertype in () if old else _ETHERTYPES.values():
            rule = common | {"ethertype": ethertype, "description": None}
            RULES.create(request, rule | {"direction": "egress"})
            if "_default_of" in new:
                RULES.create(request, rule | {"direction": "ingress", "remote_group_id": new["id"]})

    def describe(self, request: Request, row: Row, shown: Json) -> None:
        rules = request.world[RULES.kind].where(security_group_id=row["id"])
        shown["security_group_rules"] = [RULES.show(request, rule) for rule in rules]

    def in_use(self, row: Row, kind: str, users: list[Row]) -> Refusal:
        return error(409, "SecurityGroupInUse", f"Security Group {row['id']} in use.")

    def delete(self, request: Request, row: Row) -> None:
        if "_default_of" in row and not request.caller.is_admin:
            message = "Insufficient rights for removing default security group."
            raise error(409, "SecurityGroupCannotRemoveDefault", message)
        super().delete(request, row)


class Rules(NeutronCollection):
    kind = "security_group_rule"
    path = "security-group-rules"
    missing = "Security group rule {id} does not exist"
    fields = {
        "security_group_id": reference("security_group", required=True, on_delete="cascade"),
        "direction": Field(fields.one_of("ingress", "egress"), REQUIRED, put=False),
        "ethertype": Field(_ethertype, "IPv4", put=False),
        "protocol": Field(optional(_protocol), None, put=False),
        "port_range_min": Field(optional(_port), None, put=False),
        "port_range_max": Field(optional(_port), None, put=False),
        "remote_ip_prefix": Field(optional(_remote_prefix), None, put=False),
        "remote_group_id": reference("security_group", put=False, on_delete="cascade"),
        "remote_address_group_id": reference("address_group", put=False),
        "description": Field(fields.text, "", put=False),
    }
    initial = {"normalized_cidr": None, "belongs_to_default_sg": False}

    def visible(self, request: Request, row: Row) -> bool:
        return owns(request, request.world[GROUPS.kind][row["security_group_id"]])

    def may_change(self, request: Request, row: Row, verb: str) -> bool:
        return self.visible(request, row)

    def authorize(self, request: Request, old: Row | None, given: Row) -> None:
        if not old and not owns(request, GROUPS.find(request, given["security_group_id"])):
            raise forbidden("create_security_group_rule")

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        if sum(bool(new[remote]) for remote in _REMOTES) > 1:
            message = f"Only one of {' or '.join(_REMOTES)} may be provided."
            raise _refused("MultipleRemoteEntites", message)
        if new["protocol"] == "any":
            new["protocol"] = None
        if new["ethertype"] == "IPv6" and new["protocol"] in ("icmp", "icmpv6", "1"):
            new["protocol"] = "58" if new["protocol"] == "1" else "ipv6-icmp"
        if new["ethertype"] == "IPv4" and _number(new) in _IPV6_ONLY:
            message = f"Invalid ethertype IPv4 for protocol {new['protocol']}."
            raise _refused("EthertypeConflictWithProtocol", message)
        _check_ports(new)
        if (new["port_range_min"], new["port_range_max"]) == (1, 65535):
            new["port_range_min"] = new["port_range_max"] = None
        if remote := new["remote_ip_prefix"]:
            new["normalized_cidr"] = fields.prefix(remote)
            if new["ethertype"] != f"IPv{fields.as_prefix(remote).version}":
                message = f"Conflicting value ethertype {new['ethertype']} for CIDR {remote}"
                raise _refused("RuleParameterConflict", message)
        group = request.world[GROUPS.kind][new["security_group_id"]]
        new["belongs_to_default_sg"] = "_default_of" in group
        new["_meaning"] = duplicate_key(new)
        if not old and (same := request.world[self.kind].first(_meaning=new["_meaning"])):
            message = f"Security group rule already exists. Rule id is {same['id']}."
            raise error(409, "SecurityGroupRuleExists", message)


def _number(rule: Row) -> int | None:
    protocol = rule["protocol"]
    if protocol is None:
        return None
    return int(protocol) if protocol.isdecimal() else _PROTOCOLS.get(protocol)


def duplicate_key(rule: Row) -> str:
    """A key that is equal for two rules that Neutron treats as duplicates."""
    remote = None if rule["remote_ip_prefix"] in ("0.0.0.0/0", "::/0") else rule["remote_ip_prefix"]
    names = ("security_group_id", "direction", "ethertype", "port_range_min", "port_range_max")
    return repr([remote, _number(rule), *(rule[name] for name in (*names, *_REMOTES[1:]))])


def _check_ports(rule: Row) -> None:
    low, high, protocol = rule["port_range_min"], rule["port_range_max"], _number(rule)
    if low is None and high is None:
        return
    if protocol is None:
        message = "Must also specify protocol if port range is given."
        raise _refused("ProtocolRequiredWithPorts", message)
    if protocol in _WITH_PORTS:
        if 0 in (low, high):
            raise _refused("InvalidPortValue", "Invalid value for port 0")
        if low is None or high is None or low > high:
            message = "For TCP/UDP protocols, port_range_min must be <= port_range_max"
            raise _refused("InvalidPortRange", message)
    elif protocol not in _ICMP:
        raise _refused(
            "InvalidProtocolForPort", f"Ports cannot be specified for protocol {protocol}."
        )
    elif (largest := max(low or 0, high or 0)) > 255:
        raise _refused(
            "InvalidIcmpValue", f"Invalid value for ICMP {largest}. It must be 0 to 255."
        )
    elif low is None:
        message = f"ICMP code (port-range-max) {high} is provided but ICMP type is missing."
        raise _refused("MissingIcmpType", message)


GROUPS = serve(SecurityGroups())
RULES = serve(Rules())
serve(
    NeutronCollection(
        kind="address_group",
        path="address-groups",
        fields={**NAMED, "addresses": Field(fields.list_of(fields.prefix), [], put=False)},
    )
)
