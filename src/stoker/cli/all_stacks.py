"""`--all` for `plan`, `up`, `drift` and `down`. Each function returns the exit status."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from stoker.cli.applying import stack_phrase, stopped_by_signals
from stoker.cli.context import command_line
from stoker.cli.files import write_privately
from stoker.cli.progress import Progress, progress
from stoker.cli.prompts import confirm
from stoker.cli.terminal import Line, Span, err, out
from stoker.cli.views.diagnostics import diagnostic_lines
from stoker.cli.views.drift import drift_lines
from stoker.cli.views.markdown import plans_markdown
from stoker.cli.views.plan import plan_lines
from stoker.cli.views.project import error_lines, results_json, summary_lines
from stoker.cli.views.stacks import masked, output_lines
from stoker.cli.views.text import name_list
from stoker.stacks import (
    Diagnostic,
    Event,
    Observer,
    Options,
    Plan,
    ProjectObserver,
    StackResult,
    Stacks,
    Target,
)

_Run = Callable[..., Awaitable[list[StackResult]]]
_RUN_AGAIN = "run the same command again"


async def plan_all(
    stacks: Stacks, options: Options, file: Path | None, *, exit_code: bool, format: str
) -> int:
    project = stacks.project()
    with progress("Planning"):
        results, saved = (
            await project.save_all(options) if file else (await project.plan_all(options), None)
        )
    if file and saved:
        write_privately(file, saved)
    show_plans(results, format)
    if file and saved:
        apply = command_line("up", "--all", "--plan", str(file))
        err.line("To apply exactly this: ", (apply, "active"))
    elif file:
        err.line(f"{file} was not written, because not every stack could be planned.")
    return _status(results, exit_code and any(r.plan and r.plan.has_changes for r in results))


async def drift_all(stacks: Stacks, *, exit_code: bool, as_json: bool) -> int:
    with progress("Comparing"):
        results = await stacks.project().drift_all()
    for result in results if not as_json else ():
        if result.drift:
            title: Line = ["From stack ", (result.stack, "strong"), " → to what the cloud has:"]
            out.lines([title, [], *drift_lines(result.drift), []])
    _finish(results, as_json=as_json)
    return _status(results, exit_code and any(result.drift for result in results))


async def up_all(
    stacks: Stacks,
    options: Options,
    saved: Path | None,
    allow_data_loss: bool,
    allow_data_loss_of: Sequence[str],
    *,
    yes: bool,
    timeout: float | None,
    as_json: bool,
) -> int:
    project = stacks.project()
    approved = None
    run: _Run
    if saved:
        run = partial(
            project.up_saved,
            saved.read_bytes(),
            rollback=options.rollback,
            reset_inputs=options.reset_inputs,
        )
    else:
        approved = None if yes else await _approve(partial(project.plan_all, options), "Apply")
        run = partial(project.up_all, options, approved=approved)
    run = partial(run, allow_data_loss=allow_data_loss, allow_data_loss_of=allow_data_loss_of)
    results = await _apply(run, approved, timeout)
    done = [result.stack for result in results if result.ok]
    outputs = {name: project.stacks_for(name).output_details(name) for name in done}
    for name, details in outputs.items() if not as_json else ():
        if details:
            out.lines(
                [[(f"{name}:", "strong")], *(["  ", *line] for line in output_lines(details))]
            )
            out.line()
    values = {name: {each.name: masked(each) for each in outputs[name]} for name in outputs}
    _finish(results, as_json=as_json, outputs=values)
    _say_how_to_continue(results, "make a new plan" if saved else _RUN_AGAIN)
    return _status(results)


async def down_all(
    stacks: Stacks, *, dry_run: bool, yes: bool, timeout: float | None, as_json: bool
) -> int:
    project = stacks.project()
    if dry_run:
        with progress("Planning"):
            results = await project.plan_down_all()
        show_plans(results, "json" if as_json else "text")
    else:
        approved = None if yes else await _approve(project.plan_down_all, "Delete")
        results = await _apply(partial(project.down_all, approved=approved), approved, timeout)
        _finish(results, as_json=as_json)
        _say_how_to_continue(results, _RUN_AGAIN)
    return _status(results)


async def _approve(plan: _Run, verb: str) -> list[StackResult]:
    """Show every plan, and ask once."""
    with progress("Planning"):
        results = await plan()
    if verb == "Delete" and not all(each.ok for each in results):
        return results  # Nothing will be deleted, so there is nothing to ask.
    plans = [(each.plan, each.target) for each in results if each.plan and each.target]
    for each, target in plans:
        err.lines(diagnostic_lines(each.diagnostics))
        if each.has_changes:
            err.lines(_plan_lines(each, target, brief=True))
    asked = [each for each, _ in plans if verb == "Delete" or each.has_changes]
    if asked:
        err.lines([*error_lines(results), *summary_lines(results), []])
        losing = name_list([each.stack for each in asked if each.loses_data])
        loss: list[Span] = [", and ", ("lose data", "error"), f" in {losing}"] if losing else []
        confirm(f"{verb} ", (", ".join(each.stack for each in asked), "strong"), *loss, "?")
    for each, _ in plans:
        if each.absent_inputs:
            absent = " and ".join(each.absent_inputs)
            confirm(f"Go on with {each.stack} without ", (absent, "strong"), "?")
    return results


async def _apply(
    run: _Run, approved: list[StackResult] | None, timeout: float | None
) -> list[StackResult]:
    limit: dict[str, Any] = {} if timeout is None else {"timeout": timeout or None}
    with progress("All stacks") as display, stopped_by_signals(display) as stop:
        observer = _AllProgress(display, approved or [])
        results = await run(observer=observer, stop=stop, **limit)
    err.line()
    return results


def show_plans(results: list[StackResult], format: str) -> None:
    for result in results:
        if result.plan and result.target:
            err.lines(diagnostic_lines(result.plan.diagnostics))
            out.lines(_plan_lines(result.plan, result.target) if format == "text" else ())
    if format == "markdown":
        plans = [(each.plan, each.target) for each in results if each.plan and each.target]
        unplanned = {each.stack: each.skipped or str(each.error) for each in results if not each.ok}
        out.write(plans_markdown(plans, unplanned))
        err.lines(error_lines(results))
    else:
        _finish(results, as_json=format == "json")


def _plan_lines(plan: Plan, target: Target, *, brief: bool = False) -> list[Line]:
    return [["Plan for ", *stack_phrase(plan, target), ":"], [], *plan_lines(plan, brief=brief), []]


def _finish(
    results: list[StackResult], *, as_json: bool, outputs: dict[str, Any] | None = None
) -> None:
    err.lines(error_lines(results))
    if as_json:
        out.json(results_json(results, outputs or {}))
    has_run = any(result.outcome for result in results)
    (err if as_json or has_run else out).lines(summary_lines(results))


def _say_how_to_continue(results: list[StackResult], step: str) -> None:
    if any(result.outcome for result in results) and not all(result.ok for result in results):
        err.line(f"Everything so far is recorded. To continue, {step}.")


def _status(results: list[StackResult], has_findings: bool = False) -> int:
    return 1 if not all(result.ok for result in results) else 3 if has_findings else 0


def _steps(plan: Plan) -> set[tuple[str, str]]:
    return {(change.resource, change.action) for change in plan.changes}


class _AllProgress(ProjectObserver):
    def __init__(self, display: Progress, approved: list[StackResult]) -> None:
        self._display = display
        self._shown = {each.stack: _steps(each.plan) for each in approved if each.plan}

    def starting(self, plan: Plan, target: Target) -> Observer:
        observer = _StackProgress(self._display, plan)
        self._display.expect([observer.full_path(change.resource) for change in plan.work])
        if plan.stack not in self._shown or _steps(plan) - self._shown[plan.stack]:
            lines = _plan_lines(plan, target, brief=True) if plan.has_changes else []
            for line in [*diagnostic_lines(plan.diagnostics), *lines]:
                self._display.say(*line)
        return observer


class _StackProgress(Observer):
    """Shows one stack's resources among the others', as `STACK/PATH`."""

    def __init__(self, display: Progress, plan: Plan) -> None:
        self._display = display
        self._plan = plan

    def full_path(self, path: str) -> str:
        return f"{self._plan.stack}/{path}".rstrip("/")

    def event(self, event: Event) -> None:
        if event.path:
            self._display.event(replace(event, path=self.full_path(event.path)))

    def waiting(self, path: str, what: str | None) -> None:
        self._display.waiting(self.full_path(path), what)

    def retrying(self, path: str, why: str) -> None:
        self._display.retrying(self.full_path(path), why)

    def warning(self, diagnostic: Diagnostic) -> None:
        if diagnostic not in self._plan.diagnostics:
            path = self.full_path(diagnostic.resource or "")
            self._display.warning(replace(diagnostic, resource=path))
