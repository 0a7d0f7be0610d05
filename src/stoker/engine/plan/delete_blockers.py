"""Finds the objects that would block the deletion of a stack. It only reads from the cloud."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from heapq import nlargest
from shlex import join

from stoker.engine.context import InstanceContext
from stoker.engine.inventory import Inventory
from stoker.engine.session import Session
from stoker.engine.stored_order import StoredOrder
from stoker.engine.work import explain
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Blocker, CloudError, Gone
from stoker.model.instance import Instance
from stoker.model.values import leaves

RETAINED = "this stack's retained resource"

_MAX_CHECKED = 10


@dataclass(slots=True)
class BlockerReport:
    blockers: dict[str, list[Blocker]] = field(default_factory=dict)
    """By the path of the resource that they block."""
    warnings: list[Diagnostic] = field(default_factory=list)


async def find_blockers(session: Session, retained: Collection[str]) -> BlockerReport:
    """Find the blockers of every instance.

    Do not reuse the session afterwards: the `retained` uids are dropped from it, so that types see
    their objects as foreign.
    """
    report = BlockerReport()

    async def blockers_of(instance: Instance) -> list[Blocker]:
        try:
            return await lasting_blockers(session, instance)
        except CloudError as error:
            message = f"its blockers are not known: {explain(session, error)}"
            report.warnings.append(Diagnostic("warning", message, resource=instance.path))
            return []

    to_delete = _drop_retained(session.inventory, retained)
    with session.sharing_reads():
        answers = await asyncio.gather(*map(blockers_of, to_delete))
    for instance, blockers in zip(to_delete, answers, strict=True):
        if blockers:
            report.blockers.setdefault(instance.path, []).extend(blockers)
    return report


async def find_upcoming_blockers(
    running: Session, copy: Session, retained: Collection[str]
) -> AsyncIterator[tuple[str, list[Blocker]]]:
    """Find blockers of the instances that a running deletion has not reached yet.

    To avoid slowing the run, it checks only the few instances with the most dependants, one at a
    time. `copy` is a second session for the same stack, and must not be reused afterwards.
    """
    to_delete = _drop_retained(copy.inventory, retained)
    dependants = {
        uid: sum(len(group.instances) for group in groups)
        for uid, groups in StoredOrder(copy.inventory, to_delete).dependant_groups.items()
    }
    tried = {span["resource"] for span in running.timeline}
    waiting = [
        instance
        for instance in to_delete
        if instance.path not in tried and instance.uid in dependants
    ]
    for instance in nlargest(_MAX_CHECKED, waiting, key=lambda e: dependants[e.uid]):
        if running.inventory.at(instance.path) and instance.uid not in running.in_progress:
            with suppress(CloudError):
                if blockers := await lasting_blockers(copy, instance):
                    yield instance.path, blockers


def _drop_retained(inventory: Inventory, retained: Collection[str]) -> list[Instance]:
    """Drop the retained instances from the inventory, and return the instances to check."""
    for instance in [other for other in inventory if other.uid in retained]:
        inventory.drop(instance)
    return inventory.having_cloud_objects(inventory)


async def live_blockers(session: Session, instance: Instance) -> list[Blocker]:
    ctx = InstanceContext(session, instance)
    with suppress(Gone):
        return list(await ctx.type.blockers(ctx))
    return []


async def lasting_blockers(session: Session, instance: Instance) -> list[Blocker]:
    """The live blockers that are not the stack's own objects."""
    return foreign_among(session.inventory, instance, await live_blockers(session, instance))


def foreign_among(
    inventory: Inventory, blocked: Instance, blockers: Sequence[Blocker]
) -> list[Blocker]:
    return [blocker for blocker in blockers if not _is_deleted_too(inventory, blocked, blocker)]


def _is_deleted_too(inventory: Inventory, blocked: Instance, blocker: Blocker) -> bool:
    """A blocker with the resource's own ID is a state of that object, such as locked."""
    return blocker.id != blocked.physical_id and bool(inventory.owners_of(blocker.id))


def needed_by_retained(
    inventory: Inventory,
    to_delete: Sequence[Instance],
    retain: Collection[str],
    staying: Collection[str],
) -> dict[str, list[Instance]]:
    """By the uid of an instance to delete, the instances of `retain` that cannot exist without it.

    Instances in `staying` are not deleted. The cloud does not always refuse such a deletion:
    Neutron would delete a retained subnet with its network.
    """
    if not retain:
        return {}
    order, needed = StoredOrder(inventory, to_delete), {}
    for uid, dependants in order.dependants_by_value().items():
        other = inventory.peer(order.instances[uid])
        holders = [
            instance
            for instance in dependants.values()
            if instance.uid in retain
            and instance.physical_id
            and inventory.type_of(instance).let_go(inventory.peer(instance).properties, other)
            is None
        ]
        if holders and uid not in staying:
            needed[uid] = holders
    return needed


def may_hide_ports(instance: Instance, network: Instance) -> bool:
    """Whether an instance with unrecorded ports may have a port on this subnet or network."""
    ids = {
        network.physical_id,
        *(leaf for leaf in leaves(network.properties) if isinstance(leaf, str)),
    }
    named = {leaf for leaf in leaves(instance.properties) if isinstance(leaf, str)}
    return network.uid in instance.edges or not ids.isdisjoint(named)


def retained_blockers(stack: str, holders: Sequence[Instance], held: Instance) -> list[Blocker]:
    return [
        Blocker(
            holder.type,
            holder.physical_id or "",
            owner=f"{RETAINED} {holder.path}",
            command=join(["stoker", "down", stack, "--retain", holder.path, "--retain", held.path]),
            stack=stack,
        )
        for holder in holders
    ]
