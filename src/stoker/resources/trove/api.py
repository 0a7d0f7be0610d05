"""What Trove's instances and clusters have in common."""

from collections.abc import Iterable, Iterator

from stoker.model.cloud import Collection, Json
from stoker.model.diagnostics import Remark
from stoker.model.facts import Need, Peers
from stoker.model.values import Properties, Value
from stoker.resources.ordering import entries, needs_routes, needs_subnets, places_of_entry

TROVE = "database"
INSTANCES = Collection(TROVE, "/instances", "instance", "instances")
CLUSTERS = Collection(TROVE, "/clusters", "cluster", "clusters")

READY = frozenset({"ACTIVE", "HEALTHY"})
FAILED = frozenset({"ERROR", "FAILED"})

_NIC_FIELDS = {"network": "net-id", "port": "port-id", "fixed_ip": "v4-fixed-ip"}


def nics(networks: list[Json]) -> list[Json]:
    return [{f: each[name] for name, f in _NIC_FIELDS.items() if each[name]} for each in networks]


def datastore(properties: Properties) -> Json:
    given = {key: properties[f"datastore_{key}"] for key in ("type", "version")}
    return {key: value for key, value in given.items() if value}


def network_mistakes(networks: Value, property: str) -> Iterator[Remark]:
    for each in entries(networks):
        if each and bool(each["network"]) == bool(each["port"]):
            yield Remark("each of the networks needs either a network or a port", property)


def network_needs(networks: Iterable[Properties], peers: Peers) -> Iterator[Need]:
    for each in networks:
        where = places_of_entry(each, peers)
        if not each.get("port"):
            yield from needs_subnets(where, "a database")
        yield from needs_routes(where, peers, "a database", enforced=False)
