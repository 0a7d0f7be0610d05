"""The relations between listed objects that decide whether and when each can be deleted."""

from collections import defaultdict
from collections.abc import Container, Mapping

from stoker.sweep.inventory import ProjectInventory
from stoker.sweep.kinds import Item

_Relation = dict[Item, dict[Item, None]]


class DependencyGraph:
    """A method that adds a relation does nothing if given None, which means an unlisted object."""

    def __init__(self, inventory: ProjectInventory) -> None:
        self.inventory = inventory
        self.holders: _Relation = defaultdict(dict)
        """For each item, the items that block its deletion. `held` is the reverse."""
        self.held: _Relation = defaultdict(dict)
        self.predecessors: _Relation = defaultdict(dict)
        """For each item, the items to delete first, if they are deleted at all."""
        self.dependents: _Relation = defaultdict(dict)
        """For each item, the items that are deleted with it, selected or not."""
        self.kept_with: _Relation = defaultdict(dict)
        """For each item, the items that are kept with it, besides those in `held`."""
        self.parents: dict[Item, Item] = {}
        """For each item, the object whose deletion also removes the item."""
        self._unlisted: dict[tuple[str, str], Item] = {}

    def get_or_placeholder(self, kind: str, id: str) -> Item:
        """A referenced object. The placeholder for an unlisted one has no project, so it blocks."""
        return self.inventory.get(kind, id) or self._unlisted.setdefault((kind, id), Item(kind, id))

    def is_own(self, item: Item) -> bool:
        return item.project == self.inventory.project

    def holds(self, holder: Item | None, held: Item | None) -> None:
        if holder and held:
            self.holders[held][holder] = self.held[holder][held] = None

    def precedes(self, first: Item | None, then: Item | None) -> None:
        if first and then:
            self.predecessors[then][first] = None

    def uses(self, user: Item | None, used: Item | None) -> None:
        """The cloud allows deleting `used` first, but that would harm `user`."""
        self.precedes(user, used)
        self.protects(user, used)

    def protects(self, protector: Item | None, protected: Item | None) -> None:
        if protector and protected:
            self.kept_with[protector][protected] = None

    def part(self, part: Item | None, whole: Item | None, *, vital: bool = True) -> None:
        """`part` cannot exist without `whole`. If `vital`, keeping `whole` keeps `part`."""
        if part and whole:
            self.holds(part, whole)
            self.dependents[whole][part] = None
            if vital:
                self.protects(whole, part)

    def deleted_with_parent(self, item: Item | None, parent: Item | None) -> None:
        """The service deletes `item` with `parent`, so keeping either keeps both."""
        if item and parent:
            self.removed_with_parent(item, parent)
            self.protects(item, parent)

    def removed_with_parent(self, link: Item, parent: Item, *, vital: bool = True) -> None:
        self.parents[link] = parent
        self.dependents[parent][link] = None
        if vital:
            self.protects(parent, link)

    def with_dependents(
        self, selected: Mapping[Item, str], *, without: Container[Item] = ()
    ) -> dict[Item, str]:
        """Another project's objects are never added."""
        reasons = {item: why for item, why in selected.items() if item not in without}
        pending = list(reasons)
        while pending:
            item = pending.pop()
            for dependent in self.dependents[item]:
                ours = self.is_own(dependent) or dependent.project == item.project
                if ours and dependent not in reasons and dependent not in without:
                    reasons[dependent] = f"goes with {item}"
                    pending.append(dependent)
        return reasons
