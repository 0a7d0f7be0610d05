"""Restores a snapshot: applies its template, with each copy in place of an image or a backup.

Afterwards each resource is recorded with the template's own value again. Otherwise the next
update would see that value as a change, and overwrite the restored data.
"""

from dataclasses import replace

from stoker.engine.apply.operation import FailureLog
from stoker.engine.decide import DiffOptions
from stoker.engine.inventory import compact
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.planner import PlanRequest
from stoker.engine.session import Session
from stoker.model.stack import Source
from stoker.model.values import is_known
from stoker.operations.apply import prepare_apply
from stoker.operations.policy import Policy
from stoker.operations.run import Work
from stoker.resources.copies import RESTORED


async def prepare_restore(
    session: Session, source: Source, policy: Policy, *, continuing: bool
) -> Work:
    """`continuing` means that an interrupted run has already begun this restore."""
    if not continuing:
        _force_copies(session, source)
    converge = await prepare_apply(session, PlanRequest(source), policy)

    async def restore(failure_log: FailureLog) -> None:
        await converge(failure_log)
        if failure_log.is_clean and source.overrides:
            await _record_template_values(session, source)

    return restore


def _force_copies(session: Session, source: Source) -> None:
    """Make the plan apply the copies, even if the last restore used the same copies."""
    for path, properties in source.overrides.items():
        if instance := session.inventory.current(path):
            instance.properties = instance.properties | instance.data.pop(RESTORED, {})
            instance.pending_properties = sorted({*instance.pending_properties, *properties})
            session.journal.save(instance)


async def _record_template_values(session: Session, source: Source) -> None:
    """An override stays if the template's value is unknown, as when its image is deleted."""
    dry_run = DryRun(
        session, replace(source, overrides={}), {}, DiffOptions(skip_cloud_checks=True)
    )
    await dry_run.run()
    remaining = {}
    for path, copies in source.overrides.items():
        instance, node = session.inventory.current(path), dry_run.nodes.get(path)
        if instance and node and node.properties is not None:
            values = {name: node.properties.get(name) for name in copies}
            if is_known(values):
                instance.properties = compact(instance.properties | values)
                instance.resolved_names = node.resolved_names | instance.resolved_names
                instance.data[RESTORED] = copies
                session.journal.save(instance)
                continue
        remaining[path] = copies
    session.detail.source = session.detail.last_good = replace(source, overrides=remaining)
