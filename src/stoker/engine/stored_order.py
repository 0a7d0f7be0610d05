"""The order among instances that exist, worked out from the store alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from stoker.engine.graph import Edge, Graph
from stoker.engine.inventory import Inventory
from stoker.engine.ordering import Facts, Party
from stoker.engine.peers import owns_reference
from stoker.engine.tree import END, START, Key
from stoker.model.facts import Peer
from stoker.model.instance import Instance
from stoker.model.values import leaves

HOLDS_ID = "its properties hold that resource's ID"

# Shorter IDs are names, which unrelated properties may equal by chance.
_SHORTEST_UNIQUE_ID = 32


def first(instance: Instance) -> Key:
    return START, instance.uid


def last(instance: Instance) -> Key:
    return END if instance.is_scope else START, instance.uid


class StoredOrder:
    def __init__(self, inventory: Inventory, instances: Sequence[Instance]) -> None:
        self.instances = {each.uid: each for each in instances}
        self._parties = [
            Party(first(each), inventory.type_of(each), peer, each.external)
            for each in instances
            if not each.is_scope
            for peer in _possible_peers(inventory, each)
        ]
        self._facts = Facts(self._parties, inventory)

    def graph(self, *, advice: bool = True) -> Graph[Key]:
        """In the direction of creation. Vertices are keyed by uid."""
        graph: Graph[Key] = Graph()
        scopes = {each.path: each for each in self.instances.values() if each.is_scope}
        for instance in self.instances.values():
            graph.add(first(instance))
            if instance.is_scope:
                graph.link(last(instance), first(instance), "")
            if parent := scopes.get(instance.scope):
                graph.link(first(instance), first(parent), "")
                graph.link(last(parent), last(instance), "")
        # An update that stopped half way can leave edges of two templates, which may disagree.
        graph.link_where_possible([*self._written(), *self._implied_by_values()])
        self._facts.order(graph, enforced=True)
        if advice:
            self._facts.order(graph, enforced=False)
        return graph

    def deletion_order(self) -> list[Instance]:
        keys = reversed(self.graph().in_order())
        return [self.instances[uid] for kind, uid in keys if kind == START]

    def dependants(self, *, by_facts: bool = True) -> dict[str, dict[str, Instance]]:
        """By uid, the instances that may keep each one from being deleted."""
        found: dict[str, dict[str, Instance]] = defaultdict(dict)
        pairs = [(edge.node, edge.needs) for edge in self._implied_by_values()]
        pairs += [
            (key, provider)
            for key, need in self._facts.needs
            if need.enforced and by_facts
            for barrier in self._facts.barriers(need)
            for provider in self._facts.providers[barrier]
        ]
        for (_, uid), (_, needed) in pairs:
            if uid != needed:
                found[needed][uid] = self.instances[uid]
        return found

    def _written(self) -> Iterator[Edge[Key]]:
        for instance in self.instances.values():
            for uid, reason in instance.edges.items():
                if uid in self.instances:
                    yield Edge(first(instance), last(self.instances[uid]), reason)

    def _implied_by_values(self) -> Iterator[Edge[Key]]:
        owners = {
            party.peer.reference: party.key
            for party in self._parties
            if party.type.service
            and isinstance(party.peer.reference, str)
            and owns_reference(party.peer)
        }
        for party in self._parties:
            for value in leaves(party.peer.properties) if owners else ():
                owner = owners.get(value)
                edges = self.instances[party.key[1]].edges
                if owner and (len(value) >= _SHORTEST_UNIQUE_ID or owner[1] in edges):
                    yield Edge(party.key, owner, HOLDS_ID)


def _possible_peers(inventory: Inventory, instance: Instance) -> list[Peer]:
    peer = inventory.peer(instance)
    if not instance.attempted:
        return [peer]
    return [replace(peer, properties=each) for each in inventory.versions(instance)]
