"""`ReportBuilder`: one method for each subject of a report."""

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
from stoker.report_data.from_state import add_unstarted, after_deletion, from_state
from stoker.report_data.from_template import from_dry_run, from_template

_REMOVING = ("delete", "replace")


class ReportBuilder:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    async def of_template(self, source: Source) -> ReportData:
        """Needs no cloud and no state. A parameter may be left without a value."""
        return await from_template(source)

    async def of_plan(self, plan: Plan, source: Source) -> ReportData:
        """The stack as the plan would leave it."""
        cloud = await self._workspace.connect()
        session = self._workspace.session(
            find_or_new_stack(self._workspace, cloud, plan.stack), cloud
        )
        await load_zones(session, source)
        report = await from_dry_run(session, source)
        leaving = {change.resource for change in plan.changes if change.action in _REMOVING}
        if leaving:
            stored = from_state(
                session.inventory, session.secrets_in_project(), session.detail.object_names
            )
            report.outgoing = [
                resource for resource in stored.resources if resource.path in leaving
            ]
        place = _location(cloud.name, cloud.project_name, cloud.region)
        return replace(report, name=plan.stack, place=place, plan=plan, diagnostics=[])

    async def of_stack(
        self, name: str, plan: Plan | None = None, *, since: float | None = None
    ) -> ReportData:
        """Reads only the state, also of a deleted stack. Has the last run, or the runs `since`."""
        stack, detail, inventory, secrets = self._load(name)
        # An outside network's name may be another stack's secret.
        in_project = secrets | self._workspace.secret_names(stack.project_id)
        report = from_state(inventory, in_project, detail.object_names)
        report.name, report.description = stack.name, stack.description
        report.place = _location(stack.cloud, stack.project_name, stack.region)
        report.plan = plan
        report.runs = timeline.of_stack(self._workspace.store, stack, detail.source, secrets, since)
        unfinished = stack.status is not Status.COMPLETE and stack.action is not Action.DELETE
        if unfinished and detail.source:
            await add_unstarted(report, inventory, detail)
        return report

    def add_deletion(self, report: ReportData, *, since: float) -> None:
        """Adds the result of a deletion to report data that was collected before the deletion."""
        stack, detail, inventory, secrets = self._load(report.name)
        recent = timeline.of_stack(self._workspace.store, stack, detail.source, secrets, since)
        report.runs += [run for run in recent if run.state.startswith(Action.DELETE)]
        report.resources = [after_deletion(resource, inventory) for resource in report.resources]

    def of_rehearsal(self, rehearsal: Rehearsal, template: str) -> ReportData:
        leaks = [
            Diagnostic(
                "error", f"the {leftover.kind} {leftover.name or leftover.id} was left behind"
            )
            for trial in rehearsal.takes
            for leftover in trial.leftovers
            if trial.down.ok and not leftover.kept_by
        ]
        report = rehearsal.picture or ReportData("")
        return replace(
            report,
            runs=[replace(run, started_at=None) for run in report.runs],
            name=template.rpartition("/")[2],
            place="rehearsed in a sandbox",
            diagnostics=[*rehearsal.diagnostics, *leaks],
        )

    async def of_sweep(self, pending: PendingSweep, sweep: Sweep) -> ReportData:
        from stoker.operations.sweep import PreparedSweep
        from stoker.report_data.from_sweep import from_sweep, name_outside_networks

        target = pending.target
        assert isinstance(pending, PreparedSweep)
        place = _location(target.cloud, target.project, target.region)
        report = from_sweep(pending.deletion_plan, sweep, pending.secrets)
        await name_outside_networks(report, await self._workspace.connect(), pending.secrets)
        if record := pending.record:
            report.runs = [
                timeline.of_sweep(sweep, record.started_at, record.timeline, pending.secrets)
            ]
        return replace(report, place=place)

    def _load(self, name: str) -> tuple[Stack, StackDetail, Inventory, set[str]]:
        stack, store = self._workspace.find(name, deleted=True), self._workspace.store
        detail, instances = store.detail(stack.id), store.instances(stack.id)
        secrets = stored_secrets(detail, instances)
        return stack, detail, Inventory(instances, self._workspace.catalogue), secrets


def _location(cloud: str, project: str, region: str) -> str:
    return " / ".join(filter(None, [cloud, project, region]))
