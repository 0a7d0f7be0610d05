"""Adds to an operation's timeline what each resource waited for, which gives the critical path."""

from collections.abc import Mapping, Sequence

from stoker.engine.tree import Key
from stoker.engine.walker import Walker
from stoker.model.values import Value


def note_waits(
    spans: Sequence[dict[str, Value]], walker: Walker[Key], paths: Mapping[Key, str]
) -> None:
    """`paths` names the vertices that do a resource's work. Those that had none are passed over."""
    first = {span["resource"]: span for span in reversed(spans)}
    worked = {key: first[path] for key, path in paths.items() if path in first}
    for key, span in worked.items():
        why = ""
        while needed := walker.released_by.get(key):
            why, key = why or walker.graph.needs[key].get(needed, ""), needed
            if key in worked:
                span |= {"after": paths[key], "why": why}
                break
