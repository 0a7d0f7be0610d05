"""Keeps a subnet's connectors, such as router interfaces, while the subnet cannot be deleted.

A router interface must be deleted before its subnet. If the subnet's deletion then failed, the
servers on it would lose their route for no reason. So the interface waits for the subnet's other
dependants, and is kept if the cloud still shows a blocker.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from stoker.engine.apply.orphans import remove_orphans
from stoker.engine.graph import Edge, Graph
from stoker.engine.plan.delete_blockers import live_blockers, may_hide_ports
from stoker.engine.session import Session
from stoker.engine.stored_order import InstanceGroup, StoredOrder, first_key
from stoker.engine.tree import FACT, Key
from stoker.model.errors import Blocker
from stoker.model.instance import Instance


class KeptRoutes:
    def __init__(self, session: Session, order: StoredOrder, retained: Collection[str]) -> None:
        self._session = session
        self._order = order
        inventory = session.inventory
        self._to_delete = {
            uid: instance for uid, instance in order.instances.items() if uid not in retained
        }
        self._ids_to_delete = {
            id
            for instance in self._to_delete.values()
            for id in (instance.physical_id, *(intent.id for intent in instance.intents.values()))
            if id
        }
        self.served: dict[str, list[Instance]] = {}
        """By the uid of a connector, the instances to delete that it connects."""
        for uid, instance in self._to_delete.items():
            if instance.is_scope or not instance.physical_id:
                continue
            peer = inventory.peer(instance)
            ids = inventory.type_of(instance).connects(peer.reference, peer.properties, inventory)
            holders = (owner for id in dict.fromkeys(ids) for owner in inventory.owners_of(id))
            if served := [instance for instance in holders if instance.uid in self._to_delete]:
                self.served[uid] = served

    def add_order(self, creation: Graph[Key]) -> None:
        """Add edges, so that a connector is deleted after its subnets' dependants.

        The edges pass through barriers, as many connectors may wait for the same many dependants.
        """
        barriers: dict[InstanceGroup, tuple[list[InstanceGroup], list[InstanceGroup]]] = {}
        for connectors, dependants in self._waits():
            # The larger group has a barrier, and the smaller group is added to the other side.
            if len(connectors.instances) > len(dependants.instances):
                barriers.setdefault(connectors, ([connectors], []))[1].append(dependants)
            else:
                barriers.setdefault(dependants, ([], [dependants]))[0].append(connectors)
        edges = []
        for number, (waiting, awaited) in enumerate(barriers.values()):
            barrier = (FACT, f"connectors {number}")
            for connector in _members(waiting):
                creation.link(barrier, first_key(connector), "")
            edges += [
                Edge(first_key(dependant), barrier, "", divisible=True)
                for dependant in _members(awaited)
                if dependant.uid not in self.served
            ]
        creation.link_where_possible(edges)

    def _waits(self) -> Iterator[tuple[InstanceGroup, InstanceGroup]]:
        """Pairs of connectors of the same subnets, and dependants of one of those subnets."""
        by_subnets: dict[tuple[Instance, ...], InstanceGroup] = defaultdict(InstanceGroup)
        for uid, served in self.served.items():
            by_subnets[tuple(served)].instances[uid] = self._to_delete[uid]
        port_makers = [
            instance
            for instance in self._to_delete.values()
            if self._session.inventory.type_of(instance).makes_unrecorded_ports
        ]
        group_of = cache(lambda members: InstanceGroup({each.uid: each for each in members}))
        for subnets, connectors in by_subnets.items():
            groups: list[InstanceGroup] = []
            for subnet in subnets:
                groups += self._order.dependant_groups.get(subnet.uid, ())
                if hiding := tuple(other for other in port_makers if may_hide_ports(other, subnet)):
                    groups.append(group_of(hiding))
            yield from ((connectors, dependants) for dependants in dict.fromkeys(groups))

    async def blockers_of(self, instance: Instance) -> list[Blocker]:
        """The instance's blockers that this deletion will not remove."""
        blockers = await self._foreign_blockers(instance)
        if blockers and await remove_orphans(self._session):
            return await self._foreign_blockers(instance)
        return blockers

    async def _foreign_blockers(self, instance: Instance) -> list[Blocker]:
        return [
            blocker
            for blocker in await live_blockers(self._session, instance)
            if blocker.id not in self._ids_to_delete
        ]


def _members(groups: Iterable[InstanceGroup]) -> Iterator[Instance]:
    return (instance for group in groups for instance in group.instances.values())
