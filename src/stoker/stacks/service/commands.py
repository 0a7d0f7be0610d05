"""Accepts requests to change a stack: each is checked, stored as an order, and dispatched."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from stoker.cloud import Connection
from stoker.engine.identity import new_id, root_identity
from stoker.engine.planner import Request
from stoker.engine.session import Session
from stoker.model.clock import now
from stoker.model.errors import CloudError, Refused, StackBusy, TemplateError
from stoker.model.instance import Action, Status
from stoker.model.ledger import Entry
from stoker.model.shelf import Document
from stoker.model.stack import Message, Source, Stack, StackDetail
from stoker.model.usage import UsedByAnotherStack
from stoker.model.values import Value
from stoker.stacks.namesakes import check_name, refuse_if_marked
from stoker.stacks.pending import DEFAULT_TIMEOUT
from stoker.stacks.running import new_stack
from stoker.stacks.service import places, snapshots, stack_users, transfer, trusts, works
from stoker.stacks.service.credentials import Caller, Credentials
from stoker.stacks.service.errors import Fault, in_progress, missing, over_limit, unsupported
from stoker.stacks.service.orders import Brief, Order, still_due
from stoker.stacks.service.places import Place
from stoker.stacks.service.site import Site, request_id
from stoker.template import open_root

_LETTING_GO_SECONDS = 2
_SUPERSEDABLE = (Action.CREATE, Action.UPDATE, Action.ROLLBACK, Action.CHECK)


@dataclass(frozen=True, slots=True, kw_only=True)
class Terms:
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
    site: Site,
    caller: Caller,
    name: str,
    source: Source,
    terms: Terms,
    adopted: dict[str, Value] | None = None,
) -> Place:
    if adopted is not None:
        transfer.check_shape(adopted)
    refuse_if_taken(site, caller, name)
    _check_stack_limit(site, caller)
    _check_operation_limit(site, caller.project_id)
    action = Action.CREATE if adopted is None else Action.ADOPT

    async def accept(cloud: Connection) -> Stack:
        session = new_session(site, cloud, name)
        stack, detail = session.stack, session.detail
        if adopted is None:
            drafted = await works.plan(session, Request(source))
            await check_name(site.store, session, drafted)
            frame = drafted.frame
        else:
            await refuse_if_marked(session)
            frame = open_root(source, site.catalogue, root_identity(stack), lambda warning: None)
        stack.owner, stack.description = caller.user_name, frame.description
        stack.action, stack.status, stack.tags = action, Status.IN_PROGRESS, terms.tags or []
        stack.reason = places.stack_reason(action, Status.IN_PROGRESS)
        detail.source, detail.parameters, detail.extras = source, frame.parameters, terms.settings
        detail.extras["first_outputs"] = dict(frame.outputs)
        detail.holds = {name: each.type for name, each in frame.definitions.items()}
        options = {"roll_back": terms.disable_rollback is False, "abandon": adopted is not None}
        entry, brief = Entry(stack, True, detail), Brief(source, adopted=adopted)
        async with trusts.obtained(site, cloud, caller, stack, None) as (credentials, orders):
            order = new_order(site, stack, detail, action, credentials, **options)
            _store_new(site, caller, entry, lambda: orders.add(order, brief))
        return stack

    stack = site.with_cloud(caller, accept)
    site.dispatcher.dispatch(stack.id)
    return Place(stack)


def update(site: Site, caller: Caller, place: Place, source: Source, terms: Terms) -> None:
    """It supersedes a create, update, rollback or check that the service is running."""
    stack = updatable(place)
    if stack.status is Status.IN_PROGRESS and stack.action not in _SUPERSEDABLE:
        raise in_progress(stack.name, stack.action)
    _make_way(site, stack)
    detail, earlier = site.store.detail(stack.id), _latest_brief(site, stack)
    tags = earlier.tags if terms.tags is None else terms.tags
    brief = Brief(source, tags, earlier.settings | terms.settings)
    detail.extras |= brief.settings

    async def vet(cloud: Connection) -> None:
        try:
            await works.plan(site.workspace(cloud).session(stack, cloud), Request(source))
        except TemplateError as error:
            # As in Heat, a sound template that this stack cannot take fails in the update itself.
            if not all(each.refusal for each in error.diagnostics if each.severity == "error"):
                raise

    site.with_cloud(acting_as(site, caller, stack), vet)
    roll_back = detail.extras.get("disable_rollback") is False
    _accept(
        site, caller, stack, detail, Action.UPDATE, brief, roll_back=roll_back, repair=terms.repair
    )


def abandon(site: Site, caller: Caller, place: Place) -> dict[str, Value]:
    """Only when it is at rest, so that the export leaves nothing out."""
    if _root(place, "Abandoning").status is Status.IN_PROGRESS:
        raise in_progress(place.name, place.stack.action)
    exported = transfer.export(site, place)
    delete(site, caller, place, abandon=True)
    return exported


def delete(site: Site, caller: Caller, place: Place, *, abandon: bool = False) -> None:
    stack = _root(place, "Deleting")
    detail = site.store.detail(stack.id)
    if detail.protected:
        message = f"Stack {stack.name} is protected. `stoker unprotect {stack.name}` lifts that."
        raise Fault("StackProtected", message)
    if not abandon:
        _refuse_if_used(site, caller, stack)
    _make_way(site, stack)
    _accept(site, caller, stack, detail, Action.DELETE, abandon=abandon)


def act(site: Site, caller: Caller, place: Place, action: Action) -> None:
    """Suspend, resume or check."""
    stack = _idle(site, place, f"{action.capitalize()} of")
    if action is Action.CHECK and stack.action is Action.SUSPEND:
        raise unsupported("Checking a stack when it is suspended")
    if (stack.action, stack.status, action) != (Action.SUSPEND, Status.COMPLETE, Action.SUSPEND):
        _accept(site, caller, stack, site.store.detail(stack.id), action)


def cancel(site: Site, place: Place, *, roll_back: bool) -> None:
    stack = _root(place, "Cancelling")
    allowed = (Action.UPDATE,) if roll_back else (Action.UPDATE, Action.CREATE)
    if stack.status is not Status.IN_PROGRESS or stack.action not in allowed:
        raise unsupported(f"Cancelling update when stack is {stack.state}")
    if orders := site.orders.of(stack.id):
        for order in still_due(orders):
            site.orders.amend(order, cancelled=True, roll_back=roll_back and order.can_roll_back)
    else:
        site.store.send(stack.id, Message("cancel", {"rollback": roll_back}))


def snapshot(site: Site, caller: Caller, place: Place, name: str | None) -> Document:
    stack = _idle(site, place, "Snapshotting")
    detail, most = site.store.detail(stack.id), site.policy.max_snapshots
    if detail.source is None or stack.action is Action.SUSPEND:
        raise unsupported(f"Snapshotting a stack when it is {stack.state}")
    if len(snapshots.of(site, place)) >= most:
        raise over_limit("snapshots per stack", most, "snapshots")
    document = snapshots.begin(site, place, name, detail.source)
    try:
        _accept(site, caller, stack, detail, Action.SNAPSHOT, snapshot_id=document.id)
    except (CloudError, Fault):
        site.store.shelf(stack.project_id).delete(document.kind, document.id)
        raise
    return document


def restore(site: Site, caller: Caller, place: Place, snapshot: Document) -> None:
    stack = updatable(Place(_idle(site, place, "Restoring")))
    brief = Brief(snapshots.restoring_source(snapshot))
    _accept(site, caller, stack, site.store.detail(stack.id), Action.RESTORE, brief)


def latest_source(site: Site, place: Place) -> Source | None:
    """What the stack was last given, even if that is still waiting to be run."""
    return _latest_brief(site, place.stack).source or site.store.detail(place.stack.id).source


def updatable(place: Place) -> Stack:
    stack = _root(place, "Updating")
    if stack.action in (Action.SUSPEND, Action.DELETE):
        state = "suspended" if stack.action is Action.SUSPEND else "deleting"
        raise unsupported(f"Updating a stack when it is {state}")
    return stack


def refuse_if_taken(site: Site, caller: Caller, name: str) -> None:
    if site.store.stacks(name=name, project_id=caller.project_id, region=site.region):
        raise Fault("StackExists", f"The Stack ({name}) already exists.")


def new_session(site: Site, cloud: Connection, name: str) -> Session:
    try:
        stack = new_stack(cloud, name)
    except Refused as error:
        raise Fault("StackValidationFailed", f"Invalid stack name: {error} {error.hint}") from None
    stack.cloud, stack.project_name = cloud.name, cloud.project_name
    return site.workspace(cloud).session(stack, cloud)


def acting_as(site: Site, caller: Caller, stack: Stack) -> Caller | Credentials:
    """An admin's token is for another project, so the stack's own trust has to serve."""
    if caller.project_id == stack.project_id:
        return caller
    if trust := trusts.kept_in(site.store.detail(stack.id)):
        return Credentials(trust)
    message = f"Stack {stack.name} has no trust, so only a member of its project can change it."
    raise Fault("Forbidden", message)


def new_order(
    site: Site,
    stack: Stack,
    detail: StackDetail,
    action: Action,
    credentials: Credentials,
    **options: Any,
) -> Order:
    last = site.orders.last_operation(stack.id)
    return Order(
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


def submit(site: Site, order: Order, brief: Brief | None = None) -> None:
    site.orders.add(order, brief)
    site.dispatcher.dispatch(order.stack_id)


def _refuse_if_used(site: Site, caller: Caller, stack: Stack) -> None:
    """A delete that failed later would leave a stack that takes no more updates."""

    async def check(cloud: Connection) -> None:
        await stack_users.refuse_lasting_users(site, site.workspace(cloud).session(stack, cloud))

    try:
        site.with_cloud(acting_as(site, caller, stack), check)
    except UsedByAnotherStack as error:
        raise Fault("StackInUse", f"{error.message} {error.hint}") from None


def _accept(
    site: Site,
    caller: Caller,
    stack: Stack,
    detail: StackDetail,
    action: Action,
    brief: Brief | None = None,
    **options: Any,
) -> None:
    if isinstance(who := acting_as(site, caller, stack), Credentials):
        submit(site, new_order(site, stack, detail, action, who, **options), brief)
        return
    known = [trusts.kept_in(detail), *(e.credentials.trust for e in site.orders.of(stack.id))]
    latest = next(filter(None, reversed(known)), None)

    async def add_order(cloud: Connection) -> None:
        async with trusts.obtained(site, cloud, caller, stack, latest) as (credentials, orders):
            orders.add(new_order(site, stack, detail, action, credentials, **options), brief)

    site.with_cloud(caller, add_order)
    site.dispatcher.dispatch(stack.id)


def _store_new(site: Site, caller: Caller, entry: Entry, add_order: Callable[[], None]) -> None:
    stack = entry.stack
    give_up = time.monotonic() + _LETTING_GO_SECONDS
    while True:
        try:
            with site.store.hold(stack.project_id, stack.region, stack.name) as ledger:
                refuse_if_taken(site, caller, stack.name)
                # An order with no stack is dropped, whereas a stack with no order would hang.
                add_order()
                return ledger.commit(entry)
        except StackBusy:
            # The runner of a stack that had this name may only be tidying up.
            refuse_if_taken(site, caller, stack.name)
            if time.monotonic() > give_up:
                raise in_progress(stack.name, Action.CREATE) from None
            time.sleep(0.02)


def _latest_brief(site: Site, stack: Stack) -> Brief:
    """Of an update that may not have reached the stack's own record yet. Otherwise it is empty."""
    updates = [each for each in still_due(site.orders.of(stack.id)) if each.action is Action.UPDATE]
    return site.orders.brief(updates[0]) if updates else Brief()


def _root(place: Place, doing: str) -> Stack:
    if place.stack.deleted_at:
        raise missing("Stack", place.name)
    if place.holder:
        raise unsupported(f"{doing} a nested stack", f"Act on its root stack, {place.stack.name}.")
    return place.stack


def _idle(site: Site, place: Place, doing: str) -> Stack:
    stack = _root(place, doing)
    if stack.status is Status.IN_PROGRESS:
        raise in_progress(stack.name, stack.action)
    if stack.action is Action.DELETE:
        raise unsupported(f"{doing} a stack when it is {stack.state}")
    _make_way(site, stack)
    return stack


def _make_way(site: Site, stack: Stack) -> None:
    """The service supersedes its own work, but not that of someone at a command line."""
    give_up = time.monotonic() + _LETTING_GO_SECONDS
    while not site.orders.of(stack.id):
        if site.store.runner(stack.project_id, stack.region, stack.name) is None:
            return _check_operation_limit(site, stack.project_id)
        if time.monotonic() > give_up:
            raise in_progress(stack.name, stack.action)
        time.sleep(0.02)
    return None


def _check_stack_limit(site: Site, caller: Caller) -> None:
    most = site.policy.max_stacks
    if site.store.count_stacks(caller.project_id, site.region) >= most:
        raise over_limit("stacks per tenant", most, "stacks")


def _check_operation_limit(site: Site, project_id: str) -> None:
    busy = {each.stack_id for each in site.orders.in_project(project_id)}
    if len(busy) >= (most := site.policy.max_operations):
        message = f"This project has {most} operations running. Try again when one has ended."
        raise Fault("TooManyRequests", message)
