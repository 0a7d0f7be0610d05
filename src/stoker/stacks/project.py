"""`Stacks.project`: the stacks of a project file, one at a time or all together."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from stoker.model.diagnostics import Diagnostic
from stoker.model.stack import Source
from stoker.model.values import Value
from stoker.operations.pending import DEFAULT_TIMEOUT, Options
from stoker.operations.project.results import ProjectObserver, StackResult
from stoker.operations.workspace import Workspace
from stoker.project import load_project, require_project_file
from stoker.project.definition import Project

if TYPE_CHECKING:
    import asyncio

S = TypeVar("S")

_DEFAULTS = Options()


class ProjectStacks(Generic[S]):
    """The methods that end in `_all` report a stack's failure in its result, and do not raise."""

    def __init__(
        self,
        workspace: Workspace,
        file: str | Path | Project | None,
        as_stacks: Callable[[Workspace], S],
    ) -> None:
        from stoker.operations.project.workspaces import ProjectWorkspaces

        project = (
            file if isinstance(file, Project) else load_project(file or require_project_file())
        )
        self.definition = project
        workspace.rules = project.rules
        self._workspaces = ProjectWorkspaces(workspace, project)
        self._as_stacks = as_stacks

    @property
    def names(self) -> list[str]:
        """Each stack comes after the stacks whose outputs it reads."""
        return list(self.definition.stacks)

    def stacks_for(self, name: str) -> S:
        """A `Stacks` with this stack's cloud, `protect` and `allow_data_loss`."""
        return self._as_stacks(self._workspaces.of(name))

    def check(
        self,
        name: str,
        template: str | None = None,
        environments: Sequence[str] = (),
        parameters: Mapping[str, Value] | None = None,
    ) -> list[Diagnostic]:
        """As `Stacks.check`, and also checks the stack's entry. It reads no secret."""
        from stoker.operations.project.inputs import Overrides, check_stack

        overrides = Overrides(template, environments, parameters or {})
        entry, catalogue = self._workspaces.entry(name), self._workspaces.base.catalogue
        return check_stack(self.definition, entry, overrides, catalogue)

    async def gather(
        self,
        name: str,
        template: str | None = None,
        environments: Sequence[str] = (),
        parameters: Mapping[str, Value] | None = None,
        *,
        existing: Source | None = None,
    ) -> Source:
        """Read the stack's files and values. The arguments override the project file.

        `existing` is a stored source, to use in place of the project file's inputs.
        """
        from stoker.operations.project.inputs import Overrides
        from stoker.operations.project.values import existing_source, read_source

        overrides = Overrides(template, environments, parameters or {})
        if existing:
            return existing_source(self._workspaces, name, existing, overrides)
        return await read_source(self._workspaces, name, overrides)

    async def plan_all(self, options: Options = _DEFAULTS) -> list[StackResult]:
        """An output that does not exist yet, or is about to change, is unknown to its readers."""
        from stoker.operations.project.all_stacks import plan_all

        results, _ = await plan_all(self._workspaces, options)
        return results

    async def save_all(self, options: Options = _DEFAULTS) -> tuple[list[StackResult], str | None]:
        """As `plan_all`, with the text for `up_saved`. There is none if any stack failed."""
        from stoker.operations.project.all_stacks import plan_all
        from stoker.operations.saved_plans import pack_all

        results, plans = await plan_all(self._workspaces, options)
        is_whole = all(result.ok for result in results)
        return results, pack_all(self._workspaces.base, plans) if is_whole else None

    async def up_saved(
        self,
        saved: str | bytes,
        *,
        rollback: bool = False,
        reset_inputs: bool = False,
        allow_data_loss: bool = False,
        allow_data_loss_of: Sequence[str] = (),
        timeout: float | None = DEFAULT_TIMEOUT,
        observer: ProjectObserver | None = None,
        stop: "asyncio.Event | None" = None,
    ) -> list[StackResult]:
        """Apply the plans from `save_all`. Raises `Refused` if any stack has changed since."""
        from stoker.operations.project.all_stacks import RunSettings, apply_saved

        observer = observer or ProjectObserver()
        run = RunSettings(None, timeout, observer, stop, allow_data_loss, allow_data_loss_of)
        options = Options(rollback=rollback, reset_inputs=reset_inputs)
        return await apply_saved(self._workspaces, saved, options, run)

    async def up_all(
        self,
        options: Options = _DEFAULTS,
        *,
        approved: Sequence[StackResult] | None = None,
        allow_data_loss: bool = False,
        allow_data_loss_of: Sequence[str] = (),
        timeout: float | None = DEFAULT_TIMEOUT,
        observer: ProjectObserver | None = None,
        stop: "asyncio.Event | None" = None,
    ) -> list[StackResult]:
        """`approved`, from `plan_all`, accepts the harms in those plans and refuses any other."""
        from stoker.operations.project.all_stacks import RunSettings, up_all

        observer = observer or ProjectObserver()
        run = RunSettings(approved, timeout, observer, stop, allow_data_loss, allow_data_loss_of)
        return await up_all(self._workspaces, options, run)

    async def drift_all(self) -> list[StackResult]:
        """Compare each stack that exists with the cloud."""
        from stoker.operations.project.all_stacks import drift_all

        return await drift_all(self._workspaces)

    async def plan_down_all(self) -> list[StackResult]:
        """What `down_all` would delete."""
        from stoker.operations.project.all_stacks import plan_down_all

        return await plan_down_all(self._workspaces)

    async def down_all(
        self,
        *,
        approved: Sequence[StackResult] | None = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        observer: ProjectObserver | None = None,
        stop: "asyncio.Event | None" = None,
    ) -> list[StackResult]:
        """Delete every stack and its data, readers first. `approved` is from `plan_down_all`."""
        from stoker.operations.project.all_stacks import RunSettings, down_all

        run = RunSettings(approved, timeout, observer or ProjectObserver(), stop)
        return await down_all(self._workspaces, run)
