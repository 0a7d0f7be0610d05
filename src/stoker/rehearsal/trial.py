"""One trial: creates and deletes the stack, with simulated guests and optional faults."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from stoker.engine.inventory import Inventory
from stoker.model.clock import now
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import CloudError, TemplateError
from stoker.model.plan import Drift
from stoker.model.progress import Outcome
from stoker.model.rehearsal import Rehearsal, Trial
from stoker.model.scrub import scrub
from stoker.model.stack import Source
from stoker.operations import actions
from stoker.operations.delete import retained_by_policy
from stoker.operations.down import prepare_down
from stoker.operations.offline import STACK
from stoker.operations.pending import Options
from stoker.operations.up import prepare_up
from stoker.rehearsal.assumptions import AssumingCatalogue
from stoker.rehearsal.environment import RehearsalEnvironment
from stoker.rehearsal.fake_guests import FakeGuests
from stoker.rehearsal.leftovers import kept_volumes, leftovers
from stoker.rehearsal.template_scan import TemplateScan
from stoker.report_data import ReportBuilder
from stoker.resources.lookup import is_uuid

_FAULT_RATE = 0.1
_SETTLING_SECONDS = 10.0
_BY_NETWORK_NAME = ("networks", "addresses")
_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_REQUEST = re.compile(r", req-[0-9a-f-]{36}")
_ON_A_NETWORK = ("server", "port", "subnet")


class TrialRunner(FakeGuests):
    """Adds its results to the rehearsal. Raises `TemplateError` if planning fails."""

    def __init__(
        self, environment: RehearsalEnvironment, scan: TemplateScan, rehearsal: Rehearsal
    ) -> None:
        super().__init__()
        self._environment = environment
        self._scan = scan
        self._rehearsal = rehearsal
        self._catalogue = environment.catalogue = AssumingCatalogue(environment, scan.is_external)
        self._secrets = set(scan.secrets)
        self._kept: dict[str, str] = {}
        self._paths: dict[str, str] = {}
        self._reruns = 0
        self._is_fault_free = True

    async def run(self, source: Source, schedule: int | None, with_report: bool) -> None:
        environment, sandbox = self._environment, self._environment.sandbox
        environment.relax_sandbox(self._scan.own)
        for prerequisite in self._scan.prerequisites():
            if prerequisite.kind in sandbox.assumable_kinds():
                self._catalogue.assume(prerequisite)
        await environment.connect()
        self._is_fault_free = schedule is None
        guests = asyncio.create_task(self.respond(environment, STACK))
        try:
            up = await self._run_with_faults(
                lambda: self._up(source), schedule and f"up {schedule}"
            )
            drifts = await self._check_drift() if up.ok and self._is_fault_free else []
            reports, down_started_at = ReportBuilder(environment), now()
            report = await reports.of_stack(STACK, since=0) if with_report else None
            down = await self._run_with_faults(self._down, schedule and f"down {schedule}")
        finally:
            guests.cancel()
            self._note_assumptions()
        for outcome in (up, down):
            outcome.failures = [
                replace(failure, message=self._readable(failure.message))
                for failure in outcome.failures
            ]
        left = [
            replace(leftover, name=self._readable(leftover.name))
            for leftover in leftovers(sandbox, self._kept)
        ]
        faults = sum(request.fault is not None for request in sandbox.requests)
        self._rehearsal.takes.append(Trial(schedule, up, down, left, faults, self._reruns, drifts))
        if report and (self._is_fault_free or not self._rehearsal.ok):
            reports.add_deletion(report, since=down_started_at)
            self._rehearsal.picture = report

    def warning(self, diagnostic: Diagnostic) -> None:
        if self._is_fault_free:
            is_error = diagnostic.dead_end and not self._may_differ(diagnostic.dead_end)
            reported = replace(diagnostic, severity="error") if is_error else diagnostic
            self._rehearsal.diagnostics.append(reported)

    def _readable(self, text: str) -> str:
        """Replaces the sandbox's IDs, which mean nothing to the user, with the template's names."""
        names = self._paths | {
            id: assumption.name for assumption, id in self._catalogue.assumed.items()
        }
        named = _ID.sub(lambda id: f"<{names[id[0]]}>" if id[0] in names else id[0], text)
        return scrub(_REQUEST.sub("", named), self._secrets)

    def _may_differ(self, attribute: str) -> bool:
        """Whether the attribute may have keys in the user's cloud that the sandbox cannot know."""
        return attribute in _BY_NETWORK_NAME and any(
            assumption.kind in _ON_A_NETWORK
            or (assumption.kind == "network" and is_uuid(assumption.name))
            for assumption in self._catalogue.assumed
        )

    async def _run_with_faults(
        self, command: Callable[[], Awaitable[Outcome]], seed: object
    ) -> Outcome:
        """A command may fail under faults, but must succeed when it is run again without them."""
        if seed is None:
            return await command()
        sandbox = self._environment.sandbox
        sandbox.faults.schedule(_FAULT_RATE, seed=seed)
        try:
            self._reruns += not (await command()).ok
        except (CloudError, TemplateError):
            self._reruns += 1
        sandbox.faults.stop()
        sandbox.land_late_requests()
        await asyncio.sleep(_SETTLING_SECONDS)
        return await command()

    async def _up(self, source: Source) -> Outcome:
        async with prepare_up(self._environment, STACK, source, Options()) as pending:
            for diagnostic in pending.plan.diagnostics:
                self.warning(diagnostic)
            outcome = await pending.apply(allow_data_loss=True, observer=self)
            self._secrets |= pending.session.secrets
            if self._is_fault_free:
                self._rehearsal.resources = sum(
                    not instance.is_scope for instance in pending.session.inventory
                )
                self._rehearsal.diagnostics += self._scan.failed_outputs(pending.session.detail)
            self._note_objects(pending.session.inventory)
            return outcome

    async def _check_drift(self) -> list[Drift]:
        """A new stack that has drifted has resources that undo each other's work."""
        drifts = await actions.drift(self._environment, STACK)
        for drift in drifts:
            names = ", ".join(change.name for change in drift.properties)
            problem = f"differs from the template in {names}" if names else f"is {drift.state}"
            message = f"once the stack is created, its object {problem}"
            advice = "look for another resource that changes the same object"
            self.warning(Diagnostic("warning", message, None, advice, drift.resource))
        return drifts

    async def _down(self) -> Outcome:
        async with prepare_down(self._environment, STACK, foresee=False) as pending:
            return await pending.apply(observer=self)

    def _note_objects(self, inventory: Inventory) -> None:
        instances = list(inventory)
        self._paths |= {
            instance.physical_id: instance.path for instance in instances if instance.physical_id
        }
        retained = retained_by_policy(inventory)
        self._kept |= kept_volumes(self._environment.sandbox, instances)
        for instance in instances:
            if instance.physical_id and (
                instance.uid in retained or instance.deletion_policy == "Snapshot"
            ):
                self._kept[instance.physical_id] = instance.path

    def _note_assumptions(self) -> None:
        if self._is_fault_free:
            assumed = sorted(self._catalogue.assumed)
            self._rehearsal.assumed = [
                replace(assumption, name=scrub(assumption.name, self._secrets))
                for assumption in assumed
            ]
