"""The desired stack as a walk unfolds it: scopes, and a node for each resource in them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from stoker.model.instance import Instance
from stoker.model.resource import ResourceType, StackIdentity
from stoker.model.scope import Group, ScopeType
from stoker.model.values import Properties, Unknown, Value
from stoker.template import Definition, Frame, Resolved

Key: TypeAlias = tuple[str, str]
"""A vertex of the graph: one of the kinds below, and whose it is."""

START = "start"
"""A resource's work, or the entry to a scope."""
END = "end"
"""The exit from a scope."""
FACT = "fact"
BATCH = "batch"


@dataclass(slots=True, eq=False)
class Scope:
    path: str
    frame: Frame
    identity: StackIdentity
    region: str | None = None
    deadline: float | None = None
    """By the event loop's clock."""
    group: Group | None = None
    nodes: dict[str, "Node"] = field(default_factory=dict)
    outputs: dict[str, dict[str, Value]] = field(default_factory=dict)
    has_news: bool = False
    """Something in it was made during this run, so what its outputs read may have moved."""
    has_secret_template: bool = False
    """Its template is text that a function made from a secret, so its values bear no marks."""

    def path_of(self, name: str) -> str:
        return f"{self.path}/{name}" if self.path else name

    @property
    def resource_types(self) -> dict[str, str]:
        temporary = set(self.group.temporary) if self.group else ()
        definitions = self.frame.definitions.items()
        return {name: each.type for name, each in definitions if name not in temporary}


@dataclass(slots=True, eq=False)
class Node:
    path: str
    scope: Scope
    definition: Definition
    type: ResourceType
    resolved: Resolved | None = None
    properties: Properties | None = None
    """With names turned into IDs. None until it has been visited."""
    resolved_names: dict[str, str] = field(default_factory=dict)
    instance: Instance | None = None
    """What its attributes are read from. In a plan, None if that is yet to be made."""
    reference: Value = None
    is_altered: Callable[[str], bool] | None = None
    """In a plan, which attributes an update will leave Unknown."""
    predicted: Mapping[str, Value] | None = None
    inner: Scope | None = None
    read_by: dict[str, set[str]] = field(default_factory=dict)
    """The readers of each attribute, and under "" of its reference. Outputs read as `SCOPE/`."""

    def __post_init__(self) -> None:
        self.reference = Unknown(self.path, is_reference=True)

    @property
    def is_scope(self) -> bool:
        return isinstance(self.type, ScopeType)

    @property
    def first(self) -> Key:
        return START, self.path

    @property
    def last(self) -> Key:
        return END if self.is_scope else START, self.path
