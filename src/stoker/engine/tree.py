"""The desired stack as a tree: scopes, and a node for each resource in them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from stoker.engine.inventory import compact
from stoker.model.instance import Instance
from stoker.model.resource import ResourceType, StackIdentity
from stoker.model.scope import Group, ScopeType
from stoker.model.values import Properties, Unknown, Value
from stoker.template import Definition, Frame, Resolved

Key: TypeAlias = tuple[str, str]
"""A vertex of the graph: one of the kinds below, and a path, uid or barrier name."""

START = "start"
"""A resource's work, or the entry to a scope."""
END = "end"
"""The exit from a scope."""
FACT = "fact"
"""A barrier between the resources that provide a fact and the resources that need it."""
BATCH = "batch"
"""A barrier between two batches of a rolling update."""


@dataclass(slots=True, eq=False)
class Scope:
    """The root stack, a nested stack or a group, during one walk."""

    path: str
    frame: Frame
    identity: StackIdentity
    region: str | None = None
    deadline: float | None = None
    """By the event loop's clock."""
    group: Group | None = None
    nodes: dict[str, "Node"] = field(default_factory=dict)
    outputs: dict[str, dict[str, Value]] = field(default_factory=dict)
    has_changes: bool = False
    """This run changed the scope, so its outputs must read volatile attributes again."""
    has_secret_template: bool = False
    """The template's text was built from a secret, so the values in it have no secret marks."""

    def path_of(self, name: str) -> str:
        return f"{self.path}/{name}" if self.path else name

    @property
    def resource_types(self) -> dict[str, str]:
        temporary = set(self.group.temporary) if self.group else ()
        definitions = self.frame.definitions.items()
        return {name: definition.type for name, definition in definitions if name not in temporary}


@dataclass(slots=True, eq=False)
class Node:
    """One resource of the template, during one walk."""

    path: str
    scope: Scope
    definition: Definition
    type: ResourceType
    resolved: Resolved | None = None
    properties: Properties | None = None
    """With names turned into IDs. None until the node has been visited."""
    resolved_names: dict[str, str] = field(default_factory=dict)
    instance: Instance | None = None
    """The instance that attributes are read from. In a plan, None if it is not yet created."""
    reference: Value = None
    is_altered: Callable[[str], bool] | None = None
    """In a plan, which attributes an update will leave Unknown."""
    predicted: Mapping[str, Value] | None = None
    inner: Scope | None = None
    read_by: dict[str, set[str]] = field(default_factory=dict)
    """The paths that read each attribute. "" is the reference, and `SCOPE/` a scope's outputs."""

    def __post_init__(self) -> None:
        self.reference = Unknown(self.path, is_reference=True)

    @property
    def is_scope(self) -> bool:
        return isinstance(self.type, ScopeType)

    @property
    def update_policy(self) -> Properties | None:
        """The policies that the template sets. None for a type on which they have no effect."""
        assert self.resolved
        return compact(self.resolved.update_policy) if self.type.schema.update_policy else None

    @property
    def first(self) -> Key:
        return START, self.path

    @property
    def last(self) -> Key:
        return END if self.is_scope else START, self.path
