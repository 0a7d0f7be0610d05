"""A security group rule as a value, so that equivalent rules compare equal."""

from dataclasses import dataclass, field

from stoker.model.cloud import Json
from stoker.model.values import Value
from stoker.resources.compare import as_range

PROTOCOLS = {
    "hopopt": 0,
    "ip": 0,
    "icmp": 1,
    "igmp": 2,
    "ipip": 4,
    "tcp": 6,
    "egp": 8,
    "udp": 17,
    "dccp": 33,
    "ipv6-encap": 41,
    "ipv6-route": 43,
    "ipv6-frag": 44,
    "rsvp": 46,
    "gre": 47,
    "esp": 50,
    "ah": 51,
    "ipv6-icmp": 58,
    "icmpv6": 58,
    "ipv6-nonxt": 59,
    "ipv6-opts": 60,
    "ospf": 89,
    "vrrp": 112,
    "pgm": 113,
    "sctp": 132,
    "udplite": 136,
}
ANY_PROTOCOL = ("any", "all", "-1")
ICMP = (1, 58)

FIELDS = (
    "direction",
    "ethertype",
    "protocol",
    "port_range_min",
    "port_range_max",
    "remote_ip_prefix",
    "remote_group_id",
    "remote_address_group_id",
)

NO_EGRESS = {
    "direction": "egress",
    "remote_ip_prefix": "0.0.0.0/32",
    "description": "Matches nothing, and removes the default egress rules",
}
"""The only way for a template to give a group no egress. Stoker does not create this rule."""


def protocol_name(protocol: Value) -> str | None:
    """The protocol in the form that Neutron accepts."""
    name = str(protocol).lower()
    return None if protocol is None or name in ANY_PROTOCOL else name


def protocol_number(protocol: Value) -> int | None:
    name = protocol_name(protocol) or ""
    return int(name) if name.isdecimal() else PROTOCOLS.get(name)


@dataclass(frozen=True, slots=True)
class Rule:
    """Two rules are equal when Neutron would refuse the second as a duplicate."""

    meaning: tuple[Value, ...]
    fields: Json = field(compare=False)

    @classmethod
    def of(cls, given: Json) -> "Rule":
        fields = {
            name: given[name]
            for name in (*FIELDS, "description")
            if given.get(name) != "" and given.get(name) is not None
        }
        protocol = protocol_number(fields.get("protocol"))
        if protocol in ICMP and fields.get("ethertype") == "IPv6":
            protocol = PROTOCOLS["ipv6-icmp"]
        ports = (fields.get("port_range_min"), fields.get("port_range_max"))
        remote = as_range(fields.get("remote_ip_prefix"))
        meaning = (
            fields.get("direction"),
            fields.get("ethertype"),
            protocol,
            (None, None) if ports == (1, 65535) else ports,
            str(remote) if remote and remote.prefixlen else None,
            fields.get("remote_group_id"),
            fields.get("remote_address_group_id"),
        )
        return cls(meaning, fields)

    @property
    def is_egress(self) -> bool:
        return bool(self.fields["direction"] == "egress")

    @property
    def description(self) -> str:
        return str(self.fields.get("description", ""))
