"""Finds the stacks that a caller may see. Here a nested stack is a stack like any other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from stoker.engine.identity import KEPT_START, LONGEST_NAME
from stoker.model.instance import Action, Instance, Phase, Status
from stoker.model.scope import ScopeType
from stoker.model.stack import Stack
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller
from stoker.service.errors import missing
from stoker.service.jobs import Job

_NESTED_STACK_NAME = re.compile(r".+-[a-zA-Z0-9]{12}")


@dataclass(frozen=True, slots=True)
class StackRef:
    """Refers to a root stack, or to a nested stack inside it."""

    stack: Stack
    """The root stack."""
    holder: Instance | None = None
    """The resource that a nested stack belongs to."""
    parent_id: str | None = None

    @property
    def id(self) -> str:
        return (self.holder.physical_id or "") if self.holder else self.stack.id

    @property
    def name(self) -> str:
        return self.holder.label if self.holder else self.stack.name

    @property
    def path(self) -> str:
        return self.holder.path if self.holder else ""

    @property
    def project_id(self) -> str:
        return self.stack.project_id

    @property
    def tags(self) -> list[str]:
        return [] if self.holder else self.stack.tags

    @property
    def subject(self) -> Instance | Stack:
        """The record that has this stack's action, status and times."""
        return self.holder or self.stack

    @property
    def reason(self) -> str:
        if self.holder is None:
            return self.stack.reason
        return stack_reason(self.holder.action, self.holder.status, self.holder.reason)

    def path_of(self, name: str) -> str:
        return f"{self.path}/{name}" if self.holder else name

    def inside(self, holder: Instance) -> "StackRef":
        return StackRef(self.stack, holder, self.id)


def stack_reason(action: Action, status: Status, reason: str = "") -> str:
    """A resource's status reason, worded for a stack."""
    if status is Status.FAILED:
        return reason
    return f"Stack {action} {'completed successfully' if status is Status.COMPLETE else 'started'}"


def is_nested_stack(instance: Instance) -> bool:
    return instance.is_scope and instance.phase is Phase.CURRENT and bool(instance.physical_id)


def is_group(app: ServiceApp, ref: StackRef) -> bool:
    type = app.catalogue.get(ref.holder.kind) if ref.holder else None
    return isinstance(type, ScopeType) and type.is_group


def by_id(app: ServiceApp, caller: Caller, id: str) -> StackRef | None:
    """A deleted stack is found too. Only an admin sees into other projects."""
    if (stack := current(app, id)) is not None:
        return StackRef(stack) if _is_visible(app, caller, stack) else None
    for stack_id, instance in app.store.find_instances(id):
        stack = app.store.stack(stack_id) if is_nested_stack(instance) else None
        if stack and _is_visible(app, caller, stack):
            return _nested_ref(app, stack, instance)
    return None


def look_up(app: ServiceApp, caller: Caller, name: str) -> StackRef:
    """By ID, or else by name in the caller's project."""
    if ref := by_id(app, caller, name):
        return ref
    for stack in app.store.stacks(name=name, project_id=caller.project_id, region=app.region):
        return StackRef(current(app, stack.id) or stack)
    if _NESTED_STACK_NAME.fullmatch(name):
        for stack in _possible_roots(app, caller, name):
            for ref in nested_in(app, stack):
                if ref.name == name:
                    return ref
    raise missing("Stack", name)


def _possible_roots(app: ServiceApp, caller: Caller, nested_name: str) -> Iterator[Stack]:
    """A nested stack's name starts with its root stack's name and a hyphen, unless it was cut."""
    if len(nested_name) < LONGEST_NAME:
        for hyphen in re.finditer("-", nested_name):
            name = nested_name[: hyphen.start()]
            yield from app.store.stacks(name=name, project_id=caller.project_id, region=app.region)
    elif len(nested_name) == LONGEST_NAME:
        for stack in app.store.stacks(project_id=caller.project_id, region=app.region):
            if nested_name.startswith(stack.name[:KEPT_START]):
                yield stack


def holding(app: ServiceApp, caller: Caller, physical_id: str) -> StackRef:
    """The stack that has a resource with this ID."""
    for stack_id, instance in app.store.find_instances(physical_id):
        stack = app.store.stack(stack_id)
        if stack and instance.phase is Phase.CURRENT and _is_visible(app, caller, stack):
            return at(app, stack, instance.scope)
    raise missing("Resource", physical_id)


def at(app: ServiceApp, stack: Stack, path: str) -> StackRef:
    for instance in app.store.instances(stack.id, path=path) if path else ():
        if is_nested_stack(instance):
            return _nested_ref(app, stack, instance)
    return StackRef(stack)


def current(app: ServiceApp, stack_id: str) -> Stack | None:
    """A root stack, which is in progress from the moment that a job for it is accepted."""
    # The jobs are read first, so a runner that acts between the reads only makes the row newer.
    waiting = app.jobs.waiting(app.jobs.unfinished(stack_id))
    stack = app.store.stack(stack_id)
    return stack and with_queued_job(stack, waiting)


def _is_visible(app: ServiceApp, caller: Caller, stack: Stack) -> bool:
    return app.serves(stack) and (caller.is_admin or stack.project_id == caller.project_id)


def with_queued_job(stack: Stack, job: Job | None) -> Stack:
    if job is None or stack.deleted_at:
        return stack
    return replace(
        stack,
        action=job.action,
        status=Status.IN_PROGRESS,
        reason=stack_reason(job.action, Status.IN_PROGRESS),
        updated_at=None if job.action is Action.CREATE else job.accepted_at,
    )


def _nested_ref(app: ServiceApp, stack: Stack, holder: Instance) -> StackRef:
    outer = app.store.instances(stack.id, path=holder.scope) if holder.scope else []
    parent = next(
        (instance.physical_id for instance in outer if is_nested_stack(instance)), stack.id
    )
    if any(job.nested_path == holder.path for job in app.jobs.unfinished(stack.id)):
        holder = replace(holder, action=Action.UPDATE, status=Status.IN_PROGRESS)
    return StackRef(stack, holder, parent)


def nested_in(app: ServiceApp, stack: Stack) -> Iterator[StackRef]:
    holders = {
        instance.path: instance
        for instance in app.store.instances(stack.id)
        if is_nested_stack(instance)
    }
    for holder in holders.values():
        parent = holders.get(holder.scope)
        yield StackRef(stack, holder, parent.physical_id if parent else stack.id)
