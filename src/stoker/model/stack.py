"""The stored records of a root stack: its inputs, its operations and their events."""

import re
from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import Self

from stoker.model.instance import Action, Status
from stoker.model.scope import NestedUpdate
from stoker.model.stored_names import stored_as
from stoker.model.values import Value

STACK_NAME = re.compile(r"[a-zA-Z][a-zA-Z0-9_.-]{0,254}")
NAME_ADVICE = "start with a letter, and use at most 255 letters, digits, '_', '.' and '-'"


@dataclass(frozen=True, slots=True)
class Commit:
    """A git commit."""

    id: str
    dirty: bool = False
    """The working tree had changes that were not committed."""


@dataclass(frozen=True, slots=True)
class OutputLink:
    """The output of another stack from which a parameter took its value."""

    stack_id: str
    """Empty while that stack does not exist."""
    stack: str
    output: str


@dataclass(frozen=True, slots=True)
class ProjectInputs:
    """The part of a source that came from a project file."""

    environments: list[str] = field(default_factory=list)
    parameters: list[str] = field(default_factory=list)
    links: dict[str, OutputLink] = field(default_factory=dict)
    """By parameter."""
    moved: dict[str, str] = field(default_factory=dict)
    """The new path of each renamed resource, by its old path."""

    def keeping(self, parameters: Container[str]) -> Self:
        """The inputs that remain when only these parameters keep their values."""
        return replace(
            self,
            parameters=[name for name in self.parameters if name in parameters],
            links={name: link for name, link in self.links.items() if name in parameters},
        )


@dataclass(frozen=True, slots=True)
class GlobalTypes:
    """The operator's type mappings, which apply where the stack's own environments have none."""

    registry: dict[str, str]
    """By name or pattern, another type or the key of a template."""
    files: list[str]
    """The keys of the operator's files, among the source's."""


@dataclass(frozen=True, slots=True)
class Source:
    """Everything that a stack is built from, so that no file is ever read again.

    Files and parameters may hold secrets, so they are left out of its `repr`.
    """

    template: str
    """The key, in `files`, of the root template."""
    files: dict[str, str] = field(repr=False)
    environments: list[str] = field(default_factory=list)
    """Keys in `files`. Later environments override earlier ones."""
    parameters: dict[str, Value] = field(default_factory=dict, repr=False)
    """These override the environments, unless None. A value may be `Secret` or `Unknown`."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """Why each file that is referred to, but is not in `files`, could not be read."""
    overrides: dict[str, dict[str, Value]] = field(default_factory=dict)
    """By path, properties that override the template's, such as a restored snapshot's image."""
    commit: Commit | None = field(default=None, compare=False)
    """Where the files came from. It is looked up when the source is planned for a run."""
    project: ProjectInputs | None = None
    global_types: GlobalTypes | None = None
    nested_updates: dict[str, NestedUpdate] = field(default_factory=dict)
    """By path. A new source from the user has none."""

    @property
    def links(self) -> dict[str, OutputLink]:
        return self.project.links if self.project else {}


@dataclass(slots=True, eq=False)
class Stack:
    id: str
    name: str
    project_id: str
    region: str
    cloud: str = ""
    """The name under which its cloud was last reached, for display."""
    project_name: str = ""
    action: Action = Action.INIT
    status: Status = Status.COMPLETE
    reason: str = ""
    description: str = ""
    tags: list[str] = field(default_factory=list)
    revision: int = 0
    """Grows with every operation and edit, so that a saved plan can tell that it is stale."""
    created_at: float = 0.0
    updated_at: float | None = None
    deleted_at: float | None = None
    owner: str = ""
    """The user who created the stack through the service."""
    mark_id: str = ""
    """The ID of the stack's mark in the cloud. It is stored before the mark is created."""
    mark_digest: str | None = None
    """A digest of the objects that the mark lists, or "" if unknown. None until the mark exists."""

    @property
    def state(self) -> str:
        return f"{self.action}_{self.status}"


@dataclass(slots=True, eq=False)
class StackDetail:
    """The large and private part of a stack. It is stored encrypted, and `list` never reads it."""

    source: Source | None = None
    last_good: Source | None = None
    parameters: dict[str, Value] = field(default_factory=dict)
    """As resolved, with secret marks."""
    defaulted: list[str] = field(default_factory=list)
    """The parameters that took the template's default."""
    outputs: dict[str, dict[str, Value]] = field(default_factory=dict)
    """Each is `{"value": ...}` or `{"error": ...}`, and a description."""
    resource_types: dict[str, str] = field(default_factory=dict, metadata=stored_as("holds"))
    """The type of each resource in the template by name, including those not yet created."""
    protected: list[str] = field(default_factory=list)
    """Paths. "" stands for the whole stack."""
    object_names: dict[str, str] = field(default_factory=dict)
    """By ID, the names of the outside objects that the template gives by ID. Reports show them."""
    extras: dict[str, Value] = field(default_factory=dict)
    """Data that an interface stores with the stack, such as the service's Keystone trust."""
    project_protected: list[str] = field(default_factory=list)
    """The patterns under `protect` in the project file, as of the last run that had the file."""
    moved: dict[str, str] = field(default_factory=dict)
    """The project file's moves that have been applied, so that a rollback can undo them."""

    @property
    def protections(self) -> list[str]:
        return sorted({*self.protected, *self.project_protected})

    @property
    def links(self) -> list[tuple[str, OutputLink]]:
        """Parameters and their outputs. After a failure, resources may use either source's."""
        sources = filter(None, [self.source, self.last_good])
        return list(dict.fromkeys(item for source in sources for item in source.links.items()))


@dataclass(slots=True, eq=False)
class Operation:
    id: str
    stack_id: str
    action: Action
    started_at: float
    deadline: float | None = None
    status: Status = Status.IN_PROGRESS
    reason: str = ""
    ended_at: float | None = None
    record: dict[str, Value] = field(default_factory=dict)
    """Its options, and afterwards its timeline. Stored encrypted."""


@dataclass(frozen=True, slots=True)
class Event:
    time: float
    path: str
    """"" for the root stack itself."""
    action: Action
    status: Status
    reason: str = ""
    physical_id: str | None = None
    type: str = ""
    about_stack: bool = False
    """The event is about the stack at `path`, not about the resource that contains that stack."""
    sequence: int = 0
    """Given by the store. It only grows."""

    @property
    def state(self) -> str:
        return f"{self.action}_{self.status}"


@dataclass(frozen=True, slots=True)
class Message:
    """A message from another process to the stack's runner, such as `cancel` or `clear-hook`."""

    kind: str
    body: dict[str, Value] = field(default_factory=dict)
    sequence: int = 0
