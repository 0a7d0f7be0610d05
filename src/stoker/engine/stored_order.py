"""The dependency order of existing instances, worked out from the state with no template."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from stoker.engine.graph import Edge, Graph
from stoker.engine.inventory import Inventory
from stoker.engine.ordering import FactIndex, Participant
from stoker.engine.peers import owns_reference
from stoker.engine.tree import END, START, Key
from stoker.model.facts import Peer
from stoker.model.instance import Instance
from stoker.model.values import leaves

HOLDS_ID = "its properties hold that resource's ID"

# Shorter IDs are names, which unrelated properties may equal by chance.
_SHORTEST_UNIQUE_ID = 32


def first_key(instance: Instance) -> Key:
    return START, instance.uid


def last_key(instance: Instance) -> Key:
    return END if instance.is_scope else START, instance.uid


class StoredOrder:
    def __init__(self, inventory: Inventory, instances: Sequence[Instance]) -> None:
        self.instances = {instance.uid: instance for instance in instances}
        self._participants = [
            Participant(first_key(instance), inventory.type_of(instance), peer, instance.external)
            for instance in instances
            if not instance.is_scope
            for peer in _possible_peers(inventory, instance)
        ]
        self._facts = FactIndex(self._participants, inventory)

    def graph(self, *, advice: bool = True) -> Graph[Key]:
        """The graph in creation order, with vertices keyed by uid. `advice` adds advisory edges."""
        graph: Graph[Key] = Graph()
        scopes = {
            instance.path: instance for instance in self.instances.values() if instance.is_scope
        }
        for instance in self.instances.values():
            graph.add(first_key(instance))
            if instance.is_scope:
                graph.link(last_key(instance), first_key(instance), "")
            if parent := scopes.get(instance.scope):
                graph.link(first_key(instance), first_key(parent), "")
                graph.link(last_key(parent), last_key(instance), "")
        # An interrupted update can leave edges from two templates, which may form a cycle.
        graph.link_where_possible([*self._written(), *self._implied_by_values()])
        self._facts.order(graph, enforced=True)
        if advice:
            self._facts.order(graph, enforced=False)
        return graph

    def deletion_order(self) -> list[Instance]:
        keys = reversed(self.graph().in_order())
        return [self.instances[uid] for kind, uid in keys if kind == START]

    def dependants(self, *, by_facts: bool = True) -> dict[str, dict[str, Instance]]:
        """By uid, the instances that may block the deletion of that instance."""
        dependants: dict[str, dict[str, Instance]] = defaultdict(dict)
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
                dependants[needed][uid] = self.instances[uid]
        return dependants

    def _written(self) -> Iterator[Edge[Key]]:
        for instance in self.instances.values():
            for uid, reason in instance.edges.items():
                if uid in self.instances:
                    yield Edge(first_key(instance), last_key(self.instances[uid]), reason)

    def _implied_by_values(self) -> Iterator[Edge[Key]]:
        owners = {
            participant.peer.reference: participant.key
            for participant in self._participants
            if participant.type.service
            and isinstance(participant.peer.reference, str)
            and owns_reference(participant.peer)
        }
        for participant in self._participants:
            for value in leaves(participant.peer.properties) if owners else ():
                owner = owners.get(value)
                edges = self.instances[participant.key[1]].edges
                if owner and (len(value) >= _SHORTEST_UNIQUE_ID or owner[1] in edges):
                    yield Edge(participant.key, owner, HOLDS_ID)


def _possible_peers(inventory: Inventory, instance: Instance) -> list[Peer]:
    peer = inventory.peer(instance)
    if not instance.attempted:
        return [peer]
    return [replace(peer, properties=properties) for properties in inventory.versions(instance)]
