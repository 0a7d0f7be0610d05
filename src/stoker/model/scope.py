"""The protocol for types that hold other resources: nested stacks, groups and chains."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

from stoker.model.resource import ResourceType
from stoker.model.values import Properties, Unknown, Value, reveal

PROVIDER_TEMPLATE = "Stoker::Template"
"""The kind of a resource whose type is a template. Its properties are the parameters."""


@dataclass(frozen=True, slots=True)
class NestedTemplate:
    parameters: Properties
    file: str | None = None
    """A name or URL, relative to the template that holds the resource."""
    text: str | None = None
    """With neither `file` nor `text`, the resource's own type is the template."""
    region: str | None = None
    inherits_environment: bool = True
    timeout: float | None = None
    """In seconds."""


@dataclass(frozen=True)
class Member:
    """One resource of a group. Its values are final, unless the type `evaluates_members`."""

    type: str
    properties: Properties = field(default_factory=dict)
    metadata: Value = field(default_factory=dict)
    """A map, which may be secret as a whole."""
    after: tuple[str, ...] = ()
    """The members that it depends on, as in a chain."""

    @cached_property
    def fingerprint(self) -> str:
        definition = reveal([self.type, self.properties, self.metadata])
        text = json.dumps(definition, sort_keys=True, default=_as_text)
        return hashlib.sha256(text.encode()).hexdigest()[:24]


def _as_text(value: object) -> str:
    return value.source if isinstance(value, Unknown) else str(value)


@dataclass(frozen=True, slots=True)
class Group:
    members: Mapping[str, Member]
    data: dict[str, Value] = field(default_factory=dict)
    """Replaces the group's private data, such as its size and removed names."""
    batches: Sequence[Sequence[str]] = ()
    """Each batch starts when the one before has finished. Other members start at once."""
    pause: float = 0.0
    """Seconds between batches."""
    temporary: Sequence[str] = ()
    """Extra members that keep the group in service during this update, and are deleted after it."""
    scaled_in: Set[str] = frozenset()
    """Members that are deleted because the user has lowered the group's size."""

    def has_members_of(self, other: "Group") -> bool:
        """Whether both have the same members, in the same order."""
        return list(self.members.items()) == list(other.members.items())


@dataclass(frozen=True, slots=True)
class NestedUpdate:
    """A change that was made to a nested stack or group directly, and not through its parent."""

    template: str | None = None
    """The key of a file to use in place of the nested stack's template."""
    parameters: Properties = field(default_factory=dict, repr=False)
    members: dict[str, Properties] = field(default_factory=dict, repr=False)
    """For a group, the changed properties of each member."""

    def applied_to(self, contents: NestedTemplate | Group) -> NestedTemplate | Group:
        if isinstance(contents, Group):
            members = {
                name: replace(member, properties=member.properties | self.members[name])
                for name, member in contents.members.items()
                if self.members.get(name)
            }
            return replace(contents, members={**contents.members, **members})
        contents = replace(contents, parameters=contents.parameters | self.parameters)
        return replace(contents, file=self.template, text=None) if self.template else contents


@dataclass(frozen=True, slots=True)
class PastMember:
    """A member's state before this operation."""

    reference: Value
    healthy: bool
    created_at: float
    definition: str
    """The `Member.fingerprint` that was last applied in full, or "" if there is none."""
    was_created: bool = True
    is_marked: bool = False
    """A user has marked it as unhealthy."""


@dataclass(frozen=True, slots=True)
class ScopeInput:
    """The inputs that decide a scope's contents. Values keep secret marks, and may be Unknown."""

    properties: Properties
    update_policy: Properties = field(default_factory=dict)
    before: Properties | None = None
    """None when the scope is new."""
    data: Mapping[str, Value] = field(default_factory=dict)
    members: Mapping[str, PastMember] = field(default_factory=dict)
    stack_id: str = ""
    """Fixed for the scope's life. Seed generated names with it, so that plan and run agree."""
    definition_of: Callable[[Value], Member | None] = lambda reference: None
    """The kind, properties and metadata of the resource with this ID or Unknown reference."""
    members_holding: Callable[[str], Set[str]] = lambda id: frozenset()
    """The members that are, or that contain, the object with this ID, finished or not."""


class ScopeContents(Protocol):
    """The resources and outputs of a finished scope. While planning, any value may be Unknown."""

    @property
    def stack_id(self) -> str: ...

    @property
    def arn(self) -> str: ...

    @property
    def data(self) -> Mapping[str, Value]: ...

    @property
    def names(self) -> Sequence[str]:
        """Its resources, in the order of the template or of `Group.members`."""

    @property
    def output_names(self) -> Sequence[str]: ...

    def output(self, name: str) -> Value:
        """Raises if the output has failed."""

    def reference(self, name: str) -> Value: ...

    def attribute(self, name: str, attribute: str, path: Sequence[Value] = ()) -> Value: ...

    def attributes(self, name: str) -> Value:
        """All of one resource's attributes, as a map."""


class ScopeType(ResourceType):
    """A scope type does no I/O. It lists its contents, and the engine creates them."""

    is_self_contained = True
    is_group = False
    """Whether `expand` gives a `Group`, and not a nested template."""
    evaluates_members = False
    """Whether a map in a member's values that has the form of a function call is evaluated."""
    references_output: str | None = None
    """The output of a group's own stack that has each member's reference, if there is one."""

    def expand(self, given: ScopeInput) -> NestedTemplate | Group:
        """The scope's contents.

        If a group's size is Unknown, keep the current members, or return one member that stands for
        all of them.
        """
        raise NotImplementedError

    def scope_reference(self, contents: ScopeContents) -> Value:
        return contents.stack_id

    def scope_attribute(
        self, contents: ScopeContents, name: str, path: Sequence[Value]
    ) -> tuple[Value, Sequence[Value]]:
        """The attribute, and the part of the path that is still to be followed into it."""
        raise NotImplementedError

    def output_attribute(self, name: str) -> str | None:
        """The attribute that a group's own stack has as an output, if its parent reads `name`."""
        return None

    def scope_attribute_names(self, contents: ScopeContents) -> Sequence[str]:
        """The attributes that `get_attr` gives when it names none."""
        return list(self.schema.attributes)
