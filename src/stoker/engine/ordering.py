"""Infers order from the facts that resources need and provide.

Each fact is one barrier vertex between its providers and its consumers, so the number of edges
stays linear. The same rules order creation and, reversed, deletion.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from stoker.engine.graph import Edge, Graph
from stoker.engine.identity import is_under
from stoker.engine.tree import FACT, Key
from stoker.engine.walker import Walker
from stoker.model.facts import Fact, Need, Peer, Peers
from stoker.model.resource import ResourceType
from stoker.model.values import Unknown

_ANYTHING = "*"
_UNKNOWABLE = "?"


@dataclass(frozen=True, slots=True)
class Party:
    key: Key
    type: ResourceType
    peer: Peer
    external: bool = False


def is_identity(subject: Hashable) -> bool:
    return subject is not None and (not isinstance(subject, Unknown) or subject.is_reference)


class Facts:
    def __init__(self, parties: Sequence[Party], peers: Peers) -> None:
        self.providers: dict[Key, dict[Key, None]] = defaultdict(dict)
        self.needs: list[tuple[Key, Need]] = []
        for party in parties:
            if party.external:
                continue
            peer = party.peer
            for fact in party.type.provides(peer.reference, peer.properties, peers):
                self.providers[_barrier(fact.kind, _ANYTHING)][party.key] = None
                self.providers[_barrier(fact.kind, _subject(fact))][party.key] = None
            self.needs += [(party.key, need) for need in party.type.needs(peer.properties, peers)]

    def barriers(self, need: Need) -> Iterable[Key]:
        """Match on identity first. What cannot be known may match."""
        fact = need.fact
        subjects = [_subject(fact), _UNKNOWABLE] if is_identity(fact.subject) else [_ANYTHING]
        barriers = (_barrier(fact.kind, subject) for subject in subjects)
        return [barrier for barrier in barriers if barrier in self.providers]

    def order(self, graph: Graph[Key], *, enforced: bool) -> list[Edge[Key]]:
        """Add the edges of one rank, and return those dropped because they close a cycle."""
        edges = [
            Edge(key, barrier, need.reason, divisible=True)
            for key, need in self.needs
            if need.enforced == enforced
            for barrier in self.barriers(need)
        ]
        for edge in edges:
            if edge.needs not in graph:
                for provider in self.providers[edge.needs]:
                    graph.link(edge.needs, provider, "")
        # In a cycle the edge that comes first wins, and that must not depend on the file's order.
        return graph.link_where_possible(sorted(edges))


def take_in(
    walker: Walker[Key], sketched: Graph[Key], scope: str, wanted: Callable[[Key], bool]
) -> list[Key]:
    """Add the scope's vertices and every inferred edge that is not too late. Returns the former."""

    def renamed(key: Key) -> Key:
        """A barrier of the same name may have been passed already."""
        return (FACT, f"{key[1]} for {scope}") if key[0] == FACT else key

    inside = {key: None for key in sketched.needs if key[0] != FACT and is_under(key[1], scope)}

    def is_walked(key: Key) -> bool:
        return key[0] == FACT or key in walker.graph or (key in inside and wanted(key))

    firm, inferred = [], []
    for key, needs in sketched.needs.items():
        if walker.has_started(key) and key[0] != FACT:
            continue
        for needed, reason in needs.items():
            if not (is_walked(key) and is_walked(needed)):
                continue
            if needed[0] == FACT:
                inferred.append(Edge(key, renamed(needed), reason, divisible=True))
            elif key[0] == FACT or key in inside:
                firm.append(Edge(renamed(key), needed, reason))
    walker.graph.link_where_possible([*firm, *inferred])
    walker.admit(walker.unstarted)
    return list(inside)


def _subject(fact: Fact) -> str:
    return repr(fact.subject) if is_identity(fact.subject) else _UNKNOWABLE


def _barrier(kind: str, subject: str) -> Key:
    return FACT, f"{kind} {subject}"
