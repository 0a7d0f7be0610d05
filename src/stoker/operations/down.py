"""`down` for the command line: lock the stack, plan the delete with its blockers, and run it."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

from stoker.cloud import Connection
from stoker.engine.apply.operation import FailureLog
from stoker.engine.plan import delete_blockers, other_stacks
from stoker.engine.plan.collateral import collateral_losses
from stoker.engine.plan.deletion_checks import foreign_losses
from stoker.engine.session import Session
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Blocked, Blocker, NotFound, Refused
from stoker.model.instance import Action
from stoker.model.masking import mask_blocker, mask_id, mask_swept, masking_errors
from stoker.model.plan import Plan
from stoker.model.progress import Failure, Observer, Outcome
from stoker.model.stack_writer import StackWriter
from stoker.model.usage import UsedByAnotherStack
from stoker.operations import snapshots
from stoker.operations.blocker_removal import BlockerRemoval
from stoker.operations.delete import StackDeletion, retained_by_policy
from stoker.operations.pending import DEFAULT_TIMEOUT, Pending
from stoker.operations.policy import COMMAND_LINE
from stoker.operations.run import run, target_of
from stoker.operations.trust_intents import delete_stack_trust
from stoker.operations.workspace import Workspace

_STACK_OWNED_HINT = "What belongs to a stack is removed by changing or deleting that stack."
_LOOK_AHEAD_AFTER = 3.0
"""Seconds. A run that has ended by then reports its own blockers, with no extra requests."""


@asynccontextmanager
async def prepare_down(
    workspace: Workspace,
    name: str,
    retain: Sequence[str] = (),
    remove_blockers: Sequence[str] = (),
    *,
    foresee: bool,
    deleted_with: Collection[str] = (),
    retain_needed: bool = False,
) -> AsyncIterator["PendingDown"]:
    """A deleted stack can be given too, to remove the objects of requests that landed late.

    `deleted_with` are the IDs of stacks that are being deleted too, whose uses do not count.
    A retained resource blocks the deletion of its dependencies, unless `retain_needed` keeps them.
    With `foresee`, the cloud is asked for the plan's blockers.
    """
    cloud = await workspace.connect()
    name = workspace.find_in_project(cloud, name, deleted=True).name
    async with workspace.lock(cloud, name) as writer:
        stack = workspace.find_in_project(cloud, name, deleted=True)
        session = workspace.session(stack, cloud, deleted_with)
        holders, needed = _needs_of_retained(session)
        retain = [*retain, *holders, *(needed if retain_needed else ())]
        pending = PendingDown(workspace, cloud, writer, session, retain)
        await pending.deletion.refuse_if_against_rules()
        await pending.deletion.refuse_if_used()
        if foresee or remove_blockers:
            await pending.find_blockers()
        if remove_blockers:
            with masking_errors(session.secrets):
                await pending.plan_blocker_removal(remove_blockers)
        pending.mask_plan()
        yield pending


class PendingDown(Pending):
    def __init__(
        self,
        workspace: Workspace,
        cloud: Connection,
        writer: StackWriter,
        session: Session,
        retain: Sequence[str],
    ) -> None:
        self.session = session
        self._workspace = workspace
        self._cloud = cloud
        self._writer = writer
        self._retain = retain
        self._blocker_removal: BlockerRemoval | None = None
        self._found_blockers = False
        self._retained_paths = self._retained_by_earlier_run()
        self.deletion = deletion = StackDeletion(session, COMMAND_LINE, retain)
        deletion.refuse_if_protected()
        inventory, instances = session.inventory, list(session.inventory)
        for instance in reversed(instances):
            if instance.uid in deletion.retained and instance.physical_id and not instance.external:
                self._retained_paths[instance.physical_id] = instance.path
        self.plan, self.target = Plan(session.stack.name, new=False), target_of(cloud)
        self.plan.changes += deletion.changes()
        self.plan.removals = snapshots.planned_removals(session)
        self.plan.diagnostics += foreign_losses(session, deletion.to_delete)
        needed = delete_blockers.needed_by_retained(
            inventory, instances, deletion.retained_on_request, deletion.retained
        )
        for instance in instances:
            if instance.uid in needed:
                self.plan.blockers[instance.path] = delete_blockers.retained_blockers(
                    session.stack.name, needed[instance.uid], instance
                )

    async def find_blockers(self) -> None:
        """Ask the cloud for the objects that would block the delete."""
        read_session = self._workspace.session(self.session.stack, self._cloud)
        leaving = (
            instance
            for instance in read_session.inventory
            if instance.uid not in self.deletion.retained
        )
        for loss in await collateral_losses(read_session, leaving):
            raise Refused(f"{loss.resource}: {loss.message}", hint=loss.suggestion)
        predicted = await delete_blockers.find_blockers(read_session, self.deletion.retained)
        self.plan.diagnostics += predicted.warnings
        for path, blockers in predicted.blockers.items():
            known = self.plan.blockers.setdefault(path, [])
            ids = {blocker.id for blocker in known}
            known += [self._with_owner(blocker) for blocker in blockers if blocker.id not in ids]
            if uses := other_stacks.uses_among(self.session, path, blockers):
                raise UsedByAnotherStack(uses)
        self._found_blockers = True

    async def plan_blocker_removal(self, ids: Sequence[str]) -> None:
        """Move these blockers to the plan's removals."""
        plan, secrets = self.plan, self.session.secrets_in_project()
        # A blocker may be named as the plan shows it, with the secret part of its ID masked.
        blocking = [blocker.id for blockers in plan.blockers.values() for blocker in blockers]
        masked = {id: mask_id(id, secrets) for id in blocking if mask_id(id, secrets) in ids}
        ids = [*masked, *(id for id in ids if id not in masked.values())]
        named = {
            path: chosen
            for path, blockers in plan.blockers.items()
            if (chosen := [blocker for blocker in blockers if blocker.id in ids])
        }
        for id in sorted(
            set(ids) - {blocker.id for chosen in named.values() for blocker in chosen}
        ):
            message = f"{id} does not block stack {plan.stack}, so it will not be removed"
            # An earlier run of the same command may have removed it.
            if self.session.stack.action is not Action.DELETE:
                raise Refused(f"{message}.", hint="`stoker down --dry-run` shows the blockers.")
            plan.diagnostics.append(Diagnostic("warning", message))
        for blocker in (blocker for chosen in named.values() for blocker in chosen):
            if blocker.stack:
                raise Refused(f"The {blocker}, will not be removed.", hint=_STACK_OWNED_HINT)
        if named:
            self._blocker_removal = BlockerRemoval(
                self._workspace, self._cloud, self.session, named
            )
            plan.removals = [*await self._blocker_removal.plan(), *plan.removals]
        left = {
            path: [blocker for blocker in blockers if blocker.id not in ids]
            for path, blockers in plan.blockers.items()
        }
        plan.blockers = {path: blockers for path, blockers in left.items() if blockers}

    def mask_plan(self) -> None:
        plan = self.plan
        if not (plan.blockers or plan.removals):
            return
        secrets = self.session.secrets_in_project()
        for blockers in plan.blockers.values():
            blockers[:] = [mask_blocker(blocker, secrets) for blocker in blockers]
        plan.removals = [mask_swept(removal, secrets) for removal in plan.removals]

    async def apply(
        self,
        *,
        allow_data_loss: bool = False,
        allow_data_loss_of: Sequence[str] = (),
        timeout: float | None = DEFAULT_TIMEOUT,
        observer: Observer | None = None,
        stop: asyncio.Event | None = None,
    ) -> Outcome:
        """Asking to delete a stack is consent to lose its data."""
        self._mark_applied()
        self.session.plan = self.plan

        async def work(failure_log: FailureLog) -> None:
            if self._blocker_removal:
                for error in await self._blocker_removal.apply(timeout, observer, stop):
                    failure_log.add("", error)
            look_ahead = asyncio.create_task(self._look_ahead(observer))
            try:
                await self.deletion.run(failure_log)
            finally:
                look_ahead.cancel()
            if failure_log.is_clean:
                await delete_stack_trust(self.session, self._cloud, self._workspace.store)

        outcome = await run(
            self._workspace,
            self.session,
            self._writer,
            Action.DELETE,
            work,
            timeout=timeout,
            observer=observer,
            stop=stop,
        )
        outcome.failures = [self._with_owners(failure) for failure in outcome.failures]
        return outcome

    async def _look_ahead(self, observer: Observer | None) -> None:
        """During a slow run, warn of the blockers that later resources will meet."""
        if self._found_blockers or observer is None:
            return
        await asyncio.sleep(_LOOK_AHEAD_AFTER)
        read_session, reported = self._workspace.session(self.session.stack, self._cloud), set()
        async for path, blockers in delete_blockers.find_upcoming_blockers(
            self.session, read_session, self.deletion.retained
        ):
            if new := [
                self._with_owner(blocker) for blocker in blockers if blocker.id not in reported
            ]:
                reported |= {blocker.id for blocker in new}
                secrets = self.session.secrets_in_project()
                error = Blocked([mask_blocker(blocker, secrets) for blocker in new])
                message = f"it will be {error.message}"
                observer.warning(Diagnostic("warning", message, None, error.hint, path))

    def _retained_by_earlier_run(self) -> dict[str, str]:
        """By ID, the paths to retain that an earlier run has already removed from the state."""
        stack, store, paths = self.session.stack, self._workspace.store, {}
        for path in self._retain:
            if self.session.inventory.at(path):
                continue
            last = store.events(stack.id, path=path, limit=1, newest_first=True)
            if not (path and last and stack.action is Action.DELETE):
                raise NotFound(
                    f"Stack {stack.name} has no resource {path!r} to retain.",
                    hint="`stoker resources` lists them.",
                )
            paths[last[0].physical_id or path] = path
        return paths

    def _with_owners(self, failure: Failure) -> Failure:
        if not failure.blockers:
            return failure
        blockers = tuple(map(self._with_owner, failure.blockers))
        return replace(failure, blockers=blockers, message=Blocked(blockers).message)

    def _with_owner(self, blocker: Blocker) -> Blocker:
        """Add the retained resource or other stack that owns the blocker or its device."""
        for id in (blocker.id, blocker.attached_to):
            if path := self._retained_paths.get(id):
                owner = f"{delete_blockers.RETAINED} {path}"
                return replace(blocker, owner=owner, stack=self.session.stack.name)
        use = self.session.other_stacks.owner_of(blocker.id, blocker.attached_to)
        if use is None:
            return blocker
        command = f"stoker down {use.stack.name}"
        return replace(blocker, owner=use.user, command=command, stack=use.stack.name)


def _needs_of_retained(session: Session) -> tuple[set[str], set[str]]:
    """The paths of retained resources that cannot exist alone, and of their dependencies."""
    inventory, instances = session.inventory, list(session.inventory)
    retained = retained_by_policy(inventory)
    own = {
        instance.uid for instance in instances if instance.uid in retained and not instance.external
    }
    needed = delete_blockers.needed_by_retained(inventory, instances, own, retained)
    holders = {holder.path for group in needed.values() for holder in group}
    needed_uids: set[str] = set()
    while needed:
        needed_uids |= needed.keys()
        needed = delete_blockers.needed_by_retained(
            inventory, instances, needed, retained | needed_uids
        )
    return holders, {instance.path for instance in instances if instance.uid in needed_uids}
