"""Keeps what connects a subnet for as long as that subnet cannot be deleted.

A router interface has to go before its subnet. If the subnet then stayed, whatever is on it would
be cut off for nothing. So the interface waits for the subnet's other dependants, and stays if the
cloud still shows a blocker then.
"""

from collections.abc import Collection, Iterator

from stoker.engine.apply.orphans import remove_strays
from stoker.engine.graph import Edge
from stoker.engine.plan.delete_blockers import live_blockers, may_hide_ports
from stoker.engine.session import Session
from stoker.engine.stored_order import StoredOrder, first
from stoker.engine.tree import Key
from stoker.model.errors import Blocker
from stoker.model.instance import Instance


class KeptRoutes:
    def __init__(self, session: Session, order: StoredOrder, retained: Collection[str]) -> None:
        self._session = session
        self._order = order
        inventory = session.inventory
        self._going = {uid: e for uid, e in order.instances.items() if uid not in retained}
        self._going_ids = {
            id
            for each in self._going.values()
            for id in (each.physical_id, *(intent.id for intent in each.intents.values()))
            if id
        }
        self.served: dict[str, list[Instance]] = {}
        """By the uid of a connector, the instances to delete that it connects."""
        for uid, instance in self._going.items():
            if instance.is_scope or not instance.physical_id:
                continue
            peer = inventory.peer(instance)
            ids = inventory.type_of(instance).connects(peer.reference, peer.properties, inventory)
            holders = (each for id in dict.fromkeys(ids) for each in inventory.owners_of(id))
            if served := [each for each in holders if each.uid in self._going]:
                self.served[uid] = served

    def edges(self) -> Iterator[Edge[Key]]:
        """In the direction of creation, so that a connector is deleted after the dependants."""
        if not self.served:
            return
        inventory, dependants = self._session.inventory, self._order.dependants()
        hiders = [e for e in self._going.values() if inventory.type_of(e).makes_unrecorded_ports]
        for uid, served in self.served.items():
            for instance in served:
                hiding = (each for each in hiders if may_hide_ports(each, instance))
                for each in (*dependants.get(instance.uid, {}).values(), *hiding):
                    if each.uid not in self.served:
                        yield Edge(first(each), first(self._going[uid]), "")

    async def blockers_of(self, instance: Instance) -> list[Blocker]:
        """Those that this deletion will not clear."""
        blockers = await self._foreign_blockers(instance)
        if blockers and await remove_strays(self._session):
            return await self._foreign_blockers(instance)
        return blockers

    async def _foreign_blockers(self, instance: Instance) -> list[Blocker]:
        return [
            each
            for each in await live_blockers(self._session, instance)
            if each.id not in self._going_ids
        ]
