"""The connections between hosts, and out to the internet, that a plan opens or cuts.

Equal hosts are asked about once, and only for the ports at which some rule starts or ends.
Traffic that the rules of two hosts treat alike is traced once.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

from stoker.model.reach import PROTOCOLS, Answer, Opening
from stoker.preview.exposure.changes import Difference, Ports
from stoker.preview.reach import INTERNET, Reachability
from stoker.preview.reach.addresses import (
    ALL_PORTS,
    EVERYWHERE,
    PROTOCOLS_WITH_PORTS,
    Address,
    Traffic,
    is_stand_in,
)
from stoker.preview.reach.connections import Entrance
from stoker.preview.reach.equal_hosts import Signatures
from stoker.preview.reach.load_balancers import traffic_of
from stoker.preview.reach.topology import Host
from stoker.preview.reach.trace import best

INTERNETS = {4: INTERNET, 6: "the IPv6 internet"}

_QUESTIONS, _QUESTIONS_PER_HOST = 10_000, 20
"""The limit on the work, which only a stack with many servers that all differ can reach."""
_ROUTING_KINDS = (
    "router",
    "subnet",
    "firewall group",
    "port chain",
    "flow classifier",
    "VPN service",
)
_ABSENT = Answer(False)

_Ask = Callable[[int, Traffic], Answer]
"""Given 0 for before the plan or 1 for after it, and the traffic."""


@dataclass(slots=True, eq=False)
class _Class:
    """Hosts that are equal before the plan, and equal after it."""

    is_changed: bool
    hosts: list[tuple[Host | None, Host]] = field(default_factory=list)

    @property
    def is_new(self) -> bool:
        return self.hosts[0][0] is None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(host.name for _, host in self.hosts)


class InsideComparison:
    def __init__(
        self, before: Reachability, after: Reachability, openings: dict[str, list[Opening]]
    ) -> None:
        """`openings` has each host's openings to the outside after the plan."""
        self._times = before, after
        self._openings = openings
        self._keys = {host.id: key for key, host in after.topology.hosts_by_key().items()}
        self._is_rerouted = _routing(before) != _routing(after)
        self._has_new_external_address = [
            any(map(is_stand_in, [*time.topology.floating, *time.topology.gateways]))
            for time in self._times
        ]
        self._signatures = [Signatures(time.connections) for time in self._times]
        self._classes = self._equal_hosts()
        self._questions_left = _QUESTIONS + _QUESTIONS_PER_HOST * len(after.topology.hosts)
        self.is_complete = True

    def _equal_hosts(self) -> list[_Class]:
        before, after = self._times
        old_hosts = before.topology.hosts_by_key()
        classes: dict[Hashable, _Class] = {}
        for key, host in sorted(after.topology.hosts_by_key().items()):
            if key not in after.stack.unknown_ends:
                old = old_hosts.get(key)
                pair = self._signatures[0].of(old), self._signatures[1].of(host)
                classes.setdefault(pair, _Class(pair[0] != pair[1])).hosts.append((old, host))
        return list(classes.values())

    def differences(self) -> Iterator[Difference]:
        yield from self._to_members()
        for source in self._classes:
            if not source.is_new and self._is_affected(source):
                yield from self._to_internet(source)
        for source, target in self._pairs():
            if self._questions_left <= 0:
                self.is_complete = False
                return
            self._questions_left -= 1
            yield from self._between(source, target)

    def _pairs(self) -> Iterator[tuple[_Class, _Class]]:
        """First the pairs that a remote group joins, which are few, and then any others."""
        sources = [one for one in self._classes if not one.hosts[0][1].balancer]
        changed = [one for one in sources if one.is_changed]
        in_group = defaultdict(list)
        for source in sources:
            ports = (port for host in source.hosts[0] if host for port in host.ports)
            for group in {id for port in ports for id in port.get("security_groups") or ()}:
                in_group[group].append(source)
        by_group = {}
        for target in self._classes:
            groups = sorted({group for _, group in self._admitted(target)})
            by_group[target] = dict.fromkeys(one for id in groups for one in in_group.get(id, ()))
            affected = (
                one for one in by_group[target] if self._is_affected(target) or one.is_changed
            )
            yield from ((source, target) for source in affected)
        for target in self._classes:
            by_cidr = [ports for ports, group in self._admitted(target) if not group]
            if target.is_new and {*by_cidr} <= {*self._public(target)}:
                continue
            candidates = sources if self._is_affected(target) else changed
            others = (one for one in candidates if one not in by_group[target])
            yield from ((source, target) for source in (others if by_cidr else ()))

    def _is_affected(self, hosts: _Class) -> bool:
        return hosts.is_changed or self._is_rerouted

    def _public(self, hosts: _Class) -> list[Ports]:
        """The ports that will be open to everyone, which need no further line for each server."""
        return [
            Ports(opening.protocol, *opening.ports)
            for opening in self._openings[self._keys[hosts.hosts[0][1].id]]
            if opening.source.endswith("/0") and not (opening.through or opening.doubt)
        ]

    def _admitted(self, hosts: _Class, direction: str = "ingress") -> Iterator[tuple[Ports, str]]:
        """The ports of each rule, before and after, with its remote group or "" for a CIDR."""
        for reachability, host in zip(self._times, hosts.hosts[0], strict=True):
            if host and host.balancer:
                for listener in reachability.topology.listeners(host.balancer):
                    number = listener["protocol_port"]
                    yield Ports(traffic_of(listener).protocol, number, number), ""
                continue
            for port in host.ports if host else ():
                for rule in reachability.connections.filters.rules(port, direction):
                    yield Ports(rule.protocol, *rule.ports), rule.remote_group_id or ""

    def _between(self, source: _Class, target: _Class) -> Iterator[Difference]:
        if source is target and len(source.hosts) == 1:
            return
        senders, receivers = source.hosts[0], target.hosts[-1]
        answers: dict[Hashable, Answer] = {}

        def ask(time: int, traffic: Traffic) -> Answer:
            sender, receiver = senders[time], receivers[time]
            if sender is None or receiver is None:
                return _ABSENT
            self._questions_left -= 1
            signature = self._signatures[time].of_traffic
            key = time, signature(sender, traffic), signature(receiver, traffic)
            if key not in answers:
                answers[key] = self._connect(time, sender, receiver, traffic)
            return answers[key]

        admitted = {ports for ports, _ in self._admitted(target)}
        public = self._public(target)
        boundaries = {*admitted, *public, *(ports for ports, _ in self._admitted(source, "egress"))}
        pieces = [piece for piece in _pieces(boundaries) if _is_within(piece, admitted)]
        quiet = {piece for piece in pieces if _is_within(piece, public)}
        if source.is_new or target.is_new:
            pieces = [piece for piece in pieces if piece not in quiet]
        for opens, doubt, ports in _compare(ask, pieces, quiet):
            yield Difference(opens, source.names, target.names, ports, doubt=doubt)

    def _connect(self, time: int, sender: Host, receiver: Host, traffic: Traffic) -> Answer:
        connections = self._times[time].connections
        attempts = (
            (entrance, connections.attempt(one, replace(entrance, members=())))
            for port in receiver.ports
            for entrance in connections.direct_entrances(port, traffic)
            for one in connections.senders_of(sender, entrance.address)
        )
        # Any rule may happen to cover a new external address. That is not worth a sentence.
        counts_doubts = not self._has_new_external_address[time]
        answers = (
            answer
            for entrance, answer in attempts
            if answer.reachable is not None or entrance.address.subnet_id or counts_doubts
        )
        return best(answers, "")

    def _to_internet(self, source: _Class) -> Iterator[Difference]:
        if source.hosts[0][1].balancer:
            return

        def ask(internet: Address, time: int, traffic: Traffic) -> Answer:
            connections, host = self._times[time].connections, source.hosts[0][time]
            senders = connections.senders_of(host, internet) if host else ()
            return best((connections.attempt(s, Entrance(internet, traffic)) for s in senders), "")

        pieces = _pieces({ports for ports, _ in self._admitted(source, "egress")})
        for version, name in INTERNETS.items():
            asking = partial(ask, Address.every(EVERYWHERE[version]))
            for opens, doubt, ports in _compare(asking, pieces):
                yield Difference(opens, source.names, (name,), ports, doubt=doubt)

    def _to_members(self) -> Iterator[Difference]:
        """A member that is taken out of its pool is a change that the plan shows anyway."""
        before, after = map(_member_answers, self._times)
        for key, answer in after.items():
            balancer, member, ports = key
            if change := _change(before.get(key, _ABSENT), answer):
                yield Difference(change[0], (balancer,), (member,), ports, doubt=change[1])


def _routing(reachability: Reachability) -> object:
    project, topology = reachability.project, reachability.topology
    down = {one["id"] for one in project.of("network") if one.get("admin_state_up") is False}
    return [project.of(kind) for kind in _ROUTING_KINDS], down, topology.interfaces


def _member_answers(reachability: Reachability) -> dict[tuple[str, str, Ports], Answer]:
    topology, connections = reachability.topology, reachability.connections
    answers = {}
    for host in topology.hosts.values():
        for membership in (one for port in host.ports for one in connections.memberships(port)):
            number = membership.member["protocol_port"]
            ports = Ports(membership.traffic.protocol, number, number)
            balancer = topology.hosts[membership.balancer["id"]]
            answers[balancer.name, host.name, ports] = connections.to_member(membership)
    return answers


def _pieces(ranges: set[Ports]) -> list[Ports]:
    """Splits each protocol's ports wherever one of the ranges starts or ends."""
    pieces = []
    named = sorted({ports.protocol for ports in ranges if ports.protocol} - {*PROTOCOLS})
    for protocol in (*PROTOCOLS, *named):
        edges = {ALL_PORTS[0], ALL_PORTS[1] + 1}
        edges.update(*({one.first, one.last + 1} for one in ranges if one.protocol == protocol))
        pieces += [Ports(protocol, first, end - 1) for first, end in pairwise(sorted(edges))]
    return pieces


def _is_within(piece: Ports, ranges: Iterable[Ports]) -> bool:
    return any(
        one.protocol in (None, piece.protocol) and one.first <= piece.first <= one.last
        for one in ranges
    )


def _change(before: Answer, after: Answer) -> tuple[bool, str] | None:
    """Whether the connection opens or is cut, and any doubt. None if it stays as it is."""
    ranks = [{False: 0, None: 1, True: 2}[answer.reachable] for answer in (before, after)]
    if ranks[0] == ranks[1]:
        return None
    doubt = next((answer.reason for answer in (after, before) if answer.reachable is None), "")
    return ranks[1] > ranks[0], doubt


def _compare(
    ask: _Ask, pieces: list[Ports], quiet: Iterable[Ports] = ()
) -> Iterator[tuple[bool, str, Ports]]:
    """The changes, with neighbouring pieces joined. A `quiet` piece reports only a cut."""
    found: dict[tuple[bool, str], list[Ports]] = defaultdict(list)
    for piece in pieces:
        protocol = piece.protocol or ""
        traffic = Traffic(protocol, piece.first if protocol in PROTOCOLS_WITH_PORTS else None)
        change = _change(ask(0, traffic), ask(1, traffic))
        if change is None or (change[0] and piece in quiet):
            continue
        ranges = found[change]
        if ranges and (ranges[-1].protocol, ranges[-1].last + 1) == (protocol, piece.first):
            piece = ranges.pop()._replace(last=piece.last)
        ranges.append(piece)
    for (opens, doubt), ranges in found.items():
        is_everything = all(Ports(protocol) in ranges for protocol in PROTOCOLS)
        yield from ((opens, doubt, ports) for ports in ([Ports(None)] if is_everything else ranges))
