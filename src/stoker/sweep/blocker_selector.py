"""Selects the blockers of a stack that the user has named, so that a sweep removes them."""

from collections.abc import Collection, Sequence

from stoker.model.errors import Blocker
from stoker.sweep.deleters import UNLISTED
from stoker.sweep.deletion_plan import NAMED, named_blockers
from stoker.sweep.graph import DependencyGraph
from stoker.sweep.kinds import KINDS, Item
from stoker.sweep.owners import Owner
from stoker.sweep.selectors import Selector

# The services whose objects can hold those of each service.
_DEVICES = ("compute", "application-container")
_NEIGHBOURS = {
    "network": (*_DEVICES, "load-balancer", "shared-file-system"),
    "block-storage": _DEVICES,
}


class BlockerSelector(Selector):
    """Takes the least that clears the way: a link is undone, and its ends are left."""

    def __init__(
        self, blockers: Sequence[Blocker], stack: Owner, services: Collection[str]
    ) -> None:
        """`services` are those of the stack's objects that are blocked."""
        self._blockers = blockers
        self.found: set[str] = set()
        """The IDs of the blockers that it has a way to remove."""
        self.acts_for = stack.id
        self._own_ids = stack.ids
        self._services = {*services, *(n for each in services for n in _NEIGHBOURS.get(each, ()))}

    def kinds(self) -> list[str]:
        wanted = self._services - {"object-store"}
        return [name for name, kind in KINDS.items() if kind.collection.service in wanted]

    def choose(self, web: DependencyGraph) -> dict[Item, str]:
        survey = web.survey
        own = [e for e in survey.everything() if any(id in self._own_ids for id in e.ids)]
        # A lock has the ID of its own server, but is no part of the stack.
        own = [each for each in own if not each.is_link]
        chosen = named_blockers(web, own, {each.id for each in self._blockers})
        for each in self._blockers:
            if each.kind in UNLISTED:
                item = Item(each.kind, each.id, each.name, survey.project, presented_as=each)
                chosen[survey.add(item)] = NAMED
        self.found |= {item.as_blocker().id for item in chosen}
        self.found |= {id for item in web.with_followers(chosen) for id in item.ids}
        return chosen
