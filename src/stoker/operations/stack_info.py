"""Read-only views of stacks, resources and outputs. Field names are those of Heat's API."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from stoker.model.instance import Instance, Phase, Status
from stoker.model.masking import shown_id
from stoker.model.stack import Stack, StackDetail
from stoker.model.values import MASK, Value, display, has_secret, reveal


@dataclass(frozen=True, slots=True)
class OutputInfo:
    """One output of a stack."""

    name: str
    value: Value
    """In clear, since the template's author chose to expose it."""
    description: str = ""
    error: str | None = None
    secret: bool = False
    """The value contains a secret, so show it only on request."""

    def __repr__(self) -> str:
        value = MASK if self.secret else repr(self.value)
        return f"OutputInfo(name={self.name!r}, value={value}, error={self.error!r})"


@dataclass(frozen=True, slots=True)
class StackInfo:
    """One stack. Its secrets are masked."""

    id: str
    stack_name: str
    stack_status: str
    stack_status_reason: str
    description: str
    cloud: str
    project: str
    project_id: str
    region: str
    creation_time: str
    updated_time: str | None
    deletion_time: str | None
    tags: list[str]
    runner: str | None
    """The process that runs the stack. A stack in progress with no runner was interrupted."""
    parameters: dict[str, Value] = field(default_factory=dict)
    """Empty in a listing, as is `protected`."""
    protected: list[str] = field(default_factory=list)

    @property
    def interrupted(self) -> bool:
        """Whether the stack is in progress, but its runner has died."""
        return self.stack_status.endswith(Status.IN_PROGRESS) and self.runner is None


@dataclass(frozen=True, slots=True)
class ResourceInfo:
    """One resource of a stack. Its secrets are masked."""

    resource_name: str
    path: str
    resource_type: str
    resource_status: str = "INIT_COMPLETE"
    resource_status_reason: str = ""
    physical_resource_id: str = ""
    logical_resource_id: str = ""
    creation_time: str | None = None
    updated_time: str | None = None
    required_by: list[str] = field(default_factory=list)
    parent_resource: str | None = None
    paused_at: str | None = None


@dataclass(frozen=True, slots=True)
class ResourceDetail:
    """One resource, with its values. Its secrets are masked."""

    info: ResourceInfo
    properties: dict[str, Value] = field(default_factory=dict)
    """As last applied, with names turned into IDs."""
    metadata: Value = field(default_factory=dict)
    attributes: dict[str, Value] = field(default_factory=dict)
    unread: str | None = None
    """Why the cloud could not be read. `attributes` then has only those that the last run read."""


@dataclass(frozen=True, slots=True)
class Host:
    """One server of a stack, for an Ansible inventory. Its secrets are masked."""

    name: str
    """Unique and safe as an Ansible host's name, as `groups` are for groups."""
    groups: list[str]
    stack: str
    path: str
    id: str
    server_name: str
    addresses: list[str]
    """Floating addresses come first, then public ones, then private ones."""


def timestamp(seconds: float | None) -> str | None:
    return None if seconds is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def stack_info(stack: Stack, runner: str | None, detail: StackDetail | None = None) -> StackInfo:
    return StackInfo(
        stack.id,
        stack.name,
        stack.state,
        stack.reason,
        stack.description,
        stack.cloud,
        stack.project_name,
        stack.project_id,
        stack.region,
        timestamp(stack.created_at) or "",
        timestamp(stack.updated_at),
        timestamp(stack.deleted_at),
        list(stack.tags),
        runner,
        display(detail.parameters) if detail else {},
        detail.protections if detail else [],
    )


def output_infos(outputs: Mapping[str, Mapping[str, Value]]) -> list[OutputInfo]:
    return [
        OutputInfo(
            name,
            reveal(output.get("value")),
            output.get("description") or "",
            output.get("error"),
            has_secret(output.get("value")),
        )
        for name, output in outputs.items()
    ]


class ResourceTree:
    """A stack's resources, including the template's resources that are not created yet."""

    def __init__(self, instances: list[Instance], *, deleting: bool) -> None:
        self._deleting = deleting
        self._scopes: dict[str, dict[str, Instance]] = defaultdict(dict)
        self.required_by: dict[str, list[str]] = defaultdict(list)
        for instance in instances:
            siblings = self._scopes[instance.scope]
            if instance.phase is Phase.CURRENT:
                siblings[instance.name] = instance
                for uid in instance.edges:
                    self.required_by[uid].append(instance.name)
            elif instance.phase is Phase.RETIRED:
                siblings.setdefault(instance.name, instance)

    def walk(self, scope: str, holds: Mapping[str, str], depth: int) -> Iterator[ResourceInfo]:
        """`depth` is how many levels of nested stacks to go into."""
        parent = scope.rpartition("/")[2] or None
        for name, instance in self.members(scope, holds):
            path = f"{scope}/{name}" if scope else name
            if instance is None:
                yield ResourceInfo(
                    name, path, holds[name], logical_resource_id=name, parent_resource=parent
                )
                continue
            yield self._info(instance, parent)
            if instance.is_scope and depth > 0:
                yield from self.walk(path, instance.resource_types, depth - 1)

    def members(self, scope: str, holds: Mapping[str, str]) -> list[tuple[str, Instance | None]]:
        instances = self._scopes[scope]
        return [
            (name, instances.get(name))
            for name in {**holds, **instances}
            if name in instances or not self._deleting
        ]

    def _info(self, instance: Instance, parent: str | None) -> ResourceInfo:
        return ResourceInfo(
            instance.name,
            instance.path,
            instance.type,
            instance.state,
            instance.reason,
            shown_id(instance) or "",
            instance.name,
            timestamp(instance.created_at),
            timestamp(instance.updated_at or instance.created_at),
            self.required_by[instance.uid],
            parent,
            instance.paused_at,
        )
