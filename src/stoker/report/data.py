"""The JSON that the page's script draws from."""

from collections.abc import Sequence
from dataclasses import asdict

from stoker.model.plan import Change, PropertyChange
from stoker.model.report_data import ReportData, RunTimeline, Span
from stoker.model.values import MASK, Value, display
from stoker.report.text import short_path, visible
from stoker.report.values import difference, without_unset, yaml_like_lines

_MOST_LINES = 200


def page_data(picture: ReportData) -> Value:
    numbers = {each.path: number for number, each in enumerate(picture.resources)}
    reasons = {reason: n for n, reason in enumerate({e.reason: 0 for e in picture.links})}
    data = {
        "resources": [
            {**asdict(each), "position": short_path(each.position)} for each in picture.resources
        ],
        # There can be many more links than resources, so they are written briefly.
        "links": [
            [numbers[each.resource], numbers[each.waits_for], reasons[each.reason], each.inferred]
            for each in picture.links
        ],
        "reasons": list(reasons),
        "devices": [asdict(each) for each in picture.devices],
        "wires": [asdict(each) for each in picture.wires],
        "changes": picture.plan and [_change(each) for each in picture.plan.changes],
        "swept": picture.sweep and [asdict(each) for each in picture.sweep.objects],
        "runs": [_run(each) for each in picture.runs],
    }
    return _all_visible(data)


def critical_path(spans: Sequence[Span]) -> list[int]:
    """The indexes of the work that decided how long a run took, in order."""
    latest: dict[str, int] = {}
    before: list[int | None] = []
    for number, span in enumerate(spans):
        previous = latest.get(span.after)
        if previous is None and span.state.startswith("DELETE"):
            # Old resources are deleted only once all else is done.
            ended = (n for n in reversed(latest.values()) if spans[n].end <= span.start)
            previous = next((n for n in ended if not spans[n].state.startswith("DELETE")), None)
        before.append(latest.get(span.resource) if previous is None else previous)
        latest.pop(span.resource, None)
        latest[span.resource] = number
    path, step = [], len(spans) - 1 if spans else None
    while step is not None:
        path.append(step)
        step = before[step]
    return path[::-1]


def _run(run: RunTimeline) -> Value:
    spans = [asdict(each) for each in run.spans]
    for number in critical_path(run.spans):
        spans[number]["critical"] = True
    return {"state": run.state, "seconds": run.seconds, "spans": spans}


def _change(change: Change) -> Value:
    shown = (_property(each, change.action == "create") for each in change.properties)
    return {
        **display(asdict(change)),
        "position": short_path(change.position),
        "properties": [each for each in shown if each["lines"]],
    }


def _property(change: PropertyChange, is_new: bool) -> Value:
    before, after = without_unset(change.before), without_unset(change.after)
    if is_new:
        lines = [] if after in (None, [], {}) else [(" ", each) for each in yaml_like_lines(after)]
    elif before == after == MASK:
        lines = [("@", "a secret that changes")]
    else:
        lines = difference(before, after) or [("@", "only hidden values or line endings differ")]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [("@", f"{len(lines) - _MOST_LINES:,} more lines")]
    return {"name": change.name, "forces_replacement": change.forces_replacement, "lines": lines}


def _all_visible(value: Value) -> Value:
    if isinstance(value, dict):
        return {key: _all_visible(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_all_visible(item) for item in value]
    if isinstance(value, float):
        return round(value, 3)
    return visible(value) if isinstance(value, str) else value
