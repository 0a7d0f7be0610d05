"""Keeps a stack's mark current: created before the stack's objects, and deleted after them."""

import asyncio
import hashlib
import uuid
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any

from stoker.cloud import stack_marks
from stoker.cloud.stack_marks import GLANCE, StackMark
from stoker.engine.apply.operation import FailureLog
from stoker.engine.identity import new_id
from stoker.engine.session import Session
from stoker.model.activity import Activity, activity
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import (
    CloudError,
    Forbidden,
    Gone,
    Invalid,
    NotReady,
    QuotaExceeded,
    StackExists,
)
from stoker.model.instance import Action
from stoker.operations.run_control import run_stoppable
from stoker.operations.snapshots import copy_names
from stoker.resources.owned_ids import owned_ids

_SECONDS_WHEN_STOPPING = 5


def second_copy_error(mark: StackMark) -> StackExists:
    return StackExists(
        f"The project already holds a stack named {mark.stack_name} ({mark.stack_id}, made at "
        f"{mark.created_at}), which this state does not know. A new one would be a second copy.",
        hint="Set STOKER_STATE to that stack's state, or choose another name. If the state is "
        "lost, use `stoker state restore` or `stoker state adopt`. To leave its objects as they "
        f"are and build anew, delete its mark: openstack image delete {mark.id}",
    )


def has_objects(session: Session) -> bool:
    return any(instance.intents for instance in session.inventory)


def reserve_mark(session: Session) -> None:
    """Choose the ID of the mark, which the next run stores before it creates the mark."""
    if not session.stack.mark_id and session.cloud().endpoint(GLANCE):
        session.stack.mark_id = str(uuid.UUID(new_id(), version=4))


async def with_mark(
    session: Session,
    action: Action,
    work: Callable[[FailureLog], Awaitable[None]],
    failure_log: FailureLog,
) -> None:
    """Run `work`, with the changes to the mark that the action needs before and after it."""
    marker = _Marker(session)
    if action is Action.DELETE:
        ids = marker.object_ids()
        await work(failure_log)
        if failure_log.is_clean:
            await _stoppable(session, marker.delete(ids))
        return
    is_due = session.stack.mark_id and session.stack.mark_digest is None
    if is_due and action is not Action.ROLLBACK and not has_objects(session):
        await _stoppable(session, marker.claim_name())
    await work(failure_log)
    try:
        if not session.controls.stopping:
            await _stoppable(session, marker.write_object_list())
        elif not session.controls.handed_over:
            with suppress(TimeoutError):
                listing = asyncio.create_task(_fenced(session, marker.write_object_list()))
                await asyncio.wait_for(listing, _SECONDS_WHEN_STOPPING)
    except CloudError as error:
        marker.warn(f"the stack's mark does not list its newest objects: {error.message}")


class _Marker:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._stack = session.stack
        self._cloud = session.cloud()
        self._refused = False

    def object_ids(self) -> list[str]:
        inventory = self._session.inventory
        in_cloud = (
            instance
            for instance in inventory
            if instance.intents or inventory.type_of(instance).service
        )
        return [id for instance in in_cloud for id in owned_ids(instance)]

    async def claim_name(self) -> None:
        """Create the mark, then look for other marks, so that two racing runs cannot both win."""
        try:
            await stack_marks.create(self._cloud, self._stack.mark_id, self._stack)
        except (Forbidden, QuotaExceeded, Invalid) as error:
            self._refused = True
            self._record("", None)
            self.warn(f"the stack has no mark, so other states may not see it: {error.message}")
        others = await self._other_marks(self.object_ids())
        if others and not has_objects(self._session):
            if self._stack.mark_id:
                await stack_marks.delete(self._cloud, self._stack.mark_id)
                self._record("", None)
            raise second_copy_error(others[0])
        if self._stack.mark_id:
            self._record(self._stack.mark_id, "")

    async def write_object_list(self) -> None:
        """Write the object IDs to the mark. This sends no request if they have not changed."""
        stack, ids = self._stack, self.object_ids()
        objects = stack_marks.object_list([*ids, *copy_names(self._session.documents, stack.id)])
        digest = hashlib.sha256(objects.encode()).hexdigest()[:32]
        if digest == stack.mark_digest or self._refused:
            return
        if stack.mark_digest is not None:
            with suppress(Gone):
                await self._write(objects, digest)
                return
            self._record("", None)
        if ids:
            reserve_mark(self._session)
        if ids and stack.mark_id:
            self._record(stack.mark_id, None)
            await self.claim_name()
            if stack.mark_id:
                await self._write(objects, digest)

    async def delete(self, ids: list[str]) -> None:
        """`ids` are the objects that the stack had before the delete.

        The delete fails only if the mark certainly exists and another try may remove it.
        """
        try:
            await self._delete(ids)
        except CloudError as error:
            if self._stack.mark_digest is not None and not isinstance(error, Forbidden | Invalid):
                error.hint = (
                    "Only the stack's mark is left. Delete the stack again when Glance works."
                )
                raise
            if id := self._stack.mark_id:
                message = f"the stack's mark may be left, and would hold its name: {error.message}"
                self.warn(message, f"run `openstack image delete {id}`, or ask an admin to")

    async def _delete(self, ids: list[str]) -> None:
        stack = self._stack
        if not self._cloud.endpoint(GLANCE):
            return
        if stack.mark_digest is None and (ids or stack.mark_id):
            with suppress(NotReady):  # Only a stack that adopted its objects finds a mark here.
                await self._other_marks(ids)
        if stack.mark_id and stack.mark_digest is None:
            # A create request may still land. Once the ID has been used, Glance refuses it.
            with suppress(Forbidden, QuotaExceeded, Invalid):
                await stack_marks.create(self._cloud, stack.mark_id, stack)
        if stack.mark_id:
            await stack_marks.delete(self._cloud, stack.mark_id)
            self._record("", None)

    def warn(self, message: str, advice: str = "the next `up` tries again") -> None:
        self._session.observer.warning(Diagnostic("warning", message, suggestion=advice))

    async def _other_marks(self, ids: list[str]) -> list[StackMark]:
        """The marks of other stacks of this name. Marks that this stack replaces are deleted."""
        others = []
        for mark in await stack_marks.find(self._cloud, self._stack.name):
            if mark.id == self._stack.mark_id:
                continue
            if mark.stack_id == self._stack.id or any(map(mark.lists, ids)):
                await stack_marks.delete(self._cloud, mark.id)
            else:
                others.append(mark)
        return others

    async def _write(self, objects: str, digest: str) -> None:
        self._record(self._stack.mark_id, "")  # Until the reply, the list may be old or new.
        await stack_marks.write_objects(self._cloud, self._stack.mark_id, objects)
        self._record(self._stack.mark_id, digest)

    def _record(self, id: str, digest: str | None) -> None:
        self._stack.mark_id, self._stack.mark_digest = id, digest
        self._session.journal.save_stack()


class _Fence(Activity):
    """Allows a write only when the state is committed and this runner still has the lock."""

    def __init__(self, session: Session) -> None:
        self._session = session

    async def before_write(self) -> None:
        assert self._session.writer
        await self._session.journal.flush()
        self._session.writer.verify()


async def _fenced(session: Session, step: Coroutine[Any, Any, None]) -> None:
    """This sets a context variable, so it must run in a task of its own."""
    activity.set(_Fence(session))
    await step


async def _stoppable(session: Session, step: Coroutine[Any, Any, None]) -> None:
    try:
        await run_stoppable(session, lambda: _fenced(session, step))
    finally:
        step.close()
