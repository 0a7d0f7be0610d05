"""Code that Trove's instances and clusters share."""

from collections.abc import Iterable, Iterator

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import NotFound
from stoker.model.facts import Need, Peers
from stoker.model.values import Properties, Value
from stoker.resources.compare import is_within
from stoker.resources.neutron import api as neutron
from stoker.resources.ordering import entries, locations_of_entry, needs_routes, needs_subnets

TROVE = "database"
INSTANCES = Collection(TROVE, "/instances", "instance", "instances")
CLUSTERS = Collection(TROVE, "/clusters", "cluster", "clusters")

READY = frozenset({"ACTIVE", "HEALTHY"})
FAILED = frozenset({"ERROR", "FAILED"})
_DATABASE_DOWN = FAILED | {"SHUTDOWN", "BLOCKED"}


def is_down(instance: Json) -> bool:
    """`status` is the server's, and `operating_status` is the database's."""
    return instance.get("status") in FAILED or instance.get("operating_status") in _DATABASE_DOWN


async def nics(cloud: Cloud, networks: list[Json]) -> list[Json]:
    return [await _nic(cloud, entry) for entry in networks]


async def _nic(cloud: Cloud, entry: Json) -> Json:
    """Trove takes an address only together with its subnet."""
    network, address = entry["network"], entry["fixed_ip"]
    if not network:
        return {"port-id": entry["port"]}
    if not address:
        return {"net-id": network}
    for subnet in await neutron.current_subnets(cloud, network):
        if is_within(address, subnet["cidr"]):
            return {"net-id": network, "subnet_id": subnet["id"], "ip_address": address}
    raise NotFound(
        f"network {network} has no subnet that holds {address}", hint="Correct the fixed_ip."
    )


def datastore(properties: Properties) -> Json:
    given = {key: properties[f"datastore_{key}"] for key in ("type", "version")}
    return {key: value for key, value in given.items() if value}


def network_issues(networks: Value, property: str) -> Iterator[PropertyIssue]:
    if len(entries(networks)) > 1:
        yield PropertyIssue("Trove puts an instance on only one network", property, "keep one")
    for entry in entries(networks):
        if entry and bool(entry["network"]) == bool(entry["port"]):
            yield PropertyIssue("each of the networks needs either a network or a port", property)
        elif entry.get("port"):
            message = "Trove makes its own port, and its recent releases refuse to be given one"
            yield PropertyIssue(message, property, "give network and fixed_ip", "warning")


def network_needs(networks: Iterable[Properties], peers: Peers) -> Iterator[Need]:
    for entry in networks:
        where = locations_of_entry(entry, peers)
        if not entry.get("port"):
            yield from needs_subnets(where, "a database")
        yield from needs_routes(where, peers, "a database", enforced=False)
