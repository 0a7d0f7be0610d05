"""Formats a rehearsal: its assumptions, its findings and its result."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby

from stoker.cli.terminal import Line
from stoker.cli.views.diagnostics import diagnostic_json, diagnostic_lines, severity_counts
from stoker.cli.views.outcome import outcome_json, outcome_lines
from stoker.cli.views.text import count, name_list, pairs
from stoker.model.progress import Outcome
from stoker.model.rehearsal import Assumption, Leftover, Rehearsal, Trial
from stoker.model.values import Value


def rehearsal_json(rehearsal: Rehearsal) -> dict[str, Value]:
    return {
        "ok": rehearsal.ok,
        "resources": rehearsal.resources,
        "assumed": [asdict(each) for each in rehearsal.assumed],
        "diagnostics": [diagnostic_json(each) for each in rehearsal.diagnostics],
        "runs": [_trial_json(trial) for trial in rehearsal.takes],
    }


def _trial_json(trial: Trial) -> dict[str, Value]:
    return {
        "ok": trial.ok,
        "fault_schedule": trial.schedule,
        "faults": trial.faults,
        "reruns": trial.reruns,
        "up": outcome_json(trial.up),
        "down": outcome_json(trial.down),
        "retained": [asdict(each) for each in trial.leftovers if each.kept_by],
        "left": [asdict(each) for each in trial.leftovers if not each.kept_by],
    }


def assumed_lines(assumed: Sequence[Assumption]) -> Iterator[Line]:
    if assumed:
        by_noun = groupby(assumed, lambda each: each.noun)
        rows = [(noun, ", ".join(each.name for each in group)) for noun, group in by_noun]
        yield from [["Assumed to exist:"], *pairs(rows, "  "), []]


def cause_lines(outcome: Outcome) -> Iterator[Line]:
    """Why a run failed. Its last line is needed only if no resource failed."""
    *causes, verdict = outcome_lines(outcome)
    yield from causes if outcome.failures else [verdict]


def rehearsal_lines(rehearsal: Rehearsal, template: str) -> Iterator[Line]:
    yield from assumed_lines(rehearsal.assumed)
    yield from diagnostic_lines(rehearsal.diagnostics)
    for trial in rehearsal.takes:
        if trial.schedule is None:
            kept = [each for each in trial.leftovers if each.kept_by]
            yield from _objects("Retained, as the template asks:", kept)
        if not trial.ok:
            yield from _failure_lines(trial)
    yield from _verdict(rehearsal, template)


def _failure_lines(trial: Trial) -> Iterator[Line]:
    if trial.schedule:
        yield [(f"Under fault schedule {trial.schedule}, and again once it had ended:", "strong")]
    for outcome in (trial.up, trial.down):
        if not outcome.ok:
            yield from cause_lines(outcome)
    yield from _objects("Left behind:", [each for each in trial.leftovers if not each.kept_by])


def _objects(heading: str, objects: Sequence[Leftover]) -> Iterator[Line]:
    if not objects:
        return
    rows = [
        (
            kind.replace("_", " "),
            name_list([each.kept_by or each.name or each.id for each in group]),
        )
        for kind, group in groupby(objects, lambda each: each.kind)
    ]
    yield from [[heading], *pairs(rows, "  "), []]


def _verdict(rehearsal: Rehearsal, template: str) -> Iterator[Line]:
    if not rehearsal.ok:
        has_errors = any(each.severity == "error" for each in rehearsal.diagnostics)
        why = f": {severity_counts(rehearsal.diagnostics)}" if has_errors else "."
        yield [("✗", "error"), f" The rehearsal of {template} failed{why}"]
        return
    baseline, *with_faults = rehearsal.takes
    rest = "nothing else" if baseline.leftovers else "nothing"
    created = count(rehearsal.resources, "resource")
    yield [("✓", "success"), f" {template} went up, with {created}, and left {rest}."]
    if with_faults:
        faults = count(sum(trial.faults for trial in with_faults), "fault")
        reruns = count(sum(trial.reruns for trial in with_faults), "rerun")
        schedules = count(len(with_faults), "fault schedule")
        yield [("✓", "success"), f" It did the same under {schedules}: {faults}, {reruns}."]
