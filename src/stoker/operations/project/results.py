"""What a command on all of a project's stacks reports for each stack."""

from dataclasses import dataclass

from stoker.model.errors import StokerError
from stoker.model.plan import Drift, Plan
from stoker.model.progress import Observer, Outcome
from stoker.operations.pending import Target


@dataclass(slots=True)
class StackResult:
    stack: str
    target: Target | None = None
    plan: Plan | None = None
    outcome: Outcome | None = None
    drift: list[Drift] | None = None
    error: StokerError | None = None
    skipped: str = ""
    """Why the stack was not started."""
    absent: bool = False
    """The stack does not exist, so there was nothing to compare or delete."""

    @property
    def ok(self) -> bool:
        failed = self.outcome is not None and (self.outcome.cancelled or not self.outcome.ok)
        return not (self.error or self.skipped or failed)


class ProjectObserver:
    """Override the methods that you need. They run on the event loop, so they must not block."""

    def starting(self, plan: Plan, target: Target) -> Observer:
        """The plan is about to be applied. Return the observer of that stack's run."""
        return Observer()
