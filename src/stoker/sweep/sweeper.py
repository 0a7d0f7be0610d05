"""Lists, deletes and lists again, until nothing more can go, and keeps the account of it."""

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
from stoker.resources.designate.zone import RECORD_SET
from stoker.sweep.delete import labels, objects_to_delete
from stoker.sweep.deleters import UNLISTED
from stoker.sweep.deletion_plan import DeletionPlan, steps_of
from stoker.sweep.kinds import BINDING, KINDS, LINKS, Item
from stoker.sweep.owners import HEAT_STACK, Owner, delete_heat_stack
from stoker.sweep.selection import Scan, Scanner

_FRESH_FOR = 10.0
_MOST_ROUNDS = 20
_ATTEMPTS = {Busy.__name__: 7, ResourceFailed.__name__: 2, Blocked.__name__: 2}
"""By the class of the error. Any other would only come again."""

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
    def __init__(self, cloud: Cloud, documents: DocumentStore, judge: Scanner) -> None:
        self._cloud = cloud
        self._documents = documents
        self._judge = judge
        self._settled: dict[_Key, Swept] = {}
        self._open: dict[_Key, Swept] = {}
        self._attempts: Counter[_Key] = Counter()
        self._given_up: dict[_Key, str] = {}
        self._judgement: Scan
        self._looked_at = -math.inf

    @property
    def decision(self) -> DeletionPlan:
        return self._judgement.decision

    async def plan(self, *, stacks: bool = False) -> Sweep:
        await self._look(stacks=stacks)
        self._judge.check(self._judgement)
        return self._report()

    async def run(
        self,
        run: SweepControls,
        delete_stack: Callable[[Owner, SweepControls], Awaitable[None]] | None = None,
    ) -> Sweep:
        """Carry out what `plan` began. `delete_stack` is for the stacks that are in the state."""
        started, pauses = now(), backoff(first=1)
        if stacks := self._judgement.stacks:
            assert delete_stack
            await self._delete_stacks(stacks, run, delete_stack)
        if not run.stopped and (stacks or now() - self._looked_at > _FRESH_FOR):
            await self._look()
        for _ in range(_MOST_ROUNDS):
            decision = self._judgement.decision
            if run.stopped or not decision.order.needs:
                break
            if any(self._attempts[item.key] for item in decision.order.needs):
                await asyncio.sleep(next(pauses))
            await self._delete_round(decision, run)
            if not run.stopped:
                await self._look()
        report = self._report()
        if report.having("planned"):
            report.stopped = run.stopped or "selected objects keep appearing: stop what makes them"
        report.seconds = now() - started
        return report

    async def _delete_stacks(
        self,
        stacks: list[Owner],
        run: SweepControls,
        delete_own: Callable[[Owner, SweepControls], Awaitable[None]],
    ) -> None:
        owners, web = self._judgement.owners, self._judgement.decision.web
        for stack in stacks:
            if run.stopped:
                return
            entry = self._settled[stack.kind, stack.id] = self._open.pop((stack.kind, stack.id))
            try:
                if stack.mark:  # The rounds then find its objects unowned.
                    await stack_marks.delete(self._cloud, stack.mark.id)
                elif stack.kind == HEAT_STACK:
                    await _unless_stopped(delete_heat_stack(self._cloud, stack), run)
                else:
                    await delete_own(stack, run)
                entry.fate = "deleted"
            except StokerError as error:
                entry.fate, entry.reason = "failed", error.message
            for item in web.survey.everything():
                self._attempts[item.key] += owners.behind(web, item) is stack

    async def _delete_round(self, decision: DeletionPlan, run: SweepControls) -> None:
        label_of = labels(decision.order.needs)
        result = await delete_objects(
            objects_to_delete(decision, label_of),
            self._cloud,
            self._documents,
            observer=run.observer,
            timeout=run.time_left,
            stop=run.stop,
        )
        run.timeline.extend(result.timeline)
        items = {label: item for item, label in label_of.items()}
        gone = {label: items[label] for label in (*result.deleted, *result.already_gone)}
        self._judge.remember(decision, set(gone.values()))
        for label, item in gone.items():
            entry = self._open.pop(item.key)
            entry.fate = "deleted" if label in result.deleted else "already_gone"
            self._settled.setdefault(item.key, entry)
            self._attempts[item.key] += 1
            if item.kind in UNLISTED:
                self._given_up[item.key] = ""  # No listing will show that it has gone.
        for label, failure in result.failures.items():
            item = items[label]
            self._attempts[item.key] += 1
            if self._attempts[item.key] >= _ATTEMPTS.get(failure.error, 1):
                self._give_up(item, failure)

    def _give_up(self, item: Item, failure: Failure) -> None:
        self._given_up[item.key] = failure.message
        entry = self._open[item.key]
        entry.fate, entry.reason = "failed", failure.message

    async def _look(self, *, stacks: bool = False) -> None:
        self._judgement = await self._judge.look(self._given_up, stacks=stacks)
        self._looked_at = now()
        survey, earlier = self._judgement.decision.web.survey, self._open
        self._open = {(each.kind, each.id): each for each in self._entries()}
        for key, entry in earlier.items():
            if key in self._open or survey.get(*key):
                continue
            if entry.kind in survey.unread:
                self._open[key] = replace(entry, fate="blocked", reason="it could not be listed")
            elif entry.fate in ("planned", "failed") and entry.kind not in LINKS:
                entry.fate, entry.reason = "deleted" if self._attempts[key] else "already_gone", ""
                self._settled.setdefault(key, entry)

    def _entries(self) -> list[Swept]:
        decision, stacks = self._judgement.decision, self._judgement.stacks

        def entry(item: Item) -> Swept:
            aside = "; the address stays" if item.kind == BINDING else ""
            return Swept(item.kind, item.id, item.name, decision.why[item] + aside)

        entries = [Swept(e.kind, e.id, e.name, "--stacks", step=1) for e in stacks]
        for item, step in steps_of(decision.order).items():
            holds_data = item.kind in ("object", RECORD_SET) or (
                item.kind in KINDS and KINDS[item.kind].holds_data
            )
            entries.append(replace(entry(item), step=step + bool(stacks), loses_data=holds_data))
        for item, reason in decision.spared.items():
            if not item.is_link:
                entries.append(replace(entry(item), fate="skipped", reason=reason))
        for item, obstacle in decision.stuck.items():
            if self._given_up.get(item.key):
                entries.append(replace(entry(item), fate="failed", reason=self._given_up[item.key]))
            elif item.key not in self._given_up and (not item.is_link or item in decision.chosen):
                blockers = [*map(self._with_owner, obstacle.blockers)]
                entries.append(
                    replace(entry(item), fate="blocked", reason=obstacle.reason, blockers=blockers)
                )
        return entries

    def _with_owner(self, blocker: Blocker) -> Blocker:
        owners, web = self._judgement.owners, self._judgement.decision.web
        item = web.survey.get(blocker.kind, blocker.id)
        owner = owners.of_id(blocker.id) or owners.behind(web, item)
        return replace(blocker, owner=str(owner), stack=owner.name) if owner else blocker

    def _report(self) -> Sweep:
        objects = [replace(each) for each in (self._settled | self._open).values()]
        objects.sort(key=lambda each: (each.step or math.inf, each.kind, each.name, each.id))
        return Sweep(objects, list(self._judge.notes), dict(self._judge.unread))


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
