"""What each kind of order has the engine do."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from stoker.engine.converge import Convergence
from stoker.engine.data_loss import data_lost
from stoker.engine.guard import Guard
from stoker.engine.operation import Tally
from stoker.engine.planner import Draft, Request, draft
from stoker.engine.session import Session
from stoker.engine.upkeep import act, delete_stack
from stoker.guests import scaling
from stoker.model.errors import Refused
from stoker.model.instance import Action, Instance, Standing, Status
from stoker.model.stack import Source
from stoker.model.values import Value
from stoker.stacks import belongings
from stoker.stacks.converging import learn_zones
from stoker.stacks.service import restoring, snapshots, stack_users, transfer
from stoker.stacks.service.orders import Order
from stoker.stacks.service.site import Site

log = logging.getLogger(__name__)

Work: TypeAlias = Callable[[Tally], Awaitable[None]]

_MOST_WARNINGS = 20


async def prepare(site: Site, session: Session, order: Order, *, continuing: bool) -> Work:
    """Plan, writing nothing. `continuing` means that an earlier runner began this order."""
    if order.policy_id:
        return await _scaling(session, order.policy_id, continuing)
    match order.action:
        case Action.SUSPEND | Action.RESUME | Action.CHECK:
            return partial(act, session, order.action)
        case Action.SNAPSHOT:
            return partial(snapshots.take, session, order)
        case Action.ROLLBACK:
            return await _rolling_back(site, session, order)
        case Action.DELETE:
            _refuse_if_protected(session)
            return partial(_delete, site, session, order)
    brief = site.orders.brief(order)
    assert brief.source
    session.stack.tags = session.stack.tags if brief.tags is None else brief.tags
    session.detail.extras |= brief.settings
    if brief.adopted is not None and not continuing:
        await transfer.adopt(site, session, brief.source, brief.adopted)
    if order.action is Action.RESTORE:
        return await _restoring(session, brief.source, continuing)
    return _converging(session, await plan(session, Request(brief.source, repair=order.repair)))


async def _delete(site: Site, session: Session, order: Order, tally: Tally) -> None:
    if not order.abandon:
        await stack_users.wait_for_users(site, session)
    await belongings.delete_stack_and_snapshots(session, order.retained, tally)


async def plan(session: Session, request: Request) -> Draft:
    await learn_zones(session, request.source)
    return await draft(session, request, new=session.stack.revision == 0)


def resized(policy: Instance, group: Instance) -> dict[str, Value]:
    """The group's new data. One that failed is idle too, and may be scaled out of its trouble."""
    idle = replace(group, status=Status.COMPLETE) if group.status is Status.FAILED else group
    return scaling.adjust(policy, idle)


def _converging(session: Session, drafted: Draft) -> Work:
    """What Heat would do goes ahead, but Heat would never take a bystander's data."""
    for warning in drafted.plan.diagnostics[:_MOST_WARNINGS]:
        log.info("the plan warns: %s", warning, extra={"facts": {"stack_id": session.stack.id}})
    for change in drafted.plan.changes:
        if change.collateral and change.loses_data:
            raise Refused(
                f"{change.resource} would be deleted and made again, losing its data, only to make "
                f"way for {', '.join(change.because_of)}. Nothing was changed. To go ahead, "
                "take it out of the template first, or use `stoker up --allow-data-loss`."
            )
    return Convergence(session, drafted, Guard(session)).run


async def _restoring(session: Session, source: Source, continuing: bool) -> Work:
    if not continuing:
        restoring.begin(session, source)
    converge = _converging(session, await plan(session, Request(source)))

    async def restore(tally: Tally) -> None:
        await converge(tally)
        if tally.is_clean and source.overrides:
            await restoring.finish(session, source)

    return restore


async def _rolling_back(site: Site, session: Session, order: Order) -> Work:
    """Snapshots stay, since nobody asked for the stack to be deleted."""
    if last_good := session.detail.last_good:
        drafted = await plan(session, Request(last_good, rolling_back=True))
        changes = drafted.plan.changes
        ids = {
            each.physical_id for each in changes if each.action == "delete" and not each.retained
        }
        _refuse_to_delete_earlier_data(site, session, order, ids)
        return _converging(session, drafted)
    _refuse_if_protected(session)
    if not order.abandon:
        ids = {each.physical_id for each in session.inventory}
        _refuse_to_delete_earlier_data(site, session, order, ids)
    return partial(delete_stack, session, order.retained)


def _refuse_to_delete_earlier_data(
    site: Site, session: Session, order: Order, deleted_ids: set[str | None]
) -> None:
    """Heat goes back by one request only, so it keeps what an earlier failed request made."""
    inventory, started_at = session.inventory, site.orders.started_at(order)
    paths = sorted(
        each.path
        for each in inventory
        if each.physical_id in deleted_ids
        and each.created_at < started_at
        and data_lost(inventory, each)
    )
    if paths:
        raise Refused(
            f"Not rolled back: that would lose the data of {', '.join(paths)}, which an earlier "
            "request made. Update the stack again, or delete it."
        )


def _refuse_if_protected(session: Session) -> None:
    guard = Guard(session)
    for instance in session.inventory:
        try:
            guard.check_deletion(instance)
        except Refused as error:
            raise Refused(f"{instance.path}: {error.message}. {error.hint}") from None


async def _scaling(session: Session, policy_id: str, continuing: bool) -> Work:
    policy = _current(session, policy_id)
    group = _current(session, scaling.group_id(policy))
    source = session.detail.source
    assert isinstance(source, Source)
    if not continuing:
        # The new size is committed with the start of the operation, so it is applied once.
        group.data = resized(policy, group)
        session.journal.save(group)
    converge = _converging(session, await plan(session, Request(source, only=[group.path])))

    async def scale(tally: Tally) -> None:
        await converge(tally)
        group.data = scaling.rested(group.data)
        session.journal.save(group)

    return scale


def _current(session: Session, physical_id: str) -> Instance:
    for instance in session.inventory.holding(physical_id):
        if instance.standing is Standing.CURRENT:
            return instance
    raise Refused(f"the stack no longer has the resource {physical_id}")
