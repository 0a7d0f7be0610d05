"""Removes orphans: objects that a request created after Stoker had stopped waiting for the reply.

An intent with an unanswered request is kept after its operation ends. If its instance is deleted,
the instance stays as a tombstone. Each run searches again, until the request's object is found or
the request is too old to take effect.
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


def has_open_requests(instance: Instance) -> bool:
    return instance.unconfirmed_at is not None or _has_unanswered(instance)


def _has_unanswered(instance: Instance) -> bool:
    return any(intent.unanswered for intent in instance.intents.values())


async def remove_orphans(session: Session) -> bool:
    """Return whether any orphan was found. A failed search is a warning; the next run retries."""
    async with session.locks["orphans"]:
        suspects = [
            instance
            for instance in session.inventory.with_tombstones()
            if _has_unanswered(instance) and instance.uid not in session.in_progress
        ]
        # One orphan may depend on another, such as a port on a network, so the newest go first.
        removed = False
        for instance in sorted(suspects, key=lambda each: -each.created_at):
            removed |= await asyncio.create_task(_remove_orphans_of(session, instance))
        return removed


def expire_unconfirmed_writes(session: Session, looked_at: float) -> None:
    """Forget the unconfirmed writes and tombstones that had expired when this run checked them."""
    for instance in session.inventory.with_tombstones():
        if instance.unconfirmed_at and looked_at - instance.unconfirmed_at > LONGEST_REQUEST_LIFE:
            instance.unconfirmed_at, instance.unconfirmed_for = None, []
            session.journal.save(instance)
        if instance.phase is Phase.TOMBSTONE and not has_open_requests(instance):
            session.journal.remove(instance)


async def _remove_orphans_of(session: Session, instance: Instance) -> bool:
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
    orphans = [id for id in found if not _is_wanted(ctx, intent, id)]
    for id in orphans:
        work.retrying(f"removing {id}, which a late request made")
        try:
            await work.retry(partial(ctx.type.discard, ctx, intent, id))
        except Gone:
            continue
        finally:
            ctx.clear_last_read()
    # A stale listing can show a deleted object again, so each is counted only once.
    fresh = [id for id in orphans if id not in intent.discarded]
    intent.discarded += fresh
    intent.unanswered = max(0, intent.unanswered - len(fresh))
    if looked_at - intent.sent_at > LONGEST_REQUEST_LIFE:
        intent.unanswered = 0
    return bool(orphans)


def _is_wanted(ctx: InstanceContext, intent: Intent, id: str) -> bool:
    inventory = ctx.session.inventory
    if not intent.natural:
        return bool(inventory.owners_of(id))
    # A replacement may have the same natural key, or may be creating an object with that key.
    return any(owner.kind == ctx.instance.kind for owner in inventory.owners_of(id)) or any(
        instance.kind == ctx.instance.kind
        and not instance.was_created
        and _has_unanswered(instance)
        for instance in inventory
    )
