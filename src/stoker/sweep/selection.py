"""Scans the project: lists its objects, applies the selection and makes a deletion plan."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field

from stoker.cloud.stack_marks import GLANCE
from stoker.model.clock import now
from stoker.model.cloud import Cloud
from stoker.model.errors import CloudError, Refused
from stoker.model.sweep import Selection
from stoker.resources.nova.api import VOLUMES_HELD
from stoker.sweep import deleters, named_objects
from stoker.sweep.ages import date_by_contents
from stoker.sweep.children import add_stack_children
from stoker.sweep.deletion_plan import NAMED, DeletionPlan, Obstacle, named_blockers, plan_deletion
from stoker.sweep.graph import DependencyGraph
from stoker.sweep.inventory import list_project
from stoker.sweep.kinds import KINDS, Item
from stoker.sweep.owners import (
    HEAT,
    HEAT_STACK,
    MARKED_STACK,
    OwnerIndex,
    OwningStack,
    heat_stacks,
    marked_stacks,
)
from stoker.sweep.relations import build_graph
from stoker.sweep.selectors import Selector

SERVICES = (*dict.fromkeys(kind.collection.service for kind in KINDS.values()), HEAT)
_NOT_CONFIRMED = "it holds data, and the plan did not show it as deleted: run the sweep again"


@dataclass(slots=True)
class Scan:
    plan: DeletionPlan
    owners: OwnerIndex
    stacks: list[OwningStack] = field(default_factory=list)
    """The stacks to delete first. The plan assumes that they are deleted."""
    unconfirmed: Set[Item] = frozenset()
    """Selected items that are kept only because they hold data and were not confirmed."""


class Scanner:
    def __init__(
        self,
        cloud: Cloud,
        selection: Selection,
        selector: Selector,
        stoker_stacks: Callable[[], list[OwningStack]],
    ) -> None:
        for service in set(selection.skip_services) - set(SERVICES):
            hint = f"Choose from: {', '.join(SERVICES)}."
            raise Refused(f"A sweep uses no service of the type {service!r}.", hint=hint)
        self.unread: dict[str, str] = {}
        self.notes = list(selector.notes)
        self.confirmed: Set[tuple[str, str]] | None = None
        """If set, the keys of the only items with data that may be deleted."""
        self._cloud = cloud
        self._selection = selection
        self._selector = selector
        self._stoker_stacks = stoker_stacks
        self._cutoff = now() - selection.older_than if selection.older_than else None
        # A stack can have objects of any kind, and `--keep` may name those too.
        self._kinds = self._available(KINDS if selection.stacks else selector.kinds())
        self._reads_heat = HEAT not in selection.skip_services and bool(cloud.endpoint(HEAT))
        self._cascaded_volumes: dict[tuple[str, str], str] = {}

    def _available(self, names: Iterable[str]) -> list[str]:
        available = []
        for name in names:
            service = KINDS[name].collection.service
            if service in self._selection.skip_services:
                self._note(f"The {service} service is left out, as asked.")
            elif self._cloud.endpoint(service):
                available.append(name)
            elif KINDS[name].swept:
                self._note(f"The catalog has no {service} service, so it is skipped.")
        return available

    def _note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    async def scan(self, given_up: Mapping[tuple[str, str], str], *, stacks: bool) -> Scan:
        """`given_up` has the error of each item that must not be tried again."""
        selector = self._selector
        inventory = await list_project(
            self._cloud, self._kinds, unread=self.unread, container_metadata=selector.reads_metadata
        )
        graph = build_graph(inventory, selector.borrowed_tags())
        selected = selector.select(graph)
        for (kind, id), why in self._cascaded_volumes.items():
            if volume := inventory.get(kind, id):
                selected.setdefault(volume, why)
        # Stacks are read after the objects, so that a newly created object is already on record.
        owners = (
            await self._owners() if selected or stacks or self._selection.keep else OwnerIndex()
        )
        stacks_to_delete = self._stacks_to_delete(graph, selected, owners) if stacks else []
        if selected:
            await add_stack_children(
                self._cloud, graph, owners, ignored_stack_id=selector.deleting_stack_id
            )
        if self._cutoff is not None:
            in_those_stacks = (
                item for item in inventory.everything() if owners.of(item) in stacks_to_delete
            )
            to_date = dict.fromkeys([*selected, *in_those_stacks])
            await date_by_contents(self._cloud, inventory, to_date, self._cutoff)
        self.unread |= inventory.unread
        unconfirmed: set[Item] = set()
        while True:
            plan = self._plan(graph, selected, owners, stacks_to_delete, given_up, unconfirmed)
            if more := self._unconfirmed_in(plan):
                unconfirmed |= more
                continue
            needed = {owners.of(item) for item in plan.kept}
            if needed.isdisjoint(stacks_to_delete):
                return Scan(plan, owners, stacks_to_delete, unconfirmed)
            stacks_to_delete = [stack for stack in stacks_to_delete if stack not in needed]

    def _unconfirmed_in(self, plan: DeletionPlan) -> set[Item]:
        if self.confirmed is None:
            return set()
        return {i for i in plan.order.needs if i.holds_data and i.key not in self.confirmed}

    def remember(self, plan: DeletionPlan, deleted: set[Item]) -> None:
        """Keeps a deleted server's `delete_on_termination` volumes selected in later scans."""
        for volume in plan.graph.inventory.of("volume"):
            if plan.graph.parents.get(volume) in deleted:
                self._cascaded_volumes[volume.key] = plan.why[volume]

    def check(self, scan: Scan) -> None:
        plan, owners, cloud = scan.plan, scan.owners, self._cloud
        named_objects.check_kept(self._selection.keep, plan.graph.inventory, owners)
        to_delete = [self._selector.deleting_stack_id, *(stack.id for stack in scan.stacks)]
        self.notes += named_objects.check_blockers(
            self._selection.remove_blockers, plan, owners, to_delete
        )
        if not (plan.why or scan.stacks or self.unread):
            place = f"the project {cloud.project_name} and region {cloud.region}"
            self.notes.append(f"Nothing in {place} is selected.")

    async def _owners(self) -> OwnerIndex:
        in_heat = []
        if self._reads_heat and HEAT_STACK not in self.unread:
            try:
                in_heat = await heat_stacks(self._cloud)
            except CloudError as error:
                self.unread[HEAT_STACK] = error.message
        marked = []
        if GLANCE not in self._selection.skip_services and MARKED_STACK not in self.unread:
            try:
                marked = await marked_stacks(self._cloud)
            except CloudError as error:
                self.unread[MARKED_STACK] = error.message
        return OwnerIndex([*self._stoker_stacks(), *in_heat, *marked])

    def _stacks_to_delete(
        self, graph: DependencyGraph, selected: Mapping[Item, str], owners: OwnerIndex
    ) -> list[OwningStack]:
        """Newest first, as a later stack may build on an earlier one."""
        if self._selection.keep and graph.inventory.unread:
            return []  # Any stack may have an unlisted object that must be kept.
        touched = set(map(owners.of, graph.with_dependents(selected)))
        stacks_to_delete = [
            stack
            for stack in owners.stacks
            # Without its state, a stack can be deleted only by `--project`.
            if (self._selector.whole_project or (stack in touched and not stack.mark))
            and not self._too_new(stack.created)
            and {stack.name, stack.id}.isdisjoint(self._selection.keep)
        ]
        return sorted(stacks_to_delete, key=lambda stack: -(stack.created or 0))

    def _plan(
        self,
        graph: DependencyGraph,
        selected: Mapping[Item, str],
        owners: OwnerIndex,
        stacks_to_delete: list[OwningStack],
        given_up: Mapping[tuple[str, str], str],
        unconfirmed: Set[Item],
    ) -> DeletionPlan:
        selected = dict(selected)
        for item in graph.inventory.everything() if stacks_to_delete else ():
            owner = owners.of(item)
            if owner and owner in stacks_to_delete and not owner.mark and graph.is_own(item):
                selected[item] = f"in {owner}, which is deleted first"

        must_keep = named_objects.kept_by(self._selection.keep, graph.inventory)
        must_keep |= dict.fromkeys(unconfirmed, _NOT_CONFIRMED)

        def keep_reason(item: Item) -> str | None:
            if item.is_link:
                return None
            if (owner := owners.of(item)) and owner not in stacks_to_delete:
                return f"it belongs to {owner}"
            has_an_age = item.kind in KINDS or item.created is not None
            return (
                self._too_new(item.created) if has_an_age and selected.get(item) != NAMED else None
            )

        def obstacle(item: Item) -> Obstacle | None:
            if item.key in given_up:
                return Obstacle(given_up[item.key])
            if HEAT_STACK in self.unread and selected.get(item, NAMED) != NAMED:
                return Obstacle(f"it may be in a Heat stack (to go on: --skip-service {HEAT})")
            if MARKED_STACK in self.unread and selected.get(item, NAMED) != NAMED:
                return Obstacle(f"it may be in {MARKED_STACK} (to go on: --skip-service {GLANCE})")
            if "volume" in self.unread and _deletes_volumes(item):
                return Obstacle("volumes would go with it, and those could not be listed")
            return deleters.operator_obstacle(self._cloud, item)

        # Unlike kept items, unswept items block their dependencies instead of keeping them.
        left = {
            item: selected.pop(item)
            for item, why in list(selected.items())
            if not (
                item.is_swept
                or why == NAMED
                or owners.of(item)
                or item in must_keep
                or keep_reason(item)
            )
        }
        plan = plan_deletion(graph, selected, keep_reason, obstacle, must_keep)
        if named := named_blockers(graph, plan.blocked, self._selection.remove_blockers):
            selected = named | selected
            plan = plan_deletion(graph, selected, keep_reason, obstacle, must_keep)
        for item in (unswept for unswept in left if unswept not in selected):
            plan.why[item] = left[item]
            plan.kept[item] = f"a sweep leaves this kind: {item.as_blocker().command}"
        return plan

    def _too_new(self, created: float | None) -> str | None:
        if self._cutoff is None or (created is not None and created <= self._cutoff):
            return None
        return "the cloud does not say how old it is" if created is None else "it is too new"


def _deletes_volumes(item: Item) -> bool:
    volumes = item.body.get(VOLUMES_HELD, ()) if item.kind == "server" else ()
    return any(volume.get("delete_on_termination") for volume in volumes)
