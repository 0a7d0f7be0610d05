"""Formats the rehearsal of a change: its plan, how it ended, and whether it can be undone."""

from collections.abc import Iterator
from dataclasses import asdict

from stoker.cli.terminal import Line
from stoker.cli.views.diagnostics import diagnostic_json, diagnostic_lines
from stoker.cli.views.outcome import outcome_json
from stoker.cli.views.plan import plan_json, plan_lines
from stoker.cli.views.rehearsal import assumed_lines, cause_lines
from stoker.cli.views.text import count, name_list, one_line
from stoker.model.rehearsal import ChangeRehearsal, Loss, RehearsedRun, Undo
from stoker.model.values import Value

_MAX_LOSSES = 20
_SUCCESS, _FAILURE, _CAUTION = ("✓", "success"), ("✗", "error"), ("!", "warning")


def change_rehearsal_json(rehearsal: ChangeRehearsal) -> dict[str, Value]:
    undo = rehearsal.undo
    return {
        "ok": rehearsal.ok,
        "stack": rehearsal.stack,
        "setup": rehearsal.setup and outcome_json(rehearsal.setup),
        **_run_json(rehearsal.change),
        "undo": undo and _undo_json(undo),
        "diagnostics": [diagnostic_json(diagnostic) for diagnostic in rehearsal.diagnostics],
        "assumed": [asdict(assumption) for assumption in rehearsal.assumed],
        "copied": rehearsal.copied,
        "not_copied": [{"kind": kind, "reason": why} for kind, why in rehearsal.not_copied.items()],
        "not_rehearsed": rehearsal.not_rehearsed,
    }


def _run_json(run: RehearsedRun | None) -> dict[str, Value]:
    return {"plan": run and plan_json(run.plan), "outcome": run and outcome_json(run.outcome)}


def _undo_json(undo: Undo) -> dict[str, Value]:
    return {
        "possible": undo.possible,
        "command": undo.command,
        "losses": [asdict(loss) for loss in undo.losses],
        **_run_json(undo.run),
        "diagnostics": [diagnostic_json(diagnostic) for diagnostic in undo.refusals],
    }


def change_rehearsal_lines(rehearsal: ChangeRehearsal) -> Iterator[Line]:
    yield from _copy_lines(rehearsal)
    yield from assumed_lines(rehearsal.assumed)
    if change := rehearsal.change:
        yield from [*plan_lines(change.plan, brief=True), []]
    yield from diagnostic_lines(rehearsal.diagnostics)
    if rehearsal.setup and not rehearsal.setup.ok:
        yield from cause_lines(rehearsal.setup)
        yield [_FAILURE, " The earlier template failed, so there is no stack to update."]
    elif change is None:
        yield [_FAILURE, " The change would be refused before anything is written."]
    else:
        yield from _change_lines(rehearsal, change)
    if rehearsal.undo:
        yield from _undo_lines(rehearsal.undo, rehearsal.ok)


def _copy_lines(rehearsal: ChangeRehearsal) -> Iterator[Line]:
    if rehearsal.copied is None:
        return
    rest = " Not copied:" if rehearsal.not_copied else ""
    yield [f"Copied {count(rehearsal.copied, 'object')}.{rest}"]
    by_reason: dict[str, list[str]] = {}
    for kind, reason in rehearsal.not_copied.items():
        by_reason.setdefault(reason, []).append(kind)
    for reason, kinds in by_reason.items():
        yield ["  ", "; ".join(kinds), (f" ({one_line(reason)})", "dim")]
    yield []


def _change_lines(rehearsal: ChangeRehearsal, change: RehearsedRun) -> Iterator[Line]:
    noun = "creation" if change.plan.new else "update"
    if not change.outcome.ok:
        yield from cause_lines(change.outcome)
        yield [_FAILURE, f" The {noun} would fail part of the way."]
    elif not rehearsal.ok:
        yield [_FAILURE, f" The {noun} would finish, but the template has errors."]
    else:
        needs_consent = any(planned.needs_consent for planned in change.plan.changes)
        consent = ", if its loss of data is accepted" if needs_consent else ""
        yield [_SUCCESS, f" The {noun} would succeed{consent}."]
    if rehearsal.not_rehearsed:
        paths = name_list(rehearsal.not_rehearsed)
        yield [_CAUTION, f" These steps were not rehearsed, for lack of a copy: {paths}."]


def _undo_lines(undo: Undo, succeeded: bool) -> Iterator[Line]:
    command = f"`stoker {undo.command}`"
    if undo.possible:
        subject = "It" if succeeded else "The part that ran"
        yield [_SUCCESS, f" {subject} can be undone, with {command}."]
        return
    yield [_CAUTION, " It cannot be undone:"]
    yield from (["  ", _loss(loss)] for loss in undo.losses[:_MAX_LOSSES])
    if hidden := len(undo.losses[_MAX_LOSSES:]):
        yield [f"  and {hidden} more"]
    if undo.run is None:
        yield [f"  {command} would be refused:"]
        yield from (["    ", *line] for line in diagnostic_lines(undo.refusals) if line)
    elif not undo.run.outcome.ok:
        yield [f"  {command} would fail:"]
        yield from (["    ", *line] for line in cause_lines(undo.run.outcome) if line)


def _loss(loss: Loss) -> str:
    if loss.kind == "data":
        return f"{loss.resource} loses its data"
    if loss.kind == "retained_data":
        return f"{loss.resource} comes back empty, and its data is kept outside the stack"
    return f"{loss.resource} does not get back its address {loss.address}".rstrip()
