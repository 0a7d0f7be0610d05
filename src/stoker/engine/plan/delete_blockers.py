"""What would stand in the way of deleting a stack, found by reading alone."""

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

_MOST_LOOKED_AT = 10


@dataclass(slots=True)
class Foresight:
    blockers: dict[str, list[Blocker]] = field(default_factory=dict)
    """By the path of the resource that they block."""
    warnings: list[Diagnostic] = field(default_factory=list)


async def foresee(session: Session, retained: Collection[str]) -> Foresight:
    """The session is spent: it loses the `retained` uids, so that types see them as foreign."""
    found = Foresight()

    async def blockers_of(instance: Instance) -> list[Blocker]:
        try:
            return await lasting_blockers(session, instance)
        except CloudError as error:
            message = f"its blockers are not known: {explain(session, error)}"
            found.warnings.append(Diagnostic("warning", message, resource=instance.path))
            return []

    doomed = _doomed(session.inventory, retained)
    answers = await asyncio.gather(*map(blockers_of, doomed))
    for instance, blockers in zip(doomed, answers, strict=True):
        if blockers:
            found.blockers.setdefault(instance.path, []).extend(blockers)
    return found


async def look_ahead(
    running: Session, spare: Session, retained: Collection[str]
) -> AsyncIterator[tuple[str, list[Blocker]]]:
    """The blockers of what a run has yet to begin on. The `spare` session is spent.

    To take little from the run, it asks only about the few that most others wait for, in turn.
    """
    doomed = _doomed(spare.inventory, retained)
    dependants = StoredOrder(spare.inventory, doomed).dependants()
    tried = {span["resource"] for span in running.timeline}
    waiting = [each for each in doomed if each.path not in tried and each.uid in dependants]
    for instance in nlargest(_MOST_LOOKED_AT, waiting, key=lambda e: len(dependants[e.uid])):
        if running.inventory.at(instance.path) and instance.uid not in running.in_progress:
            with suppress(CloudError):
                if blockers := await lasting_blockers(spare, instance):
                    yield instance.path, blockers


def _doomed(inventory: Inventory, retained: Collection[str]) -> list[Instance]:
    for each in [each for each in inventory if each.uid in retained]:
        inventory.drop(each)
    return [each for each in inventory if each.physical_id and not each.is_scope]


async def live_blockers(session: Session, instance: Instance) -> list[Blocker]:
    ctx = InstanceContext(session, instance)
    with suppress(Gone):
        return list(await ctx.type.blockers(ctx))
    return []


async def lasting_blockers(session: Session, instance: Instance) -> list[Blocker]:
    """The live blockers that are not the stack's own objects."""
    blockers = await live_blockers(session, instance)
    return [each for each in blockers if not _goes(session.inventory, instance, each)]


def _goes(inventory: Inventory, blocked: Instance, blocker: Blocker) -> bool:
    """A blocker with the resource's own ID is a state that it is in, such as locked."""
    return blocker.id != blocked.physical_id and bool(inventory.owners_of(blocker.id))


def needed_by_retained(
    inventory: Inventory,
    doomed: Sequence[Instance],
    retain: Collection[str],
    staying: Collection[str],
) -> dict[str, list[Instance]]:
    """By uid, those of `retain` that cannot exist without each instance that is not `staying`.

    The cloud does not always refuse: Neutron would delete a retained subnet with its network.
    """
    if not retain:
        return {}
    order, needed = StoredOrder(inventory, doomed), {}
    for uid, dependants in order.dependants(by_facts=False).items():
        other = inventory.peer(order.instances[uid])
        holders = [
            each
            for each in dependants.values()
            if each.uid in retain
            and each.physical_id
            and inventory.type_of(each).let_go(inventory.peer(each).properties, other) is None
        ]
        if holders and uid not in staying:
            needed[uid] = holders
    return needed


def may_hide_ports(instance: Instance, place: Instance) -> bool:
    """Whether an instance that makes unrecorded ports may have one on a subnet or network."""
    ids = {place.physical_id, *(e for e in leaves(place.properties) if isinstance(e, str))}
    named = {each for each in leaves(instance.properties) if isinstance(each, str)}
    return place.uid in instance.edges or not ids.isdisjoint(named)


def retained_blockers(stack: str, holders: Sequence[Instance], held: Instance) -> list[Blocker]:
    return [
        Blocker(
            each.type,
            each.physical_id or "",
            owner=f"{RETAINED} {each.path}",
            command=join(["stoker", "down", stack, "--retain", each.path, "--retain", held.path]),
            stack=stack,
        )
        for each in holders
    ]
