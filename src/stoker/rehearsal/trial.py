"""One take: the stack goes up and down, while its guests and its operator are played."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from stoker.engine.inventory import Inventory
from stoker.model.clock import now
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import CloudError, TemplateError
from stoker.model.progress import Outcome
from stoker.model.rehearsal import Rehearsal, Trial
from stoker.model.scrub import scrub
from stoker.model.stack import Source
from stoker.operations.delete import retained_by_policy
from stoker.operations.down import prepare_down
from stoker.operations.offline import STACK
from stoker.operations.pending import Options
from stoker.operations.up import prepare_up
from stoker.rehearsal.assumptions import Assuming
from stoker.rehearsal.environment import Stage
from stoker.rehearsal.fake_guests import FakeGuests
from stoker.rehearsal.leftovers import leftovers, spared_volumes
from stoker.rehearsal.template_scan import Survey
from stoker.report_data import ReportBuilder
from stoker.resources.lookup import is_uuid

_FAULT_RATE = 0.1
_SETTLING_SECONDS = 10.0
_BY_NETWORK_NAME = ("networks", "addresses")
_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_REQUEST = re.compile(r", req-[0-9a-f-]{36}")
_ON_A_NETWORK = ("server", "port", "subnet")


class Performance(FakeGuests):
    """It adds what it finds to the rehearsal. A template that cannot be planned is raised."""

    def __init__(self, stage: Stage, survey: Survey, rehearsal: Rehearsal) -> None:
        super().__init__()
        self._stage = stage
        self._survey = survey
        self._rehearsal = rehearsal
        self._assuming = stage.catalogue = Assuming(stage, survey.is_foreign)
        self._secrets = set(survey.secrets)
        self._kept: dict[str, str] = {}
        self._paths: dict[str, str] = {}
        self._reruns = 0
        self._is_calm = True

    async def give(self, source: Source, schedule: int | None, pictured: bool) -> None:
        stage, sandbox = self._stage, self._stage.sandbox
        stage.open_to_any_cloud(self._survey.own)
        for premise in self._survey.premises():
            if premise.kind in sandbox.assumable_kinds():
                self._assuming.assume(premise)
        await stage.connect()
        self._is_calm = schedule is None
        cast = asyncio.create_task(self.respond(stage, STACK))
        try:
            up = await self._through_faults(lambda: self._up(source), schedule and f"up {schedule}")
            reports, turned_at = ReportBuilder(stage), now()
            picture = await reports.of_stack(STACK, since=0) if pictured else None
            down = await self._through_faults(self._down, schedule and f"down {schedule}")
        finally:
            cast.cancel()
            self._note_assumptions()
        for outcome in (up, down):
            outcome.failures = [replace(e, message=self._told(e.message)) for e in outcome.failures]
        left = [replace(e, name=self._told(e.name)) for e in leftovers(sandbox, self._kept)]
        faults = sum(each.fault is not None for each in sandbox.requests)
        self._rehearsal.takes.append(Trial(schedule, up, down, left, faults, self._reruns))
        if picture and (self._is_calm or not self._rehearsal.ok):
            reports.add_deletion(picture, since=turned_at)
            self._rehearsal.picture = picture

    def warning(self, diagnostic: Diagnostic) -> None:
        if self._is_calm:
            is_mistake = diagnostic.dead_end and not self._may_differ(diagnostic.dead_end)
            found = replace(diagnostic, severity="error") if is_mistake else diagnostic
            self._rehearsal.diagnostics.append(found)

    def _told(self, text: str) -> str:
        """The sandbox's IDs mean nothing once it is gone, so the author's names stand for them."""
        names = self._paths | {id: each.name for each, id in self._assuming.assumed.items()}
        named = _ID.sub(lambda id: f"<{names[id[0]]}>" if id[0] in names else id[0], text)
        return scrub(_REQUEST.sub("", named), self._secrets)

    def _may_differ(self, attribute: str) -> bool:
        """Whether the author's cloud may have keys in it that the sandbox cannot know."""
        return attribute in _BY_NETWORK_NAME and any(
            each.kind in _ON_A_NETWORK or (each.kind == "network" and is_uuid(each.name))
            for each in self._assuming.assumed
        )

    async def _through_faults(
        self, command: Callable[[], Awaitable[Outcome]], seed: object
    ) -> Outcome:
        """Under faults a command may fail, but once they are over, running it again must not."""
        if seed is None:
            return await command()
        sandbox = self._stage.sandbox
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
        async with prepare_up(self._stage, STACK, source, Options()) as pending:
            for diagnostic in pending.plan.diagnostics:
                self.warning(diagnostic)
            outcome = await pending.apply(allow_data_loss=True, observer=self)
            self._secrets |= pending.session.secrets
            if self._is_calm:
                self._rehearsal.resources = sum(not e.is_scope for e in pending.session.inventory)
                self._rehearsal.diagnostics += self._survey.failed_outputs(pending.session.detail)
            self._note_objects(pending.session.inventory)
            return outcome

    async def _down(self) -> Outcome:
        async with prepare_down(self._stage, STACK, foresee=False) as pending:
            return await pending.apply(observer=self)

    def _note_objects(self, inventory: Inventory) -> None:
        instances = list(inventory)
        self._paths |= {each.physical_id: each.path for each in instances if each.physical_id}
        retained = retained_by_policy(inventory)
        self._kept |= spared_volumes(self._stage.sandbox, instances)
        for each in instances:
            if each.physical_id and (each.uid in retained or each.deletion_policy == "Snapshot"):
                self._kept[each.physical_id] = each.path

    def _note_assumptions(self) -> None:
        if self._is_calm:
            assumed = sorted(self._assuming.assumed)
            self._rehearsal.assumed = [
                replace(e, name=scrub(e.name, self._secrets)) for e in assumed
            ]
