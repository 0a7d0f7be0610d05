"""`down --remove-blocker`: a sweep that deletes the named blockers of one stack, and no more."""

import asyncio
from collections.abc import Mapping, Sequence

from stoker.cloud import Connection
from stoker.engine.session import Session
from stoker.model.errors import Blocked, Blocker, Refused, ResourceFailed, StokerError
from stoker.model.masking import MaskingObserver
from stoker.model.progress import Observer
from stoker.model.sweep import Selection, Swept
from stoker.operations.sweep_setup import new_sweeper, sweep_controls
from stoker.operations.workspace import Workspace
from stoker.sweep.blocker_selector import BlockerSelector
from stoker.sweep.owners import stoker_stack


class BlockerRemoval:
    def __init__(
        self,
        workspace: Workspace,
        cloud: Connection,
        session: Session,
        named: Mapping[str, Sequence[Blocker]],
    ) -> None:
        """`named` holds the blockers to remove, by the path of the resource that each blocks."""
        inventory = session.inventory
        types = [inventory.type_of(instance) for path in named for instance in inventory.at(path)]
        self._blockers = [blocker for blockers in named.values() for blocker in blockers]
        self._secrets = session.secrets
        self._selector = BlockerSelector(
            self._blockers,
            stoker_stack(session.stack, inventory),
            {type.service for type in types if type.service},
        )
        self._sweeper = new_sweeper(workspace, cloud, Selection(), self._selector)

    async def plan(self) -> list[Swept]:
        """Raises `Refused` unless every named blocker can be removed."""
        plan = await self._sweeper.plan()
        for swept in plan.having("skipped", "blocked"):
            why = swept.reason or Blocked(swept.blockers).message
            raise Refused(f"The {swept.kind} {swept.id} will not be removed: {why}.")
        for blocker in self._blockers:
            if blocker.id not in self._selector.removable_ids:
                hint = f"Clear it yourself: {blocker.command}" if blocker.command else None
                why = "".join(f": {error}" for error in list(plan.unread.values())[:1])
                raise Refused(f"Stoker cannot remove the {blocker}{why}.", hint=hint)
        return plan.objects

    async def apply(
        self, timeout: float | None, observer: Observer | None, stop: asyncio.Event | None
    ) -> list[StokerError]:
        masking = observer and MaskingObserver(observer, self._secrets)
        report = await self._sweeper.run(sweep_controls(timeout, masking, stop))
        return [
            ResourceFailed(f"{swept.kind} {swept.id} could not be removed: {swept.reason}")
            for swept in report.having("failed")
        ]
