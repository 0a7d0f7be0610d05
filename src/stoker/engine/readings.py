"""Reads the cloud objects of many instances at once, for a plan or for `drift`."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from stoker.engine.context import InstanceContext
from stoker.engine.session import Session
from stoker.model.errors import CloudError
from stoker.model.instance import Instance
from stoker.model.resource import Difference, Health, ResourceType


@dataclass(frozen=True, slots=True)
class Reading:
    """How an instance's object was found in the cloud."""

    health: Health = Health.HEALTHY
    differences: Sequence[Difference] = ()
    error: CloudError | None = None
    """Why the object could not be read, or not in full."""
    restorable: bool = False
    """The object is missing, but the cloud can still bring it back."""

    @property
    def is_as_stored(self) -> bool:
        return self.health is Health.HEALTHY and not self.differences and self.error is None


async def read_all(session: Session, instances: Iterable[Instance]) -> dict[str, Reading]:
    """The readings by uid. Call it inside `Session.sharing_reads`."""
    readable = [instance for instance in instances if _has_object(session, instance)]
    # Most services list the newest object first, and paging starts from the first ID asked for.
    readable.sort(key=lambda instance: -instance.created_at)
    readings = await asyncio.gather(*(read(session, instance) for instance in readable))
    return {instance.uid: reading for instance, reading in zip(readable, readings, strict=True)}


async def read(session: Session, instance: Instance, *, compare: bool = True) -> Reading:
    """Read the object's health. With `compare`, also find its differences from the state."""
    ctx = InstanceContext(session, instance)
    try:
        health = await ctx.type.health(ctx)
        if health is Health.MISSING:
            return Reading(health, restorable=await ctx.type.is_restorable(ctx))
        if not compare or instance.external or health is not Health.HEALTHY:
            return Reading(health)
        return Reading(health, list(await ctx.type.drift(ctx)))
    except CloudError as error:
        return Reading(error=error)
    finally:
        # A run may start long after its plan, and must not rely on the object as it was then.
        ctx.clear_last_read()


def _has_object(session: Session, instance: Instance) -> bool:
    exists = instance.was_created and instance.physical_id
    if instance.is_scope or instance.is_no_op or not exists:
        return False
    type = session.inventory.type_of(instance)
    kind = type.__class__
    readers = ("health", "observe", "missing_parts", "drift")
    is_readable = any(getattr(kind, name) is not getattr(ResourceType, name) for name in readers)
    return is_readable or type.service is not None
