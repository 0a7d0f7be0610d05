"""Deletes instances in reverse dependency order, which comes from their stored edges and values."""

import asyncio
from collections.abc import Collection, Iterable, Sequence

from stoker.engine.apply import steps
from stoker.engine.apply.kept_routes import KeptRoutes
from stoker.engine.apply.operation import FailureLog
from stoker.engine.apply.orphans import has_open_requests
from stoker.engine.apply.waits import note_waits
from stoker.engine.context import InstanceContext
from stoker.engine.graph import Graph
from stoker.engine.identity import ancestors
from stoker.engine.inventory import Inventory
from stoker.engine.plan.delete_blockers import needed_by_retained, retained_blockers
from stoker.engine.plan.other_stacks import find_uses
from stoker.engine.retained import retained_among
from stoker.engine.session import Session
from stoker.engine.stored_order import StoredOrder, first_key
from stoker.engine.tree import END, FACT, START, Key
from stoker.engine.walker import Visit, Walker
from stoker.engine.work import pause_at
from stoker.model.errors import Blocked
from stoker.model.instance import Action, Instance, Status
from stoker.model.usage import UsedByAnotherStack

_SEARCH_SECONDS = 10
"""How long a service that is down can delay the deletions in other services."""


async def delete_instances(
    session: Session,
    to_delete: Sequence[Instance],
    failure_log: FailureLog,
    *,
    retain: Collection[str] = (),
) -> None:
    """Delete as many instances as possible. The uids in `retain` leave their objects behind."""
    await _adopt_unrecorded(session, (each for each in to_delete if each.uid not in retain))
    deletion = _Deletion(session, to_delete, retain)
    # Another stack may have begun to use one of them since the plan was made.
    if uses := await find_uses(
        session, [instance for instance in to_delete if instance.uid not in deletion.retained]
    ):
        failure_log.add("", UsedByAnotherStack(uses))
        return
    walker = await deletion.walk(deletion.order.graph())
    if walker.errors and walker.unstarted and not session.controls.stopping:
        # Try again without the advisory edges, which are no reason to leave an object behind.
        walker = await deletion.walk(deletion.order.graph(advice=False), earlier=walker)
    for key in [key for key, error in walker.errors.items() if isinstance(error, _RouteKept)]:
        del walker.errors[key]
        failure_log.skipped.append(deletion.order.instances[key[1]].path)
    failure_log.add_walk(walker, lambda key: deletion.order.instances[key[1]])
    for instance, error in deletion.still_connected.items():
        failure_log.skipped = [path for path in failure_log.skipped if path != instance.path]
        session.transition(instance, Action.DELETE, Status.FAILED, session.scrub(error.message))
        failure_log.add(instance.path, error, instance.position)


async def _adopt_unrecorded(session: Session, instances: Iterable[Instance]) -> None:
    """An object whose ID is not recorded would look like someone else's blocker.

    Errors are ignored, because each instance's own deletion searches again and reports them.
    """

    async def search(instance: Instance) -> None:
        async with asyncio.timeout(_SEARCH_SECONDS):
            await steps.adopt_unrecorded(InstanceContext(session, instance))

    graph: Graph[Instance] = Graph()
    for instance in filter(has_open_requests, instances):
        graph.add(instance)
    await session.controls.walk(Walker(graph, search))


class _RouteKept(Exception):
    """Ends the visit of a connector that is kept. The failure is reported on its subnet."""


class _Deletion:
    def __init__(
        self, session: Session, to_delete: Sequence[Instance], retain: Collection[str]
    ) -> None:
        inventory = session.inventory
        self.order = StoredOrder(inventory, to_delete)
        self._session = session
        self.retained = {*retain, *retained_among(inventory, to_delete)}
        self._needed = needed_by_retained(inventory, to_delete, set(retain), self.retained)
        # These stay in the state. Otherwise a second run would silently delete their dependencies.
        holders = [holder for holders in self._needed.values() for holder in holders]
        self._recorded = {instance.uid for instance in holders}
        self._open_scopes = {path for holder in holders for path in ancestors(holder.path)}
        self._routes = KeptRoutes(session, self.order, self.retained)
        self.still_connected: dict[Instance, Blocked] = {}
        """The blocked subnets whose connectors were kept."""

    async def walk(self, creation: Graph[Key], earlier: Walker[Key] | None = None) -> Walker[Key]:
        """Walk the graph in reverse. A vertex that the `earlier` walk tried keeps its result."""

        def visit(key: Key) -> Visit:
            if earlier and earlier.has_started(key):
                return _fail(earlier.errors[key]) if key in earlier.errors else None
            return self._visit(key)

        def on_waiting(key: Key, needed: Key) -> None:
            instances = self.order.instances
            if key[0] == START and not instances[key[1]].is_scope:
                while needed[0] == FACT:
                    needed = next((n for n in graph.needs[needed] if n not in walker.done), key)
                path = instances[needed[1]].path
                what = f"{'all that needs ' if needed[0] == END else ''}{path} to be deleted"
                self._session.observer.waiting(instances[key[1]].path, what)

        self._routes.add_order(creation)
        graph = creation.reversed()
        walker = Walker(graph, visit, None if earlier else on_waiting)
        timeline = self._session.timeline
        before = len(timeline)
        await self._session.controls.walk(walker)
        workers = {
            first_key(instance): instance.path
            for instance in self.order.instances.values()
            if not instance.is_scope
        }
        instances = self.order.instances
        note_waits(timeline[before:], walker, workers, lambda key: instances[key[1]].path, {})
        return walker

    def _visit(self, key: Key) -> Visit:
        session = self._session
        if key[0] == FACT or (instance := self.order.instances[key[1]]) not in session.inventory:
            return None
        if instance.is_scope and key[0] == END:
            return self._open(instance)
        if instance.is_scope:
            return None if instance.path in self._open_scopes else self._close(instance)
        if instance.uid in self._needed:
            return self._hold_back(instance)
        if instance.uid in self._recorded:
            return None
        if instance.uid in self._routes.served:
            return self._disconnect(instance)
        return steps.delete(session, instance, retain=instance.uid in self.retained)

    async def _disconnect(self, connector: Instance) -> None:
        session, subnets = self._session, self._routes.served[connector.uid]
        for subnet in (subnet for subnet in subnets if subnet not in self.still_connected):
            holders = self._needed.get(subnet.uid, ())
            blockers = retained_blockers(session.stack.name, holders, subnet)
            if blockers := blockers or await self._routes.blockers_of(subnet):
                # The connector's own blockers would otherwise show only in the next run.
                blockers += await self._routes.blockers_of(connector)
                self.still_connected[subnet] = Blocked(list(dict.fromkeys(blockers)))
        if any(subnet in self.still_connected for subnet in subnets):
            raise _RouteKept
        await steps.delete(session, connector)

    async def _open(self, scope: Instance) -> None:
        await pause_at(self._session, scope, "pre-delete")
        self._session.transition(scope, Action.DELETE, Status.IN_PROGRESS)

    async def _close(self, scope: Instance) -> None:
        self._session.transition(scope, Action.DELETE, Status.COMPLETE)
        await pause_at(self._session, scope, "post-delete")
        self._session.journal.remove(scope)

    async def _hold_back(self, instance: Instance) -> None:
        session = self._session
        error = Blocked(retained_blockers(session.stack.name, self._needed[instance.uid], instance))
        session.transition(instance, Action.DELETE, Status.FAILED, error.message)
        raise error


async def _fail(error: BaseException) -> None:
    raise error


def unneeded(inventory: Inventory, to_delete: Sequence[Instance]) -> list[Instance]:
    """The instances of `to_delete` that no remaining instance depends on, directly or not."""
    uids = {instance.uid for instance in to_delete}
    if not uids:
        return []
    everything = list(inventory)
    order = StoredOrder(inventory, everything)
    depends_on: dict[str, list[str]] = {instance.uid: [*instance.edges] for instance in everything}
    for uid, dependants in order.dependants_by_value().items():
        for dependant in dependants:
            depends_on[dependant].append(uid)
    pending = [instance.uid for instance in everything if instance.uid not in uids]
    while pending:
        for uid in depends_on[pending.pop()]:
            if uid in uids:
                uids.remove(uid)
                pending.append(uid)
    holding = {
        path
        for instance in everything
        if instance.uid not in uids
        for path in ancestors(instance.path)
    }
    return [
        instance
        for instance in to_delete
        if instance.uid in uids and not (instance.is_scope and instance.path in holding)
    ]
