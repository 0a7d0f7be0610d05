"""Gives each stack of a project a workspace, in the cloud that the project file names."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from stoker.model.errors import NotFound, Refused, StokerError
from stoker.model.stack import Stack
from stoker.operations.workspace import Workspace
from stoker.project.definition import Project, ProjectStack
from stoker.template.issues import suggest

if TYPE_CHECKING:
    import asyncio

    from stoker.cloud import Connection
    from stoker.engine.session import Session
    from stoker.sandbox import Sandbox
    from stoker.store import Store


class ProjectWorkspaces:
    """All share the base's state, and the stacks of one cloud and region share one sign-in."""

    def __init__(self, base: Workspace, project: Project) -> None:
        self.base = base
        self.project = project
        self._clouds: dict[tuple[str | None, str | None], Workspace] = {}
        self._failures: dict[Workspace, StokerError] = {}

    def entry(self, name: str) -> ProjectStack:
        if name not in self.project.stacks:
            hint = suggest(name, self.project.stacks) or "add it under `stacks`"
            message = f"{self.project.file.path} has no stack named {name}."
            raise NotFound(message, hint=hint[0].upper() + hint[1:])
        return self.project.stacks[name]

    def of(self, name: str) -> "StackWorkspace":
        return StackWorkspace(self, self.entry(name))

    def refuse_other_cloud(self, entry: ProjectStack) -> None:
        """The caller may have chosen a cloud too, and then expects that cloud to be changed."""
        if self.base.in_sandbox:
            return
        cloud, region = self.base.chosen_cloud
        for noun, wanted, given, variable in (
            ("cloud", entry.cloud, cloud, "OS_CLOUD"),
            ("region", entry.region, region, "OS_REGION_NAME"),
        ):
            option = "--" + variable.lower().replace("_", "-")
            chosen = given or os.environ.get(variable)
            if wanted and chosen and chosen != wanted:
                raise Refused(
                    f"{self.project.file.path} puts stack {entry.name} in the {noun} {wanted}, "
                    f"but {option if given else variable} chooses {chosen}.",
                    hint=f"Leave out {option}." if given else f"Unset {variable}.",
                )

    async def sign_in(self, entry: ProjectStack) -> "Connection":
        """Raises `Refused` unless the credentials are for the stack's project."""
        workspace = self._cloud_of(entry)
        async with self._signing_in:
            # A cloud that is down is not waited for again, nor a wrong password sent again.
            if failure := self._failures.get(workspace):
                raise failure
            try:
                cloud = await workspace.connect()
            except StokerError as error:
                self._failures[workspace] = error
                raise
        if not self.base.in_sandbox:
            self._refuse_other_place(entry, cloud)
        return cloud

    def _refuse_other_place(self, entry: ProjectStack, cloud: "Connection") -> None:
        path, reached = self.project.file.path, f"{cloud.project_name} ({cloud.project_id})"
        hint = "Check the cloud in clouds.yaml, and any OS_PROJECT_* variables."
        if entry.project_id and entry.project_id != cloud.project_id:
            raise Refused(
                f"{path} puts stack {entry.name} in the project {entry.project_id}, "
                f"but these credentials are for {reached}.",
                hint=hint,
            )
        if not entry.cloud:
            return
        # Two people's clouds.yaml may give one name to different projects or regions.
        known = [s for s in self.base.store.stacks(name=entry.name) if s.cloud == entry.cloud]
        if (
            known
            and not entry.project_id
            and all(stack.project_id != cloud.project_id for stack in known)
        ):
            raise Refused(
                f"Stack {entry.name} is in the project {known[0].project_name} of the cloud "
                f"{entry.cloud}, but these credentials are for {reached}.",
                hint=f"{hint} If the change is intended, set project_id in {path}.",
            )

        regions = [stack.region for stack in known if stack.project_id == cloud.project_id]
        is_chosen = entry.region or self.base.chosen_cloud[1]
        if regions and cloud.region not in regions and not is_chosen:
            raise Refused(
                f"Stack {entry.name} is in the region {regions[0]} of the cloud {entry.cloud}, "
                f"but these credentials are for {cloud.region}.",
                hint=f"Set region in {path}.",
            )

    def _cloud_of(self, entry: ProjectStack) -> Workspace:
        base, key = self.base, (entry.cloud, entry.region)
        if base.in_sandbox or key == (None, None):
            return base
        if key not in self._clouds:
            self._clouds[key] = base.in_location(*key)
            base.closed_with.append(self._clouds[key])
        return self._clouds[key]

    @cached_property
    def _signing_in(self) -> "asyncio.Lock":
        import asyncio

        return asyncio.Lock()


class StackWorkspace(Workspace):
    """The base workspace, with one stack's settings from the project file."""

    def __init__(self, workspaces: ProjectWorkspaces, entry: ProjectStack) -> None:
        vars(self).update(vars(workspaces.base))
        self._workspaces = workspaces
        self._entry = entry
        self._connection = None
        self.declared_protections = entry.protect

    @property
    def store(self) -> "Store":
        return self._workspaces.base.store

    @property
    def sandbox(self) -> "Sandbox":
        return self._workspaces.base.sandbox

    @contextmanager
    def read_only_state(self) -> Iterator[None]:
        with self._workspaces.base.read_only_state():
            yield

    async def close(self) -> None:
        """The state and the connections are the base workspace's."""
        self._connection = None
        await self._workspaces.base.close()

    async def _sign_in(self) -> "Connection":
        self._workspaces.refuse_other_cloud(self._entry)
        return await self._workspaces.sign_in(self._entry)

    def _location_filters(self) -> list[dict[str, Any]]:
        """Reading from the state is never refused, so the caller's own choice comes first."""
        entry, filters = self._entry, super()._location_filters()
        wanted = {"cloud": entry.cloud, "project_id": entry.project_id, "region": entry.region}
        return [*filters, *({key: value} for key, value in wanted.items() if not self.in_sandbox)]

    def session(
        self, stack: Stack, cloud: "Connection", deleted_with: Collection[str] = ()
    ) -> "Session":
        from stoker.operations.protect_patterns import stored_patterns

        session, entry = super().session(stack, cloud, deleted_with), self._entry
        if stack.name == entry.name:
            session.detail.project_protected = stored_patterns(entry.protect, entry.moved, session)
        return session

    def with_allowed_data_loss(self, patterns: Sequence[str]) -> Sequence[str]:
        given = [patterns] if isinstance(patterns, str) else patterns
        return [*given, *self._entry.allow_data_loss]
