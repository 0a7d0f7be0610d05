"""Decides which instances leave the stack while their cloud objects stay."""

from collections.abc import Sequence

from stoker.engine.identity import ancestors
from stoker.engine.inventory import Inventory, plain
from stoker.model.instance import Instance
from stoker.model.values import Value


def is_retained(instance: Instance) -> bool:
    return instance.external or (instance.deletion_policy == "Retain" and instance.was_created)


def retained_among(inventory: Inventory, to_delete: Sequence[Instance]) -> set[str]:
    """The uids whose objects stay: by policy, or because a remaining instance now owns them."""
    uids = {instance.uid for instance in to_delete}
    scopes = [instance for instance in to_delete if instance.is_scope]
    kept_scopes = {scope.path for scope in scopes if is_retained(scope)}
    # A nested stack that never finished may still hold finished resources, and their data.
    retaining = kept_scopes | {scope.path for scope in scopes if scope.deletion_policy == "Retain"}

    def is_in_retained_scope(instance: Instance) -> bool:
        paths = retaining if instance.was_created else kept_scopes
        return bool(paths) and not paths.isdisjoint(ancestors(instance.path))

    def has_new_owner(instance: Instance) -> bool:
        return any(
            other.uid not in uids
            and other.physical_id == instance.physical_id
            and _is_same_object(inventory, instance, other)
            for other in inventory.owners_of(instance.physical_id or "")
        )

    return {
        instance.uid
        for instance in to_delete
        if is_retained(instance)
        or is_in_retained_scope(instance)
        or (inventory.type_of(instance).service and has_new_owner(instance))
    }


def link_ends(inventory: Inventory, instance: Instance) -> Value:
    type = inventory.type_of(instance)
    return type.link_ends(plain(type, instance.properties))


def _is_same_object(inventory: Inventory, instance: Instance, other: Instance) -> bool:
    """Whether two instances with the same physical ID stand for the same object.

    They may not: a volume and all its attachments share one ID.
    """
    if (ends := link_ends(inventory, instance)) is None:
        return other.kind == instance.kind or other.external
    return other.kind == instance.kind and (other.external or link_ends(inventory, other) == ends)
