"""Operations on an existing stack that need no template: delete, suspend, resume and check."""

from collections.abc import Awaitable, Callable, Sequence

from stoker.engine.apply.cleanup import delete_instances
from stoker.engine.apply.operation import FailureLog
from stoker.engine.context import InstanceContext
from stoker.engine.identity import is_under
from stoker.engine.plan.collateral import collateral_losses
from stoker.engine.retained import retained_among
from stoker.engine.session import Session
from stoker.engine.stored_order import StoredOrder
from stoker.engine.tree import FACT, START, Key
from stoker.engine.walker import Visit, Walker
from stoker.engine.work import working_on
from stoker.model.errors import Refused, ResourceFailed
from stoker.model.instance import Action, Instance, Status
from stoker.model.resource import Health


async def delete_stack(session: Session, retain: Sequence[str], failure_log: FailureLog) -> None:
    to_delete = list(session.inventory)
    kept = [
        instance.uid
        for instance in to_delete
        if any(is_under(instance.path, path) for path in retain)
    ]
    staying = {*kept, *retained_among(session.inventory, to_delete)}
    for loss in await collateral_losses(
        session, (instance for instance in to_delete if instance.uid not in staying)
    ):
        failure_log.add(loss.resource or "", Refused(loss.message, hint=loss.suggestion))
    if failure_log.is_clean:
        await delete_instances(session, to_delete, failure_log, retain=kept)
    if failure_log.is_clean:
        session.detail.outputs, session.detail.resource_types = {}, {}


async def run_action(
    session: Session,
    action: Action,
    failure_log: FailureLog,
    custom_step: Callable[[InstanceContext], Awaitable[None]] | None = None,
) -> None:
    """Suspend, resume or check every resource, or else run `custom_step` on each."""
    order = StoredOrder(session.inventory, session.inventory.created())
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
                await work.retry(lambda: (custom_step or step)(ctx))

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
