"""`ReportBuilder`: one method for each thing that there can be a picture of."""

from dataclasses import replace

from stoker.engine.inventory import Inventory
from stoker.model.diagnostics import Diagnostic
from stoker.model.instance import Action, Status
from stoker.model.masking import stored_secrets
from stoker.model.plan import Plan
from stoker.model.rehearsal import Rehearsal
from stoker.model.report_data import ReportData
from stoker.model.stack import Source, Stack, StackDetail
from stoker.model.sweep import Sweep
from stoker.operations.pending import PendingSweep
from stoker.operations.plan import load_zones
from stoker.operations.up import find_or_new_stack
from stoker.operations.workspace import Workspace
from stoker.report_data import timeline
from stoker.report_data.from_state import add_unstarted, after_deletion, stored
from stoker.report_data.from_template import sketch_alone, sketch_in


class ReportBuilder:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    async def of_template(self, source: Source) -> ReportData:
        """With no cloud and no state. A parameter may be left without a value."""
        return await sketch_alone(source)

    async def of_plan(self, plan: Plan, source: Source) -> ReportData:
        """The stack as the plan would leave it."""
        cloud = await self._workspace.connect()
        session = self._workspace.session(
            find_or_new_stack(self._workspace, cloud, plan.stack), cloud
        )
        await load_zones(session, source)
        picture = await sketch_in(session, source)
        place = _place(cloud.name, cloud.project_name, cloud.region)
        return replace(picture, name=plan.stack, place=place, plan=plan, diagnostics=[])

    async def of_stack(
        self, name: str, plan: Plan | None = None, *, since: float | None = None
    ) -> ReportData:
        """From the state alone, with its last run or those `since` a time. It may be deleted."""
        stack, detail, inventory, secrets = self._load(name)
        picture = stored(inventory, secrets)
        picture.name, picture.description = stack.name, stack.description
        picture.place = _place(stack.cloud, stack.project_name, stack.region)
        picture.plan = plan
        picture.runs = timeline.stored(self._workspace.store, stack, detail.source, secrets, since)
        unfinished = stack.status is not Status.COMPLETE and stack.action is not Action.DELETE
        if unfinished and detail.source:
            await add_unstarted(picture, inventory, detail)
        return picture

    def add_deletion(self, picture: ReportData, *, since: float) -> None:
        """Bring a picture that was taken before a deletion up to date."""
        stack, detail, inventory, secrets = self._load(picture.name)
        recent = timeline.stored(self._workspace.store, stack, detail.source, secrets, since)
        picture.runs += [each for each in recent if each.state.startswith(Action.DELETE)]
        picture.resources = [after_deletion(each, inventory) for each in picture.resources]

    def of_rehearsal(self, rehearsal: Rehearsal, template: str) -> ReportData:
        leaks = [
            Diagnostic("error", f"the {each.kind} {each.name or each.id} was left behind")
            for take in rehearsal.takes
            for each in take.leftovers
            if take.down.ok and not each.kept_by
        ]
        picture = rehearsal.picture or ReportData("")
        return replace(
            picture,
            runs=[replace(each, started_at=None) for each in picture.runs],
            name=template.rpartition("/")[2],
            place="rehearsed in a sandbox",
            diagnostics=[*rehearsal.diagnostics, *leaks],
        )

    def of_sweep(self, pending: PendingSweep, sweep: Sweep) -> ReportData:
        from stoker.operations.sweep import PreparedSweep
        from stoker.report_data.from_sweep import swept

        target = pending.target
        assert isinstance(pending, PreparedSweep)
        place = _place(target.cloud, target.project, target.region)
        picture = swept(pending.decision, sweep, pending.secrets)
        if record := pending.record:
            picture.runs = [
                timeline.of_sweep(sweep, record.started_at, record.timeline, pending.secrets)
            ]
        return replace(picture, place=place)

    def _load(self, name: str) -> tuple[Stack, StackDetail, Inventory, set[str]]:
        stack, store = self._workspace.find(name, deleted=True), self._workspace.store
        detail, instances = store.detail(stack.id), store.instances(stack.id)
        secrets = stored_secrets(detail, instances)
        return stack, detail, Inventory(instances, self._workspace.catalogue), secrets


def _place(cloud: str, project: str, region: str) -> str:
    return " / ".join(filter(None, [cloud, project, region]))
