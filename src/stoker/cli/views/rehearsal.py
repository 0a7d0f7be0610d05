"""What a rehearsal assumed, what it found, and its verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby

from stoker.cli.terminal import Line
from stoker.cli.views.diagnostics import diagnostic_json, diagnostic_lines, tally
from stoker.cli.views.outcome import outcome_json, outcome_lines
from stoker.cli.views.text import count, pairs, some
from stoker.model.rehearsal import Leftover, Rehearsal, Trial
from stoker.model.values import Value


def rehearsal_json(rehearsal: Rehearsal) -> dict[str, Value]:
    return {
        "ok": rehearsal.ok,
        "resources": rehearsal.resources,
        "assumed": [asdict(each) for each in rehearsal.assumed],
        "diagnostics": [diagnostic_json(each) for each in rehearsal.diagnostics],
        "runs": [_take_json(take) for take in rehearsal.takes],
    }


def _take_json(take: Trial) -> dict[str, Value]:
    return {
        "ok": take.ok,
        "fault_schedule": take.schedule,
        "faults": take.faults,
        "reruns": take.reruns,
        "up": outcome_json(take.up),
        "down": outcome_json(take.down),
        "retained": [asdict(each) for each in take.leftovers if each.kept_by],
        "left": [asdict(each) for each in take.leftovers if not each.kept_by],
    }


def rehearsal_lines(rehearsal: Rehearsal, template: str) -> Iterator[Line]:
    if rehearsal.assumed:
        by_noun = groupby(rehearsal.assumed, lambda each: each.noun)
        rows = [(noun, ", ".join(each.name for each in group)) for noun, group in by_noun]
        yield from [["Assumed to exist:"], *pairs(rows, "  "), []]
    yield from diagnostic_lines(rehearsal.diagnostics)
    for take in rehearsal.takes:
        if take.schedule is None:
            kept = [each for each in take.leftovers if each.kept_by]
            yield from _objects("Retained, as the template asks:", kept)
        if not take.ok:
            yield from _trouble(take)
    yield from _verdict(rehearsal, template)


def _trouble(take: Trial) -> Iterator[Line]:
    if take.schedule:
        yield [(f"Under fault schedule {take.schedule}, and again once it had ended:", "strong")]
    for outcome in (take.up, take.down):
        if not outcome.ok:
            *causes, verdict = outcome_lines(outcome)
            yield from causes if outcome.failures else [verdict]
    yield from _objects("Left behind:", [each for each in take.leftovers if not each.kept_by])


def _objects(heading: str, objects: Sequence[Leftover]) -> Iterator[Line]:
    if not objects:
        return
    rows = [
        (kind.replace("_", " "), some([each.kept_by or each.name or each.id for each in group]))
        for kind, group in groupby(objects, lambda each: each.kind)
    ]
    yield from [[heading], *pairs(rows, "  "), []]


def _verdict(rehearsal: Rehearsal, template: str) -> Iterator[Line]:
    if not rehearsal.ok:
        has_errors = any(each.severity == "error" for each in rehearsal.diagnostics)
        why = f": {tally(rehearsal.diagnostics)}" if has_errors else "."
        yield [("✗", "error"), f" The rehearsal of {template} failed{why}"]
        return
    calm, *troubled = rehearsal.takes
    rest = "nothing else" if calm.leftovers else "nothing"
    made = count(rehearsal.resources, "resource")
    yield [("✓", "success"), f" {template} went up, with {made}, and left {rest}."]
    if troubled:
        faults = count(sum(take.faults for take in troubled), "fault")
        reruns = count(sum(take.reruns for take in troubled), "rerun")
        schedules = count(len(troubled), "fault schedule")
        yield [("✓", "success"), f" It did the same under {schedules}: {faults}, {reruns}."]
