"""Formats the differences between a stack and the cloud."""

from collections.abc import Iterator, Sequence

from stoker.cli.terminal import Line
from stoker.cli.views.text import column_width, padded
from stoker.cli.views.values import change_lines
from stoker.model.values import Value
from stoker.stacks import Drift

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
