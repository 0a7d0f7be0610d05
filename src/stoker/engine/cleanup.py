"""Deletes instances, in the reverse of the order that their stored edges and values give."""

from collections.abc import Collection, Sequence

from stoker.engine import steps
from stoker.engine.identity import ancestors
from stoker.engine.inventory import Inventory
from stoker.engine.operation import Tally
from stoker.engine.session import Session
from stoker.engine.stored_order import StoredOrder
from stoker.engine.tree import END, FACT, START, Key
from stoker.engine.walker import Visit, Walker
from stoker.engine.work import pause_at
from stoker.model.instance import Action, Instance, Status


async def delete_instances(
    session: Session, doomed: Sequence[Instance], tally: Tally, *, retain: Collection[str] = ()
) -> None:
    """Delete all that can be deleted. `retain` holds the uids to forget instead."""
    order = StoredOrder(session.inventory, doomed)
    retained = {*retain, *retained_among(session.inventory, doomed)}

    async def open_scope(instance: Instance) -> None:
        await pause_at(session, instance, "pre-delete")
        session.transition(instance, Action.DELETE, Status.IN_PROGRESS)

    async def close_scope(instance: Instance) -> None:
        session.transition(instance, Action.DELETE, Status.COMPLETE)
        await pause_at(session, instance, "post-delete")
        session.journal.remove(instance)

    def visit(key: Key) -> Visit:
        if key[0] == FACT or (instance := order.instances[key[1]]) not in session.inventory:
            return None
        if instance.is_scope:
            return open_scope(instance) if key[0] == END else close_scope(instance)
        return steps.delete(session, instance, retain=instance.uid in retained)

    def on_waiting(key: Key, needed: Key) -> None:
        if key[0] == START and not order.instances[key[1]].is_scope:
            while needed[0] == FACT:
                needed = next((n for n in graph.needs[needed] if n not in walker.done), key)
            what = f"{order.instances[needed[1]].path} to be deleted"
            session.observer.waiting(order.instances[key[1]].path, what)

    graph = order.graph().reversed()
    walker = Walker(graph, visit, on_waiting)
    await session.controls.walk(walker)
    tally.add_walk(walker, lambda key: order.instances[key[1]])


def retained_among(inventory: Inventory, doomed: Sequence[Instance]) -> set[str]:
    """The uids whose objects stay: by policy, or because a surviving instance now has them."""
    uids = {each.uid for each in doomed}
    kept_scopes = {each.path for each in doomed if each.is_scope and steps.is_retained(each)}

    def has_heir(instance: Instance) -> bool:
        return any(
            other.uid not in uids
            and other.physical_id == instance.physical_id
            and (other.kind == instance.kind or other.external)
            for other in inventory.holding(instance.physical_id or "")
        )

    return {
        each.uid
        for each in doomed
        if steps.is_retained(each)
        or (kept_scopes and not kept_scopes.isdisjoint(ancestors(each.path)))
        or (inventory.type_of(each).service and has_heir(each))
    }


def unneeded(inventory: Inventory, doomed: Sequence[Instance]) -> list[Instance]:
    """Those of the doomed that no surviving instance still leans on, however indirectly."""
    uids = {each.uid for each in doomed}
    if not uids:
        return []
    everything = list(inventory)
    order = StoredOrder(inventory, everything)
    leans_on: dict[str, list[str]] = {each.uid: [*each.edges] for each in everything}
    for uid, dependants in order.dependants(by_facts=False).items():
        for dependant in dependants:
            leans_on[dependant].append(uid)
    pending = [each.uid for each in everything if each.uid not in uids]
    while pending:
        for uid in leans_on[pending.pop()]:
            if uid in uids:
                uids.remove(uid)
                pending.append(uid)
    holding = {path for each in everything if each.uid not in uids for path in ancestors(each.path)}
    return [e for e in doomed if e.uid in uids and not (e.is_scope and e.path in holding)]
