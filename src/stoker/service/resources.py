"""A stack's resources: listing them, reading their metadata, and marking them unhealthy."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime

from stoker.guests import receive, scaling
from stoker.model.clock import now
from stoker.model.errors import StackBusy
from stoker.model.instance import Action, Instance, Phase, Status
from stoker.model.masking import shown_id
from stoker.model.stack import Event, Message, Stack
from stoker.model.stack_writer import JournalEntry, StackWriter
from stoker.model.values import MASK, Value, display, reveal
from stoker.operations.history.recording import Draft, RevisionWriter
from stoker.operations.stack_info import ResourceTree
from stoker.service import stack_refs
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller
from stoker.service.errors import ApiError, in_progress, missing
from stoker.service.stack_refs import StackRef, is_nested_stack
from stoker.template.registry import HOOKS

_LOCK_WAIT_SECONDS = 2


@dataclass(frozen=True, slots=True)
class ListedResource:
    ref: StackRef
    name: str
    type: str
    instance: Instance | None = None
    """None until a run has started on the resource."""
    required_by: list[str] = field(default_factory=list)

    @property
    def nested(self) -> StackRef | None:
        holds_stack = self.instance is not None and is_nested_stack(self.instance)
        return self.ref.inside(self.instance) if self.instance and holds_stack else None


def listing(app: ServiceApp, ref: StackRef, depth: int = 0) -> list[ListedResource]:
    """`depth` is how many levels of nested stacks to go into."""
    store, stack = app.store, ref.stack
    instances = store.instances(stack.id, scope=None if depth else ref.path)
    tree = ResourceTree(instances, deleting=stack.action is Action.DELETE)

    def walk(
        ref: StackRef, resource_types: Mapping[str, str], depth: int
    ) -> Iterator[ListedResource]:
        for name, instance in tree.members(ref.path, resource_types):
            if instance is None:
                yield ListedResource(ref, name, resource_types[name])
                continue
            resource = ListedResource(
                ref, name, instance.type, instance, tree.required_by[instance.uid]
            )
            yield resource
            if depth and resource.nested:
                yield from walk(resource.nested, instance.resource_types, depth - 1)

    resource_types = (
        ref.holder.resource_types if ref.holder else store.detail(stack.id).resource_types
    )
    return list(walk(ref, resource_types, depth))


def named(app: ServiceApp, ref: StackRef, name: str, *, or_id: bool = False) -> ListedResource:
    resources = listing(app, ref)
    matches = [resource for resource in resources if resource.name == name]
    if or_id and not matches:
        matches = [
            resource
            for resource in resources
            if resource.instance and resource.instance.physical_id == name
        ]
    if not matches:
        message = f"The Resource ({name}) could not be found in Stack {ref.name}."
        raise ApiError("ResourceNotFound", message)
    return matches[0]


def metadata(
    app: ServiceApp, resource: ListedResource, *, in_clear: bool, after_signal: bool = False
) -> dict[str, Value]:
    """The metadata that guests receive contains secrets, so it is returned only `in_clear`."""
    instance = resource.instance
    if instance is None:
        return {}
    scaling_state = _scaling_state(app, resource.ref.stack, instance)
    if not in_clear:
        shown = display(instance.metadata)
        return (shown if isinstance(shown, dict) else {MASK: MASK}) | scaling_state
    documents = app.store.documents(resource.ref.project_id)
    shared = receive.metadata(documents, instance.physical_id or "", after_signal=after_signal)
    return dict(reveal(instance.metadata if shared is None else shared)) | scaling_state


def _scaling_state(app: ServiceApp, stack: Stack, group: Instance) -> dict[str, Value]:
    """Heat keeps this in a scaling group's metadata, where clients read it before they signal."""
    if not (group.is_scope and "cooldown" in group.data):
        return {}
    policies = (
        policy
        for job in app.jobs.unfinished(stack.id)
        for _, policy in (app.store.find_instances(job.policy_id) if job.policy_id else ())
    )
    end = datetime.fromtimestamp(scaling.cooldown_end(group), UTC)
    return {
        "cooldown_end": {f"{end:%Y-%m-%dT%H:%M:%S.%f}": f"ExactCapacity : {group.data['size']}"},
        "scaling_in_progress": any(scaling.group_id(one) == group.physical_id for one in policies),
    }


def clear_hook(app: ServiceApp, resource: ListedResource, hook: Value) -> None:
    if hook not in HOOKS:
        raise ApiError("InvalidBreakPointHook", f'Invalid hook type "{hook}" for {resource.name}')
    if resource.instance is None or resource.instance.paused_at != hook:
        raise ApiError(
            "InvalidBreakPointHook", f'The "{hook}" hook is not defined on {resource.name}'
        )
    message = Message("clear-hook", {"path": resource.instance.path, "hook": hook})
    app.store.send(resource.ref.stack.id, message)


def mark_unhealthy(
    app: ServiceApp, caller: Caller, resource: ListedResource, unhealthy: bool, reason: str
) -> None:
    """The next update replaces the resource or, for a nested stack, all of its resources."""
    path = resource.ref.path_of(resource.name)
    with ExitStack() as exit_stack:
        writer = _lock(app, resource.ref.stack, exit_stack)
        stack = app.store.stack(resource.ref.stack.id) or resource.ref.stack
        instances = [
            instance
            for instance in app.store.instances(stack.id)
            if instance.phase is Phase.CURRENT
        ]
        target = next((instance for instance in instances if instance.path == path), None)
        if target is None:
            raise missing("Resource", resource.name)
        is_marked = (target.action, target.status) == (Action.CHECK, Status.FAILED)
        if target.action is Action.DELETE or not (unhealthy or is_marked):
            return
        marked = [
            target,
            *(instance for instance in instances if instance.path.startswith(f"{path}/")),
        ]
        for instance in marked:
            instance.tainted = unhealthy
        target.action, target.reason = Action.CHECK, reason
        target.status = Status.FAILED if unhealthy else Status.COMPLETE
        event = Event(
            now(), path, Action.CHECK, target.status, reason, shown_id(target), target.type
        )
        stack.revision += 1
        draft = Draft("mark unhealthy" if unhealthy else "mark healthy", path, caller.author)
        writer = RevisionWriter(app.store, writer, draft)
        writer.commit(JournalEntry(stack, stack_changed=True, instances=marked, events=[event]))


def _lock(app: ServiceApp, stack: Stack, exit_stack: ExitStack) -> StackWriter:
    """Retries briefly, since a runner unlocks a moment after its stack shows as complete."""
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while True:
        try:
            return exit_stack.enter_context(
                app.store.lock(stack.project_id, stack.region, stack.name)
            )
        except StackBusy:
            stack = stack_refs.current(app, stack.id) or stack
            if stack.status is Status.IN_PROGRESS or time.monotonic() > deadline:
                raise in_progress(stack.name, stack.action) from None
            time.sleep(0.02)
