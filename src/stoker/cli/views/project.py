"""Formats the results of `--all`: each stack's errors, then one line for each stack."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from stoker.cli.terminal import Line, Span
from stoker.cli.views.diagnostics import diagnostic_json, diagnostic_lines, problem_lines
from stoker.cli.views.drift import drift_json
from stoker.cli.views.outcome import outcome_json, outcome_lines
from stoker.cli.views.plan import plan_json
from stoker.cli.views.text import column_width, count, duration, padded
from stoker.model.values import Value
from stoker.stacks import Plan, StackResult, StokerError, TemplateError


def results_json(results: Sequence[StackResult], outputs: Mapping[str, Value]) -> Value:
    stacks = [
        {
            "stack": result.stack,
            "status": _status(result),
            "reason": result.skipped or None,
            "error": result.error and _error_json(result.error),
            "plan": result.plan and plan_json(result.plan),
            "outcome": result.outcome and outcome_json(result.outcome),
            "outputs": outputs.get(result.stack),
            "drift": result.drift and [drift_json(drift) for drift in result.drift],
        }
        for result in results
    ]
    return {"ok": all(result.ok for result in results), "stacks": stacks}


def error_lines(results: Sequence[StackResult]) -> Iterator[Line]:
    for result in results:
        if result.ok or result.skipped:
            continue
        yield [(f"Stack {result.stack}:", "strong")]
        if isinstance(result.error, TemplateError):
            yield from diagnostic_lines(result.error.diagnostics)
        elif result.error:
            yield from [*problem_lines(result.error.message, result.error.hint), []]
        elif result.outcome:
            yield from [*outcome_lines(result.outcome), []]


def summary_lines(results: Sequence[StackResult]) -> Iterator[Line]:
    width = column_width([result.stack for result in results])
    marks: dict[str, Span] = {"ok": ("✓ ", "success"), "failed": ("✗ ", "error")}
    for result in results:
        mark = marks.get(_status(result), ("· ", "dim"))
        yield [mark, *padded((result.stack, "strong"), width), *_summary(result)]


def _status(result: StackResult) -> str:
    if result.skipped:
        return "skipped"
    return "absent" if result.absent else "ok" if result.ok else "failed"


def _summary(result: StackResult) -> list[Span]:
    if result.skipped:
        return [f"skipped, because {result.skipped}"]
    if result.error:
        return [("failed", "bad")]
    if outcome := result.outcome:
        return [outcome.state, (f" in {duration(outcome.seconds)}", "dim")]
    if result.plan:
        loss: list[Span] = ["  ", ("DATA WILL BE LOST", "alarm")] if result.plan.loses_data else []
        return [_counts(result.plan), *loss]
    if result.drift is None:
        return ["does not exist"]
    return [
        (f"drift in {count(len(result.drift), 'resource')}", "warn") if result.drift else "no drift"
    ]


def _counts(plan: Plan) -> str:
    counts = Counter(change.action for change in plan.changes)
    parts = [f"{len(plan.moves):,} to move"] if plan.moves else []
    parts += [f"{number:,} to {verb}" for verb, number in counts.items()]
    parts += [f"{count(len(plan.outputs), 'output')} to change"] if plan.outputs else []
    return ", ".join(parts) or ("no resources" if plan.new else "no changes")


def _error_json(error: StokerError) -> Value:
    diagnostics = error.diagnostics if isinstance(error, TemplateError) else []
    details = list(map(diagnostic_json, diagnostics))
    return {"message": error.message, "hint": error.hint, "diagnostics": details}
