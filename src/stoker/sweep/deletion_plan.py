"""Adds dependent objects to the selection, removes the kept ones, and marks the blocked ones.

The plan is made before any request, so the cloud gets no request that it would refuse.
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
    graph: DependencyGraph
    selected: Mapping[Item, str]
    why: dict[Item, str]
    """The reason for each selected or dependent item, also if the item is kept or blocked."""
    order: Graph[Item] = field(default_factory=Graph)
    """The items that can be deleted now, each with the items to delete before it."""
    kept: dict[Item, str] = field(default_factory=dict)
    blocked: dict[Item, Obstacle] = field(default_factory=dict)


def plan_deletion(
    graph: DependencyGraph,
    selected: Mapping[Item, str],
    keep_reason: Callable[[Item], str | None],
    obstacle: Callable[[Item], Obstacle | None],
    must_keep: Mapping[Item, str],
) -> DeletionPlan:
    """`keep_reason` says why an item is kept. `obstacle` says why an unused item cannot be deleted.

    The items in `must_keep` are kept with their dependencies, whether or not they are selected.
    """
    candidates = graph.with_dependents(selected)
    seeds = {item: reason for item in candidates if (reason := keep_reason(item))} | dict(must_keep)
    kept = _with_dependencies(graph, seeds)
    to_delete = graph.with_dependents(selected, without=kept)
    while True:
        blocked = _blocked_items(graph, to_delete, obstacle)
        # The unselected dependents of a blocked item stay too, and may then block other items.
        deletable = graph.with_dependents(selected, without={*kept, *blocked})
        if len(deletable) + len(blocked) == len(to_delete):
            break
        to_delete = {
            item: why for item, why in to_delete.items() if item in deletable or item in blocked
        }
    shown = {
        item: kept[item]
        for item in candidates
        if item in seeds or (item in selected and item in kept)
    }
    return DeletionPlan(
        graph, selected, candidates | deletable, _order(graph, deletable), shown, blocked
    )


def named_blockers(
    graph: DependencyGraph, targets: Iterable[Item], ids: Collection[str]
) -> dict[Item, str]:
    """The holders of `targets` that have one of the IDs, and the links that block those holders."""
    named: dict[Item, str] = {}
    pending = list(targets)
    seen = set(pending)
    while pending:
        target = pending.pop()
        is_named = target in named or graph.parents.get(target) in named
        for holder in graph.holders[target]:
            ends_anyway = holder.is_link and graph.parents.get(holder) in seen and not is_named
            if holder in seen or ends_anyway:
                continue
            if holder.as_blocker().id in ids:
                named[holder] = NAMED
            elif (
                is_named
                and holder.kind != LOCK
                and (holder.is_link or holder in graph.dependents[target])
            ):
                named[holder] = f"holds {target}"
            else:
                continue
            new_items = graph.with_dependents({holder: ""}).keys() - seen
            seen |= new_items
            pending += [holder, *(new_items - {holder})]
    return named


def steps_of(order: Graph[Item]) -> dict[Item, int]:
    """The step in which each item is deleted, counted from 1."""
    steps: dict[Item, int] = {}
    for item in order.in_order():
        steps[item] = 1 + max((steps[earlier] for earlier in order.needs[item]), default=0)
    return steps


def _with_dependencies(graph: DependencyGraph, seeds: Mapping[Item, str]) -> dict[Item, str]:
    kept = dict(seeds)
    for seed in seeds:
        pending = [seed]
        while pending:
            item = pending.pop()
            for needed in (*graph.held[item], *graph.kept_with[item]):
                if needed not in kept:
                    kept[needed] = f"{seed} needs it, and stays"
                    pending.append(needed)
    return kept


def _blocked_items(
    graph: DependencyGraph, to_delete: Collection[Item], obstacle: Callable[[Item], Obstacle | None]
) -> dict[Item, Obstacle]:
    blocked = {}
    for item in to_delete:
        if item.is_link and graph.parents.get(item) in to_delete:
            continue  # The link is removed with its parent, or stays with it.
        holders = (holder.as_blocker() for holder in graph.holders[item] if holder not in to_delete)
        if blockers := tuple(dict.fromkeys(holders)):
            blocked[item] = Obstacle(blockers=blockers)
        elif cause := obstacle(item) or _unknown_holders(graph, item):
            blocked[item] = cause
    for root in list(blocked):
        pending = [root]
        while pending:
            item = pending.pop()
            children = (
                dependent
                for dependent in graph.dependents[item]
                if graph.parents.get(dependent) is item
            )
            for held in (*graph.held[item], *children):
                if held in to_delete and held not in blocked:
                    blocked[held] = Obstacle(f"it waits for {root}")
                    pending.append(held)
    return blocked


def _unknown_holders(graph: DependencyGraph, item: Item) -> Obstacle | None:
    for kind in KINDS[item.kind].held_by if item.kind in KINDS else ():
        if kind in graph.inventory.unread:
            return Obstacle(f"a {kind} may need it, and those could not be listed")
    return None


def _order(graph: DependencyGraph, deletable: Collection[Item]) -> Graph[Item]:
    def ends_with_parent(item: Item) -> bool:
        return item.is_link and graph.parents.get(item) in deletable

    def before(item: Item) -> Iterator[Item]:
        for earlier in (*graph.holders[item], graph.parents.get(item), *graph.predecessors[item]):
            if earlier and earlier in deletable:
                yield graph.parents[earlier] if ends_with_parent(earlier) else earlier

    order: Graph[Item] = Graph()
    for item in deletable:
        if not ends_with_parent(item):
            order.add(item)
    order.link_where_possible([Edge(i, earlier, "") for i in order.needs for earlier in before(i)])
    return order
