"""A `*.test.yaml` file as data, and the result of running it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from stoker.model.assertion import Assertion
from stoker.model.diagnostics import Diagnostic, Position
from stoker.model.values import Value

Command: TypeAlias = Literal["up", "plan", "down"]
StepStatus: TypeAlias = Literal["passed", "failed", "skipped"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    name: str
    position: Position
    command: Command
    template: str
    environments: Sequence[str]
    parameters: Mapping[str, Value] = field(repr=False)
    assertions: Sequence[Assertion]
    error: str | None
    """Text that the step's error must contain. If None, the step must succeed."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TemplateTest:
    file: str
    stack: str | None
    """The stack in the project file whose settings the test uses."""
    steps: Sequence[Step]


@dataclass(slots=True)
class StepResult:
    name: str
    position: Position | None
    status: StepStatus
    failures: list[Diagnostic] = field(default_factory=list)
    seconds: float = 0.0


@dataclass(slots=True)
class TemplateTestResult:
    file: str
    steps: list[StepResult]
    """A file that cannot be read has one failed step."""

    @property
    def ok(self) -> bool:
        return all(step.status == "passed" for step in self.steps)
