"""A directed graph that stays acyclic, and in which every edge keeps its reason."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

N = TypeVar("N", bound=Hashable)


class Edge(NamedTuple, Generic[N]):
    node: N
    needs: N
    reason: str
    divisible: bool = False
    """`needs` is a barrier. If this edge closes a cycle, link to the barrier's needs one by one."""


class Graph(Generic[N]):
    def __init__(self) -> None:
        self.needs: dict[N, dict[N, str]] = {}

    def __contains__(self, node: N) -> bool:
        return node in self.needs

    def add(self, node: N) -> None:
        self.needs.setdefault(node, {})

    def link(self, node: N, needs: N, reason: str) -> None:
        """Add an edge that is known not to close a cycle."""
        self.add(needs)
        self.needs.setdefault(node, {}).setdefault(needs, reason)

    def unlink(self, node: N, needs: N) -> None:
        self.needs[node].pop(needs, None)

    def link_where_possible(self, edges: Iterable[Edge[N]]) -> list[Edge[N]]:
        """Add edges, earlier ones first, and return the edges that would have closed a cycle.

        All edges are added at once, and only those inside a cycle are then tried one by one. So the
        usual case, with no cycle, takes linear time.
        """
        added = []
        for edge in edges:
            if edge.node != edge.needs and edge.needs not in self.needs.get(edge.node, ()):
                self.link(edge.node, edge.needs, edge.reason)
                added.append(edge)
        if not added:
            return []
        component = self._components()
        suspects = [edge for edge in added if component[edge.node] == component[edge.needs]]
        for edge in suspects:
            self.unlink(edge.node, edge.needs)
        dropped = []
        for edge in suspects:
            if self._try(edge, component):
                continue
            parts = self.needs[edge.needs] if edge.divisible else [edge.needs]
            pieces = [Edge(edge.node, part, edge.reason) for part in parts if part != edge.node]
            dropped += [piece for piece in pieces if not self._try(piece, component)]
        return dropped

    def closure(self, nodes: Iterable[N]) -> set[N]:
        """These nodes, and the nodes that they need, directly or not."""
        seen = set(nodes)
        pending = list(seen)
        while pending:
            fresh = self.needs[pending.pop()].keys() - seen
            seen |= fresh
            pending += fresh
        return seen

    def reversed(self) -> "Graph[N]":
        result: Graph[N] = Graph()
        for node, needs in self.needs.items():
            result.add(node)
            for needed, reason in needs.items():
                result.link(needed, node, reason)
        return result

    def in_order(self) -> list[N]:
        """The nodes in topological order: each comes after the nodes that it needs."""
        return list(self._components())

    def _try(self, edge: Edge[N], component: dict[N, int]) -> bool:
        seen, pending = {edge.needs}, [edge.needs]
        while pending:
            for needed in self.needs[pending.pop()]:
                if needed == edge.node:
                    return False
                if needed not in seen and component[needed] == component[edge.node]:
                    seen.add(needed)
                    pending.append(needed)
        self.link(edge.node, edge.needs, edge.reason)
        return True

    def _components(self) -> dict[N, int]:
        """Tarjan's strongly connected components, without recursion. Needs come first."""
        index: dict[N, int] = {}
        low: dict[N, int] = {}
        component: dict[N, int] = {}
        open_nodes: list[N] = []
        trail: list[tuple[N, Iterator[N]]] = []

        def enter(node: N) -> None:
            index[node] = low[node] = len(index)
            open_nodes.append(node)
            trail.append((node, iter(self.needs[node])))

        for root in self.needs:
            if root not in index:
                enter(root)
            while trail:
                node, remaining = trail[-1]
                for needed in remaining:
                    if needed not in index:
                        enter(needed)
                        break
                    if needed not in component:
                        low[node] = min(low[node], index[needed])
                else:
                    trail.pop()
                    if trail:
                        parent = trail[-1][0]
                        low[parent] = min(low[parent], low[node])
                    while low[node] == index[node] and node not in component:
                        component[open_nodes.pop()] = index[node]
        return component
