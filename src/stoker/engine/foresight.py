"""What would stand in the way of deleting a stack, found by reading alone."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from shlex import join

from stoker.engine.context import InstanceContext
from stoker.engine.inventory import Inventory
from stoker.engine.session import Session
from stoker.engine.stored_order import StoredOrder
from stoker.engine.work import explain
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Blocker, CloudError, Gone
from stoker.model.instance import Instance

RETAINED = "this stack's retained resource"


@dataclass(slots=True)
class Foresight:
    blockers: dict[str, list[Blocker]] = field(default_factory=dict)
    """By the path of the resource that they block."""
    warnings: list[Diagnostic] = field(default_factory=list)


async def foresee(session: Session, retained: Collection[str]) -> Foresight:
    """The session is spent: it loses the `retained` uids, so that types see them as foreign."""
    inventory, found = session.inventory, Foresight()
    for each in [each for each in inventory if each.uid in retained]:
        inventory.drop(each)

    async def blockers_of(instance: Instance) -> list[Blocker]:
        ctx = InstanceContext(session, instance)
        try:
            return list(await ctx.type.blockers(ctx))
        except Gone:
            return []
        except CloudError as error:
            message = f"its blockers are not known: {explain(session, error)}"
            found.warnings.append(Diagnostic("warning", message, resource=instance.path))
            return []

    doomed = [each for each in inventory if each.physical_id and not each.is_scope]
    answers = await asyncio.gather(*map(blockers_of, doomed))
    for instance, blockers in zip(doomed, answers, strict=True):
        if lasting := [each for each in blockers if not _goes(inventory, instance, each)]:
            found.blockers.setdefault(instance.path, []).extend(lasting)
    return found


def _goes(inventory: Inventory, blocked: Instance, blocker: Blocker) -> bool:
    """A blocker with the resource's own ID is a state that it is in, such as locked."""
    return blocker.id != blocked.physical_id and bool(inventory.holding(blocker.id))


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


def retained_blockers(stack: str, holders: Sequence[Instance], held: Instance) -> list[Blocker]:
    return [
        Blocker(
            each.type,
            each.physical_id or "",
            owner=f"{RETAINED} {each.path}",
            command=join(["stoker", "down", stack, "--retain", each.path, "--retain", held.path]),
        )
        for each in holders
    ]
