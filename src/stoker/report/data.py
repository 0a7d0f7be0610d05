"""The JSON that the page's script draws from."""

from collections.abc import Sequence
from dataclasses import asdict

from stoker.model.report_data import ReportData, Resource, RunTimeline, Span
from stoker.model.sweep import Swept
from stoker.model.values import Value
from stoker.report.change_rows import change_rows
from stoker.report.risks import RISKS, swept_risks
from stoker.report.text import short_path, visible


def page_data(report: ReportData) -> Value:
    numbers = {resource.path: number for number, resource in enumerate(report.resources)}
    reasons = {reason: n for n, reason in enumerate({link.reason: 0 for link in report.links})}
    data = {
        "resources": list(map(_resource, report.resources)),
        "outgoing": list(map(_resource, report.outgoing)),
        # There can be many more links than resources, so each link is a compact list.
        "links": [
            [numbers[link.resource], numbers[link.waits_for], reasons[link.reason], link.inferred]
            for link in report.links
        ],
        "link_groups": [
            [
                [numbers[path] for path in group.resources],
                [numbers[path] for path in group.waits_for],
                group.reason,
            ]
            for group in report.link_groups
        ],
        "reasons": list(reasons),
        "devices": [asdict(device) for device in report.devices],
        "wires": [asdict(wire) for wire in report.wires],
        "changes": report.plan and change_rows(report.plan),
        "swept": report.sweep and list(map(_swept, report.sweep.objects)),
        "risks": RISKS,
        "runs": [_run(run) for run in report.runs],
    }
    return _all_visible(data)


def critical_path(spans: Sequence[Span]) -> list[int]:
    """The indexes of the spans that decided how long a run took, in order."""
    latest: dict[str, int] = {}
    before: list[int | None] = []
    for number, span in enumerate(spans):
        previous = latest.get(span.after)
        if previous is None and span.state.startswith("DELETE"):
            # Old resources are deleted only after all other work.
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
    spans = [asdict(span) for span in run.spans]
    for number in critical_path(run.spans):
        spans[number]["critical"] = True
    return {
        "state": run.state,
        "interrupted": run.interrupted,
        "seconds": run.seconds,
        "spans": spans,
    }


def _resource(resource: Resource) -> Value:
    return {**asdict(resource), "position": short_path(resource.position)}


def _swept(swept: Swept) -> Value:
    return {**asdict(swept), "risks": swept_risks(swept)}


def _all_visible(value: Value) -> Value:
    if isinstance(value, dict):
        return {key: _all_visible(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_all_visible(item) for item in value]
    if isinstance(value, float):
        return round(value, 3)
    return visible(value) if isinstance(value, str) else value
