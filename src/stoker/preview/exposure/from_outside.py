"""The openings to addresses outside the cloud that a plan adds or removes."""

from collections.abc import Iterator
from ipaddress import ip_network

from stoker.model.reach import Opening
from stoker.preview.exposure.changes import Difference, Ports
from stoker.preview.reach import Reachability
from stoker.preview.reach.addresses import contains, parse_range
from stoker.preview.reach.openings import openings_of
from stoker.preview.reach.topology import Host


def openings_by_host(reachability: Reachability) -> dict[str, list[Opening]]:
    topology = reachability.topology
    return {
        key: openings_of(reachability.connections, host)
        for key, host in topology.hosts_by_key().items()
    }


def outside_differences(
    before: dict[str, list[Opening]], after: dict[str, list[Opening]], planned: Reachability
) -> Iterator[Difference]:
    hosts = planned.topology.hosts_by_key()
    for key, openings in after.items():
        earlier = before.get(key, [])
        for opening in openings:
            covering = [one for one in earlier if opening.doubt or not one.doubt]
            causes = (opening.opened_by or "", *_bindings(planned, hosts[key]), opening.resource)
            for ports in uncovered(opening, covering):
                yield _difference(True, opening, ports, causes)
    for key, openings in before.items():
        for opening in () if key in planned.stack.unknown_ends else openings:
            for ports in uncovered(opening, after.get(key, [])):
                yield _difference(False, opening, ports, ())


def _difference(opens: bool, opening: Opening, ports: Ports, causes: tuple[str, ...]) -> Difference:
    ends = (opening.source,), (opening.resource,)
    return Difference(opens, *ends, ports, True, opening.through, opening.doubt, causes)


def _bindings(reachability: Reachability, host: Host) -> Iterator[str]:
    """The paths of the host's floating IPs and ports."""
    topology = reachability.topology
    for port in host.ports:
        for floating in topology.having("floating IP", "port_id", port["id"]):
            yield floating.get("bound_by") or topology.stack.paths.get(floating["id"], "")
        yield topology.stack.paths.get(port["id"], "")


def uncovered(opening: Opening, others: list[Opening]) -> Iterator[Ports]:
    """The parts of an opening that the other openings do not have."""
    source = parse_range(opening.source) or ip_network(opening.source)
    covered = sorted(
        other.ports
        for other in others
        if other.protocol in (None, opening.protocol) and other.through in ("", opening.through)
        if contains(parse_range(other.source) or source, source)
    )
    first, last = opening.ports
    for start, end in covered:
        if first < start and first <= last:
            yield Ports(opening.protocol, first, min(last, start - 1))
        first = max(first, end + 1)
    if first <= last:
        yield Ports(opening.protocol, first, last)
