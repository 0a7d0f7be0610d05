"""What objects have to do with each other, in the few terms that deciding needs."""

from collections import defaultdict
from collections.abc import Container, Mapping

from stoker.sweep.inventory import ProjectInventory
from stoker.sweep.kinds import Item

_Relation = dict[Item, dict[Item, None]]


class DependencyGraph:
    """Each method takes None for an object that was not listed, and then does nothing."""

    def __init__(self, survey: ProjectInventory) -> None:
        self.survey = survey
        self.holders: _Relation = defaultdict(dict)
        """What has to be gone before each can go."""
        self.held: _Relation = defaultdict(dict)
        self.sooner: _Relation = defaultdict(dict)
        """What goes before each, if it goes at all."""
        self.followers: _Relation = defaultdict(dict)
        """What goes with each, marked or not."""
        self.wards: _Relation = defaultdict(dict)
        """What stays if it is spared, besides what it holds."""
        self.makers: dict[Item, Item] = {}
        """The object whose deletion removes each, with no request of its own."""
        self._unlisted: dict[tuple[str, str], Item] = {}

    def known_or_not(self, kind: str, id: str) -> Item:
        """An object that another refers to. One that was not listed is nobody's, so it holds."""
        return self.survey.get(kind, id) or self._unlisted.setdefault((kind, id), Item(kind, id))

    def is_own(self, item: Item) -> bool:
        return item.project == self.survey.project

    def holds(self, holder: Item | None, held: Item | None) -> None:
        if holder and held:
            self.holders[held][holder] = self.held[holder][held] = None

    def precedes(self, first: Item | None, then: Item | None) -> None:
        if first and then:
            self.sooner[then][first] = None

    def uses(self, user: Item | None, used: Item | None) -> None:
        """The cloud would let `used` go first, but `user` is the worse for it."""
        self.precedes(user, used)
        self.protects(user, used)

    def protects(self, guardian: Item | None, ward: Item | None) -> None:
        if guardian and ward:
            self.wards[guardian][ward] = None

    def part(self, part: Item | None, whole: Item | None, *, vital: bool = True) -> None:
        """It cannot exist without the whole. If it is `vital`, sparing the whole spares it."""
        if part and whole:
            self.holds(part, whole)
            self.followers[whole][part] = None
            if vital:
                self.protects(whole, part)

    def dies_with(self, item: Item | None, maker: Item | None) -> None:
        """The service removes it along with its maker, so that sparing either spares both."""
        if item and maker:
            self.ends_with(item, maker)
            self.protects(item, maker)

    def ends_with(self, link: Item, maker: Item, *, vital: bool = True) -> None:
        self.makers[link] = maker
        self.followers[maker][link] = None
        if vital:
            self.protects(maker, link)

    def with_followers(
        self, chosen: Mapping[Item, str], *, without: Container[Item] = ()
    ) -> dict[Item, str]:
        """Another project's objects follow nothing."""
        found = {item: why for item, why in chosen.items() if item not in without}
        pending = list(found)
        while pending:
            item = pending.pop()
            for follower in self.followers[item]:
                ours = self.is_own(follower) or follower.project == item.project
                if ours and follower not in found and follower not in without:
                    found[follower] = f"goes with {item}"
                    pending.append(follower)
        return found
