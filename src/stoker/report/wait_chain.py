"""Explains why one resource waits for another."""

from collections import defaultdict, deque
from difflib import get_close_matches

from stoker.model.errors import NotFound
from stoker.model.plan import Link
from stoker.model.report_data import ReportData

_Vertex = tuple[str, bool]
"""A resource's path, with True for its completion or False for its start."""


def wait_chain(report: ReportData, waiter: str, awaited: str) -> list[Link]:
    """The shortest chain of waits, or none if `waiter` does not wait for `awaited`."""
    paths = [resource.path for resource in report.resources]
    for path in (waiter, awaited):
        if path not in paths:
            similar = [other for other in paths if other.endswith(f"/{path}")]
            similar += get_close_matches(path, paths, n=1)
            hint = f"Did you mean {similar[0]}?" if similar else "Write a path such as web/2/port."
            raise NotFound(f"{report.name} has no resource {path!r}.", hint=hint)
    needs, groups_of = _needs(report), defaultdict(list)
    for number, group in enumerate(report.link_groups):
        for path in group.resources:
            groups_of[path, False].append(number)
    unvisited = dict(enumerate(report.link_groups))
    start, goal = (waiter, awaited.startswith(f"{waiter}/")), (awaited, True)
    chains: dict[_Vertex, tuple[_Vertex, Link | None]] = {start: (start, None)}
    pending = deque([start])
    while pending and goal not in chains:
        vertex = pending.popleft()
        # The first member to be reached has the shortest chain through its group.
        for group in [unvisited.pop(number) for number in groups_of[vertex] if number in unvisited]:
            needs[vertex] += [
                ((path, True), Link(vertex[0], path, group.reason, inferred=True))
                for path in group.waits_for
            ]
        for needed, link in needs[vertex]:
            if needed not in chains:
                chains[needed] = vertex, link
                # A step within one resource adds nothing to the chain's length.
                (pending.append if link else pending.appendleft)(needed)
    links = []
    while goal in chains and goal != start:
        goal, link = chains[goal]
        links += [link] if link else []
    return links[::-1]


def _needs(report: ReportData) -> dict[_Vertex, list[tuple[_Vertex, Link | None]]]:
    needs: dict[_Vertex, list[tuple[_Vertex, Link | None]]] = defaultdict(list)
    for link in report.links:
        needs[link.resource, False].append(((link.waits_for, True), link))
    for path in (resource.path for resource in report.resources):
        needs[path, True].append(((path, False), None))
        if scope := path.rpartition("/")[0]:
            begun = Link(path, scope, "it is in that nested stack, which has to begin first")
            ended = Link(scope, path, "a nested stack is complete only when all in it is")
            needs[path, False].append(((scope, False), begun))
            needs[scope, True].append(((path, True), ended))
    return needs
