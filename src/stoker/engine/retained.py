"""Decides which instances leave the stack while their cloud objects stay."""

from collections.abc import Sequence

from stoker.engine.identity import ancestors
from stoker.engine.inventory import Inventory, plain
from stoker.model.instance import Instance
from stoker.model.values import Value


def is_retained(instance: Instance) -> bool:
    return instance.external or (instance.deletion_policy == "Retain" and instance.was_created)


def retained_among(inventory: Inventory, doomed: Sequence[Instance]) -> set[str]:
    """The uids whose objects stay: by policy, or because a surviving instance now has them."""
    uids = {each.uid for each in doomed}
    scopes = [each for each in doomed if each.is_scope]
    kept_scopes = {each.path for each in scopes if is_retained(each)}
    # A nested stack that never finished may still hold finished resources, and their data.
    retaining = kept_scopes | {each.path for each in scopes if each.deletion_policy == "Retain"}

    def is_in_retained_scope(instance: Instance) -> bool:
        paths = retaining if instance.was_created else kept_scopes
        return bool(paths) and not paths.isdisjoint(ancestors(instance.path))

    def has_heir(instance: Instance) -> bool:
        return any(
            other.uid not in uids
            and other.physical_id == instance.physical_id
            and _is_same_object(inventory, instance, other)
            for other in inventory.owners_of(instance.physical_id or "")
        )

    return {
        each.uid
        for each in doomed
        if is_retained(each)
        or is_in_retained_scope(each)
        or (inventory.type_of(each).service and has_heir(each))
    }


def link_ends(inventory: Inventory, instance: Instance) -> Value:
    type = inventory.type_of(instance)
    return type.link_ends(plain(type, instance.properties))


def _is_same_object(inventory: Inventory, instance: Instance, other: Instance) -> bool:
    """For two with one physical ID. A volume and all its attachments share that ID."""
    if (ends := link_ends(inventory, instance)) is None:
        return other.kind == instance.kind or other.external
    return other.kind == instance.kind and (other.external or link_ends(inventory, other) == ends)
