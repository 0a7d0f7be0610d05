"""Compares three ways, the template, the state and the cloud, and tells the plan what differs."""

from collections.abc import Iterator, Mapping, Sequence, Set

from stoker.engine.decide import Decision
from stoker.engine.drift import describe_drift
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.readings import Reading
from stoker.engine.tree import START, Key, Node
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import CloudError, Forbidden, Gone, Invalid, ServiceAbsent
from stoker.model.instance import Instance
from stoker.model.plan import Change, Plan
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
        else:
            by_hand = [
                each for each in reading.differences if not _is_expected(node, instance, each)
            ]
            if drift := describe_drift(dry_run.session, instance, Reading(reading.health, by_hand)):
                drift.overwritten = _overwritten(node, decision, by_hand)
                plan.drift.append(drift)
                _note_overwrites(changes.get(node.path), decision, drift.overwritten)
    return warnings


def _overwritten(node: Node, decision: Decision, by_hand: Sequence[Difference]) -> list[str]:
    return [
        difference.property
        for difference in by_hand
        if decision.replaces
        or difference in decision.differences
        or (difference.property in decision.changed and not _survives_update(node, difference))
    ]


def _note_overwrites(change: Change | None, decision: Decision, overwritten: list[str]) -> None:
    """A repair has a note of its own."""
    repaired = {difference.property for difference in decision.differences}
    if change and (names := [name for name in overwritten if name not in repaired]):
        note = f"it overwrites the change made by hand to {', '.join(names)}"
        change.note = "\n".join(filter(None, [change.note, note]))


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


def _is_expected(node: Node, instance: Instance, difference: Difference) -> bool:
    """Whether an unfinished update explains the value, or the template now asks for it."""
    name = difference.property
    wanted = reveal((node.properties or {}).get(name))
    is_edited = not same(wanted, reveal(instance.properties.get(name)))
    return name in instance.pending_properties or (is_edited and same(wanted, difference.actual))


def _survives_update(node: Node, difference: Difference) -> bool:
    """Whether the hand change only added entries, of a kind that an update leaves in place."""
    if difference.property not in node.type.keeps_added_entries:
        return False
    expected, actual = difference.expected or (), difference.actual or ()
    if isinstance(actual, dict):
        return all(actual.get(key) == value for key, value in dict(expected).items())
    # The cloud fills in entries that are maps, so those are only counted.
    kept = all(entry in actual for entry in expected if not isinstance(entry, dict))
    return kept and len(actual) > len(expected)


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
