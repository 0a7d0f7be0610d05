"""Removes what requests made after we had stopped waiting for them.

An intent with an unanswered request outlives its operation, and even its instance, which stays on
as a ghost. Each run looks again, until the request is accounted for or cannot be alive any more.
"""

import asyncio
from functools import partial

from stoker.engine.context import ABANDONED, InstanceContext
from stoker.engine.session import Session
from stoker.engine.work import Work, explain
from stoker.model.clock import now
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import CloudError, Gone, ResourceFailed
from stoker.model.instance import Instance, Intent, Phase

LONGEST_REQUEST_LIFE = 3600.0


def is_unsure(instance: Instance) -> bool:
    return instance.unconfirmed_at is not None or _has_unanswered(instance)


def _has_unanswered(instance: Instance) -> bool:
    return any(intent.unanswered for intent in instance.intents.values())


async def remove_strays(session: Session) -> bool:
    """Return whether any was found. Failing to look is a warning, and the next run tries again."""
    async with session.locks["strays"]:
        suspects = [
            each
            for each in session.inventory.with_tombstones()
            if _has_unanswered(each) and each.uid not in session.in_progress
        ]
        # One stray may sit on another, as a port does on a network, so newer ones go first.
        removed = False
        for instance in sorted(suspects, key=lambda each: -each.created_at):
            removed |= await asyncio.create_task(_remove_strays_of(session, instance))
        return removed


def lay_to_rest(session: Session, looked_at: float) -> None:
    """Forget doubts that were already too old when this run checked them."""
    for instance in session.inventory.with_tombstones():
        if instance.unconfirmed_at and looked_at - instance.unconfirmed_at > LONGEST_REQUEST_LIFE:
            instance.unconfirmed_at, instance.unconfirmed_for = None, []
            session.journal.save(instance)
        if instance.phase is Phase.TOMBSTONE and not is_unsure(instance):
            session.journal.remove(instance)


async def _remove_strays_of(session: Session, instance: Instance) -> bool:
    ctx = InstanceContext(session, instance)
    work, removed = Work(ctx), False
    try:
        with work.in_effect():
            for key, intent in list(instance.intents.items()):
                unwanted = instance.phase is Phase.TOMBSTONE or key.startswith(ABANDONED)
                if intent.unanswered and (intent.id or unwanted):
                    removed |= await _account_for(work, intent)
                if unwanted and not intent.unanswered:
                    del instance.intents[key]
    except (CloudError, ResourceFailed) as error:
        message = f"a surplus object may remain: {explain(session, error)}"
        hint = "the next `up` or `down` looks again"
        session.observer.warning(Diagnostic("warning", message, None, hint, instance.path))
    session.journal.save(instance)
    return removed


async def _account_for(work: Work, intent: Intent) -> bool:
    ctx, looked_at = work.ctx, now()
    found = await ctx.type.find(ctx, intent)
    surplus = [id for id in found if not _is_wanted(ctx, intent, id)]
    for id in surplus:
        work.retrying(f"removing {id}, which a late request made")
        try:
            await work.retry(partial(ctx.type.discard, ctx, intent, id))
        except Gone:
            continue
        finally:
            ctx.clear_last_read()
    # A stale listing can show a deleted object again, so each is counted only once.
    fresh = [id for id in surplus if id not in intent.discarded]
    intent.discarded += fresh
    intent.unanswered = max(0, intent.unanswered - len(fresh))
    if looked_at - intent.sent_at > LONGEST_REQUEST_LIFE:
        intent.unanswered = 0
    return bool(surplus)


def _is_wanted(ctx: InstanceContext, intent: Intent, id: str) -> bool:
    inventory = ctx.session.inventory
    if not intent.natural:
        return bool(inventory.owners_of(id))
    # A natural key may be what a successor has, or is in the middle of making.
    return any(each.kind == ctx.instance.kind for each in inventory.owners_of(id)) or any(
        each.kind == ctx.instance.kind and not each.was_created and _has_unanswered(each)
        for each in inventory
    )
