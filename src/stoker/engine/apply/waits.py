"""Records why each resource's work started when it did. A report's timeline shows the reasons."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

from stoker.engine.identity import ancestors
from stoker.engine.tree import END, START, Key
from stoker.engine.walker import Walker
from stoker.model.values import Value


def note_waits(
    spans: Sequence[dict[str, Value]],
    walker: Walker[Key],
    workers: Mapping[Key, str],
    path_of: Callable[[Key], str],
    pauses: Mapping[Key, tuple[float, float]],
) -> None:
    """Add to each timeline span the last work that it waited for. This gives the critical path.

    `workers` has the path of each vertex that does a resource's work. `pauses` has the start and
    end of each barrier's pause.
    """
    first = {span["resource"]: span for span in reversed(spans)}
    worked = {key: first[path] for key, path in workers.items() if path in first}
    for key, span in worked.items():
        chain = [key]
        while needed := walker.released_by.get(chain[-1]):
            chain.append(needed)
            if needed in worked:
                paths = [path_of(step) if step[0] in (START, END) else "" for step in chain]
                span |= _explain(walker, chain, paths)
                break
        if paused := [pauses[step] for step in reversed(chain) if step in pauses]:
            span["pauses"] = paused


def _explain(walker: Walker[Key], chain: Sequence[Key], paths: Sequence[str]) -> dict[str, Value]:
    """Only the two ends of the chain did any work, so its last edge with a reason caused the wait.

    The edges inside a nested stack do not count, if the wait was for that whole stack.
    """
    after = paths[-1]
    around = set(ancestors(after)) - {""}
    end = next((n for n, path in enumerate(paths) if path in around), len(chain) - 1)
    found = {"after": after, "whole": paths[end] if paths[end] != after else ""}
    for path, (key, needed) in zip(paths, pairwise(chain[: end + 1]), strict=False):
        if reason := walker.graph.needs[key].get(needed):
            found |= {"why": reason, "via": path if path != paths[0] else ""}
    return {name: text for name, text in found.items() if text}
