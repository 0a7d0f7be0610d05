"""Decides whether a port lets a packet pass: port security, and security groups."""

from collections.abc import Iterator
from dataclasses import dataclass
from ipaddress import collapse_addresses

from stoker.model.cloud import Json
from stoker.model.values import Value, is_known
from stoker.preview.reach.addresses import (
    ALL_PORTS,
    EVERYWHERE,
    PROTOCOLS_WITH_PORTS,
    Address,
    Traffic,
    contains,
    parse_range,
    protocol_called,
)
from stoker.preview.reach.topology import Topology
from stoker.preview.reach.trace import Dropped, Trace
from stoker.resources.neutron.rules import protocol_number

_CLIENT_PORTS = (32768, 60999)
"""The ports from which Linux connects, and to which the replies go."""
_ECHO_REQUEST, _ECHO_REPLY = {4: 8, 6: 128}, {4: 0, 6: 129}
_NOT_KNOWN_YET = "has a value that is not known yet"


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    group_id: str
    version: int
    protocol: str | None
    """None means every protocol."""
    ports: tuple[int, int]
    icmp: tuple[int | None, int | None]
    """The type and the code."""
    prefixes: tuple[Value, ...]
    remote_group_id: str | None
    doubt: str
    """Why the rule may admit less than these fields say."""

    def covers(self, traffic: Traffic, version: int, *, is_reply: bool = False) -> bool | None:
        if version != self.version or self.protocol not in (None, traffic.protocol):
            return False
        if traffic.protocol == "icmp":
            type = (_ECHO_REPLY if is_reply else _ECHO_REQUEST)[version]
            return self.icmp[0] in (None, type) and self.icmp[1] in (None, 0)
        if traffic.port is None:
            return True
        first, last = _CLIENT_PORTS if is_reply else (traffic.port, traffic.port)
        if self.ports[0] <= first and last <= self.ports[1]:
            return True
        return None if self.ports[0] <= last and first <= self.ports[1] else False


class Filters:
    def __init__(self, topology: Topology) -> None:
        self._topology = topology
        self._project = topology.project
        self._rules: dict[tuple[str, str], list[Rule]] = {}
        self._paired: dict[str, list[str]] = {}
        """By group, the allowed address pairs of its ports."""
        for port in topology.ports:
            for pair in port.get("allowed_address_pairs") or ():
                for group in port.get("security_groups") or ():
                    self._paired.setdefault(group, []).append(pair["ip_address"])

    def applies_to(self, port: Json) -> bool:
        return (
            port.get("port_security_enabled") is not False
            and "security_groups" in port
            and not port.get("device_owner", "").startswith("network:")
            and port["id"] not in self._topology.balancer_at
        )

    def is_stateless(self, port: Json) -> bool:
        groups = (self._project.get("security group", id) for id in port.get("security_groups", ()))
        return any(group and group.get("stateful") is False for group in groups)

    def rules(self, port: Json, direction: str) -> Iterator[Rule]:
        """For a port with no filter, or a group that cannot be read, rules that admit anything."""
        if not self.applies_to(port):
            yield from _open_rules(port["id"], "")
            return
        for id in sorted(port["security_groups"]):
            if (id, direction) not in self._rules:
                self._rules[id, direction] = list(self._group_rules(id, direction))
            yield from self._rules[id, direction]

    def _group_rules(self, id: str, direction: str) -> Iterator[Rule]:
        if (group := self._project.get("security group", id)) is None:
            yield from _open_rules(id, "cannot be read")
            return
        for body in group["security_group_rules"]:
            if body["direction"] == direction or not is_known(body["direction"]):
                versions = {"IPv4": [4], "IPv6": [6]}.get(body["ethertype"], [4, 6])
                yield from (self._rule(id, body, version) for version in versions)

    def _rule(self, group_id: str, body: Json, version: int) -> Rule:
        doubt = "" if is_known(body) else _NOT_KNOWN_YET
        known = {name: value for name, value in body.items() if not doubt or is_known(value)}
        protocol = protocol_called(protocol_number(known.get("protocol")))
        low, high = known.get("port_range_min"), known.get("port_range_max")
        has_ports = protocol in PROTOCOLS_WITH_PORTS and low is not None and high is not None
        prefixes = [known.get("remote_ip_prefix") or str(EVERYWHERE[version])]
        if id := known.get("remote_address_group_id"):
            if address_group := self._project.get("address group", id):
                prefixes = address_group["addresses"]
            else:
                doubt = "names an address group that cannot be read"
        return Rule(
            body["id"],
            group_id,
            version,
            protocol,
            (max(int(low or 0), 1), int(high or 0)) if has_ports else ALL_PORTS,
            (low, high) if protocol == "icmp" else (None, None),
            () if known.get("remote_group_id") else tuple(prefixes),
            known.get("remote_group_id"),
            doubt,
        )

    def check(
        self,
        trace: Trace,
        port: Json,
        direction: str,
        remote: Address,
        traffic: Traffic,
        *,
        is_reply: bool = False,
    ) -> None:
        """`remote` is the address of the other end, as this port sees it."""
        name = self._topology.port_name(port)
        if not self.applies_to(port):
            if port.get("port_security_enabled") is False and not is_reply:
                trace.steps.append(f"port security is off on {name}")
            return
        if is_reply and not self.is_stateless(port):
            return
        subject = f"the reply to {traffic}" if is_reply else str(traffic)
        way = f"into {name} from" if direction == "ingress" else f"out of {name} to"
        flow = f"{subject} {way} {remote}"
        doubts, near_misses = [], []
        for rule in self.rules(port, direction):
            if (covers := rule.covers(traffic, remote.version, is_reply=is_reply)) is False:
                continue
            if (matches := self._matches(rule, remote)) is False:
                near_misses.append(rule)
            elif covers and matches and not rule.doubt:
                trace.steps.append(f"{self.name(rule)} lets {flow}")
                return
            else:
                doubts.append(f"{self.name(rule)} {self._doubt(rule, covers, remote)}")
        if _cover_together(near_misses, remote):
            trace.steps.append(f"several rules together let {flow}")
        elif doubts:
            trace.doubts.append(doubts[0])
        else:
            raise Dropped(self._refusal(port, flow, near_misses, is_reply=is_reply))

    def name(self, rule: Rule) -> str:
        group = self._topology.name("security group", rule.group_id)
        path = self._topology.stack.paths.get(rule.id) if rule.id != rule.group_id else None
        return f"rule {path} of {group}" if path else group

    def _matches(self, rule: Rule, remote: Address) -> bool | None:
        if group := rule.remote_group_id:
            if any(group in port.get("security_groups", ()) for port in self._ports_of(remote)):
                return True
            paired = (remote.within(prefix) for prefix in self._paired.get(group, ()))
            return None if any(within is not False for within in paired) else False
        results = {remote.within(prefix) for prefix in rule.prefixes}
        return True if True in results else None if None in results else False

    def _ports_of(self, address: Address) -> list[Json]:
        """Neutron matches a remote group by address, whichever network the address is on."""
        return self._topology.ports_with.get(address.text, [])

    def _doubt(self, rule: Rule, covers: bool | None, remote: Address) -> str:
        if rule.doubt:
            return rule.doubt
        if covers is None:
            return "is stateless, and admits replies to only some of a client's ports"
        if rule.remote_group_id:
            return (
                f"admits a group that has {remote} only as an allowed address pair, "
                "which some back ends count and OVN does not"
            )
        return f"admits only part of the range of {remote}"

    def _refusal(self, port: Json, flow: str, near_misses: list[Rule], *, is_reply: bool) -> str:
        groups = sorted(self._topology.name("security group", id) for id in port["security_groups"])
        if not groups:
            return f"no security group lets {flow}: the port has port security, and no group"
        reason = f"no rule of {' or '.join(groups)} lets {flow}"
        if is_reply:
            reason += ", which a stateless group needs"
        allowed = [
            self._topology.name("security group", rule.remote_group_id)
            if rule.remote_group_id
            else ", ".join(str(parse_range(prefix) or "a new address") for prefix in rule.prefixes)
            for rule in near_misses
        ]
        listed = ", ".join(sorted(set(filter(None, allowed))))
        return f"{reason} (allowed: {listed})" if listed else reason


def may_use(port: Json, address: Address, own: list[Address]) -> bool:
    """Whether port security lets the port send from this address, and receive for it."""
    return (
        port.get("port_security_enabled") is False
        or any(address.text == fixed.text for fixed in own)
        or any(
            address.within(pair["ip_address"]) is not False
            for pair in port.get("allowed_address_pairs") or ()
        )
    )


def _open_rules(id: str, doubt: str) -> Iterator[Rule]:
    for version, everywhere in EVERYWHERE.items():
        yield Rule(id, id, version, None, ALL_PORTS, (None, None), (str(everywhere),), None, doubt)


def _cover_together(rules: list[Rule], remote: Address) -> bool:
    """Such as 0.0.0.0/1 and 128.0.0.0/1."""
    if not remote.is_every:
        return False
    ranges = (parse_range(prefix) for rule in rules if not rule.doubt for prefix in rule.prefixes)
    same_version: list[Value] = [one for one in ranges if one and one.version == remote.version]
    return any(contains(merged, remote.range) for merged in collapse_addresses(same_version))
