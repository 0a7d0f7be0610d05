"""What a rehearsal found. Every text in it is safe to show."""

from dataclasses import dataclass, field

from stoker.model.diagnostics import Diagnostic
from stoker.model.progress import Outcome
from stoker.model.report_data import ReportData


@dataclass(frozen=True, slots=True, order=True)
class Assumption:
    """Something that the template names but does not make, and that was taken to exist."""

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
    """The resource that asks for it to be kept. If none does, it has leaked."""


@dataclass(slots=True)
class Trial:
    """One `up` and `down`, in a sandbox of its own."""

    schedule: int | None
    """The number of its fault schedule."""
    up: Outcome
    down: Outcome
    leftovers: list[Leftover] = field(default_factory=list)
    faults: int = 0
    """How many requests a fault met."""
    reruns: int = 0
    """How many commands failed under faults, and were run again."""

    @property
    def ok(self) -> bool:
        return self.up.ok and self.down.ok and all(each.kept_by for each in self.leftovers)


@dataclass(slots=True)
class Rehearsal:
    resources: int = 0
    assumed: list[Assumption] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    takes: list[Trial] = field(default_factory=list)
    """The one with no faults is first. There is none if the template could not be planned."""
    picture: ReportData | None = None
    """Only on request: of the first take, or of the one that fails."""

    @property
    def ok(self) -> bool:
        sound = all(each.severity != "error" for each in self.diagnostics)
        return sound and bool(self.takes) and all(take.ok for take in self.takes)
