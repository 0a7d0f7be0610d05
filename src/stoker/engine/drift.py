"""Finds drift: differences between the stored instances and their cloud objects."""

from stoker.engine.readings import Reading, read, read_all
from stoker.engine.session import Session
from stoker.model.instance import Instance
from stoker.model.masking import masking_errors, shown_id
from stoker.model.plan import Drift, PropertyChange
from stoker.model.resource import Health
from stoker.model.values import MASK, has_secret


async def find_drift(session: Session) -> list[Drift]:
    instances = [instance for instance in session.inventory.created() if not instance.external]
    with masking_errors(session.secrets), session.sharing_reads():
        readings = await read_all(session, instances)
        drifts = [
            describe_drift(session, instance, readings[instance.uid])
            for instance in instances
            if instance.uid in readings
        ]
    return [drift for drift in drifts if drift]


async def drift_of(session: Session, instance: Instance) -> Drift | None:
    return describe_drift(session, instance, await read(session, instance))


def describe_drift(session: Session, instance: Instance, reading: Reading) -> Drift | None:
    """Raises the reading's error, if it has one."""
    if reading.error:
        raise reading.error
    drift = Drift(instance.path, instance.type, shown_id(instance), "changed")
    if reading.health is not Health.HEALTHY:
        drift.state = "missing" if reading.health is Health.MISSING else "broken"
        return drift
    for difference in reading.differences:
        values = (difference.expected, difference.actual)
        if has_secret(instance.properties.get(difference.property)):
            values = (MASK, MASK)
        drift.properties.append(PropertyChange(difference.property, *values))
        if obstacle := difference.obstacle:
            drift.obstacles.append(session.scrub(f"{obstacle.message}: {obstacle.suggestion}"))
    return drift if drift.properties else None
