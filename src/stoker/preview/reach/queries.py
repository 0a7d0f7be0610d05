"""Answers questions in which each end is a resource path, an address or `internet`."""

import ipaddress
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from urllib.parse import urlsplit

from stoker.model.errors import NotFound, Refused
from stoker.model.reach import PROTOCOLS, Answer, Opening
from stoker.model.scrub import scrub
from stoker.preview.project import Project
from stoker.preview.reach.addresses import (
    ALL_PORTS,
    EVERYWHERE,
    Address,
    Traffic,
    is_private,
    parse_range,
    with_normal_forms,
)
from stoker.preview.reach.connections import Connections, Entrance, Sender
from stoker.preview.reach.equal_hosts import Signatures
from stoker.preview.reach.openings import openings_of
from stoker.preview.reach.topology import Host, StackObjects, Topology
from stoker.preview.reach.trace import best

INTERNET = "internet"

_ESSENTIAL_KINDS = ("port", "network", "subnet", "router", "floating IP")


@dataclass(slots=True)
class _End:
    hosts: list[Host] = field(default_factory=list)
    addresses: list[Address] = field(default_factory=list)
    unknown: str = ""
    """Why the end may have more hosts than these."""


class Reachability:
    """Answers questions about one project. It sends no requests, and masks no secrets."""

    def __init__(self, project: Project, stack: StackObjects | None = None) -> None:
        self.project = project
        self.stack = stack or StackObjects()
        self.topology = Topology(project, self.stack)
        self.connections = Connections(self.topology)

    @property
    def doubt(self) -> str:
        """Why no answer is certain, or "" if there is no such reason."""
        for kind in _ESSENTIAL_KINDS:
            if kind in self.project.unread:
                return f"the {kind}s cannot be read: {self.project.unread[kind]}"
        return next(iter(self.stack.unknown_links.values()), "")

    def query(
        self, source: str, target: str, protocol: str = "tcp", port: int | None = None
    ) -> Answer:
        """Whether `source` can connect to `target`, and get the reply.

        The path of a group or nested stack means any of its servers. Raises `NotFound` for an end
        that is not a server, port, floating IP or load balancer, and `Refused` for a bad port.
        """
        traffic = checked_traffic(protocol, port)
        return self._between(self._end(source), self._end(target), traffic)

    def to_url(self, source: str, url: str) -> Answer:
        """Whether `source` can connect to the URL's host and port.

        A host name is not resolved. It counts as an unknown address outside the cloud.
        """
        return self._between(self._end(source), *self._url_end(url))

    def egress_to_url(self, source: str, url: str) -> Answer:
        """Whether the security groups of `source` allow that connection, whatever its route."""
        if self.doubt:
            return Answer(None, [], self.doubt)
        target, traffic = self._url_end(url)
        answers = (
            self.connections.egress(sender.port, address, traffic)
            for host in self._end(source).hosts
            for address in target.addresses
            for sender in self.connections.senders_of(host, address)
            if sender.port
        )
        unknown = Answer(None, [], f"{source} has no address to connect from")
        return best(list(answers) or [unknown], "")

    def _url_end(self, url: str) -> tuple[_End, Traffic]:
        parts = urlsplit(url)
        traffic = Traffic("tcp", parts.port or (443 if parts.scheme == "https" else 80))
        host = "127.0.0.1" if parts.hostname == "localhost" else parts.hostname or ""
        if parse_range(host):
            return self._end(host), traffic
        named = [Address(host, everywhere) for everywhere in EVERYWHERE.values()]
        return _End(addresses=named), traffic

    def openings(self) -> list[Opening]:
        """Everything of the stack, or behind its rules, that is open to public addresses.

        The list is complete only if `doubt` and `stack.unknown_ends` are empty.
        """
        return [
            opening
            for host in self.topology.hosts.values()
            for opening in openings_of(self.connections, host)
            if not is_private(ipaddress.ip_network(opening.source))
            if opening.opened_by or self.is_in_stack(host)
        ]

    def is_in_stack(self, host: Host) -> bool:
        return any(id in self.stack.paths for id in (host.id, *(port["id"] for port in host.ports)))

    def _between(self, source: _End, target: _End, traffic: Traffic) -> Answer:
        if self.doubt:
            return Answer(None, [], self.doubt)
        answer = best(self._attempts(source, target, traffic), "they have no IP version in common")
        unknown = source.unknown or target.unknown
        if target.hosts and "load balancer" in self.project.unread:
            unknown = f"the load balancers cannot be read: {self.project.unread['load balancer']}"
        if unknown and not answer.reachable:
            return Answer(None, answer.path, unknown)
        return answer

    def _attempts(self, source: _End, target: _End, traffic: Traffic) -> Iterator[Answer]:
        connections = self.connections
        for end in (source, target):
            if not end.addresses and not any(p["fixed_ips"] for h in end.hosts for p in h.ports):
                yield Answer(
                    False, [], f"{end.hosts[0].name if end.hosts else 'it'} has no address"
                )
        entrances = [Entrance(address, traffic) for address in target.addresses] or [
            entrance
            for host in target.hosts
            for port in host.ports
            for entrance in connections.entrances(port, traffic)
        ]
        for entrance in entrances:
            if problem := _special_address(entrance.address):
                yield problem
                continue
            for sender in self._senders(source, entrance):
                if sender.port is None and entrance.port is None and not self._is_ours(entrance):
                    yield Answer(None, [], "neither end is in this project")
                    continue
                answer = connections.attempt(sender, entrance)
                is_detour = entrance.port and (entrance.through or not entrance.address.subnet_id)
                # Between two servers, the reason for the direct way is the useful reason.
                if not (answer.reachable is False and is_detour and sender.port):
                    yield self._explained(answer, sender, entrance)

    def _is_ours(self, entrance: Entrance) -> bool:
        address, topology = entrance.address, self.topology
        return bool(address.subnet_id) or any(
            address.text in public for public in (topology.floating, topology.gateways)
        )

    def _explained(self, answer: Answer, sender: Sender, entrance: Entrance) -> Answer:
        """Names the usual missing link, for a connection from outside that got nowhere."""
        port, address = entrance.port, entrance.address
        is_stuck = answer.reachable is False and not answer.path and sender.port is None
        if not (is_stuck and port and address.subnet_id and address.version == 4):
            return answer
        if not self.topology.having("floating IP", "port_id", port["id"]):
            name = self.topology.port_name(port)
            return replace(answer, reason=f"{name} has no floating IP, and {answer.reason}")
        return answer

    def _senders(self, source: _End, entrance: Entrance) -> Iterator[Sender]:
        topology, target = self.topology, entrance.address
        receiver = topology.host_of.get(entrance.port["id"]) if entrance.port else None
        for host in source.hosts:
            if receiver is None or host.id != receiver.id or len(source.hosts) == 1:
                yield from self.connections.senders_of(host, target)
        for address in source.addresses if not source.hosts else ():
            if address.version == target.version:
                yield from self._senders_at(address)

    def _senders_at(self, address: Address) -> Iterator[Sender]:
        topology = self.topology
        if (floating := topology.floating.get(address.text)) and floating["port_id"]:
            address = (
                topology.address_on(floating["port_id"], floating["fixed_ip_address"]) or address
            )
        subnet = self.project.get("subnet", address.subnet_id)
        port = subnet and topology.port_at(subnet["network_id"], address.text)
        sharing = subnet and topology.pairs_for.get((subnet["network_id"], address.text))
        if port and port["id"] in topology.host_of:
            yield from (Sender(holder, address) for holder in topology.holders(port, address))
        elif sharing:
            yield from (Sender(holder, address) for holder in sharing)
        elif subnet and not topology.is_external(subnet["network_id"]):
            if visitor := self.connections.visitor(subnet["id"], str(address)):
                yield Sender(visitor.port, replace(address, text=visitor.address.text))
        else:
            yield Sender(None, replace(address, subnet_id=None))

    def _end(self, text: str) -> _End:
        stack = self.stack
        if text not in stack.ends:
            if text == INTERNET:
                return _End(addresses=[Address.every(one) for one in EVERYWHERE.values()])
            if addresses := parse_range(text):
                return _End(addresses=self._located(Address.every(addresses)))
        end, prefix = _End(), f"{text}/"
        unknown = stack.unknown_ends | stack.unknown_links
        for path, reason in unknown.items():
            if f"{path}/".startswith(prefix) or (
                text.startswith(f"{path}/") and text not in stack.ends
            ):
                end.unknown = reason
        if text in stack.ends:
            self._add(end, text)
        for path, (kind, _) in stack.ends.items() if text not in stack.ends else ():
            if path.startswith(prefix) and kind != "floating IP":
                self._add(end, path)
        end.hosts = self._distinct(end.hosts) if len(end.hosts) > 2 else end.hosts
        if not (end.hosts or end.addresses or end.unknown):
            similar = get_close_matches(text, [*stack.ends, INTERNET], n=1)
            raise NotFound(
                f"The stack has no server, port, floating IP or load balancer at {text!r}.",
                hint=f"Did you mean {similar[0]}?"
                if similar
                else "Give a resource's path, an IP address or `internet`.",
            )
        return end

    def _distinct(self, hosts: list[Host]) -> list[Host]:
        """Two of each set of equal hosts, so that one can still connect to the other."""
        connections, signatures = self.connections, Signatures(self.connections)
        equal: dict[Hashable, list[Host]] = {}
        for host in hosts:
            ways = [
                (
                    way.through,
                    ports,
                    [(m.get("weight"), m.get("admin_state_up")) for m in way.members or ()],
                )
                for port in host.ports
                for way, _, ports in connections.indirect_entrances(port)
            ]
            status = (self.project.get("server", host.id) or {}).get("status")
            equal.setdefault((signatures.of(host), repr(ways), status), []).append(host)
        return [host for group in equal.values() for host in group[:2]]

    def _add(self, end: _End, path: str) -> None:
        kind, id = self.stack.ends[path]
        host = self.topology.hosts.get(id) or self.topology.host_of.get(id)
        if kind == "floating IP" and (floating := self.project.get(kind, id)):
            end.addresses.append(Address.of(floating["floating_ip_address"]))
        elif host and kind == "port":
            end.hosts.append(replace(host, ports=[p for p in host.ports if p["id"] == id]))
        elif host:
            end.hosts.append(host)
        else:
            end.hosts.append(Host(id, path, []))

    def _located(self, address: Address) -> list[Address]:
        """The address on each subnet that has it. The stack's own objects come before others."""
        topology, paths = self.topology, self.stack.paths
        if address.text in topology.floating or address.text in topology.gateways:
            return [address]
        ports = topology.ports_with.get(address.text, [])
        ports = [p for p in ports if {p["id"], p.get("device_id")} & paths.keys()] or ports
        if held := [
            a for port in ports for a in topology.addresses(port) if a.text == address.text
        ]:
            return held
        subnets = [subnet for subnet in self.project.of("subnet") if address.within(subnet["cidr"])]
        subnets = [subnet for subnet in subnets if subnet["id"] in paths] or subnets
        on_subnets = [replace(address, subnet_id=one["id"], cidr=one["cidr"]) for one in subnets]
        return on_subnets or [address]


def checked_traffic(protocol: str, port: int | None) -> Traffic:
    if protocol not in PROTOCOLS:
        raise Refused(f"{protocol!r} is not one of {', '.join(PROTOCOLS)}.")
    if protocol == "icmp":
        if port is not None:
            raise Refused("icmp has no ports.", hint="Leave out the port.")
    elif port is None or not ALL_PORTS[0] <= port <= ALL_PORTS[1]:
        raise Refused(f"{protocol} needs a port from 1 to 65535.", hint="For example: db:5432")
    return Traffic(protocol, port)


def masked(answer: Answer, secrets: set[str]) -> Answer:
    secrets = with_normal_forms(secrets)
    path = [scrub(step, secrets) for step in answer.path]
    return Answer(answer.reachable, path, scrub(answer.reason, secrets))


def _special_address(address: Address) -> Answer | None:
    addresses = address.range
    if addresses.is_loopback or addresses.is_unspecified:
        return Answer(False, [], f"{address} is a loopback address, which leaves no machine")
    if addresses.is_link_local or addresses.is_multicast:
        return Answer(None, [], "link-local and multicast addresses are not modelled")
    return None
