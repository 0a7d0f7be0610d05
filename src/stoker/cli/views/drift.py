"""Formats the differences between a stack and the cloud."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from stoker.cli.terminal import Line
from stoker.cli.views.text import column_width, name_list, padded
from stoker.cli.views.values import change_lines
from stoker.model.plan import Drift, Plan
from stoker.model.values import Value

_STATES = {
    "changed": ("~", "changed", "warn"),
    "missing": ("-", "missing from the cloud", "bad"),
    "broken": ("!", "in an error state", "bad"),
}


def drift_json(drift: Drift) -> dict[str, Value]:
    return {
        "resource": drift.resource,
        "type": drift.type,
        "physical_id": drift.physical_id,
        "state": drift.state,
        "properties": [
            {"name": each.name, "expected": each.before, "actual": each.after}
            for each in drift.properties
        ],
        "obstacles": drift.obstacles,
    }


def drift_lines(drifts: Sequence[Drift]) -> Iterator[Line]:
    columns = column_width([each.resource for each in drifts])
    types = column_width([each.type for each in drifts])
    for drift in drifts:
        sign, words, style = _STATES[drift.state]
        name = padded((drift.resource, "strong"), columns)
        yield ["  ", (sign, style), " ", *name, *padded((drift.type, "dim"), types), (words, style)]
        for each in drift.properties:
            yield from change_lines(each.name, each.before, each.after)
        for obstacle in drift.obstacles:
            yield ["      ", (obstacle, "warn")]


def refresh_json(plan: Plan) -> dict[str, Value]:
    return {
        "drift": [{**drift_json(drift), "overwritten": drift.overwritten} for drift in plan.drift],
        "unread": plan.unread,
        "refresh_skipped": plan.refresh_skipped,
    }


def refresh_lines(plan: Plan) -> Iterator[Line]:
    """The part of a plan about the cloud: hand changes, and whatever was not read.

    Missing and broken objects are left out, because they appear among the changes.
    """
    if plan.refresh_skipped:
        yield [("The cloud was not read", "warning"), " (--no-refresh). The plan trusts the state."]
        yield []
    if plan.unread:
        yield [("Not read from the cloud", "warning"), f": {name_list(plan.unread)}."]
        yield []
    headings = {
        False: "Changed by hand, and left alone without --repair",
        True: "Changed by hand, and overwritten by this plan",
    }
    for overwritten, heading in headings.items():
        parts = [_part(drift, overwritten=overwritten) for drift in plan.drift]
        if drifts := [part for part in parts if part.properties]:
            yield [(heading, "strong"), " (the stack → the cloud):"]
            yield from drift_lines(drifts)
            yield []


def _part(drift: Drift, *, overwritten: bool) -> Drift:
    chosen = [each for each in drift.properties if (each.name in drift.overwritten) == overwritten]
    return replace(drift, properties=chosen, obstacles=[] if overwritten else drift.obstacles)
