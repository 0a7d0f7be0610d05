"""Why one resource waits for another."""

from collections import defaultdict, deque
from difflib import get_close_matches

from stoker.model.errors import NotFound
from stoker.model.plan import Link
from stoker.model.report_data import ReportData

_Moment = tuple[str, bool]
"""A path, and whether it is that resource's completion and not its start."""


def wait_chain(picture: ReportData, waiter: str, awaited: str) -> list[Link]:
    """The shortest chain of waits, or none if `waiter` does not wait for `awaited`."""
    paths = [each.path for each in picture.resources]
    for path in (waiter, awaited):
        if path not in paths:
            like = [each for each in paths if each.endswith(f"/{path}")]
            like += get_close_matches(path, paths, n=1)
            hint = f"Did you mean {like[0]}?" if like else "Write a path such as web/2/port."
            raise NotFound(f"{picture.name} has no resource {path!r}.", hint=hint)
    needs = _needs(picture)
    start, goal = (waiter, awaited.startswith(f"{waiter}/")), (awaited, True)
    chains: dict[_Moment, tuple[_Moment, Link | None]] = {start: (start, None)}
    pending = deque([start])
    while pending and goal not in chains:
        moment = pending.popleft()
        for needed, link in needs[moment]:
            if needed not in chains:
                chains[needed] = moment, link
                # A step within one resource adds nothing to the chain's length.
                (pending.append if link else pending.appendleft)(needed)
    links = []
    while goal in chains and goal != start:
        goal, link = chains[goal]
        links += [link] if link else []
    return links[::-1]


def _needs(picture: ReportData) -> dict[_Moment, list[tuple[_Moment, Link | None]]]:
    needs: dict[_Moment, list[tuple[_Moment, Link | None]]] = defaultdict(list)
    for link in picture.links:
        needs[link.resource, False].append(((link.waits_for, True), link))
    for path in (each.path for each in picture.resources):
        needs[path, True].append(((path, False), None))
        if scope := path.rpartition("/")[0]:
            begun = Link(path, scope, "it is in that nested stack, which has to begin first")
            ended = Link(scope, path, "a nested stack is complete only when all in it is")
            needs[path, False].append(((scope, False), begun))
            needs[scope, True].append(((path, True), ended))
    return needs
