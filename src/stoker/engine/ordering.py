"""Infers dependency order from the facts that resources need and provide.

Each fact is one barrier vertex between its providers and its consumers, so the number of edges
stays linear. The same rules order creation and, reversed, deletion.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from stoker.engine.graph import Edge, Graph
from stoker.engine.identity import is_under
from stoker.engine.tree import FACT, Key
from stoker.engine.walker import Walker
from stoker.model.facts import Fact, JointFact, Need, Peer, Peers
from stoker.model.resource import ResourceType
from stoker.model.values import Unknown

_ANYTHING = "*"
_UNKNOWABLE = "?"


@dataclass(frozen=True, slots=True)
class Participant:
    """A resource or instance whose facts and needs are used to infer order."""

    key: Key
    type: ResourceType
    peer: Peer
    external: bool = False


def is_identity(subject: Hashable) -> bool:
    """Whether the subject identifies one object: an ID, or a reference to a planned resource."""
    return subject is not None and (not isinstance(subject, Unknown) or subject.is_reference)


class FactIndex:
    """The providers of each fact, and the needs of each participant."""

    def __init__(self, participants: Sequence[Participant], peers: Peers) -> None:
        self.providers: dict[Key, dict[Key, None]] = defaultdict(dict)
        self.needs: list[tuple[Key, Need]] = []
        self._joint_barriers: dict[JointFact, list[Key]] = {}
        for participant in participants:
            if participant.external or participant.type.is_self_contained:
                continue
            peer = participant.peer
            for fact in participant.type.provides(peer.reference, peer.properties, peers):
                self.providers[_barrier(fact.kind, _ANYTHING)][participant.key] = None
                self.providers[_barrier(fact.kind, _subject(fact))][participant.key] = None
            self.needs += [
                (participant.key, need) for need in participant.type.needs(peer.properties, peers)
            ]

    def barriers(self, fact: Fact) -> list[Key]:
        """The barriers that may provide a fact. An unknown subject matches any fact of its kind."""
        if isinstance(fact, JointFact):
            if fact not in self._joint_barriers:
                self._joint_barriers[fact] = self._join(fact)
            return self._joint_barriers[fact]
        subjects = [_subject(fact), _UNKNOWABLE] if is_identity(fact.subject) else [_ANYTHING]
        barriers = (_barrier(fact.kind, subject) for subject in subjects)
        return [barrier for barrier in barriers if barrier in self.providers]

    def order(self, graph: Graph[Key], *, enforced: bool) -> list[Edge[Key]]:
        """Add the enforced or the advisory edges, and return those that would close a cycle."""
        edges = [
            Edge(key, barrier, need.reason, divisible=True)
            for key, need in self.needs
            if need.enforced == enforced
            for barrier in self.barriers(need.fact)
        ]
        for edge in edges:
            if edge.needs not in graph:
                for provider in self.providers[edge.needs]:
                    graph.link(edge.needs, provider, "")
        # In a cycle the edge that comes first wins, and that must not depend on the file's order.
        return graph.link_where_possible(sorted(edges))

    def _join(self, fact: JointFact) -> list[Key]:
        """One barrier for the providers of all the parts. A single part keeps its own barriers."""
        parts = dict.fromkeys(fact.parts())
        barriers = {barrier: None for part in parts for barrier in self.barriers(part)}
        if len(parts) == 1 or not barriers:
            return list(barriers)
        joint = _barrier(fact.kind, repr(fact.subject))
        for barrier in barriers:
            self.providers[joint] |= self.providers[barrier]
        return [joint]


def add_late_scope(
    walker: Walker[Key], replanned: Graph[Key], scope: str, wanted: Callable[[Key], bool]
) -> list[Key]:
    """Add a scope that the plan could not expand to a running walk, and return its vertices.

    An example is a group whose size comes from another resource. `replanned` is the graph of a new
    dry run. Its inferred edges are added too, except for vertices that have already started.
    """

    def renamed(key: Key) -> Key:
        """The walk may already have passed a barrier of the same name."""
        return (FACT, f"{key[1]} for {scope}") if key[0] == FACT else key

    inside = {key: None for key in replanned.needs if key[0] != FACT and is_under(key[1], scope)}

    def is_walked(key: Key) -> bool:
        return key[0] == FACT or key in walker.graph or (key in inside and wanted(key))

    firm, inferred = [], []
    for key, needs in replanned.needs.items():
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
