"""Decides the change for one resource: none, an update, or a new instance.

Planning and applying both call `decide`, which is why they agree.
"""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field

from stoker.engine.inventory import plain
from stoker.engine.observation import already_true, still_unmatched
from stoker.engine.readings import Reading, read
from stoker.engine.session import Session
from stoker.engine.tree import Node
from stoker.model.errors import Refused
from stoker.model.instance import Action, Instance, Phase, Status
from stoker.model.plan import Verb
from stoker.model.resource import Difference, Harm, Health, Impact, ResourceType
from stoker.model.values import Properties, is_known, reveal, same

METADATA = "@metadata"
"""Stands for the `metadata` section among changed properties."""

_WRITES = (Action.CREATE, Action.UPDATE, Action.DELETE)
_TAKEN_BACK = "the object that was replaced still exists, and is used again"


@dataclass(slots=True)
class Decision:
    """The change that one resource needs."""

    instance: Instance | None = None
    """The existing instance to keep. None means that a new instance is created."""
    replaces: Instance | None = None
    changed: set[str] = field(default_factory=set)
    restated: set[str] = field(default_factory=set)
    """Properties that change only in the state, because the object already fits the new value."""
    impact: Impact = field(default_factory=Impact)
    health: Health = Health.HEALTHY
    restorable: bool = False
    """The missing object could be restored, and creating it again destroys it for good."""
    differences: list[Difference] = field(default_factory=list)
    irreparable: list[Difference] = field(default_factory=list)
    """The differences that no update can undo."""
    must_repair: bool = False
    """The user asked for the differences to be undone, by a repair or an adoption."""
    note: str = ""

    @property
    def must_create(self) -> bool:
        instance = self.instance
        if instance is None or not instance.was_created or instance.action is Action.DELETE:
            return True
        return instance.action is Action.CREATE and instance.status is not Status.COMPLETE

    @property
    def verb(self) -> Verb | None:
        if self.replaces and self.health is not Health.MISSING:
            return "replace"
        if self.instance is None or not self.instance.was_created:
            return "create"
        unfinished = self.instance.status is not Status.COMPLETE or self.must_create
        return "update" if self.changed or self.restated or unfinished or self.replaces else None

    @property
    def destroys(self) -> bool:
        """Whether an existing, fully created object is replaced or wiped."""
        return self.replaces_created or self.wipes

    @property
    def replaces_created(self) -> bool:
        return self.verb == "replace" and self.replaces is not None and self.replaces.was_created

    @property
    def wipes(self) -> bool:
        """Whether the kept object loses data. In a replacement, that is an object used again."""
        if self.verb is None or self.instance is None or not self.instance.was_created:
            return False
        return bool(self.impact.rebuild) or Harm.DATA_LOSS in self.impact.harms


@dataclass(slots=True)
class DiffOptions:
    """Reasons for change that do not come from the template."""

    repair: bool = False
    skip_cloud_checks: bool = False
    """Do not read existing objects from the cloud."""
    to_replace: Mapping[str, str] = field(default_factory=dict)
    """By uid, why an instance must be replaced."""
    yielded: Mapping[str, Set[str]] = field(default_factory=dict)
    """By uid, the properties that an instance changes temporarily to resolve a conflict."""
    stale_members: Set[str] = frozenset()
    """The paths of group members that change although their definitions do not."""
    rolling_back: bool = False
    readings: Mapping[str, Reading] = field(default_factory=dict)
    """By uid, the objects as the plan found them."""
    to_read_again: Set[str] = frozenset()
    """The uids whose readings are confirmed before the run acts on them."""


def changed_properties(before: Properties, after: Properties) -> set[str]:
    return {
        name
        for name in before.keys() | after
        if (old := before.get(name)) is not (new := after.get(name)) and not same(old, new)
    }


def altered_attributes(
    type: ResourceType, changed: Set[str], impact: Impact
) -> Callable[[str], bool]:
    """A test for the attributes that an update in place may change."""
    properties_change = bool(changed - {METADATA})
    if "*" in impact.attributes or (properties_change and type.service is None):
        return lambda name: True
    if not properties_change:
        return impact.attributes.__contains__
    return {*changed, *impact.attributes, "show"}.__contains__


async def decide(session: Session, node: Node, diff_options: DiffOptions) -> Decision:
    """Keep the current instance if it fits, or else a retired instance, as a rollback does."""
    replacement = Decision()
    for candidate in session.inventory.at(node.path):
        decision = await _examine(session, node, candidate, diff_options)
        if candidate.phase is Phase.CURRENT:
            if decision.instance:
                earlier = diff_options.rolling_back and await _predecessor(session, node, candidate)
                return earlier or decision
            replacement = decision
            replacement.replaces = candidate
        elif decision.instance:
            decision.replaces, decision.health = replacement.replaces, replacement.health
            decision.restorable, decision.note = replacement.restorable, _TAKEN_BACK
            return decision
    return replacement


async def _predecessor(session: Session, node: Node, current: Instance) -> Decision | None:
    """In a rollback, prefer the instance that `current` replaced.

    After a forced replacement both instances fit the template, but the older instance has the data.
    """
    for older in sorted(session.inventory.at(node.path), key=lambda each: each.created_at):
        if (
            older.was_created
            and older.action is not Action.DELETE
            and older.created_at < current.created_at
        ):
            decision = await _examine(session, node, older, DiffOptions(repair=True))
            if decision.instance:
                decision.replaces, decision.note = current, _TAKEN_BACK
                decision.must_repair = False
                return decision
    return None


async def _examine(
    session: Session, node: Node, instance: Instance, diff_options: DiffOptions
) -> Decision:
    """Decide whether this instance can be kept, and which of its properties must change."""
    assert node.properties is not None and node.resolved
    if instance.kind != node.type.name or instance.is_scope:
        return Decision(note=f"its type was {instance.type}")
    if instance.region != node.scope.region:
        return Decision(note="its region changes")
    if node.resolved.external_id is not None:
        return _examine_external(node, instance)
    if instance.is_no_op:
        replaced = instance.tainted or instance.uid in diff_options.to_replace
        return Decision(note="it was a no-op in Heat") if replaced else Decision(instance)
    if not may_exist(instance):
        return Decision(instance)

    before, after = plain(node.type, instance.properties), node.plain_properties
    changed = changed_properties(before, after)
    is_forced = instance.tainted or instance.uid in diff_options.to_replace
    unmatched = [] if is_forced else still_unmatched(session, instance, after, changed)
    changed -= {difference.property for difference in unmatched}
    reading = diff_options.readings.get(instance.uid)
    may_keep = not (is_forced or instance.external)
    restated = await already_true(session, instance, after, changed, reading) if may_keep else set()
    changed -= restated
    _refuse_immutable(node, instance, changed, after)
    changed |= {*instance.pending_properties, *diff_options.yielded.get(instance.uid, ())}
    decision = Decision(instance, changed=changed, restated=restated)
    if restated:
        decision.note = f"the object already fits the new {', '.join(sorted(restated))}"
    if not instance.external and not diff_options.skip_cloud_checks:
        await _inspect(session, decision, instance, diff_options)
    decision.irreparable = [d for d in decision.irreparable if d.property not in restated]
    decision.irreparable += unmatched
    decision.must_repair |= bool(unmatched)
    decision.impact = node.type.impact(before, after, changed - {METADATA})
    changed |= decision.impact.forced
    if not same(reveal(instance.metadata), reveal(node.resolved.metadata or {})):
        changed.add(METADATA)

    if decision.health is not Health.HEALTHY:
        missing = decision.health is Health.MISSING
        decision.note = "it no longer exists" if missing else "it is broken"
    elif is_forced:
        decision.note = diff_options.to_replace.get(instance.uid, "it was marked for replacement")
    elif not decision.impact.replace:
        return decision
    elif restated:
        decision.note = ""
    decision.instance = None
    return decision


async def _inspect(
    session: Session, decision: Decision, instance: Instance, diff_options: DiffOptions
) -> None:
    """Use the plan's reading of the object. Read it now if the state may be out of date."""
    unfinished = instance.status is not Status.COMPLETE
    in_doubt = instance.action is Action.DELETE or session.inventory.has_unconfirmed_write(instance)
    repairing = (diff_options.repair or in_doubt) and instance.was_created
    reading = diff_options.readings.get(instance.uid)
    must_read = unfinished or in_doubt or instance.uid in diff_options.to_read_again
    if reading is None and not must_read:
        # A rollback must not give up the current object for an older object that is gone.
        taken_back = diff_options.rolling_back and instance.phase is Phase.RETIRED
        must_read = diff_options.repair or taken_back
    if must_read and instance.physical_id:
        reading = await read(session, instance, compare=repairing)
    if reading is None:
        return
    if reading.error and (must_read or repairing):
        raise reading.error
    decision.health, decision.restorable = reading.health, reading.restorable
    if repairing and decision.health is Health.HEALTHY:
        decision.must_repair = diff_options.repair or instance.action is Action.ADOPT
        for difference in reading.differences:
            # The type's preflight checks a new value against the cloud.
            is_stuck = difference.obstacle and difference.property not in decision.changed
            (decision.irreparable if is_stuck else decision.differences).append(difference)
    else:
        decision.differences = [d for d in reading.differences if d.missing and not d.obstacle]
    decision.changed.update(difference.property for difference in decision.differences)
    if any(difference.missing for difference in decision.differences):
        decision.note = "a part of it no longer exists, and is created again"
    elif decision.differences:
        decision.note = "the cloud differs from the stack"
    elif unfinished and instance.action in _WRITES:
        decision.note = f"continues from {instance.state}"


def may_exist(instance: Instance) -> bool:
    """Whether its creation has finished, or may have changed anything in the cloud."""
    if instance.was_created:
        return True
    sent = any(intent.id or intent.unanswered for intent in instance.intents.values())
    return sent or bool(instance.data) or (bool(instance.physical_id) and not instance.external)


def _examine_external(node: Node, instance: Instance) -> Decision:
    assert node.resolved
    wanted = reveal(node.resolved.external_id)
    if wanted == instance.physical_id:
        return Decision(instance)
    if instance.was_created and not instance.external and instance.phase is Phase.CURRENT:
        raise Refused(
            "a resource that the stack made cannot be pointed at another object with external_id",
            hint="Give the external resource a new name in the template.",
        )
    return Decision(note="its external_id changes")


def _refuse_immutable(node: Node, instance: Instance, changed: set[str], after: Properties) -> None:
    schemas = node.type.schema.properties
    fixed = [n for n in changed if n in schemas and schemas[n].immutable and is_known(after[n])]
    if fixed and instance.was_created and instance.phase is Phase.CURRENT:
        raise Refused(
            f"{', '.join(sorted(fixed))} cannot be changed once the resource exists",
            hint="Put the value back, or give the resource a new name in the template.",
        )
