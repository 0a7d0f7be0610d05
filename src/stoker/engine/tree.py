"""The desired stack as a tree: scopes, and a node for each resource in them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from stoker.engine.inventory import compact, plain
from stoker.engine.reads import Reads
from stoker.model.instance import Instance
from stoker.model.resource import ResourceType, StackIdentity
from stoker.model.scope import Group, NestedTemplate, ScopeType
from stoker.model.scrub import secret_texts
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
    nested: NestedTemplate | None = None
    lineage: str = ""
    """The types and templates of this scope and those above it, which decide how names resolve."""
    skipped: Instance | None = None
    """If nothing in it can change, its own record. It then has stored outputs, and no nodes."""
    nodes: dict[str, "Node"] = field(default_factory=dict)
    outputs: dict[str, dict[str, Value]] = field(default_factory=dict)
    output_reads: Reads | None = None
    has_changes: bool = False
    """This run changed the scope, so its outputs must read volatile attributes again."""
    is_temporary: bool = False
    """It is, or is inside, a member that is deleted when a rolling update ends."""
    has_secret_template: bool = False
    """The template's text was built from a secret, so the values in it have no secret marks."""

    def hold(self, expansion: NestedTemplate | Group, properties: Properties) -> None:
        """`properties` are those of the resource that the scope belongs to."""
        if isinstance(expansion, Group):
            self.group = expansion
        else:
            self.nested = expansion
            self.has_secret_template = bool(expansion.text) and (
                expansion.text in secret_texts([properties])
            )

    def path_of(self, name: str) -> str:
        return f"{self.path}/{name}" if self.path else name

    @property
    def resource_types(self) -> dict[str, str]:
        temporary = set(self.group.temporary) if self.group else ()
        definitions = self.frame.definitions.items()
        return {name: definition.type for name, definition in definitions if name not in temporary}


@dataclass(slots=True, eq=False)
class Readable:
    """A resource whose reference and attributes a template can read."""

    path: str
    type: ResourceType
    written_type: str
    resolved: Resolved | None = None
    properties: Properties | None = None
    """With names turned into IDs. None until the resource has been visited."""
    instance: Instance | None = None
    """The instance that attributes are read from. In a plan, None if it is not yet created."""
    reference: Value = None
    is_altered: Callable[[str], bool] | None = None
    """In a plan, which attributes an update will leave Unknown."""
    predicted: Mapping[str, Value] | None = None
    read_by: dict[str, set[str]] = field(default_factory=dict)
    """The paths that read each attribute. "" is the reference, and `SCOPE/` a scope's outputs."""
    _plain: tuple[Properties, Properties] | None = None

    @property
    def plain_properties(self) -> Properties:
        """For the type's pure methods. All callers share the copy."""
        assert self.properties is not None
        if self._plain is None or self._plain[0] is not self.properties:
            self._plain = self.properties, plain(self.type, self.properties)
        return self._plain[1]


@dataclass(slots=True, eq=False, kw_only=True)
class Node(Readable):
    """One resource of the template, during one walk."""

    scope: Scope
    definition: Definition
    reads: Reads | None = None
    """What `resolved` took from other resources."""
    resolved_names: dict[str, str] = field(default_factory=dict)
    inner: Scope | None = None
    is_scope: bool = field(init=False)
    first: Key = field(init=False)
    last: Key = field(init=False)

    def __post_init__(self) -> None:
        self.reference = Unknown(self.path, is_reference=True)
        self.is_scope = isinstance(self.type, ScopeType)
        self.first = START, self.path
        self.last = (END, self.path) if self.is_scope else self.first

    @property
    def is_temporary_member(self) -> bool:
        return self.scope.group is not None and self.definition.name in self.scope.group.temporary

    @property
    def update_policy(self) -> Properties | None:
        """The policies that the template sets. None for a type on which they have no effect."""
        assert self.resolved
        return compact(self.resolved.update_policy) if self.type.schema.update_policy else None
