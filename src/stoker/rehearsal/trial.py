"""One trial: creates and deletes the stack, with optional faults."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

from stoker.model.clock import now
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import CloudError, TemplateError
from stoker.model.plan import Drift
from stoker.model.progress import Outcome
from stoker.model.rehearsal import Rehearsal, Trial
from stoker.operations import actions
from stoker.operations.delete import retained_by_policy
from stoker.rehearsal.leftovers import kept_volumes, leftovers
from stoker.rehearsal.simulator import AssumingSimulator
from stoker.rehearsal.template_scan import TemplateScan
from stoker.report_data import ReportBuilder

_FAULT_RATE = 0.1
_SETTLING_SECONDS = 10.0


class TrialRunner:
    """Adds its results to the rehearsal. Raises `TemplateError` if planning fails."""

    def __init__(
        self, simulator: AssumingSimulator, scan: TemplateScan, rehearsal: Rehearsal
    ) -> None:
        self._simulator = simulator
        self._workspace = simulator.workspace
        self._scan = scan
        self._rehearsal = rehearsal
        self._kept: dict[str, str] = {}
        self._reruns = 0
        self._is_fault_free = True

    async def run(self, schedule: int | None, with_report: bool) -> None:
        simulator, sandbox = self._simulator, self._workspace.sandbox
        await simulator.use_scan(self._scan)
        self._is_fault_free = schedule is None
        try:
            up = await self._run_with_faults(self._up, schedule and f"up {schedule}")
            drifts = await self._check_drift() if up.ok and self._is_fault_free else []
            reports, down_started_at = ReportBuilder(self._workspace), now()
            report = await reports.of_stack(simulator.stack, since=0) if with_report else None
            down = await self._run_with_faults(self._down, schedule and f"down {schedule}")
        finally:
            if self._is_fault_free:
                self._rehearsal.assumed = simulator.assumed
        left = [
            replace(leftover, name=simulator.readable(leftover.name))
            for leftover in leftovers(sandbox, self._kept)
        ]
        faults = sum(request.fault is not None for request in sandbox.requests)
        self._rehearsal.takes.append(Trial(schedule, up, down, left, faults, self._reruns, drifts))
        if report and (self._is_fault_free or not self._rehearsal.ok):
            reports.add_deletion(report, since=down_started_at)
            self._rehearsal.picture = report

    async def _run_with_faults(
        self, command: Callable[[], Awaitable[Outcome]], seed: object
    ) -> Outcome:
        """A command may fail under faults, but must succeed when it is run again without them."""
        if seed is None:
            return await command()
        sandbox = self._workspace.sandbox
        sandbox.faults.schedule(_FAULT_RATE, seed=seed)
        try:
            self._reruns += not (await command()).ok
        except (CloudError, TemplateError):
            self._reruns += 1
        sandbox.faults.stop()
        sandbox.land_late_requests()
        await asyncio.sleep(_SETTLING_SECONDS)
        return await command()

    async def _up(self) -> Outcome:
        simulator, rehearsal = self._simulator, self._rehearsal
        run = await simulator.up(self._scan.source)
        if self._is_fault_free:
            detail = self._workspace.store.detail(self._workspace.find(simulator.stack).id)
            rehearsal.resources = sum(not instance.is_scope for instance in simulator.inventory)
            rehearsal.diagnostics += [*run.diagnostics, *self._scan.failed_outputs(detail)]
        self._note_kept_objects()
        return run.outcome

    async def _check_drift(self) -> list[Drift]:
        """A new stack that has drifted has resources that undo each other's work."""
        drifts = await actions.drift(self._workspace, self._simulator.stack)
        for drift in drifts:
            names = ", ".join(change.name for change in drift.properties)
            problem = f"differs from the template in {names}" if names else f"is {drift.state}"
            message = f"once the stack is created, its object {problem}"
            advice = "look for another resource that changes the same object"
            warning = Diagnostic("warning", message, None, advice, drift.resource)
            self._rehearsal.diagnostics.append(warning)
        return drifts

    async def _down(self) -> Outcome:
        run = await self._simulator.down()
        if self._is_fault_free:
            self._rehearsal.diagnostics += run.diagnostics
        return run.outcome

    def _note_kept_objects(self) -> None:
        inventory = self._simulator.inventory
        retained = retained_by_policy(inventory)
        self._kept |= kept_volumes(self._workspace.sandbox, inventory)
        for instance in inventory:
            if instance.physical_id and (
                instance.uid in retained or instance.deletion_policy == "Snapshot"
            ):
                self._kept[instance.physical_id] = instance.path
