"""Runs a test file's steps in turn, on one stack in a temporary sandbox."""

import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

from stoker.engine.plan.planner import PlanRequest, prepare_plan
from stoker.model.assertion import Assertion, Mismatch
from stoker.model.clock import run_virtual
from stoker.model.diagnostics import Diagnostic, Position
from stoker.model.errors import StokerError, TemplateError
from stoker.model.progress import Outcome
from stoker.model.stack import ProjectInputs, Source
from stoker.model.template_test import (
    Step,
    StepResult,
    StepStatus,
    TemplateTest,
    TemplateTestResult,
)
from stoker.operations.offline import STACK
from stoker.preview.assertions.evaluation import evaluate_placed
from stoker.preview.assertions.stack_view import StackView
from stoker.project import find_project
from stoker.project.definition import Project
from stoker.project.template_tests import find_test_files, parse_test
from stoker.rehearsal.simulator import AssumingSimulator
from stoker.template import gather
from stoker.template.issues import quote


def run_tests(paths: Iterable[str]) -> Iterator[TemplateTestResult]:
    for file in find_test_files(paths):
        try:
            project = find_project(os.path.dirname(file))
            test = parse_test(file, project)
        except TemplateError as error:
            unread = StepResult("reading the test", None, "failed", error.diagnostics)
            yield TemplateTestResult(file, [unread])
        else:
            yield TemplateTestResult(file, run_virtual(_run(test, project)))


async def _run(test: TemplateTest, project: Project | None) -> list[StepResult]:
    results = []
    async with AssumingSimulator(stack=test.stack or STACK) as simulator:
        runner = _StepRunner(simulator, test, project)
        for step in test.steps:
            if runner.has_stopped:
                results.append(StepResult(step.name, step.position, "skipped"))
                continue
            started_at = time.perf_counter()
            failures = await runner.failures(step)
            seconds = time.perf_counter() - started_at
            status: StepStatus = "failed" if failures else "passed"
            results.append(StepResult(step.name, step.position, status, failures, seconds))
    return results


class _StepRunner:
    def __init__(
        self, simulator: AssumingSimulator, test: TemplateTest, project: Project | None
    ) -> None:
        self.has_stopped = False
        """A step did not leave the stack as the later steps expect it."""
        self._simulator = simulator
        self._entry = project.stacks[test.stack] if project and test.stack else None
        simulator.workspace.rules = project.rules if project else ()
        simulator.workspace.declared_protections = self._entry.protect if self._entry else ()

    async def failures(self, step: Step) -> list[Diagnostic]:
        try:
            view = await self._carry_out(step)
        except TemplateError as error:
            return self._judge_errors(step, error.diagnostics)
        except StokerError as error:
            problem = Diagnostic("error", error.message, step.position, error.hint)
            return self._judge_errors(step, [problem])
        if step.error:
            self.has_stopped = step.command != "plan"
            message = f"expected an error with {quote(step.error)}, but {step.command} succeeded"
            return [Diagnostic("error", message, step.position)]
        failures: list[Diagnostic] = []
        for assertion in step.assertions:
            verdict = await evaluate_placed(assertion, view)
            failures += map(self._failure, verdict.mismatches)
            if await _selects_no_resource(assertion, view):
                message = f"{assertion.title}: `where` selects no resource, so nothing was checked"
                advice = "correct `where`, or assert that `$.resources.where(...).len() = 0`"
                failures.append(Diagnostic("error", message, assertion.position, advice))
            if verdict.waits_for and not verdict.mismatches:
                message = f"{assertion.title}: it reads a value that the plan does not know yet"
                advice = "move it to a step whose command is up"
                failures.append(Diagnostic("error", message, assertion.position, advice))
        return failures

    async def _carry_out(self, step: Step) -> StackView:
        simulator = self._simulator
        if step.command == "down":
            session = await simulator.session()
            run = await simulator.down()
            _raise_failures(run.outcome, [])
            return StackView(session, run.plan.changes, None)
        source = self._source(step)
        if step.command == "plan":
            session, prepared = await simulator.prepare(source)
            return StackView(session, prepared.plan.changes, prepared)
        run = await simulator.up(source)
        _raise_failures(run.outcome, run.diagnostics)
        session = await simulator.session()
        # Planning again gives every property and output with its final value.
        session.skips_unchanged = False
        prepared = await prepare_plan(session, PlanRequest(source, refresh=False), new=False)
        return StackView(session, run.plan.changes, prepared)

    def _source(self, step: Step) -> Source:
        source = gather(step.template, step.environments, step.parameters)
        if self._entry:
            return replace(source, project=ProjectInputs([], [], {}, dict(self._entry.moved)))
        return source

    def _judge_errors(self, step: Step, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
        errors = [
            replace(each, message=self._simulator.readable(each.message))
            for each in diagnostics
            if each.severity == "error"
        ]
        texts = (": ".join(filter(None, [each.resource, each.message])) for each in errors)
        if step.error and any(step.error in text for text in texts):
            return []
        self.has_stopped = step.command != "plan" and not step.error
        expected = f"an error with {quote(step.error)}" if step.error else "success"
        message = f"expected {expected}, but {step.command} failed as follows"
        return [Diagnostic("error", message, step.position), *errors]

    def _failure(self, mismatch: Mismatch) -> Diagnostic:
        assertion = mismatch.assertion
        message = self._simulator.readable(f"{assertion.title}: {mismatch}")
        return Diagnostic("error", message, assertion.position, resource=mismatch.resource)


async def _selects_no_resource(assertion: Assertion, view: StackView) -> bool:
    """Finding no change or opening is often the point, but finding no resource is a mistake."""
    if assertion.each != "resource" or not assertion.where:
        return False
    verdict = await evaluate_placed(replace(assertion, expression="false", expected=True), view)
    return not (verdict.mismatches or verdict.waits_for)


def _raise_failures(outcome: Outcome, warnings: list[Diagnostic]) -> None:
    errors = [warning for warning in warnings if warning.severity == "error"]
    errors += [
        Diagnostic(
            "error",
            failure.message,
            Position.parse(failure.position),
            failure.hint,
            failure.resource or None,
        )
        for failure in outcome.failures
    ]
    if errors or not outcome.ok:
        raise TemplateError(errors or [Diagnostic("error", "the run did not finish")])
