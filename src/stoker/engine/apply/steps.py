"""Creates, updates and deletes one instance. Each step can be interrupted and run again."""

import asyncio
from collections.abc import Awaitable, Callable, Set
from contextlib import suppress

from stoker.engine.apply.orphans import has_open_requests, remove_orphans
from stoker.engine.context import InstanceContext
from stoker.engine.decide import METADATA, altered_attributes
from stoker.engine.inventory import compact, plain
from stoker.engine.repairs import confirm_repair
from stoker.engine.retained import is_retained
from stoker.engine.session import Session
from stoker.engine.work import Work, pause_at, working_on
from stoker.model.clock import backoff, now
from stoker.model.errors import Blocked, Gone, InUse, NotFound
from stoker.model.instance import Action, Instance, Phase
from stoker.model.resource import Health
from stoker.model.values import Properties, Value, reveal

_LONGEST_IN_USE = 120.0
_TAKEN_ALONG = "taken along"


async def create(session: Session, instance: Instance, changed: Set[str] = frozenset()) -> None:
    """Create the object, or finish creating it.

    `changed` names the properties for which an earlier attempt used other values.
    """
    ctx = InstanceContext(session, instance)
    instance.pending_properties = sorted(changed)
    async with working_on(ctx, Action.CREATE) as work:
        if instance.external:
            await _confirm_external(ctx)
        else:
            await _discard_if_broken(work)
            await work.retry(lambda: ctx.type.create(ctx))
            await _update(work, changed)
        instance.was_created, instance.attributes = True, {}
        instance.pending_properties, instance.attempted = [], []


async def update(
    session: Session,
    instance: Instance,
    properties: Properties,
    metadata: Value,
    changed: Set[str],
    repairs: Set[str] = frozenset(),
    *,
    confirm: bool = False,
) -> None:
    """`repairs` are the properties that have drifted. `confirm` reads those back afterwards."""
    ctx = InstanceContext(session, instance)
    ctx.repairs = repairs
    ctx.properties, ctx.metadata = plain(ctx.type, properties), reveal(metadata)
    session.note_secrets(properties)
    impact = ctx.type.impact(ctx.before, ctx.properties, changed - {METADATA})
    is_altered = altered_attributes(ctx.type, changed, impact)
    instance.attributes = {
        key: value
        for key, value in instance.attributes.items()
        if not is_altered(key.partition("@")[0])
    }
    instance.pending_properties = sorted({*instance.pending_properties, *changed})
    if compact(properties) not in (instance.properties, *instance.attempted):
        instance.attempted.append(compact(properties))
    instance.updated_at = now()
    async with working_on(ctx, Action.UPDATE) as work:
        ctx.clear_last_read()
        await _update(work, set(instance.pending_properties))
        if repairs and confirm:
            await confirm_repair(ctx)
        instance.properties, instance.metadata = compact(properties), metadata
        instance.pending_properties, instance.attempted = [], []


async def delete(
    session: Session, instance: Instance, *, retain: bool = False, resolving_conflict: bool = False
) -> None:
    await pause_at(session, instance, "pre-delete")
    ctx = InstanceContext(session, instance)
    ctx.resolving_conflict = resolving_conflict
    async with working_on(ctx, Action.DELETE) as work:
        if not (retain or is_retained(instance) or instance.is_scope):
            ctx.clear_last_read()
            await adopt_unrecorded(ctx)
            if instance.deletion_policy == "Snapshot" and instance.was_created and ctx.type.service:
                await work.retry(lambda: ctx.type.back_up(ctx))
            if instance.physical_id or instance.intents or instance.data:
                await _delete(work)
                _note_taken_along(ctx)
        else:
            instance.intents, instance.unconfirmed_at = {}, None
    await pause_at(session, instance, "post-delete")
    _remove_from_state(session, instance)


async def adopt_unrecorded(ctx: InstanceContext) -> None:
    """Record the objects that unanswered requests have created for the instance."""
    for intent in ctx.parts.values():
        if not intent.id:
            await ctx.adopt(intent)


async def _discard_if_broken(work: Work) -> None:
    """An earlier run may have created an object without learning its ID, so no plan has read it."""
    ctx, intent = work.ctx, work.ctx.parts.get("")
    if not intent or intent.id or not await ctx.adopt(intent):
        return
    if await ctx.type.health(ctx) is Health.BROKEN:
        work.retrying(f"removing {ctx.physical_id}, which an earlier run left broken")
        await work.retry(lambda: ctx.type.discard(ctx, intent, intent.id or ""))
        ctx.instance.physical_id = None
        ctx.forget("")
        ctx.clear_last_read()


async def _confirm_external(ctx: InstanceContext) -> None:
    if await ctx.type.health(ctx) is Health.MISSING:
        raise NotFound(
            f"the external resource {ctx.physical_id} does not exist",
            hint="Correct its external_id.",
        )


async def _update(work: Work, changed: Set[str]) -> None:
    ctx = work.ctx
    if not ctx.type.updates_metadata:
        changed = changed - {METADATA}
    if changed and not ctx.instance.external:
        await work.retry(lambda: ctx.type.update(ctx, changed))


async def _delete(work: Work) -> None:
    ctx, session = work.ctx, work.ctx.session
    if ctx.memo.pop(_TAKEN_ALONG, False) and await ctx.type.health(ctx) is Health.MISSING:
        return None
    pauses, give_up_at = backoff(first=1), now() + _LONGEST_IN_USE
    while True:
        try:
            return await _retry_if_stale(ctx, lambda: work.retry(lambda: ctx.type.delete(ctx)))
        except (InUse, Gone) as error:
            ctx.clear_last_read()
            if isinstance(error, Gone) and await ctx.type.health(ctx) is Health.MISSING:
                return None
            if isinstance(error, InUse) and not await remove_orphans(session):
                await _retry_if_stale(ctx, lambda: _refuse_if_blocked(ctx))
            if now() > give_up_at:
                raise
            work.retrying(str(error))
            await asyncio.sleep(next(pauses))


async def _retry_if_stale(ctx: InstanceContext, step: Callable[[], Awaitable[None]]) -> None:
    """Repeat a blocked step if a listing may still have shown objects that this run deleted."""
    try:
        await step()
    except Blocked:
        if not (ctx.type.service and await ctx.cloud.wait_for_listings(ctx.type.service)):
            raise
        ctx.clear_last_read()
        await step()


def _note_taken_along(ctx: InstanceContext) -> None:
    for id in ctx.type.takes_along(ctx.properties):
        if peer := ctx.peer(id):
            ctx.session.memos[peer.uid][_TAKEN_ALONG] = True


async def _refuse_if_blocked(ctx: InstanceContext) -> None:
    """Raise `Blocked`, unless every blocker belongs to an instance that this run is working on."""
    session = ctx.session
    with suppress(Gone):
        lasting = [
            blocker
            for blocker in await ctx.type.blockers(ctx)
            if not any(
                instance is not ctx.instance and instance.uid in session.in_progress
                for instance in session.inventory.owners_of(blocker.id)
            )
        ]
        if lasting:
            raise Blocked(lasting)


def _remove_from_state(session: Session, instance: Instance) -> None:
    """Remove the instance, or keep it as a tombstone if a request may still take effect."""
    if not has_open_requests(instance):
        session.journal.remove(instance)
        return
    instance.phase = Phase.TOMBSTONE
    instance.attributes = {}
    for intent in instance.intents.values():
        if intent.id and not intent.natural:
            intent.discarded.append(intent.id)
        intent.id = None
    session.journal.save(instance)
