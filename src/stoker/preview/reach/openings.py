"""Lists the traffic from outside the cloud that gets to a host."""

from collections.abc import Iterator
from dataclasses import replace

from stoker.model.cloud import Json
from stoker.model.reach import Opening
from stoker.preview.reach.addresses import (
    ALL_PORTS,
    EVERYWHERE,
    PROTOCOLS_WITH_PORTS,
    Address,
    Traffic,
    is_stand_in,
    parse_range,
)
from stoker.preview.reach.connections import Connections, Entrance, Sender
from stoker.preview.reach.filters import Rule
from stoker.preview.reach.load_balancers import traffic_of
from stoker.preview.reach.topology import Host
from stoker.preview.reach.trace import best
from stoker.resources.compare import Range


def openings_of(connections: Connections, host: Host) -> list[Opening]:
    """Each rule or listener is tried once, because all of its ports get the same answer."""
    finder = _Finder(connections, host)
    found = finder.of_listeners(host.balancer) if host.balancer else finder.of_ports()
    return list(dict.fromkeys(found))


class _Finder:
    def __init__(self, connections: Connections, host: Host) -> None:
        self._connections = connections
        self._topology = connections.topology
        self._paths = connections.topology.stack.paths
        self._host = host

    def of_listeners(self, balancer: Json) -> Iterator[Opening]:
        for listener in self._topology.listeners(balancer):
            traffic, port = traffic_of(listener), listener["protocol_port"]
            entrances = self._connections.entrances(self._host.ports[0], traffic)
            ways = [replace(entrance, members=()) for entrance in entrances]
            opened_by = self._paths.get(listener["id"])
            for source in _allowed_by(listener):
                opening = Opening(self._host.name, traffic.protocol, (port, port), "", opened_by)
                yield from self._tried(opening, source, ways)

    def of_ports(self) -> Iterator[Opening]:
        topology = self._topology
        for port in self._host.ports:
            for pair in port.get("allowed_address_pairs") or ():
                shared = topology.port_at(port["network_id"], Address.of(pair["ip_address"]).text)
                if shared and not shared.get("device_id") and shared is not port:
                    yield from self._of_port(shared, port)
            addresses = topology.addresses(port)
            if not addresses or port in topology.holders(port, addresses[0]):
                yield from self._of_port(port, port)

    def _of_port(self, port: Json, filtered: Json) -> Iterator[Opening]:
        """The traffic goes to the addresses of `port`, and meets the rules of `filtered`."""
        connections = self._connections
        rules = list(connections.filters.rules(filtered, "ingress"))
        for rule in rules:
            protocol = rule.protocol or "tcp"
            traffic = Traffic(protocol, rule.ports[0] if protocol in PROTOCOLS_WITH_PORTS else None)
            if rule.covers(traffic, rule.version):
                entrances = list(connections.direct_entrances(port, traffic))
                for source in _sources(rule):
                    opening = self._opening(rule, rule.protocol, rule.ports)
                    yield from self._tried(opening, source, entrances)
        for entrance, protocol, ports in connections.indirect_entrances(port):
            proxied = [
                membership
                for membership in connections.memberships(port)
                if entrance.members == (membership.member,) and not membership.keeps_client_address
            ]
            for listener in (membership.listener for membership in proxied):
                opened_by = self._paths.get(listener["id"])
                opening = Opening(self._host.name, protocol, (ports[0], ports[0]), "", opened_by)
                for source in (
                    _allowed_by(listener) if traffic_of(listener) == entrance.traffic else ()
                ):
                    yield from self._tried(opening, source, [entrance])
            for rule in () if proxied else rules:
                yield from self._forwarded(rule, entrance, protocol, ports)

    def _forwarded(
        self, rule: Rule, entrance: Entrance, protocol: str, ports: range
    ) -> Iterator[Opening]:
        """The rule sees the client's own address, but the client connects to another port."""
        first, last = max(ports[0], rule.ports[0]), min(ports[-1], rule.ports[1])
        if rule.protocol not in (None, protocol) or first > last:
            return
        opening = self._opening(rule, protocol, (first, last))
        outer = Traffic(protocol, (entrance.traffic.port or 0) + first - ports[0])
        for source in _sources(rule):
            yield from self._tried(opening, source, [replace(entrance, traffic=outer)])

    def _opening(self, rule: Rule, protocol: str | None, ports: tuple[int, int]) -> Opening:
        opened_by = self._paths.get(rule.id) or self._paths.get(rule.group_id)
        doubt = rule.doubt and f"{self._connections.filters.name(rule)} {rule.doubt}"
        ports = ports if protocol in PROTOCOLS_WITH_PORTS else ALL_PORTS
        return Opening(self._host.name, protocol, ports, "", opened_by, doubt=doubt)

    def _tried(self, opening: Opening, source: Range, ways: list[Entrance]) -> Iterator[Opening]:
        if self._topology.is_inside(source):
            return
        sender = Sender(None, Address.every(source))
        ways = [way for way in ways if way.address.version == source.version]
        for through in dict.fromkeys(way.through for way in ways):
            attempts = (self._connections.attempt(sender, w) for w in ways if w.through == through)
            answer = best(attempts, "")
            if answer.reachable is not False:
                doubt = opening.doubt or answer.reason
                yield replace(opening, source=str(source), through=through, doubt=doubt)


def _sources(rule: Rule) -> Iterator[Range]:
    for prefix in rule.prefixes:
        if (known := parse_range(prefix)) and known.version == rule.version:
            yield known


def _allowed_by(listener: Json) -> list[Range]:
    allowed = listener.get("allowed_cidrs") or [None]
    ranges = (parse_range(cidr) for cidr in allowed if not is_stand_in(cidr))
    return [one for known in ranges for one in ([known] if known else EVERYWHERE.values())]
