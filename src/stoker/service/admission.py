"""Refuses a request that its stack's state, or its project's limits, do not allow now."""

import time
from dataclasses import replace

from stoker.model.instance import Action, Status
from stoker.model.stack import Stack, StackDetail
from stoker.service import stack_refs
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller
from stoker.service.errors import ApiError, in_progress, missing, over_limit, unsupported
from stoker.service.stack_refs import StackRef

LOCK_WAIT_SECONDS = 2


def root(ref: StackRef, verb: str) -> Stack:
    if ref.stack.deleted_at:
        raise missing("Stack", ref.name)
    if ref.holder:
        raise unsupported(f"{verb} a nested stack", f"Act on its root stack, {ref.stack.name}.")
    return ref.stack


def idle_root(app: ServiceApp, ref: StackRef, verb: str) -> Stack:
    stack = root(ref, verb)
    if stack.status is Status.IN_PROGRESS:
        raise in_progress(stack.name, stack.action)
    if stack.action is Action.DELETE:
        raise unsupported(f"{verb} a stack when it is {stack.state}")
    wait_for_other_runner(app, stack)
    return stack


def updatable(ref: StackRef) -> Stack:
    stack = root(ref, "Updating")
    if stack.action in (Action.SUSPEND, Action.DELETE):
        state = "suspended" if stack.action is Action.SUSPEND else "deleting"
        raise unsupported(f"Updating a stack when it is {state}")
    return stack


def read_again(app: ServiceApp, ref: StackRef) -> tuple[set[str], StackRef]:
    """The stack's latest changes, and the stack with a status that is no older than they are."""
    return app.jobs.latest_changes(ref.stack.id), current(app, ref)


def current(app: ServiceApp, ref: StackRef) -> StackRef:
    return replace(ref, stack=stack_refs.current(app, ref.stack.id) or ref.stack)


def unprotected(app: ServiceApp, stack: Stack) -> StackDetail:
    detail = app.store.detail(stack.id)
    if detail.protections:
        message = f"Stack {stack.name} is protected. `stoker unprotect {stack.name}` lifts that."
        raise ApiError("StackProtected", message)
    return detail


def refuse_if_taken(app: ServiceApp, caller: Caller, name: str) -> None:
    if app.store.stacks(name=name, project_id=caller.project_id, region=app.region):
        raise ApiError("StackExists", f"The Stack ({name}) already exists.")


def wait_for_other_runner(app: ServiceApp, stack: Stack) -> None:
    """A job may supersede the service's own jobs, but not a run from the command line."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while not app.jobs.unfinished(stack.id):
        if app.store.runner(stack.project_id, stack.region, stack.name) is None:
            return check_operation_limit(app, stack.project_id)
        if time.monotonic() > deadline:
            raise in_progress(stack.name, stack.action)
        time.sleep(0.02)
    return None


def check_stack_limit(app: ServiceApp, caller: Caller) -> None:
    limit = app.settings.max_stacks
    if app.store.count_stacks(caller.project_id, app.region) >= limit:
        raise over_limit("stacks per tenant", limit, "stacks")


def check_operation_limit(app: ServiceApp, project_id: str) -> None:
    busy = {job.stack_id for job in app.jobs.in_project(project_id)}
    if len(busy) >= (limit := app.settings.max_operations):
        message = f"This project has {limit} operations running. Try again when one has ended."
        raise ApiError("TooManyRequests", message)
