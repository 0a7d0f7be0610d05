"""From what was chosen to what goes: followers join, the spared stay, and blockers hold.

All of it is worked out before any request, so the cloud is never asked for what it would refuse.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from stoker.engine.graph import Edge, Graph
from stoker.model.errors import Blocker
from stoker.sweep.graph import DependencyGraph
from stoker.sweep.kinds import KINDS, LOCK, Item

NAMED = "named with --remove-blocker"


@dataclass(frozen=True, slots=True)
class Obstacle:
    reason: str = ""
    blockers: tuple[Blocker, ...] = ()


@dataclass(slots=True)
class DeletionPlan:
    web: DependencyGraph
    chosen: Mapping[Item, str]
    why: dict[Item, str]
    """For all that was chosen or follows, whatever becomes of it."""
    order: Graph[Item] = field(default_factory=Graph)
    """What can go now, each with what it waits for."""
    spared: dict[Item, str] = field(default_factory=dict)
    stuck: dict[Item, Obstacle] = field(default_factory=dict)


def decide(
    web: DependencyGraph,
    chosen: Mapping[Item, str],
    spare: Callable[[Item], str | None],
    obstacle: Callable[[Item], Obstacle | None],
    kept: Mapping[Item, str],
) -> DeletionPlan:
    """`spare` says why an item is to stay, and `obstacle` why it cannot go even once it is free.

    What is `kept` keeps all that it needs, whether or not it was chosen itself.
    """
    wanted = web.with_followers(chosen)
    seeds = {item: reason for item in wanted if (reason := spare(item))} | dict(kept)
    spared = _with_all_they_need(web, seeds)
    going = web.with_followers(chosen, without=spared)
    while True:
        stuck = _stuck(web, going, obstacle)
        # What only follows an object that has to stay, stays too, and may then be in the way.
        free = web.with_followers(chosen, without={*spared, *stuck})
        if len(free) + len(stuck) == len(going):
            break
        going = {item: why for item, why in going.items() if item in free or item in stuck}
    shown = {
        item: spared[item]
        for item in wanted
        if item in seeds or (item in chosen and item in spared)
    }
    return DeletionPlan(web, chosen, wanted | free, _order(web, free), shown, stuck)


def named_blockers(
    web: DependencyGraph, targets: Iterable[Item], ids: Collection[str]
) -> dict[Item, str]:
    """The holders of these targets that have one of the IDs, and the links that tie those down."""
    found: dict[Item, str] = {}
    pending = list(targets)
    seen = set(pending)
    while pending:
        target = pending.pop()
        is_named = target in found or web.makers.get(target) in found
        for holder in web.holders[target]:
            ends_anyway = holder.is_link and web.makers.get(holder) in seen and not is_named
            if holder in seen or ends_anyway:
                continue
            if holder.as_blocker().id in ids:
                found[holder] = NAMED
            elif (
                is_named
                and holder.kind != LOCK
                and (holder.is_link or holder in web.followers[target])
            ):
                found[holder] = f"holds {target}"
            else:
                continue
            fresh = web.with_followers({holder: ""}).keys() - seen
            seen |= fresh
            pending += [holder, *(fresh - {holder})]
    return found


def steps_of(order: Graph[Item]) -> dict[Item, int]:
    """Each item's distance from the start, from 1."""
    steps: dict[Item, int] = {}
    for item in order.in_order():
        steps[item] = 1 + max((steps[each] for each in order.needs[item]), default=0)
    return steps


def _with_all_they_need(web: DependencyGraph, seeds: Mapping[Item, str]) -> dict[Item, str]:
    spared = dict(seeds)
    for seed in seeds:
        pending = [seed]
        while pending:
            item = pending.pop()
            for needed in (*web.held[item], *web.wards[item]):
                if needed not in spared:
                    spared[needed] = f"{seed} needs it, and stays"
                    pending.append(needed)
    return spared


def _stuck(
    web: DependencyGraph, going: Collection[Item], obstacle: Callable[[Item], Obstacle | None]
) -> dict[Item, Obstacle]:
    stuck = {}
    for item in going:
        if item.is_link and web.makers.get(item) in going:
            continue  # It shares its maker's fate.
        holders = (each.as_blocker() for each in web.holders[item] if each not in going)
        if blockers := tuple(dict.fromkeys(holders)):
            stuck[item] = Obstacle(blockers=blockers)
        elif found := obstacle(item) or _unknown_use(web, item):
            stuck[item] = found
    for root in list(stuck):
        pending = [root]
        while pending:
            item = pending.pop()
            made = (each for each in web.followers[item] if web.makers.get(each) is item)
            for held in (*web.held[item], *made):
                if held in going and held not in stuck:
                    stuck[held] = Obstacle(f"it waits for {root}")
                    pending.append(held)
    return stuck


def _unknown_use(web: DependencyGraph, item: Item) -> Obstacle | None:
    for kind in KINDS[item.kind].held_by if item.kind in KINDS else ():
        if kind in web.survey.unread:
            return Obstacle(f"a {kind} may need it, and those could not be listed")
    return None


def _order(web: DependencyGraph, free: Collection[Item]) -> Graph[Item]:
    def ends_unasked(item: Item) -> bool:
        return item.is_link and web.makers.get(item) in free

    def before(item: Item) -> Iterator[Item]:
        for each in (*web.holders[item], web.makers.get(item), *web.sooner[item]):
            if each and each in free:
                yield web.makers[each] if ends_unasked(each) else each

    order: Graph[Item] = Graph()
    for item in free:
        if not ends_unasked(item):
            order.add(item)
    order.link_where_possible([Edge(i, each, "") for i in order.needs for each in before(i)])
    return order
