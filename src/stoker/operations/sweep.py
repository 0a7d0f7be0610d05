"""`sweep`: deletes the selected objects. The state is read only to keep the objects of stacks."""

import asyncio
from collections.abc import AsyncIterator, Set
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from stoker.cloud import Connection
from stoker.cloud.settings_loader import is_configured
from stoker.model.clock import now
from stoker.model.errors import Refused, ResourceFailed
from stoker.model.masking import MaskingObserver, mask_sweep
from stoker.model.progress import Observer
from stoker.model.sweep import Selection, Sweep
from stoker.model.usage import UsedByAnotherStack
from stoker.model.values import Value
from stoker.operations.down import prepare_down
from stoker.operations.pending import DEFAULT_TIMEOUT, PendingSweep
from stoker.operations.run import target_of
from stoker.operations.sweep_setup import new_sweeper, sweep_controls
from stoker.operations.workspace import Workspace
from stoker.sweep.openshift import ClusterSelector, read_metadata
from stoker.sweep.owners import OwningStack
from stoker.sweep.selectors import ProjectSelector, Selector, TagSelector
from stoker.sweep.sweeper import SweepControls, Sweeper


@asynccontextmanager
async def prepare_sweep(workspace: Workspace, selection: Selection) -> AsyncIterator[PendingSweep]:
    if [selection.tag, selection.openshift, selection.project].count(None) != 2:
        raise Refused("A sweep needs exactly one of --tag, --openshift and --project.")
    async with AsyncExitStack() as opened:
        selector: Selector
        if selection.tag is not None:
            selector = TagSelector(selection.tag)
        elif selection.openshift is not None:
            metadata = read_metadata(selection.openshift)
            selector = ClusterSelector(metadata)
            if metadata.cloud and workspace.has_no_cloud:
                if is_configured(metadata.cloud):
                    workspace = workspace.with_cloud(metadata.cloud, metadata.region)
                    opened.push_async_callback(workspace.close)
                else:
                    selector.notes = [
                        f"The cluster was made in the cloud {metadata.cloud}, which clouds.yaml "
                        "lacks, so the environment's cloud is swept."
                    ]
        else:
            selector = ProjectSelector(selection.project or "", await workspace.connect())
        cloud = await workspace.connect()
        sweeper = new_sweeper(workspace, cloud, selection, selector)
        plan = await sweeper.plan(stacks=selection.stacks)
        yield PreparedSweep(workspace, cloud, sweeper, plan)


@dataclass(frozen=True, slots=True)
class SweepRecord:
    """The timing of a sweep that has run, for its report."""

    started_at: float
    timeline: list[dict[str, Value]]
    """In the format of `Session.timeline`. Secrets are not masked."""


class PreparedSweep(PendingSweep):
    def __init__(
        self, workspace: Workspace, cloud: Connection, sweeper: Sweeper, plan: Sweep
    ) -> None:
        self.secrets = workspace.secret_names(cloud.project_id)
        self.plan, self.target = mask_sweep(plan, self.secrets), target_of(cloud)
        self.deletion_plan = sweeper.deletion_plan
        self.record: SweepRecord | None = None
        """Set by `apply`."""
        self._workspace = workspace
        self._sweeper = sweeper

    async def apply(
        self,
        *,
        allow_new_data_loss: bool = False,
        timeout: float | None = DEFAULT_TIMEOUT,
        observer: Observer | None = None,
        stop: asyncio.Event | None = None,
    ) -> Sweep:
        if not allow_new_data_loss:
            self._sweeper.limit_data_loss_to_plan()
        run = sweep_controls(timeout, observer and MaskingObserver(observer, self.secrets), stop)
        self.record = SweepRecord(now(), run.timeline)
        return mask_sweep(await self._sweeper.run(run, self._delete_stack), self.secrets)

    async def _delete_stack(self, stack: OwningStack, run: SweepControls) -> None:
        to_delete = {swept.id for swept in self.plan.objects if swept.kind == stack.kind}
        await self._delete_after_users(stack.id, to_delete, (), run)

    async def _delete_after_users(
        self, stack_id: str, to_delete: Set[str], waiting: tuple[str, ...], run: SweepControls
    ) -> None:
        """`waiting` are the stacks that wait for this stack. Two stacks may use each other."""
        try:
            await self._down(stack_id, waiting, run)
        except UsedByAnotherStack as error:
            users = dict.fromkeys(use.stack.id for use in error.uses)
            if not users.keys() <= to_delete:
                raise
            for user in users:
                await self._delete_after_users(user, to_delete, (*waiting, stack_id), run)
            await self._down(stack_id, waiting, run)

    async def _down(self, stack_id: str, deleted_with: tuple[str, ...], run: SweepControls) -> None:
        stack = self._workspace.store.stack(stack_id)
        if stack is None or stack.deleted_at:
            return
        preparing = prepare_down(
            self._workspace,
            stack_id,
            foresee=False,
            deleted_with=deleted_with,
            retain_needed=True,
        )
        async with preparing as pending:
            outcome = await pending.apply(
                timeout=run.time_left, observer=run.observer, stop=run.stop
            )
        run.timeline.extend(pending.session.timeline)
        if not outcome.ok:
            raise ResourceFailed(outcome.reason)
