"""Decides which deletions destroy data. Every kind of plan uses this module, so they all agree."""

from collections.abc import Mapping, Set
from dataclasses import replace

from stoker.engine.decide import Decision
from stoker.engine.identity import ancestors
from stoker.engine.inventory import Inventory
from stoker.engine.retained import is_retained
from stoker.engine.tree import Node
from stoker.model.instance import Action, Instance
from stoker.model.resource import DataKind, Deletion, Health


def data_lost(
    inventory: Inventory, instance: Instance, *, retained: bool = False, backed_up: bool = False
) -> Set[DataKind]:
    """The data that is lost if the instance is deleted.

    `retained` and `backed_up` apply in addition to the instance's own deletion policy.
    """
    if retained or is_retained(instance) or instance.is_scope:
        return frozenset()
    if not (instance.was_created or instance.physical_id):
        return frozenset()
    type = inventory.type_of(instance)
    backed_up = instance.was_created and (backed_up or instance.deletion_policy == "Snapshot")
    return {
        data
        for properties in inventory.versions(instance)
        for data in type.data_lost(
            Deletion(properties, instance.data, inventory, instance.was_created, backed_up)
        )
    }


def replaces_lost_data(inventory: Inventory, decision: Decision) -> bool:
    """Whether an empty object would take the place of a store of data that has gone missing.

    A root disk counts only while it could be restored, as a new server starts from the image.
    """
    old = decision.replaces
    if old is None or decision.health is not Health.MISSING or old.action is Action.DELETE:
        return False
    # No deletion policy has kept a copy of an object that somebody else deleted.
    lost = data_lost(inventory, replace(old, deletion_policy="Delete"))
    return bool(lost) if decision.restorable else DataKind.OTHER in lost


def is_scaled_in(path: str, nodes: Mapping[str, Node]) -> bool:
    """Whether the resource is, or is inside, a member that a lower group size removes."""
    for member in (path, *ancestors(path)):
        scope, _, name = member.rpartition("/")
        inner = nodes[scope].inner if scope in nodes else None
        if inner and inner.group and name in inner.group.scaled_in:
            return True
    return False
