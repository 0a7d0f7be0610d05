"""The contents of a project file, as data. Paths of files are relative to the current folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from stoker.model.assertion import Assertion
from stoker.model.values import Value

if TYPE_CHECKING:
    from stoker.project.located_file import LocatedFile


@dataclass(frozen=True, slots=True)
class FromOutput:
    stack: str
    output: str


@dataclass(frozen=True, slots=True)
class FromEnv:
    variable: str


@dataclass(frozen=True, slots=True)
class FromFile:
    path: str


@dataclass(frozen=True, slots=True)
class FromBarbican:
    secret: str


ValueSource: TypeAlias = FromOutput | FromEnv | FromFile | FromBarbican


@dataclass(frozen=True, slots=True, kw_only=True)
class ProjectStack:
    """One entry under `stacks`."""

    name: str
    template: str
    environments: Sequence[str] = ()
    cloud: str | None = None
    region: str | None = None
    project_id: str | None = None
    parameters: Mapping[str, Value] = field(default_factory=dict, repr=False)
    parameters_from: Mapping[str, ValueSource] = field(default_factory=dict)
    protect: Sequence[str] = ()
    allow_data_loss: Sequence[str] = ()
    moved: Mapping[str, str] = field(default_factory=dict)

    @property
    def outputs_read(self) -> dict[str, FromOutput]:
        """By parameter, the outputs of other stacks that this stack reads."""
        sources = self.parameters_from.items()
        return {name: source for name, source in sources if isinstance(source, FromOutput)}


@dataclass(frozen=True, slots=True, kw_only=True)
class Project:
    file: "LocatedFile"
    stacks: Mapping[str, ProjectStack]
    """Each stack comes after the stacks whose outputs it reads."""
    rules: Sequence[Assertion] = ()

    def needs(self, name: str) -> list[str]:
        """The project's stacks whose outputs this stack reads."""
        read = {source.stack for source in self.stacks[name].outputs_read.values()}
        return [other for other in self.stacks if other in read]
