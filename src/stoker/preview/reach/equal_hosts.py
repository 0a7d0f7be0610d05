"""Gives hosts the same signature if their direct connections have the same answers."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cached_property

from stoker.model.cloud import Json
from stoker.preview.reach.addresses import Address, Traffic, parse_range
from stoker.preview.reach.connections import Connections
from stoker.preview.reach.topology import Host

_DIRECTIONS = ("ingress", "egress")


class Signatures:
    def __init__(self, connections: Connections) -> None:
        self._project = connections.topology.project
        self._topology = connections.topology
        self._connections = connections
        self._filters: dict[Hashable, Hashable] = {}
        self._traffic: dict[tuple[str, Traffic], Hashable] = {}
        self._has_forwardings = bool(self._project.of("port forwarding"))

    def of(self, host: Host | None) -> Hashable:
        if host is None:
            return None
        if host.balancer:
            return repr([host.balancer, *self._topology.listeners(host.balancer)])
        return tuple(map(self._of_port, host.ports))

    def of_traffic(self, host: Host, traffic: Traffic) -> Hashable:
        """Traffic with equal signatures at both hosts gets the same verdict between them."""
        if (host.id, traffic) not in self._traffic:
            self._traffic[host.id, traffic] = self._covering(host, traffic)
        return self._traffic[host.id, traffic]

    def _covering(self, host: Host, traffic: Traffic) -> Hashable:
        """Only rules, listeners and port forwardings tell one kind of traffic from another."""
        topology, filters = self._topology, self._connections.filters
        holders = [
            holder
            for port in host.ports
            for entrance in self._connections.direct_entrances(port, traffic)
            for holder in topology.holders(port, entrance.address)
        ]
        is_balancer = any(port["id"] in topology.balancer_at for port in host.ports + holders)
        if is_balancer or self._has_forwardings:
            return traffic
        return tuple(
            rule.covers(traffic, rule.version, is_reply=is_reply)
            for port in host.ports + holders
            for way in _DIRECTIONS
            for rule in filters.rules(port, way)
            # Only a stateless port filters replies.
            for is_reply in (False, filters.is_stateless(port))
        )

    def _of_port(self, port: Json) -> Hashable:
        topology, unmodelled = self._topology, self._connections.unmodelled
        addresses = topology.addresses(port)
        floating = topology.having("floating IP", "port_id", port["id"])
        public = [Address.of(one["floating_ip_address"]) for one in floating]
        is_shared = any(topology.holders(port, address) != [port] for address in addresses)
        return (
            tuple(
                (one.subnet_id, frozenset(self._prefixes_with(one))) for one in addresses + public
            ),
            tuple(one.get("router_id") for one in floating),
            port.get("admin_state_up") is False,
            tuple(pair["ip_address"] for pair in port.get("allowed_address_pairs") or ()),
            port["id"] in unmodelled.firewalls or port["id"] in unmodelled.chains,
            is_shared and port["id"],
            self._of_filter(port),
        )

    def _of_filter(self, port: Json) -> Hashable:
        """A rule counts by its meaning, so that equal groups give equal signatures."""
        filters, groups = self._connections.filters, port.get("security_groups") or ()
        key = filters.applies_to(port), *sorted(groups)
        if key not in self._filters:
            rules = frozenset(
                (
                    way,
                    r.version,
                    r.protocol,
                    r.ports,
                    r.icmp,
                    r.prefixes,
                    r.remote_group_id,
                    r.doubt,
                )
                for way in _DIRECTIONS
                for r in filters.rules(port, way)
                if r.remote_group_id is None or r.remote_group_id in self._joining_groups
            )
            named = frozenset(self._joining_groups.intersection(groups))
            self._filters[key] = rules, named, filters.is_stateless(port)
        return self._filters[key]

    @cached_property
    def _joining_groups(self) -> set[str]:
        """The remote groups that concern more than one host."""
        members = defaultdict(set)
        for host in self._topology.hosts.values():
            for port in host.ports:
                for group in port.get("security_groups") or ():
                    members[group].add(host.id)
        return {
            remote
            for group in self._project.of("security group")
            for rule in group["security_group_rules"]
            if isinstance(remote := rule.get("remote_group_id"), str) and members[remote]
            if len(members[remote]) > 1 or members[remote] != members[group["id"]]
        }

    def _prefixes_with(self, address: Address) -> Iterator[str]:
        """The prefixes in rules and routes that tell this address from others on its subnet."""
        texts, lengths = self._prefixes
        if address.text in texts:
            yield address.text
        subnet = parse_range(address.cidr)
        narrower = [n for n in lengths[address.version] if n > (subnet.prefixlen if subnet else 0)]
        if address.range.num_addresses > 1:
            yield from ["not chosen yet"] if narrower else ()
            return
        prefixes = (str(address.range.supernet(new_prefix=length)) for length in narrower)
        yield from texts.intersection(prefixes)

    @cached_property
    def _prefixes(self) -> tuple[set[str], dict[int, set[int]]]:
        project = self._project
        groups = project.of("security group")
        given = [r.get("remote_ip_prefix") for one in groups for r in one["security_group_rules"]]
        routes = [route for one in project.of("router") for route in one.get("routes") or ()]
        routes += [route for one in project.of("subnet") for route in one.get("host_routes") or ()]
        given += [route["destination"] for route in routes]
        given += [cidr for one in project.of("address group") for cidr in one["addresses"]]
        given += [cidr for one in project.of("listener") for cidr in one.get("allowed_cidrs") or ()]
        pairs = (
            pair for one in project.of("port") for pair in one.get("allowed_address_pairs") or ()
        )
        given += [pair["ip_address"] for pair in pairs]
        texts, lengths = set(), {4: {0}, 6: {0}}
        for text in {one for one in given if isinstance(one, str)}:
            known = parse_range(text)
            texts.add(str(known or text))
            if known:
                lengths[known.version].add(known.prefixlen)
        return texts, lengths
