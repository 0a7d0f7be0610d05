"""Accepts requests to change a stack: each is checked, stored as an order, and dispatched."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from stoker.cloud import Connection
from stoker.engine.identity import new_id, root_identity
from stoker.engine.plan.planner import PlanRequest
from stoker.engine.session import Session
from stoker.model.clock import now
from stoker.model.documents import Document
from stoker.model.errors import CloudError, Refused, StackBusy, TemplateError
from stoker.model.instance import Action, Status
from stoker.model.stack import Message, Source, Stack, StackDetail
from stoker.model.stack_writer import JournalEntry
from stoker.model.usage import UsedByAnotherStack
from stoker.model.values import Value
from stoker.operations.name_collisions import check_name, refuse_if_marked
from stoker.operations.pending import DEFAULT_TIMEOUT
from stoker.operations.run import new_stack
from stoker.service import abandon_data, job_handlers, snapshots, stack_refs, stack_users, trusts
from stoker.service.app import ServiceApp, request_id
from stoker.service.credentials import Caller, Credentials
from stoker.service.errors import Fault, in_progress, missing, over_limit, unsupported
from stoker.service.jobs import Job, JobPayload, still_due
from stoker.service.stack_refs import StackRef
from stoker.template import open_root

_LETTING_GO_SECONDS = 2
_SUPERSEDABLE = (Action.CREATE, Action.UPDATE, Action.ROLLBACK, Action.CHECK)


@dataclass(frozen=True, slots=True, kw_only=True)
class RunOptions:
    """How a create or update is to be run. None leaves a setting as it is."""

    timeout_mins: int | None = None
    disable_rollback: bool | None = None
    tags: list[str] | None = None
    repair: bool = False

    @property
    def settings(self) -> dict[str, Value]:
        given = {"timeout_mins": self.timeout_mins, "disable_rollback": self.disable_rollback}
        return {name: value for name, value in given.items() if value is not None}


def create(
    app: ServiceApp,
    caller: Caller,
    name: str,
    source: Source,
    terms: RunOptions,
    adopted: dict[str, Value] | None = None,
) -> StackRef:
    if adopted is not None:
        abandon_data.check_shape(adopted)
    refuse_if_taken(app, caller, name)
    _check_stack_limit(app, caller)
    _check_operation_limit(app, caller.project_id)
    action = Action.CREATE if adopted is None else Action.ADOPT

    async def accept(cloud: Connection) -> Stack:
        session = new_session(app, cloud, name)
        stack, detail = session.stack, session.detail
        if adopted is None:
            drafted = await job_handlers.plan(session, PlanRequest(source))
            await check_name(app.store, session, drafted)
            frame = drafted.frame
        else:
            await refuse_if_marked(session)
            frame = open_root(source, app.catalogue, root_identity(stack), lambda warning: None)
        stack.owner, stack.description = caller.user_name, frame.description
        stack.action, stack.status, stack.tags = action, Status.IN_PROGRESS, terms.tags or []
        stack.reason = stack_refs.stack_reason(action, Status.IN_PROGRESS)
        detail.source, detail.parameters, detail.extras = source, frame.parameters, terms.settings
        detail.extras["first_outputs"] = dict(frame.outputs)
        detail.resource_types = {name: each.type for name, each in frame.definitions.items()}
        options = {"roll_back": terms.disable_rollback is False, "abandon": adopted is not None}
        entry, brief = JournalEntry(stack, True, detail), JobPayload(source, adopted=adopted)
        async with trusts.obtain_credentials(app, cloud, caller, stack, None) as (
            credentials,
            orders,
        ):
            order = new_order(app, stack, detail, action, credentials, **options)
            _store_new(app, caller, entry, lambda: orders.add(order, brief))
        return stack

    stack = app.with_cloud(caller, accept)
    app.dispatcher.dispatch(stack.id)
    return StackRef(stack)


def update(
    app: ServiceApp, caller: Caller, place: StackRef, source: Source, terms: RunOptions
) -> None:
    """It supersedes a create, update, rollback or check that the service is running."""
    stack = updatable(place)
    if stack.status is Status.IN_PROGRESS and stack.action not in _SUPERSEDABLE:
        raise in_progress(stack.name, stack.action)
    _make_way(app, stack)
    detail, earlier = app.store.detail(stack.id), _latest_brief(app, stack)
    tags = earlier.tags if terms.tags is None else terms.tags
    brief = JobPayload(source, tags, earlier.settings | terms.settings)
    detail.extras |= brief.settings

    async def vet(cloud: Connection) -> None:
        try:
            await job_handlers.plan(app.workspace(cloud).session(stack, cloud), PlanRequest(source))
        except TemplateError as error:
            # As in Heat, a sound template that this stack cannot take fails in the update itself.
            if not all(each.refusal for each in error.diagnostics if each.severity == "error"):
                raise

    app.with_cloud(acting_as(app, caller, stack), vet)
    roll_back = detail.extras.get("disable_rollback") is False
    _accept(
        app, caller, stack, detail, Action.UPDATE, brief, roll_back=roll_back, repair=terms.repair
    )


def abandon(app: ServiceApp, caller: Caller, place: StackRef) -> dict[str, Value]:
    """Only when it is at rest, so that the export leaves nothing out."""
    if _root(place, "Abandoning").status is Status.IN_PROGRESS:
        raise in_progress(place.name, place.stack.action)
    exported = abandon_data.export(app, place)
    delete(app, caller, place, abandon=True)
    return exported


def delete(app: ServiceApp, caller: Caller, place: StackRef, *, abandon: bool = False) -> None:
    stack = _root(place, "Deleting")
    detail = app.store.detail(stack.id)
    if detail.protected:
        message = f"Stack {stack.name} is protected. `stoker unprotect {stack.name}` lifts that."
        raise Fault("StackProtected", message)
    if not abandon:
        _refuse_if_used(app, caller, stack)
    _make_way(app, stack)
    _accept(app, caller, stack, detail, Action.DELETE, abandon=abandon)


def act(app: ServiceApp, caller: Caller, place: StackRef, action: Action) -> None:
    """Suspend, resume or check."""
    stack = _idle(app, place, f"{action.capitalize()} of")
    if action is Action.CHECK and stack.action is Action.SUSPEND:
        raise unsupported("Checking a stack when it is suspended")
    if (stack.action, stack.status, action) != (Action.SUSPEND, Status.COMPLETE, Action.SUSPEND):
        _accept(app, caller, stack, app.store.detail(stack.id), action)


def cancel(app: ServiceApp, place: StackRef, *, roll_back: bool) -> None:
    stack = _root(place, "Cancelling")
    allowed = (Action.UPDATE,) if roll_back else (Action.UPDATE, Action.CREATE)
    if stack.status is not Status.IN_PROGRESS or stack.action not in allowed:
        raise unsupported(f"Cancelling update when stack is {stack.state}")
    if orders := app.orders.of(stack.id):
        for order in still_due(orders):
            app.orders.amend(order, cancelled=True, roll_back=roll_back and order.can_roll_back)
    else:
        app.store.send(stack.id, Message("cancel", {"rollback": roll_back}))


def snapshot(app: ServiceApp, caller: Caller, place: StackRef, name: str | None) -> Document:
    stack = _idle(app, place, "Snapshotting")
    detail, most = app.store.detail(stack.id), app.policy.max_snapshots
    if detail.source is None or stack.action is Action.SUSPEND:
        raise unsupported(f"Snapshotting a stack when it is {stack.state}")
    if len(snapshots.list_all(app, place)) >= most:
        raise over_limit("snapshots per stack", most, "snapshots")
    document = snapshots.begin(app, place, name, detail.source)
    try:
        _accept(app, caller, stack, detail, Action.SNAPSHOT, snapshot_id=document.id)
    except (CloudError, Fault):
        app.store.documents(stack.project_id).delete(document.kind, document.id)
        raise
    return document


def restore(app: ServiceApp, caller: Caller, place: StackRef, snapshot: Document) -> None:
    stack = updatable(StackRef(_idle(app, place, "Restoring")))
    brief = JobPayload(snapshots.restoring_source(snapshot))
    _accept(app, caller, stack, app.store.detail(stack.id), Action.RESTORE, brief)


def latest_source(app: ServiceApp, place: StackRef) -> Source | None:
    """What the stack was last given, even if that is still waiting to be run."""
    return _latest_brief(app, place.stack).source or app.store.detail(place.stack.id).source


def updatable(place: StackRef) -> Stack:
    stack = _root(place, "Updating")
    if stack.action in (Action.SUSPEND, Action.DELETE):
        state = "suspended" if stack.action is Action.SUSPEND else "deleting"
        raise unsupported(f"Updating a stack when it is {state}")
    return stack


def refuse_if_taken(app: ServiceApp, caller: Caller, name: str) -> None:
    if app.store.stacks(name=name, project_id=caller.project_id, region=app.region):
        raise Fault("StackExists", f"The Stack ({name}) already exists.")


def new_session(app: ServiceApp, cloud: Connection, name: str) -> Session:
    try:
        stack = new_stack(cloud, name)
    except Refused as error:
        raise Fault("StackValidationFailed", f"Invalid stack name: {error} {error.hint}") from None
    stack.cloud, stack.project_name = cloud.name, cloud.project_name
    return app.workspace(cloud).session(stack, cloud)


def acting_as(app: ServiceApp, caller: Caller, stack: Stack) -> Caller | Credentials:
    """An admin's token is for another project, so the stack's own trust has to serve."""
    if caller.project_id == stack.project_id:
        return caller
    if trust := trusts.stored_trust(app.store.detail(stack.id)):
        return Credentials(trust)
    message = f"Stack {stack.name} has no trust, so only a member of its project can change it."
    raise Fault("Forbidden", message)


def new_order(
    app: ServiceApp,
    stack: Stack,
    detail: StackDetail,
    action: Action,
    credentials: Credentials,
    **options: Any,
) -> Job:
    last = app.orders.last_operation(stack.id)
    return Job(
        id=new_id(),
        stack_id=stack.id,
        stack_name=stack.name,
        project_id=stack.project_id,
        action=action,
        accepted_at=now(),
        timeout=60 * detail.extras.get("timeout_mins", 0) or DEFAULT_TIMEOUT,
        credentials=credentials,
        request_id=request_id.get(),
        follows=last.id if last else None,
        **options,
    )


def submit(app: ServiceApp, order: Job, brief: JobPayload | None = None) -> None:
    app.orders.add(order, brief)
    app.dispatcher.dispatch(order.stack_id)


def _refuse_if_used(app: ServiceApp, caller: Caller, stack: Stack) -> None:
    """A delete that failed later would leave a stack that takes no more updates."""

    async def check(cloud: Connection) -> None:
        await stack_users.refuse_if_used(app, app.workspace(cloud).session(stack, cloud))

    try:
        app.with_cloud(acting_as(app, caller, stack), check)
    except UsedByAnotherStack as error:
        raise Fault("StackInUse", f"{error.message} {error.hint}") from None


def _accept(
    app: ServiceApp,
    caller: Caller,
    stack: Stack,
    detail: StackDetail,
    action: Action,
    brief: JobPayload | None = None,
    **options: Any,
) -> None:
    if isinstance(who := acting_as(app, caller, stack), Credentials):
        submit(app, new_order(app, stack, detail, action, who, **options), brief)
        return
    known = [trusts.stored_trust(detail), *(e.credentials.trust for e in app.orders.of(stack.id))]
    latest = next(filter(None, reversed(known)), None)

    async def add_order(cloud: Connection) -> None:
        async with trusts.obtain_credentials(app, cloud, caller, stack, latest) as (
            credentials,
            orders,
        ):
            orders.add(new_order(app, stack, detail, action, credentials, **options), brief)

    app.with_cloud(caller, add_order)
    app.dispatcher.dispatch(stack.id)


def _store_new(
    app: ServiceApp, caller: Caller, entry: JournalEntry, add_order: Callable[[], None]
) -> None:
    stack = entry.stack
    give_up = time.monotonic() + _LETTING_GO_SECONDS
    while True:
        try:
            with app.store.lock(stack.project_id, stack.region, stack.name) as writer:
                refuse_if_taken(app, caller, stack.name)
                # An order with no stack is dropped, whereas a stack with no order would hang.
                add_order()
                return writer.commit(entry)
        except StackBusy:
            # The runner of a stack that had this name may only be tidying up.
            refuse_if_taken(app, caller, stack.name)
            if time.monotonic() > give_up:
                raise in_progress(stack.name, Action.CREATE) from None
            time.sleep(0.02)


def _latest_brief(app: ServiceApp, stack: Stack) -> JobPayload:
    """Of an update that may not have reached the stack's own record yet. Otherwise it is empty."""
    updates = [each for each in still_due(app.orders.of(stack.id)) if each.action is Action.UPDATE]
    return app.orders.brief(updates[0]) if updates else JobPayload()


def _root(place: StackRef, doing: str) -> Stack:
    if place.stack.deleted_at:
        raise missing("Stack", place.name)
    if place.holder:
        raise unsupported(f"{doing} a nested stack", f"Act on its root stack, {place.stack.name}.")
    return place.stack


def _idle(app: ServiceApp, place: StackRef, doing: str) -> Stack:
    stack = _root(place, doing)
    if stack.status is Status.IN_PROGRESS:
        raise in_progress(stack.name, stack.action)
    if stack.action is Action.DELETE:
        raise unsupported(f"{doing} a stack when it is {stack.state}")
    _make_way(app, stack)
    return stack


def _make_way(app: ServiceApp, stack: Stack) -> None:
    """The service supersedes its own work, but not that of someone at a command line."""
    give_up = time.monotonic() + _LETTING_GO_SECONDS
    while not app.orders.of(stack.id):
        if app.store.runner(stack.project_id, stack.region, stack.name) is None:
            return _check_operation_limit(app, stack.project_id)
        if time.monotonic() > give_up:
            raise in_progress(stack.name, stack.action)
        time.sleep(0.02)
    return None


def _check_stack_limit(app: ServiceApp, caller: Caller) -> None:
    most = app.policy.max_stacks
    if app.store.count_stacks(caller.project_id, app.region) >= most:
        raise over_limit("stacks per tenant", most, "stacks")


def _check_operation_limit(app: ServiceApp, project_id: str) -> None:
    busy = {each.stack_id for each in app.orders.in_project(project_id)}
    if len(busy) >= (most := app.policy.max_operations):
        message = f"This project has {most} operations running. Try again when one has ended."
        raise Fault("TooManyRequests", message)
