"""Turns the engine's graph into links between resources, without its barriers and scope exits."""

from collections.abc import Callable, Container, Iterator
from functools import cache

from stoker.engine.graph import Graph
from stoker.engine.tree import FACT, START, Key
from stoker.model.plan import Link
from stoker.model.scrub import scrub


def links_in(
    graph: Graph[Key],
    path_of: Callable[[Key], str],
    written: Container[tuple[str, str]],
    secrets: set[str],
) -> list[Link]:
    """`written` holds the pairs of paths whose order the template states."""
    safe = cache(lambda reason: scrub(reason, secrets))
    links: dict[tuple[str, str], Link] = {}
    for key, needed, reason in _edges(graph):
        pair = path_of(key), path_of(needed)
        if pair[0] != pair[1] and pair not in links:
            inferred = pair not in written
            links[pair] = Link(*pair, safe(reason) if inferred else reason, inferred)
    return list(links.values())


def _edges(graph: Graph[Key]) -> Iterator[tuple[Key, Key, str]]:
    """An edge with no reason only joins a scope to its members. Direct edges come first."""
    edges = [
        (key, needed, reason)
        for key, needs in graph.needs.items()
        for needed, reason in needs.items()
        if key[0] == START and reason
    ]
    yield from (edge for edge in edges if edge[1][0] != FACT)
    for key, needed, reason in edges:
        if needed[0] == FACT:
            yield from ((key, provider, reason) for provider in graph.needs[needed])
