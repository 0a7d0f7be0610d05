"""Refuses a deletion that is at odds with an object that must stay, or could never finish."""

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
    """`backed_up` has the uids that are backed up first, besides those with the Snapshot policy."""
    deleted = session.inventory.having_cloud_objects(deleted)
    expendable = {
        instance.physical_id
        for instance in deleted
        if instance.deletion_policy != "Snapshot" and instance.uid not in backed_up
    }

    async def losses(instance: Instance) -> list[Diagnostic]:
        ctx = InstanceContext(session, instance)
        ctx.resolving_conflict = instance in resolving_conflict
        collateral = await ctx.type.collateral(ctx)
        issues = [issue for id, issue in collateral.items() if id not in expendable]
        if not instance.external:
            issues += await ctx.type.deletion_issues(ctx)
        return [
            Diagnostic("error", issue.message, None, issue.suggestion, instance.path, refusal=True)
            for issue in issues
        ]

    return [loss for found in await asyncio.gather(*map(losses, deleted)) for loss in found]
