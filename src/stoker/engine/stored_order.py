"""The dependency order of existing instances, worked out from the state with no template."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from stoker.engine.graph import Edge, Graph
from stoker.engine.inventory import SHORTEST_UNIQUE_ID, Inventory
from stoker.engine.ordering import FactIndex, Participant
from stoker.engine.peers import owns_reference
from stoker.engine.tree import END, START, Key
from stoker.model.facts import Peer
from stoker.model.instance import Instance
from stoker.model.values import leaves

HOLDS_ID = "its properties hold that resource's ID"


def first_key(instance: Instance) -> Key:
    return START, instance.uid


def last_key(instance: Instance) -> Key:
    return END if instance.is_scope else START, instance.uid


@dataclass(frozen=True, slots=True, eq=False)
class InstanceGroup:
    """Instances by uid. A group is compared by identity, so it is cheap as a key."""

    instances: dict[str, Instance] = field(default_factory=dict)


class StoredOrder:
    def __init__(self, inventory: Inventory, instances: Sequence[Instance]) -> None:
        self.instances = {instance.uid: instance for instance in instances}
        self._participants = [
            Participant(first_key(instance), inventory.type_of(instance), peer, instance.external)
            for instance in instances
            if not (instance.is_scope or inventory.type_of(instance).is_self_contained)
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

    def dependants_by_value(self) -> dict[str, dict[str, Instance]]:
        """By uid, the instances whose properties hold that instance's ID."""
        dependants: dict[str, dict[str, Instance]] = defaultdict(dict)
        for (_, uid), (_, needed), *_ in self._implied_by_values():
            if uid != needed:
                dependants[needed][uid] = self.instances[uid]
        return dependants

    @cached_property
    def dependant_groups(self) -> dict[str, list[InstanceGroup]]:
        """By uid, the instances that may block the deletion of that instance.

        The providers of a fact share one group, so the result stays linear. Groups may overlap,
        and may include the instance itself.
        """
        groups: dict[str, list[InstanceGroup]] = defaultdict(list)
        for uid, dependants in self.dependants_by_value().items():
            groups[uid].append(InstanceGroup(dependants))
        by_barrier: dict[Key, InstanceGroup] = defaultdict(InstanceGroup)
        for (_, uid), need in self._facts.needs:
            for barrier in self._facts.barriers(need.fact) if need.enforced else ():
                by_barrier[barrier].instances[uid] = self.instances[uid]
        for barrier, group in by_barrier.items():
            for _, uid in self._facts.providers[barrier]:
                groups[uid].append(group)
        return dict(groups)

    def dependants_of(self, instance: Instance) -> list[Instance]:
        """The other instances that may block the deletion of this instance."""
        groups = self.dependant_groups.get(instance.uid, ())
        merged = {uid: other for group in groups for uid, other in group.instances.items()}
        return [other for uid, other in merged.items() if uid != instance.uid]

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
                if owner and (len(value) >= SHORTEST_UNIQUE_ID or owner[1] in edges):
                    yield Edge(participant.key, owner, HOLDS_ID)


def _possible_peers(inventory: Inventory, instance: Instance) -> list[Peer]:
    peer = inventory.peer(instance)
    return [replace(peer, properties=properties) for properties in peer.versions] or [peer]
