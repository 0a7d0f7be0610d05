"""A simulator whose sandbox and state start as a copy of a live project."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from stoker.model.assertion import Assertion
from stoker.model.clock import now
from stoker.model.plan import Plan
from stoker.model.rehearsal import Assumption
from stoker.model.resource import GuestUrls
from stoker.rehearsal.environment import LISTENER, RehearsalEnvironment
from stoker.rehearsal.live.project_copy import ProjectCopy
from stoker.rehearsal.live.redaction import Redactor, without_keys
from stoker.rehearsal.live.stand_ins import CopyCatalogue
from stoker.rehearsal.live.state_copy import StateCopy
from stoker.rehearsal.simulator import Simulator
from stoker.sandbox import Sandbox


@dataclass(frozen=True, slots=True)
class LiveCopy:
    """All that was read. It is plain data, with no connection and no open state."""

    name: str
    project: ProjectCopy
    state: StateCopy
    guest_urls: GuestUrls | None
    rules: Sequence[Assertion]


class CopySimulator(Simulator):
    def __init__(self, workspace: RehearsalEnvironment, copy: LiveCopy, redactor: Redactor) -> None:
        stored = workspace.store.instances(copy.state.stack.id) if copy.state.stack else []
        self._catalogue = CopyCatalogue(workspace.sandbox, copy.project, stored)
        workspace.catalogue = self._catalogue
        super().__init__(workspace, copy.name)
        self.redactor = redactor
        self._real_ids = {instance.physical_id for instance in stored}

    @classmethod
    async def of(cls, copy: LiveCopy) -> Self:
        project, state = copy.project, copy.state
        sandbox = Sandbox.copy_of(without_keys(project.cloud), clock=now)
        for region in project.regions:
            sandbox.assume("region", region)
        workspace = RehearsalEnvironment(sandbox)
        # Whether there is a listener decides how guests signal, so the copy must agree.
        given = copy.guest_urls
        workspace.guest_urls = given and GuestUrls(LISTENER, LISTENER, given.temporary)
        workspace.rules = copy.rules
        cloud = await workspace.connect()
        redactor = Redactor(state.all_instances, state.documents, project.endpoints, cloud)
        state.write(workspace.store, redactor)
        return cls(workspace, copy, redactor)

    @property
    def assumed(self) -> list[Assumption]:
        assumed = sorted(self._catalogue.assumed)
        return [replace(one, name=self.readable(one.name)) for one in assumed]

    def not_rehearsed(self, plan: Plan) -> list[str]:
        return sorted({change.resource for change in plan.work} & self._catalogue.skipped_paths)

    def _label(self, id: str) -> str:
        return id if id in self._real_ids else super()._label(id)
