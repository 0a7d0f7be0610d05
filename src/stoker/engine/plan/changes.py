"""Turns a dry run into the changes that a plan shows: one `Change` for each affected resource."""

from collections.abc import Iterable, Mapping, Sequence

from stoker.engine.conflicts import Move
from stoker.engine.data_loss import data_lost, replaces_lost_data
from stoker.engine.decide import METADATA, Decision, changed_properties
from stoker.engine.inventory import Inventory, plain
from stoker.engine.name_lookup import as_named
from stoker.engine.plan.retention import Retention
from stoker.engine.plan.shown_values import value_change
from stoker.engine.tree import Node
from stoker.model.instance import Instance, Phase
from stoker.model.masking import marked_id
from stoker.model.plan import Change, PropertyChange
from stoker.model.resource import DataKind, Harm
from stoker.model.values import (
    Secret,
    Unknown,
    Value,
    has_secret,
    is_known,
    leaves,
    reveal,
    same,
)


def describe(
    node: Node,
    decision: Decision,
    moves: Sequence[Move],
    yields_to: str | None,
    inventory: Inventory,
    retention: Retention,
) -> Change | None:
    """`moves` resolve this resource's conflicts. `yields_to` takes a claim from this resource."""
    if decision.verb is None:
        return None
    assert node.resolved
    old = decision.replaces or decision.instance
    change = Change(node.path, node.definition.type, decision.verb, note=decision.note)
    change.position = str(node.definition.position)
    change.physical_id = marked_id(old) if old else None
    change.properties = _properties(node, decision, None if change.action == "create" else old)
    if change.action != "create":
        values = [(node.properties or {}).get(changed.name) for changed in change.properties]
        sources = (leaf.source for leaf in leaves(values) if isinstance(leaf, Unknown))
        change.because_of = sorted({_resource_of(source, node) for source in sources} - {""})
    if yields_to and yields_to != node.path:
        change.because_of = sorted({*change.because_of, yields_to})
        effect = (
            "its old object is deleted first" if decision.replaces else "it changes temporarily"
        )
        change.note = change.note or f"it conflicts with {yields_to}, so {effect}"
    if decision.replaces and change.action == "replace":
        _describe_replacement(change, node, decision.replaces, moves, yields_to)
        _describe_loss(change, decision.replaces, inventory, retention)
        if decision.wipes:
            change.harms = sorted({*change.harms, str(Harm.DATA_LOSS)})
            change.note += ", but loses data"
    elif change.action == "update":
        change.rebuild = bool(decision.impact.rebuild)
        wiped = {Harm.DATA_LOSS, Harm.DOWNTIME} if change.rebuild else set()
        change.harms = _names({*decision.impact.harms, *wiped})
        change.scaled_in = decision.impact.scales_in
    if replaces_lost_data(inventory, decision):
        change.harms = sorted({*change.harms, str(Harm.DATA_LOSS)})
        change.note = (
            "it was deleted, and can be restored only until it is created again"
            if decision.restorable
            else "it no longer exists, and its data does not come back with it"
        )
    if old and old.not_in_template and (decision.replaces or change.rebuild):
        verb = "may lose" if change.rebuild else "will lack"
        lost = f"it {verb} what the import could not put in the template: "
        change.note = "\n".join(filter(None, [change.note, lost + "; ".join(old.not_in_template)]))
    may_keep = Harm.NEW_ADDRESS in change.harms and not decision.differences
    if old and may_keep and _keeps_addresses(node, old, inventory):
        change.harms.remove(Harm.NEW_ADDRESS)
    if node.is_temporary_member:
        change.note = "this extra member is deleted when the rolling update ends"
    return change


def describe_scope(node: Node, current: Instance | None) -> Change | None:
    """Show only a group's own settings. Other changes appear on the resources inside the scope."""
    before = current.properties if current and current.is_scope else {}
    settings = []
    if node.inner and node.inner.group:
        after = node.properties or {}
        settings = [
            value_change(name, before.get(name), after.get(name))
            for name in sorted(changed_properties(reveal(before), reveal(after)))
            if isinstance(after.get(name), int | float | Unknown)
        ]
    change = Change(node.path, node.definition.type, "create", settings)
    change.position = str(node.definition.position)
    if node.inner is None:
        change.note = "its resources are not known yet"
    if current and current.physical_id:
        change.action = "update" if current.is_scope else "replace"
        change.physical_id = marked_id(current)
    return change if change.action != "update" or settings or change.note else None


def describe_deletion(
    inventory: Inventory, instance: Instance, *, retained: bool, scaled_in: bool = False
) -> Change:
    """`scaled_in` means that a lower group size removes the instance."""
    change = Change(instance.path, instance.type, "delete", position=instance.position)
    change.physical_id = marked_id(instance)
    change.retained = retained
    if instance.phase is Phase.RETIRED:
        change.note = "it was replaced by an earlier run"
    if lost := data_lost(inventory, instance, retained=retained):
        change.harms = _names({Harm.DATA_LOSS})
        change.scaled_in = scaled_in and lost == {DataKind.ROOT_DISK}
    return change


def _keeps_addresses(node: Node, old: Instance, inventory: Inventory) -> bool:
    if old.kind != node.type.name or old.region != node.scope.region:
        return False
    before, after = plain(node.type, old.properties), plain(node.type, node.properties or {})
    return node.type.keeps_addresses(before, after, old.data, inventory)


def _describe_replacement(
    change: Change, node: Node, old: Instance, moves: Sequence[Move], yields_to: str | None
) -> None:
    deleted_first = any(move.instance is old and move.properties is None for move in moves)
    change.collateral = yields_to not in (None, node.path) and not any(
        changed.forces_replacement and is_known((node.properties or {}).get(changed.name))
        for changed in change.properties
    )
    if deleted_first or yields_to is not None:
        change.replacement = "delete-first"
    else:
        change.replacement = "hand-over" if moves else "create-first"


def _describe_loss(
    change: Change, old: Instance, inventory: Inventory, retention: Retention
) -> None:
    """The harms come from the old object's type, even if the replacement has another type."""
    type = inventory.type_of(old)
    change.retained = old.uid in retention.kept
    harms = set(type.harms) - {Harm.DATA_LOSS} if old.was_created else set()
    if old.was_created and type.service and change.replacement != "create-first":
        harms.add(Harm.DOWNTIME)
    backed_up = old.uid in retention.backed_up
    if data_lost(inventory, old, retained=change.retained, backed_up=backed_up):
        harms.add(Harm.DATA_LOSS)
    change.harms = _names(harms)


def _properties(node: Node, decision: Decision, old: Instance | None) -> list[PropertyChange]:
    assert node.resolved and node.properties is not None
    after = {**node.properties, METADATA: node.resolved.metadata or None}
    named_after = dict(as_named(node.type, after, node.resolved_names))
    if old is None:
        schemas = node.type.schema.properties
        return [
            value_change(name, None, value)
            for name, value in named_after.items()
            if value is not None and not (name in schemas and same(value, schemas[name].default))
        ]
    before = {**old.properties, METADATA: old.metadata or None}
    names = changed_properties(reveal(before), reveal(after))
    for difference in decision.differences:
        name, actual = difference.property, difference.actual
        is_secret = has_secret([before.get(name), after.get(name)])
        if difference.partial and not is_secret and isinstance(after.get(name) or [], list):
            stored, wanted = before.get(name) or [], after.get(name) or []
            actual = [*(item for item in stored if item not in wanted), *actual]
            after[name] = [*(item for item in wanted if item not in stored), *difference.expected]
            named_after[name] = after[name]
        before[name] = Secret(actual) if is_secret else actual
        names.add(name)
    forcing = decision.impact.replace
    names |= {name for name in forcing if name in after}
    named_before = as_named(node.type, before, old.resolved_names)

    def sides(name: str) -> tuple[Value, Value]:
        """The old and new value as names, or as IDs if the same name now means another object."""
        named = named_before.get(name), named_after.get(name)
        return (before.get(name), after.get(name)) if named[0] == named[1] else named

    return [
        value_change(name, *sides(name), forces_replacement=name in forcing)
        for name in sorted(names)
    ]


def _resource_of(source: str, reader: Node) -> str:
    """The path in `path.attribute`. Names may have dots, so sibling names are tried first."""
    siblings: Mapping[str, Node] = reader.scope.nodes
    source = source.partition(" via ")[0]
    if source.rpartition("/")[2] in siblings:
        return source
    scope, slash, name = source.rpartition("/")
    return "" if " " in name else scope + slash + name.partition(".")[0]


def _names(harms: Iterable[Harm]) -> list[str]:
    return sorted(str(harm) for harm in harms)
