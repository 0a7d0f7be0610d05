"""Refuses to delete an object if the cloud would delete with it another that is to stay."""

import asyncio
from collections.abc import Collection, Iterable

from stoker.engine.context import InstanceContext
from stoker.engine.session import Session
from stoker.model.diagnostics import Diagnostic
from stoker.model.instance import Instance


async def collateral_losses(
    session: Session,
    deleted: Iterable[Instance],
    backed_up: Collection[str] = (),
    resolving_conflict: Collection[Instance] = (),
) -> list[Diagnostic]:
    """`backed_up` has the uids that are copied before they go, besides those with that policy."""
    deleted = [each for each in deleted if each.physical_id and not each.is_scope]
    expendable = {
        each.physical_id
        for each in deleted
        if each.deletion_policy != "Snapshot" and each.uid not in backed_up
    }

    async def losses(instance: Instance) -> list[Diagnostic]:
        ctx = InstanceContext(session, instance)
        ctx.resolving_conflict = instance in resolving_conflict
        return [
            Diagnostic("error", each.message, None, each.suggestion, instance.path, refusal=True)
            for id, each in (await ctx.type.collateral(ctx)).items()
            if id not in expendable
        ]

    return [each for found in await asyncio.gather(*map(losses, deleted)) for each in found]
