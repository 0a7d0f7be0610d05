"""Orders the resources of a scope that the plan could not see into, such as a group whose size
came from another resource. The stack is sketched again, and the walk takes in what is new."""

from collections.abc import Callable

from stoker.engine.graph import Edge, Graph
from stoker.engine.identity import is_under
from stoker.engine.tree import FACT, Key
from stoker.engine.walker import Walker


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
