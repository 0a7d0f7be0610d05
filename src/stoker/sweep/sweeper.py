"""Scans and deletes in rounds until nothing more can be deleted, and records each result."""

import asyncio
import math
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from stoker.cloud import stack_marks
from stoker.engine.apply.stackless import delete_objects
from stoker.model.clock import backoff, now
from stoker.model.cloud import Cloud
from stoker.model.documents import DocumentStore
from stoker.model.errors import Blocked, Blocker, Busy, ResourceFailed, StokerError
from stoker.model.progress import Failure, Observer
from stoker.model.sweep import Sweep, Swept
from stoker.model.values import Value
from stoker.sweep.delete import labels, objects_to_delete
from stoker.sweep.deleters import UNLISTED
from stoker.sweep.deletion_plan import DeletionPlan, steps_of
from stoker.sweep.kinds import BINDING, LINKS, Item
from stoker.sweep.owners import HEAT_STACK, OwningStack, delete_heat_stack
from stoker.sweep.selection import Scan, Scanner

_SCAN_VALID_SECONDS = 10.0
_MAX_ROUNDS = 20
_MAX_ATTEMPTS = {Busy.__name__: 7, ResourceFailed.__name__: 2, Blocked.__name__: 2}
"""By error class. Other errors are not retried, because they would only recur."""

_Key = tuple[str, str]


@dataclass(frozen=True, slots=True)
class SweepControls:
    observer: Observer
    stop: asyncio.Event
    deadline: float = math.inf
    timeline: list[dict[str, Value]] = field(default_factory=list)
    """Each deletion adds its spans here."""

    @property
    def time_left(self) -> float | None:
        return None if self.deadline == math.inf else max(self.deadline - now(), 1e-3)

    @property
    def stopped(self) -> str:
        return "cancelled" if self.stop.is_set() else "timed out" if now() >= self.deadline else ""


class Sweeper:
    def __init__(self, cloud: Cloud, documents: DocumentStore, scanner: Scanner) -> None:
        self._cloud = cloud
        self._documents = documents
        self._scanner = scanner
        self._finished: dict[_Key, Swept] = {}
        self._pending: dict[_Key, Swept] = {}
        self._attempts: Counter[_Key] = Counter()
        self._given_up: dict[_Key, str] = {}
        self._scan: Scan
        self._scanned_at = -math.inf

    @property
    def deletion_plan(self) -> DeletionPlan:
        return self._scan.plan

    async def plan(self, *, stacks: bool = False) -> Sweep:
        await self._rescan(stacks=stacks)
        self._scanner.check(self._scan)
        return self._report()

    def limit_data_loss_to_plan(self) -> None:
        """Call after `plan`. Later scans then keep any other object that holds data."""
        self._scanner.confirmed = {item.key for item in self._scan.plan.order.needs}

    async def run(
        self,
        run: SweepControls,
        delete_stack: Callable[[OwningStack, SweepControls], Awaitable[None]] | None = None,
    ) -> Sweep:
        """Call after `plan`. `delete_stack` deletes a stack that is in this state."""
        started, pauses = now(), backoff(first=1)
        if stacks := self._scan.stacks:
            assert delete_stack
            await self._delete_stacks(stacks, run, delete_stack)
        if not run.stopped and (stacks or now() - self._scanned_at > _SCAN_VALID_SECONDS):
            await self._rescan()
        for _ in range(_MAX_ROUNDS):
            plan = self._scan.plan
            if run.stopped or not plan.order.needs:
                break
            if any(self._attempts[item.key] for item in plan.order.needs):
                await asyncio.sleep(next(pauses))
            await self._delete_round(plan, run)
            if not run.stopped:
                await self._rescan()
        report = self._report()
        if report.having("planned"):
            report.stopped = run.stopped or "selected objects keep appearing: stop what makes them"
        report.seconds = now() - started
        return report

    async def _delete_stacks(
        self,
        stacks: list[OwningStack],
        run: SweepControls,
        delete_own: Callable[[OwningStack, SweepControls], Awaitable[None]],
    ) -> None:
        owners, graph = self._scan.owners, self._scan.plan.graph
        for stack in stacks:
            if run.stopped:
                return
            entry = self._finished[stack.kind, stack.id] = self._pending.pop((stack.kind, stack.id))
            try:
                if stack.mark:  # Without the mark, later rounds treat its objects as unowned.
                    await stack_marks.delete(self._cloud, stack.mark.id)
                elif stack.kind == HEAT_STACK:
                    await _unless_stopped(delete_heat_stack(self._cloud, stack), run)
                else:
                    await delete_own(stack, run)
                entry.fate = "deleted"
            except StokerError as error:
                entry.fate, entry.reason = "failed", error.message
            for item in graph.inventory.everything():
                self._attempts[item.key] += owners.of_item_or_parent(graph, item) is stack

    async def _delete_round(self, plan: DeletionPlan, run: SweepControls) -> None:
        label_of = labels(plan.order.needs)
        result = await delete_objects(
            objects_to_delete(plan, label_of),
            self._cloud,
            self._documents,
            observer=run.observer,
            timeout=run.time_left,
            stop=run.stop,
        )
        run.timeline.extend(result.timeline)
        items = {label: item for item, label in label_of.items()}
        gone = {label: items[label] for label in (*result.deleted, *result.already_gone)}
        self._scanner.remember(plan, set(gone.values()))
        for label, item in gone.items():
            entry = self._pending.pop(item.key)
            entry.fate = "deleted" if label in result.deleted else "already_gone"
            self._finished.setdefault(item.key, entry)
            self._attempts[item.key] += 1
            if item.kind in UNLISTED:
                self._given_up[item.key] = ""  # No listing will show that the item is gone.
        for label, failure in result.failures.items():
            item = items[label]
            self._attempts[item.key] += 1
            if self._attempts[item.key] >= _MAX_ATTEMPTS.get(failure.error, 1):
                self._give_up(item, failure)

    def _give_up(self, item: Item, failure: Failure) -> None:
        self._given_up[item.key] = failure.message
        entry = self._pending[item.key]
        entry.fate, entry.reason = "failed", failure.message

    async def _rescan(self, *, stacks: bool = False) -> None:
        self._scan = await self._scanner.scan(self._given_up, stacks=stacks)
        self._scanned_at = now()
        inventory, earlier = self._scan.plan.graph.inventory, self._pending
        self._pending = {(entry.kind, entry.id): entry for entry in self._entries()}
        for key, entry in earlier.items():
            if key in self._pending or inventory.get(*key):
                continue
            if entry.kind in inventory.unread:
                self._pending[key] = replace(entry, fate="blocked", reason="it could not be listed")
            elif entry.fate in ("planned", "failed") and entry.kind not in LINKS:
                entry.fate, entry.reason = "deleted" if self._attempts[key] else "already_gone", ""
                self._finished.setdefault(key, entry)

    def _entries(self) -> list[Swept]:
        plan, stacks = self._scan.plan, self._scan.stacks

        def entry(item: Item) -> Swept:
            suffix = "; the address stays" if item.kind == BINDING else ""
            return Swept(item.kind, item.id, item.name, plan.why[item] + suffix)

        entries = [Swept(stack.kind, stack.id, stack.name, "--stacks", step=1) for stack in stacks]
        for item, step in steps_of(plan.order).items():
            step += bool(stacks)
            entries.append(replace(entry(item), step=step, loses_data=item.holds_data))
        for item, reason in plan.kept.items():
            if item in self._scan.unconfirmed:
                entries.append(replace(entry(item), fate="blocked", reason=reason))
            elif not item.is_link:
                entries.append(replace(entry(item), fate="skipped", reason=reason))
        for item, obstacle in plan.blocked.items():
            if self._given_up.get(item.key):
                entries.append(replace(entry(item), fate="failed", reason=self._given_up[item.key]))
            elif item.key not in self._given_up and (not item.is_link or item in plan.selected):
                blockers = [*map(self._with_owner, obstacle.blockers)]
                entries.append(
                    replace(entry(item), fate="blocked", reason=obstacle.reason, blockers=blockers)
                )
        return entries

    def _with_owner(self, blocker: Blocker) -> Blocker:
        owners, graph = self._scan.owners, self._scan.plan.graph
        item = graph.inventory.get(blocker.kind, blocker.id)
        owner = owners.of_id(blocker.id) or owners.of_item_or_parent(graph, item)
        return replace(blocker, owner=str(owner), stack=owner.name) if owner else blocker

    def _report(self) -> Sweep:
        objects = [replace(entry) for entry in (self._finished | self._pending).values()]
        objects.sort(key=lambda entry: (entry.step or math.inf, entry.kind, entry.name, entry.id))
        return Sweep(objects, list(self._scanner.notes), dict(self._scanner.unread))


async def _unless_stopped(work: Awaitable[None], run: SweepControls) -> None:
    working, stopping = asyncio.ensure_future(work), asyncio.ensure_future(run.stop.wait())
    try:
        await asyncio.wait(
            [working, stopping], timeout=run.time_left, return_when="FIRST_COMPLETED"
        )
        if not working.done():
            raise StokerError(f"{run.stopped or 'timed out'} while Heat was deleting it")
        working.result()
    finally:
        working.cancel()
        stopping.cancel()
