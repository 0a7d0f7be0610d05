"""Operations on a stack as it stands, with no template: delete, suspend, resume, check, drift."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from stoker.engine.apply.cleanup import delete_instances, retained_among
from stoker.engine.apply.operation import FailureLog
from stoker.engine.collateral import collateral_losses
from stoker.engine.context import InstanceContext
from stoker.engine.identity import is_under
from stoker.engine.session import Session
from stoker.engine.stored_order import StoredOrder
from stoker.engine.tree import FACT, START, Key
from stoker.engine.walker import Visit, Walker
from stoker.engine.work import working_on
from stoker.model.errors import Refused, ResourceFailed
from stoker.model.instance import Action, Instance, Phase, Status
from stoker.model.masking import masking_errors, shown_id
from stoker.model.plan import Drift, PropertyChange
from stoker.model.resource import Health
from stoker.model.values import MASK, has_secret


async def delete_stack(session: Session, retain: Sequence[str], failure_log: FailureLog) -> None:
    doomed = list(session.inventory)
    kept = [each.uid for each in doomed if any(is_under(each.path, path) for path in retain)]
    staying = {*kept, *retained_among(session.inventory, doomed)}
    for loss in await collateral_losses(session, (e for e in doomed if e.uid not in staying)):
        failure_log.add(loss.resource or "", Refused(loss.message, hint=loss.suggestion))
    if failure_log.is_clean:
        await delete_instances(session, doomed, failure_log, retain=kept)
    if failure_log.is_clean:
        session.detail.outputs, session.detail.holds = {}, {}


async def run_action(
    session: Session,
    action: Action,
    failure_log: FailureLog,
    deed: Callable[[InstanceContext], Awaitable[None]] | None = None,
) -> None:
    """Suspend, resume or check every resource, or else do the `deed` to each."""
    order = StoredOrder(session.inventory, _standing(session))
    graph = order.graph().reversed() if action is Action.SUSPEND else order.graph()

    async def act_on(instance: Instance) -> None:
        ctx = InstanceContext(session, instance)
        async with working_on(ctx, action) as work:
            if action is Action.CHECK:
                health = await ctx.type.health(ctx)
                if health is not Health.HEALTHY:
                    raise ResourceFailed(f"it is {health.value}", hint="`stoker up` replaces it.")
            elif not instance.external:
                step = ctx.type.suspend if action is Action.SUSPEND else ctx.type.resume
                await work.insist(lambda: (deed or step)(ctx))

    def visit(key: Key) -> Visit:
        if key[0] == FACT:
            return None
        instance = order.instances[key[1]]
        if not instance.is_scope:
            return act_on(instance)
        opening = (key[0] == START) != (action is Action.SUSPEND)
        session.transition(instance, action, Status.IN_PROGRESS if opening else Status.COMPLETE)
        return None

    walker = Walker(graph, visit)
    await session.controls.walk(walker)
    failure_log.add_walk(walker, lambda key: order.instances[key[1]])


async def find_drift(session: Session) -> list[Drift]:
    instances = [each for each in _standing(session) if not each.is_scope and not each.external]
    with masking_errors(session.secrets):
        found = await asyncio.gather(*(drift_of(session, each) for each in instances))
    return [each for each in found if each]


async def drift_of(session: Session, instance: Instance) -> Drift | None:
    ctx = InstanceContext(session, instance)
    health = await ctx.type.health(ctx)
    drift = Drift(instance.path, instance.type, shown_id(instance), "changed")
    if health is not Health.HEALTHY:
        drift.state = "missing" if health is Health.MISSING else "broken"
        return drift
    for difference in await ctx.type.drift(ctx):
        values = (difference.expected, difference.actual)
        if has_secret(instance.properties.get(difference.property)):
            values = (MASK, MASK)
        drift.properties.append(PropertyChange(difference.property, *values))
        if obstacle := difference.obstacle:
            drift.obstacles.append(session.scrub(f"{obstacle.message}: {obstacle.suggestion}"))
    return drift if drift.properties else None


def _standing(session: Session) -> list[Instance]:
    return [each for each in session.inventory if each.was_created and each.phase is Phase.CURRENT]
