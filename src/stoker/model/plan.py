"""A plan: the changes that `up` would make, as data. Its values are safe to show."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Blocker
from stoker.model.sweep import Swept
from stoker.model.values import Value

Verb: TypeAlias = Literal["create", "update", "replace", "delete"]
Replacement: TypeAlias = Literal["create-first", "hand-over", "delete-first"]


@dataclass(frozen=True, slots=True)
class PropertyChange:
    name: str
    before: Value
    after: Value
    forces_replacement: bool = False
    after_unknown: Value = False
    """True if `after` is not known yet. If only parts are, a map or list of the same shape."""


@dataclass(frozen=True, slots=True)
class OutputChange:
    """A change to one of the root stack's outputs."""

    name: str
    action: Verb
    before: Value
    after: Value
    after_unknown: Value = False
    note: str = ""
    """What changes, if the value does not."""


@dataclass(slots=True)
class Change:
    resource: str
    """The resource's path."""
    type: str
    action: Verb
    properties: list[PropertyChange] = field(default_factory=list)
    replacement: Replacement | None = None
    rebuild: bool = False
    harms: list[str] = field(default_factory=list)
    """Any of `downtime`, `new_address` and `data_loss`."""
    exposure: list[str] = field(default_factory=list)
    """The openings to the outside, among those in `Plan.exposure`, that this change causes."""
    because_of: list[str] = field(default_factory=list)
    """The resources whose changes cause this change."""
    collateral: bool = False
    """The resource is replaced only because it conflicts with another resource's replacement."""
    note: str = ""
    physical_id: str | None = None
    """The real ID. Pass it through `display` before it is shown, as it may be a `SecretId`."""
    position: str = ""
    retained: bool = False
    """The old object leaves the stack, but stays in the cloud."""
    scaled_in: bool = False
    """The only data lost is the root disk of a member that a lower group size removes."""
    settings: list[PropertyChange] = field(default_factory=list)
    """Changes to `deletion_policy`, `update_policy`, hooks, restrictions and `external_id`."""
    state_only: bool = False
    """Only `settings` change, so nothing is sent to the cloud."""

    @property
    def loses_data(self) -> bool:
        return "data_loss" in self.harms

    @property
    def needs_consent(self) -> bool:
        return self.loses_data and not self.scaled_in


@dataclass(frozen=True, slots=True)
class Link:
    """A dependency of one resource on another."""

    resource: str
    waits_for: str
    reason: str
    inferred: bool = False


@dataclass(slots=True)
class Plan:
    stack: str
    new: bool
    changes: list[Change] = field(default_factory=list)
    """In an order in which they could be made."""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    """Warnings. A plan with an error is raised, not returned."""
    renames: list[tuple[str, str]] = field(default_factory=list)
    """A deleted path and a created one that look like the same resource."""
    blockers: dict[str, list[Blocker]] = field(default_factory=dict)
    """For `down`, by path: the objects that would block the deletion of each resource."""
    removals: list[Swept] = field(default_factory=list)
    """For `down`: objects outside the stack that the user asked to remove as blockers."""
    absent_inputs: list[str] = field(default_factory=list)
    """The last run's inputs whose absence changes the plan, such as `-e prod.yaml`."""
    drift: list["Drift"] = field(default_factory=list)
    """What was changed or deleted outside Stoker, whether or not the plan acts on it."""
    unread: list[str] = field(default_factory=list)
    """The resources that the cloud would not show. The plan takes them to be as stored."""
    refresh_skipped: bool = False
    """The user asked for a plan from the state alone."""
    outputs: list[OutputChange] = field(default_factory=list)
    readers: dict[str, list[str]] = field(default_factory=dict)
    """For each output whose value changes, the names of the stacks that read it."""
    moves: list[tuple[str, str]] = field(default_factory=list)
    """The old and new paths of the resources that the project file renames."""
    from_project: bool = False
    """The inputs came from a project file."""
    exposure: list[str] = field(default_factory=list)
    """The change in who can reach what, such as "opens tcp/22 on web to 0.0.0.0/0"."""

    @property
    def has_changes(self) -> bool:
        return bool(self.changes or self.outputs or self.removals or self.moves or self.new)

    @property
    def work(self) -> list[Change]:
        """The changes that create, update or delete a resource."""
        return [change for change in self.changes if not change.state_only]

    @property
    def loses_data(self) -> bool:
        return any(change.loses_data for change in self.changes) or any(
            swept.loses_data for swept in self.removals
        )


@dataclass(slots=True)
class Drift:
    """How one object differs from the stack. `before` is the stack's value, `after` the cloud's."""

    resource: str
    type: str
    physical_id: str | None
    state: Literal["changed", "missing", "broken"]
    properties: list[PropertyChange] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    """For each difference that a repair cannot undo, the reason and the next step."""
    overwritten: list[str] = field(default_factory=list)
    """In a plan, the properties whose values in the cloud the plan overwrites."""
