"""Finds the process that runs a stack, and sends it a cancel or a cleared hook."""

from stoker.model.errors import NotFound, Refused
from stoker.model.instance import Status
from stoker.model.stack import Message, Stack
from stoker.operations.workspace import Workspace


def runner_of(workspace: Workspace, stack: Stack) -> str | None:
    if stack.status is not Status.IN_PROGRESS:
        return None
    return workspace.store.runner(stack.project_id, stack.region, stack.name)


def cancel(workspace: Workspace, name: str, *, rollback: bool) -> None:
    stack = _running_stack(workspace, name)
    workspace.store.send(stack.id, Message("cancel", {"rollback": rollback}))


def clear_hook(workspace: Workspace, name: str, path: str, hook: str | None) -> None:
    stack, store = _running_stack(workspace, name), workspace.store
    instances = store.instances(stack.id, path=path)
    hooks = [instance.paused_at for instance in instances if instance.paused_at]
    if not hooks or hook not in (None, *hooks):
        raise NotFound(
            f"{path} is not paused at {f'its {hook} hook' if hook else 'a hook'}.",
            hint=f"`stoker resources {name}` shows where each resource is.",
        )
    store.send(stack.id, Message("clear-hook", {"path": path, "hook": hook}))


def _running_stack(workspace: Workspace, name: str) -> Stack:
    stack = workspace.find(name)
    if runner_of(workspace, stack) is None:
        raise Refused(f"Stack {name} is not running: it is {stack.state}.")
    return stack
