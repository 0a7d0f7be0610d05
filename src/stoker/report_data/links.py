"""Turns the engine's graph into links between resources, without its barriers and scope exits."""

from collections import defaultdict
from collections.abc import Callable, Container
from functools import cache

from stoker.engine.graph import Graph
from stoker.engine.tree import FACT, START, Key
from stoker.model.plan import Link
from stoker.model.report_data import LinkGroup
from stoker.model.scrub import scrub

_MAX_LINKS_PER_MEMBER = 4


def links_in(
    graph: Graph[Key],
    path_of: Callable[[Key], str],
    written: Container[tuple[str, str]],
    secrets: set[str],
) -> tuple[list[Link], list[LinkGroup]]:
    """`written` holds the pairs of paths whose order the template states.

    A barrier with many resources on both sides becomes one group, so the result stays linear.
    """
    safe = cache(lambda reason: scrub(reason, secrets))
    links: dict[tuple[str, str], Link] = {}

    def add(key: Key, needed: Key, reason: str) -> None:
        pair = path_of(key), path_of(needed)
        if pair[0] != pair[1] and pair not in links:
            inferred = pair not in written
            links[pair] = Link(*pair, safe(reason) if inferred else reason, inferred)

    # An edge with no reason only joins a scope to its members.
    edges = [
        (key, needed, reason)
        for key, needs in graph.needs.items()
        for needed, reason in needs.items()
        if key[0] == START and reason
    ]
    waiting: dict[tuple[Key, str], list[Key]] = defaultdict(list)
    for key, needed, reason in edges:
        if needed[0] == FACT:
            waiting[needed, reason].append(key)
        else:
            add(key, needed, reason)
    groups = {
        (barrier, reason): LinkGroup(
            list(map(path_of, keys)), list(map(path_of, graph.needs[barrier])), safe(reason)
        )
        for (barrier, reason), keys in waiting.items()
        if _is_dense(len(keys), len(graph.needs[barrier]))
    }
    for key, needed, reason in edges:
        if needed[0] == FACT and (needed, reason) not in groups:
            for provider in graph.needs[needed]:
                add(key, provider, reason)
    return list(links.values()), list(groups.values())


def _is_dense(consumers: int, providers: int) -> bool:
    return consumers * providers > _MAX_LINKS_PER_MEMBER * (consumers + providers)
