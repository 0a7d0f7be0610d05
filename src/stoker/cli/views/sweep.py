"""Formats a sweep's plan and result, and the blockers that `sweep` and `down` report."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import groupby

from stoker.cli.terminal import Line, Span
from stoker.cli.views.text import column_width, count, duration, one_line, padded
from stoker.model.errors import Blocker
from stoker.model.sweep import Fate, Sweep, Swept
from stoker.model.values import Value

_FATES: tuple[Fate, ...] = ("planned", "deleted", "already_gone", "skipped", "blocked", "failed")
_LEFT: dict[Fate, Span] = {
    "skipped": ("Skipped", "strong"),
    "blocked": ("Blocked", "error"),
    "failed": ("Failed", "error"),
}


def sweep_json(sweep: Sweep) -> dict[str, Value]:
    fates = Counter(each.fate for each in sweep.objects)
    return {
        "ok": sweep.ok,
        "summary": {fate: fates[fate] for fate in _FATES},
        **asdict(sweep),
        "seconds": round(sweep.seconds, 3),
    }


def plan_lines(sweep: Sweep) -> Iterator[Line]:
    planned = sweep.having("planned")
    rows = dict(zip(map(id, planned), _rows(planned), strict=True))
    for step, objects in groupby(planned, lambda each: each.step):
        yield [(f"Step {step}", "strong")]
        for each in objects:
            yield [("  - ", "bad"), *rows[id(each)], (each.why, "dim")]
    yield from _left_lines(sweep)
    yield []
    yield [("Plan: ", "strong"), f"{len(planned):,} to delete, ", *_left_counts(sweep), "."]
    if lost := Counter(each.kind for each in planned if each.loses_data):
        kinds = ", ".join(count(number, kind) for kind, number in lost.items())
        yield [("DATA WILL BE LOST", "alarm"), f": {kinds}"]


def result_lines(sweep: Sweep) -> Iterator[Line]:
    yield from _left_lines(sweep)
    yield []
    if sweep.stopped:
        left = count(len(sweep.having("planned")), "object")
        yield [(f"Stopped with {left} to go: {sweep.stopped}.", "error"), " Run it again."]
    mark = ("✓ ", "success") if sweep.ok else ("✗ ", "error")
    deleted, gone = len(sweep.having("deleted")), len(sweep.having("already_gone"))
    took = (f" in {duration(sweep.seconds)}", "dim")
    yield [mark, f"{deleted:,} deleted, {gone:,} already gone, ", *_left_counts(sweep), took]


def blocker_lines(blockers: Iterable[Blocker], indent: str) -> Iterator[Line]:
    for blocker in blockers:
        yield [indent, ("blocked by ", "bad"), one_line(str(blocker))]
        if blocker.command:
            yield [indent, "  to clear it: ", (blocker.command, "active")]


def removal_lines(objects: list[Swept]) -> Iterator[Line]:
    for each, row in zip(objects, _rows(objects), strict=True):
        yield [("  - ", "bad"), *row, (each.why, "dim")]


def _rows(objects: list[Swept]) -> list[list[Span]]:
    cells = [(e.kind, one_line(e.name), e.id if e.id != e.name else "") for e in objects]
    widths = [column_width(column) for column in zip(*cells, strict=True)]
    return [
        [*padded(kind, widths[0]), *padded((name, "strong"), widths[1]), *padded(id, widths[2])]
        for kind, name, id in cells
    ]


def _left_lines(sweep: Sweep) -> Iterator[Line]:
    for fate, heading in _LEFT.items():
        if objects := sweep.having(fate):
            yield [heading]
        for each, row in zip(objects, _rows(objects), strict=True):
            yield ["    ", *row, one_line(each.reason)]
            yield from blocker_lines(each.blockers, "      ")
    if any(each.blockers for each in sweep.objects):
        yield ["To have Stoker clear a blocker, add ", ("--remove-blocker ID", "active"), "."]
    for note in sweep.notes:
        yield [(f"note: {note}", "dim")]
    for kind, why in sweep.unread.items():
        yield [("error: ", "error"), f"no {kind} could be listed, so some may remain: {why}"]


def _left_counts(sweep: Sweep) -> list[Span]:
    skipped, blocked, failed = (len(sweep.having(fate)) for fate in _LEFT)
    return [f"{skipped:,} skipped, {blocked:,} blocked", f", {failed:,} failed" if failed else ""]
