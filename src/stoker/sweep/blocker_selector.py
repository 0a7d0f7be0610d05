"""Selects the blockers of a stack that the user has named, so that a sweep removes them."""

from collections.abc import Collection, Sequence

from stoker.model.errors import Blocker
from stoker.sweep.deleters import UNLISTED
from stoker.sweep.deletion_plan import NAMED, named_blockers
from stoker.sweep.graph import DependencyGraph
from stoker.sweep.kinds import KINDS, Item
from stoker.sweep.owners import OwningStack
from stoker.sweep.selectors import Selector

# The services whose objects can block the deletion of each service's objects.
_DEVICES = ("compute", "application-container")
_HOLDER_SERVICES = {
    "network": (*_DEVICES, "load-balancer", "shared-file-system"),
    "block-storage": _DEVICES,
}


class BlockerSelector(Selector):
    """Selects as little as possible: a link is removed, but the objects that it joins are kept."""

    def __init__(
        self, blockers: Sequence[Blocker], stack: OwningStack, services: Collection[str]
    ) -> None:
        """`services` are the service types of the stack's blocked objects."""
        self._blockers = blockers
        self.removable_ids: set[str] = set()
        """The IDs of the blockers that a sweep can remove."""
        self.deleting_stack_id = stack.id
        self._own_ids = stack.ids
        self._services = {
            *services,
            *(n for service in services for n in _HOLDER_SERVICES.get(service, ())),
        }

    def kinds(self) -> list[str]:
        wanted = self._services - {"object-store"}
        return [name for name, kind in KINDS.items() if kind.collection.service in wanted]

    def select(self, graph: DependencyGraph) -> dict[Item, str]:
        inventory = graph.inventory
        own = [
            item for item in inventory.everything() if any(id in self._own_ids for id in item.ids)
        ]
        # A lock has the ID of its server, but is not part of the stack.
        own = [item for item in own if not item.is_link]
        selected = named_blockers(graph, own, {blocker.id for blocker in self._blockers})
        for blocker in self._blockers:
            if blocker.kind in UNLISTED:
                item = Item(
                    blocker.kind, blocker.id, blocker.name, inventory.project, presented_as=blocker
                )
                selected[inventory.add(item)] = NAMED
        self.removable_ids |= {item.as_blocker().id for item in selected}
        self.removable_ids |= {id for item in graph.with_dependents(selected) for id in item.ids}
        return selected
