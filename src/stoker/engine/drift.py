"""Finds drift: differences between the stored instances and their cloud objects."""

import asyncio

from stoker.engine.context import InstanceContext
from stoker.engine.session import Session
from stoker.model.instance import Instance
from stoker.model.masking import masking_errors, shown_id
from stoker.model.plan import Drift, PropertyChange
from stoker.model.resource import Health
from stoker.model.values import MASK, has_secret


async def find_drift(session: Session) -> list[Drift]:
    instances = [
        instance
        for instance in session.inventory.created()
        if not instance.is_scope and not instance.external
    ]
    with masking_errors(session.secrets):
        drifts = await asyncio.gather(*(drift_of(session, instance) for instance in instances))
    return [drift for drift in drifts if drift]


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
