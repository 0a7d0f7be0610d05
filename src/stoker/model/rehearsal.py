"""The results of a rehearsal. All text in them is safe to show."""

from dataclasses import dataclass, field
from typing import Literal

from stoker.model.diagnostics import Diagnostic
from stoker.model.plan import Drift, Plan
from stoker.model.progress import Outcome
from stoker.model.report_data import ReportData


@dataclass(frozen=True, slots=True, order=True)
class Assumption:
    """An object that the template names but does not create. The rehearsal assumes it exists."""

    kind: str
    name: str

    @property
    def noun(self) -> str:
        return self.kind.replace("_", " ")


@dataclass(frozen=True, slots=True, order=True)
class Leftover:
    """An object that was still in the sandbox after `down`."""

    kind: str
    id: str
    name: str = ""
    kept_by: str = ""
    """The resource that asks to keep the object. If this is empty, the object has leaked."""


@dataclass(slots=True)
class RehearsedRun:
    """One operation that was planned and applied in a sandbox."""

    plan: Plan
    outcome: Outcome
    diagnostics: list[Diagnostic] = field(default_factory=list)
    """The warnings of the plan and the run. One that shows a mistake has become an error."""


@dataclass(slots=True)
class Trial:
    """One `up` and `down`, in a sandbox of its own."""

    schedule: int | None
    """The number of its fault schedule."""
    up: Outcome
    down: Outcome
    leftovers: list[Leftover] = field(default_factory=list)
    faults: int = 0
    """How many requests were hit by a fault."""
    reruns: int = 0
    """How many commands failed under faults, and were run again."""
    drift: list[Drift] = field(default_factory=list)
    """The drift right after `up`. Only the trial with no faults looks for drift."""

    @property
    def ok(self) -> bool:
        return self.up.ok and self.down.ok and all(leftover.kept_by for leftover in self.leftovers)


@dataclass(slots=True)
class Rehearsal:
    resources: int = 0
    assumed: list[Assumption] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    takes: list[Trial] = field(default_factory=list)
    """The trial with no faults is first. The list is empty if planning failed."""
    picture: ReportData | None = None
    """Set only on request. It describes the first trial, or the trial that failed."""

    @property
    def ok(self) -> bool:
        valid = all(diagnostic.severity != "error" for diagnostic in self.diagnostics)
        return valid and bool(self.takes) and all(trial.ok for trial in self.takes)


@dataclass(frozen=True, slots=True, order=True)
class Loss:
    """Something that a resource had before a change, and lacks after the change is undone."""

    resource: str
    kind: Literal["data", "retained_data", "address"]
    """Retained data stays in the cloud, but the resource gets a new and empty object."""
    address: str = ""
    """Empty if the address is not a real one."""


@dataclass(slots=True)
class Undo:
    """The rehearsed way back from a change."""

    command: Literal["rollback --to", "rollback", "down"]
    """The first follows a success, the second a failure, and `down` deletes a new stack."""
    run: RehearsedRun | None = None
    """None if the command was refused."""
    refusals: list[Diagnostic] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)

    @property
    def possible(self) -> bool:
        return self.run is not None and self.run.outcome.ok and not self.losses


@dataclass(slots=True)
class ChangeRehearsal:
    """One change to a stack, and the way back from it."""

    stack: str
    setup: Outcome | None = None
    """With no cloud: how the creation of the stack from the earlier template ended."""
    change: RehearsedRun | None = None
    """None if the change was refused before its first write."""
    undo: Undo | None = None
    """None if nothing was changed."""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    assumed: list[Assumption] = field(default_factory=list)
    copied: int | None = None
    """How many objects were copied. None with no cloud."""
    not_copied: dict[str, str] = field(default_factory=dict)
    """The reason for each kind that the copy lacks."""
    not_rehearsed: list[str] = field(default_factory=list)
    """The changed resources whose steps were taken to succeed, as their objects were not copied."""

    @property
    def ok(self) -> bool:
        """Whether the change succeeded. `undo` says whether it can be undone."""
        valid = all(diagnostic.severity != "error" for diagnostic in self.diagnostics)
        return valid and self.change is not None and self.change.outcome.ok
