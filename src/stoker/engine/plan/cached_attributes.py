"""Drops the cached attributes that the cloud contradicts, so that a plan reads them again."""

import asyncio
from collections.abc import Iterable, Mapping
from contextlib import suppress

from stoker.engine.context import InstanceContext
from stoker.engine.identifiers import identifiers
from stoker.engine.readings import Reading
from stoker.engine.references import ROOT_OUTPUTS
from stoker.engine.session import Session
from stoker.model.errors import CloudError, NotFound, ResourceFailed
from stoker.model.instance import Instance
from stoker.model.resource import Health
from stoker.model.schema import Schema
from stoker.model.values import Value, reveal, same


async def drop_stale_attributes(session: Session, readings: Mapping[str, Reading]) -> None:
    """Call it inside `Session.sharing_reads`, where most answers are already at hand."""
    readable = [
        instance
        for instance in session.inventory
        if instance.attributes
        and (reading := readings.get(instance.uid))
        and reading.health is Health.HEALTHY
        and not reading.error
    ]
    await asyncio.gather(*(_drop_stale(session, instance) for instance in readable))


def drop_attributes(session: Session, instance: Instance, keys: Iterable[str]) -> None:
    for key in keys:
        instance.attributes.pop(key, None)
    InstanceContext(session, instance).clear_last_read()
    session.journal.save(instance)


async def _drop_stale(session: Session, instance: Instance) -> None:
    ctx, stale = InstanceContext(session, instance), []
    for key, cached in instance.attributes.items():
        # The plan's own reading reports an object that has become unreadable.
        with suppress(CloudError, NotFound, ResourceFailed):
            if await _is_stale(ctx, key, reveal(cached)):
                stale.append(key)
    ctx.clear_last_read()
    if stale:
        drop_attributes(session, instance, stale)


async def _is_stale(ctx: InstanceContext, key: str, cached: Value) -> bool:
    name, is_volatile, reader = key.partition("@")
    schema = ctx.type.schema
    if not _follows_cloud(schema, name):
        return False
    live = reveal(await ctx.type.attribute(ctx, name))
    if not is_volatile:
        return not same(cached, live)
    if reader == ROOT_OUTPUTS:
        return identifiers(cached) != identifiers(live)
    # A resource may have read the value before a later resource added to it, as a floating IP adds
    # to a server's addresses. So the value stands until it has an address or ID that is gone.
    gone = identifiers(cached) - identifiers(live)
    for other, attribute in schema.attributes.items() if gone else ():
        if attribute.derived_from and not attribute.volatile:
            gone -= identifiers(await ctx.type.attribute(ctx, other))
    return bool(gone)


def _follows_cloud(schema: Schema, name: str) -> bool:
    """Statuses, counters and secrets are left out, as they differ from one read to the next."""
    attribute = schema.attributes.get(name)
    if attribute is None or attribute.secret:
        return False
    if attribute.derived_from or attribute.linked_by or attribute.editable:
        return True
    return name in schema.properties and not attribute.volatile
