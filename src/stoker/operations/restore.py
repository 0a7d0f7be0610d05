"""A restore runs the snapshot's template, with each copy in place of an image or a backup.

Afterwards each resource is recorded with the template's own value again. Otherwise the next
update would take that value for a change, and overwrite the data that was restored.
"""

from dataclasses import replace

from stoker.engine.decide import DiffOptions
from stoker.engine.inventory import compact
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.session import Session
from stoker.model.stack import Source
from stoker.model.values import is_known
from stoker.resources.copies import RESTORED


def begin(session: Session, source: Source) -> None:
    """Have the copies put back even if they are the ones that the last restore used."""
    for path, properties in source.overrides.items():
        if instance := session.inventory.current(path):
            instance.properties = instance.properties | instance.data.pop(RESTORED, {})
            instance.pending_properties = sorted({*instance.pending_properties, *properties})
            session.journal.save(instance)


async def finish(session: Session, source: Source) -> None:
    """A copy stays in force if the template's value is unknown, as when its image is gone."""
    dry_run = DryRun(
        session, replace(source, overrides={}), {}, DiffOptions(skip_cloud_checks=True)
    )
    await dry_run.run()
    in_force = {}
    for path, copies in source.overrides.items():
        instance, node = session.inventory.current(path), dry_run.nodes.get(path)
        if instance and node and node.properties is not None:
            own = {name: node.properties.get(name) for name in copies}
            if is_known(own):
                instance.properties = compact(instance.properties | own)
                instance.resolved_names = node.resolved_names | instance.resolved_names
                instance.data[RESTORED] = copies
                session.journal.save(instance)
                continue
        in_force[path] = copies
    session.detail.source = session.detail.last_good = replace(source, overrides=in_force)
