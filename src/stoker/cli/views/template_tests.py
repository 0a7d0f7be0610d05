"""Formats the results of `stoker test`."""

from collections import Counter
from collections.abc import Iterator, Sequence

from stoker.cli.terminal import Line
from stoker.cli.views.diagnostics import diagnostic_json, diagnostic_lines
from stoker.cli.views.text import count
from stoker.model.template_test import TemplateTestResult
from stoker.model.values import Value

_MARKS = {"passed": ("✓", "success"), "failed": ("✗", "error"), "skipped": ("-", "dim")}


def result_json(result: TemplateTestResult) -> dict[str, Value]:
    steps = [
        {
            "name": step.name,
            "status": step.status,
            "seconds": round(step.seconds, 3),
            "failures": [diagnostic_json(failure) for failure in step.failures],
        }
        for step in result.steps
    ]
    return {"file": result.file, "ok": result.ok, "steps": steps}


def result_lines(result: TemplateTestResult) -> Iterator[Line]:
    yield [(result.file, "strong")]
    for step in result.steps:
        note = " (skipped after the failure above)" if step.status == "skipped" else ""
        yield ["  ", _MARKS[step.status], f" {step.name}", (note, "dim")]
        yield from (["    ", *line] if line else line for line in diagnostic_lines(step.failures))


def summary_line(results: Sequence[TemplateTestResult]) -> Line:
    statuses = Counter[str](step.status for result in results for step in result.steps)
    parts = ", ".join(f"{statuses[status]} {status}" for status in _MARKS if statuses[status])
    mark = _MARKS["failed" if statuses["failed"] else "passed"]
    return [mark, f" {count(statuses.total(), 'step')} in {count(len(results), 'file')}: {parts}."]
