"""The public types of an operation that is planned, and not yet applied."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stoker.model.errors import Refused
from stoker.model.plan import Plan
from stoker.model.progress import Observer, Outcome
from stoker.model.sweep import Sweep

if TYPE_CHECKING:
    import asyncio

    from stoker.model.imports import Import

DEFAULT_TIMEOUT = 3600.0


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """How a template is to be applied. Resources are given by path, such as `web/2/port`."""

    only: Sequence[str] = ()
    """Limit the run to these resources and their dependencies."""
    replace: Sequence[str] = ()
    """Replace these resources, even if they have not changed."""
    repair: bool = False
    """Also undo changes that were made outside Stoker."""
    strict: bool = False
    """Warnings are errors."""
    rollback: bool = False
    """After a failure, return to the last good template, or delete a stack that never had one."""
    tags: Sequence[str] | None = None
    """None keeps the stack's tags."""
    reset_inputs: bool = False
    """Continue without the last run's environments and parameters that are not given again."""
    refresh: bool = True
    """Read the stack's objects from the cloud. Otherwise the plan trusts the state."""


@dataclass(frozen=True, slots=True)
class Target:
    """The cloud, project and region that an operation would change."""

    cloud: str
    project: str
    project_id: str
    region: str


class Pending:
    """A planned operation. The stack is locked, so it cannot change before `apply`."""

    plan: Plan
    target: Target
    _applied = False
    _inputs_reset = False

    def reset_inputs(self) -> None:
        """Let `apply` continue without the plan's `absent_inputs`."""
        self._inputs_reset = True

    async def apply(
        self,
        *,
        allow_data_loss: bool = False,
        allow_data_loss_of: Sequence[str] = (),
        timeout: float | None = DEFAULT_TIMEOUT,
        observer: Observer | None = None,
        stop: "asyncio.Event | None" = None,
    ) -> Outcome:
        """Carry out the plan, once. Setting `stop` cancels the run cleanly.

        `allow_data_loss_of` takes patterns of paths, such as `web/*`.
        A resource that fails is reported in the outcome, not raised.
        """
        raise NotImplementedError

    def _mark_applied(self) -> None:
        if self._applied:
            raise Refused("This plan has been applied already.", hint="Make a new one.")
        self._applied = True


class PendingSweep:
    """A planned sweep. Nothing is locked, so `apply` also finds objects that match only later."""

    plan: Sweep
    target: Target

    async def apply(
        self,
        *,
        allow_new_data_loss: bool = False,
        timeout: float | None = DEFAULT_TIMEOUT,
        observer: Observer | None = None,
        stop: "asyncio.Event | None" = None,
    ) -> Sweep:
        """Carry out the sweep. An object that cannot be deleted is reported, not raised.

        An object that holds data and is not planned for deletion in `plan` is reported as blocked,
        unless `allow_new_data_loss` is set.
        """
        raise NotImplementedError


class PendingImport:
    """A prepared import. Nothing is written yet, and no other import can take its objects."""

    plan: "Import"
    target: Target

    async def apply(self, *, dry_run: bool = False) -> "Import":
        """Write the two files, and store the stack unless this is a dry run."""
        raise NotImplementedError
