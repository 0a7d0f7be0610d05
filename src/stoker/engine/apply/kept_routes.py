"""Keeps a subnet's connectors, such as router interfaces, while the subnet cannot be deleted.

A router interface must be deleted before its subnet. If the subnet's deletion then failed, the
servers on it would lose their route for no reason. So the interface waits for the subnet's other
dependants, and is kept if the cloud still shows a blocker.
"""

from collections.abc import Collection, Iterator

from stoker.engine.apply.orphans import remove_orphans
from stoker.engine.graph import Edge
from stoker.engine.plan.delete_blockers import live_blockers, may_hide_ports
from stoker.engine.session import Session
from stoker.engine.stored_order import StoredOrder, first_key
from stoker.engine.tree import Key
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

    def edges(self) -> Iterator[Edge[Key]]:
        """Edges in creation order, so that a connector is deleted after the subnet's dependants."""
        if not self.served:
            return
        inventory, dependants = self._session.inventory, self._order.dependants()
        port_makers = [
            instance
            for instance in self._to_delete.values()
            if inventory.type_of(instance).makes_unrecorded_ports
        ]
        for uid, served in self.served.items():
            for instance in served:
                hiding = (other for other in port_makers if may_hide_ports(other, instance))
                for other in (*dependants.get(instance.uid, {}).values(), *hiding):
                    if other.uid not in self.served:
                        yield Edge(first_key(other), first_key(self._to_delete[uid]), "")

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
