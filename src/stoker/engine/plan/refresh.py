"""Compares three ways, the template, the state and the cloud, and tells the plan what differs."""

from collections.abc import Iterator, Mapping, Set

from stoker.engine.decide import Decision
from stoker.engine.drift import describe_drift
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.readings import Reading
from stoker.engine.tree import START, Key, Node
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import CloudError, Forbidden, Gone, Invalid, ServiceAbsent
from stoker.model.instance import Instance
from stoker.model.plan import Plan
from stoker.model.resource import Difference, Health
from stoker.model.values import reveal, same

_LASTING_ERRORS = (Forbidden, Gone, Invalid, ServiceAbsent)
"""Planning again would not help after these errors, so they must not block every update."""


def add_drift(plan: Plan, dry_run: DryRun, selected: Set[Key] | None) -> list[Diagnostic]:
    """Add to the plan what was changed outside Stoker. Returns warnings about unread objects."""
    readings = dry_run.diff_options.readings
    changes = {change.resource: change for change in plan.changes if change.action != "delete"}
    warnings: list[Diagnostic] = []
    for node, decision, instance in _compared(dry_run, readings, selected):
        reading = readings[instance.uid]
        if reading.error:
            warnings.append(_unread(node, reading.error))
            plan.unread.append(node.path)
        elif instance.external:
            if reading.health is Health.MISSING and decision.instance is instance:
                warnings.append(_missing_external(node))
        elif drift := describe_drift(dry_run.session, instance, _by_hand(node, instance, reading)):
            names = [change.name for change in drift.properties]
            drift.overwritten = [name for name in names if _overwrites(decision, instance, name)]
            plan.drift.append(drift)
            repaired = {difference.property for difference in decision.differences}
            by_template = [name for name in drift.overwritten if name not in repaired]
            if by_template and (change := changes.get(node.path)):
                note = f"it overwrites the change made by hand to {', '.join(by_template)}"
                change.note = "\n".join(filter(None, [change.note, note]))
    return warnings


def _compared(
    dry_run: DryRun, readings: Mapping[str, Reading], selected: Set[Key] | None
) -> Iterator[tuple[Node, Decision, Instance]]:
    """The selected resources whose objects were read."""
    for path, decision in sorted(dry_run.decisions.items()) if readings else ():
        instance = decision.replaces or decision.instance
        if (
            instance
            and instance.uid in readings
            and (selected is None or (START, path) in selected)
        ):
            yield dry_run.nodes[path], decision, instance


def _by_hand(node: Node, instance: Instance, reading: Reading) -> Reading:
    """The reading without Stoker's own unfinished writes, or values that the template now has."""

    def is_expected(difference: Difference) -> bool:
        name = difference.property
        wanted = reveal((node.properties or {}).get(name))
        is_edited = not same(wanted, reveal(instance.properties.get(name)))
        return name in instance.pending_properties or (
            is_edited and same(wanted, difference.actual)
        )

    return Reading(reading.health, [each for each in reading.differences if not is_expected(each)])


def _overwrites(decision: Decision, instance: Instance, name: str) -> bool:
    return decision.instance is not instance or name in decision.changed


def _unread(node: Node, error: CloudError) -> Diagnostic:
    if not isinstance(error, _LASTING_ERRORS):
        error.hint = f"{error.hint or ''} To plan from the state alone, add --no-refresh.".strip()
        raise error
    message = f"it could not be read, so it may be missing or changed: {error.message}"
    return Diagnostic("warning", message, node.definition.position, error.hint, node.path)


def _missing_external(node: Node) -> Diagnostic:
    message = "its external object no longer exists, and Stoker does not create one"
    hint = "correct its external_id, or take the resource out"
    return Diagnostic("warning", message, node.definition.position, hint, node.path)
