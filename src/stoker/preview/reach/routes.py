"""Chooses among routes: those that a subnet gives to its guests, and a router's extra routes."""

from collections.abc import Iterator
from dataclasses import dataclass

from stoker.model.cloud import Json
from stoker.preview.reach.addresses import Address, parse_range
from stoker.preview.reach.topology import Topology
from stoker.preview.reach.trace import Undecided

_ON_LINK = ("0.0.0.0", "::")


@dataclass(frozen=True, slots=True)
class GuestRoute:
    rank: tuple[int, bool]
    """The prefix's length, and whether the target is on the link. The highest is used."""
    address: Address
    next_hop: str | None
    """None if the target is on the link."""


def guest_route(topology: Topology, port: Json, target: Address) -> GuestRoute | None:
    """The best route that the port's subnets give to a guest."""
    routes = []
    for address in topology.addresses(port):
        if address.version != target.version:
            continue
        subnet = topology.project.get("subnet", address.subnet_id)
        if subnet is None:
            raise Undecided(f"the subnet of {topology.port_name(port)} cannot be read")
        if is_on(target, subnet):
            routes.append(GuestRoute((prefix_length(subnet["cidr"]), True), address, None))
        host_routes = list(matching(subnet.get("host_routes"), target))
        for route in host_routes:
            next_hop = None if route["nexthop"] in _ON_LINK else route["nexthop"]
            rank = (prefix_length(route["destination"]), False)
            routes.append(GuestRoute(rank, address, next_hop))
        if subnet.get("gateway_ip") and not host_routes:
            routes.append(GuestRoute((0, False), address, subnet["gateway_ip"]))
    return max(routes, key=lambda route: route.rank, default=None)


def sending_addresses(
    topology: Topology, ports: list[Json], target: Address
) -> list[tuple[Json, Address]]:
    """A guest uses its most specific route. Among equal routes, it may use any."""
    choices = [
        (port, address)
        for port in ports
        for address in topology.addresses(port)
        if address.version == target.version
    ]
    if len(choices) < 2:
        return choices
    ranks = [_rank(topology, *choice, target) for choice in choices]
    return [choice for choice, rank in zip(choices, ranks, strict=True) if rank == max(ranks)]


def _rank(topology: Topology, port: Json, address: Address, target: Address) -> tuple[int, bool]:
    try:
        route = guest_route(topology, port, target)
    except Undecided:
        return 0, False
    return route.rank if route and route.address.subnet_id == address.subnet_id else (-1, False)


def is_on(address: Address, subnet: Json) -> bool:
    return address.subnet_id == subnet["id"] or bool(address.within(subnet["cidr"]))


def prefix_length(prefix: str) -> int:
    """A CIDR that is not chosen yet counts as longer than any route."""
    known = parse_range(prefix)
    return known.prefixlen if known else 128


def matching(routes: list[Json] | None, target: Address) -> Iterator[Json]:
    for route in routes or ():
        within = target.within(destination := route["destination"])
        if within is None and target.range.prefixlen:
            raise Undecided(f"the route to {destination} covers only part of {target.range}")
        if within:
            yield route
