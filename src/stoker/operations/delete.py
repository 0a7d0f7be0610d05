"""Deletes a stack's resources and snapshots, from the state alone, with no template."""

import asyncio
from collections.abc import Callable, Sequence

from stoker.engine.apply.actions import delete_stack
from stoker.engine.apply.operation import FailureLog
from stoker.engine.guard import Guard
from stoker.engine.identity import is_under
from stoker.engine.inventory import Inventory
from stoker.engine.plan import other_stacks
from stoker.engine.plan.changes import describe_deletion
from stoker.engine.retained import retained_among
from stoker.engine.session import Session
from stoker.engine.stored_order import StoredOrder
from stoker.model.clock import backoff
from stoker.model.errors import Refused
from stoker.model.instance import Instance
from stoker.model.plan import Change
from stoker.model.usage import Use, UsedByAnotherStack
from stoker.operations import snapshots
from stoker.operations.policy import Policy
from stoker.operations.run_control import run_stoppable


def retained_by_policy(inventory: Inventory) -> set[str]:
    """The uids of the instances whose objects stay in the cloud after any delete of the stack."""
    return retained_among(inventory, list(inventory))


class StackDeletion:
    """One delete of a whole stack: its checks, its planned changes and its work."""

    def __init__(
        self,
        session: Session,
        policy: Policy,
        retain: Sequence[str] = (),
        is_being_deleted: Callable[[str], bool] = lambda stack_id: False,
    ) -> None:
        """`retain` lists the paths whose objects stay. The empty path is the whole stack."""
        self._session = session
        self._policy = policy
        self._retain = retain
        self._is_being_deleted = is_being_deleted
        inventory = session.inventory
        self.retained_on_request = {
            instance.uid
            for instance in inventory
            if any(is_under(instance.path, path) for path in retain)
        }
        self.retained = self.retained_on_request | retained_by_policy(inventory)
        self.to_delete = [instance for instance in inventory if instance.uid not in self.retained]

    def changes(self) -> list[Change]:
        inventory = self._session.inventory
        return [
            describe_deletion(inventory, instance, retained=instance.uid in self.retained)
            for instance in self._in_order()
        ]

    def refuse_if_protected(self, *, include_retained: bool = False) -> None:
        if not self._session.detail.protections:
            return
        guard = Guard(self._session)
        include_retained = include_retained or self._policy.protects_retained
        for instance in self._in_order():
            if include_retained or instance.uid not in self.retained:
                try:
                    guard.check_deletion(instance)
                except Refused as error:
                    raise Refused(f"{instance.path}: {error.message}", hint=error.hint) from None

    async def refuse_if_against_rules(self) -> None:
        if self._session.rules:
            from stoker.preview.assertions.rules import enforce_rules_on_deletion

            await enforce_rules_on_deletion(self._session, self.changes())

    async def refuse_if_used(self) -> list[Use]:
        """Raises `UsedByAnotherStack`, unless every stack that uses this one is being deleted.

        Returns the uses of those stacks.
        """
        uses = await other_stacks.find_all_uses(self._session, self.to_delete)
        uses += self._session.other_stacks.readers()
        leaving = set(filter(self._is_being_deleted, {use.stack.id for use in uses}))
        if lasting := [use for use in uses if use.stack.id not in leaving]:
            raise UsedByAnotherStack(lasting)
        return uses

    async def run(self, failure_log: FailureLog) -> None:
        """Snapshots are deleted last, so a failed delete keeps its backups."""
        if self._policy.waits_for_other_stacks and self.to_delete:
            await self._wait_for_other_stacks()
        await self.delete_resources(failure_log)
        if failure_log.is_clean:
            await self._delete_snapshots(failure_log)

    async def delete_resources(self, failure_log: FailureLog) -> None:
        await delete_stack(self._session, self._retain, failure_log)

    async def _wait_for_other_stacks(self) -> None:
        """Clients delete several stacks in one command, with no wait between them."""
        pauses = backoff(first=0.25, longest=2)
        while await self.refuse_if_used():
            await asyncio.sleep(next(pauses))
            self._session.controls.check()

    async def _delete_snapshots(self, failure_log: FailureLog) -> None:
        session = self._session
        try:
            await run_stoppable(session, lambda: snapshots.delete_all(session, self._retain))
        except Exception as error:
            failure_log.add("", error)

    def _in_order(self) -> Sequence[Instance]:
        inventory = self._session.inventory
        return StoredOrder(inventory, list(inventory)).deletion_order()
