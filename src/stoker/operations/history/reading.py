"""Reads one stack's revisions."""

from typing import Self

from stoker.model.errors import NotFound
from stoker.model.plan import Plan
from stoker.model.revision import Revision
from stoker.model.stack import Stack
from stoker.operations.history.contents import Contents, read_inputs, read_plan
from stoker.operations.history.info import RevisionInfo
from stoker.operations.history.recording import as_ended, first_revision
from stoker.operations.stack_info import timestamp
from stoker.store import Store


class History:
    def __init__(self, store: Store, stack: Stack, *, running: bool) -> None:
        """`running` says whether the last revision may still be in progress."""
        self._store = store
        self._stack = stack
        self.revisions = store.revisions.of(stack.id)
        self._unstored: Contents | None = None
        if not self.revisions and (first := first_revision(store, stack.id)):
            revision, self._unstored = first
            self.revisions = [revision]
        if self.revisions and not running:
            self.revisions[-1] = as_ended(self.revisions[-1])

    @classmethod
    def of(cls, store: Store, stack: Stack) -> Self:
        """For a caller that has not locked the stack."""
        runner = store.runner(stack.project_id, stack.region, stack.name)
        history = cls(store, stack, running=runner is not None)
        # A run may have begun since the first look.
        if runner is None and store.runner(stack.project_id, stack.region, stack.name):
            return cls(store, stack, running=True)
        return history

    def infos(self) -> list[RevisionInfo]:
        return [describe(revision) for revision in self.revisions]

    def find(self, number: int) -> Revision:
        for revision in self.revisions:
            if revision.number == number:
                return revision
        message = f"Stack {self._stack.name} has no revision {number}."
        if not self.revisions:
            raise NotFound(message, hint="No operation has run on it yet.")
        first, last = self.revisions[0].number, self.revisions[-1].number
        hint = f"It has revisions {first} to {last}." if first < last else f"It has only {last}."
        purged = " `stoker state purge` removed the earlier ones." if 0 < number < first else ""
        raise NotFound(message, hint=hint + purged)

    def inputs(self, revision: Revision) -> Contents:
        if self._unstored:
            return self._unstored
        return read_inputs(self._store, self._stack.id, revision)

    def plan(self, number: int) -> Plan | None:
        return read_plan(self._store, self._stack.id, self.find(number))


def describe(revision: Revision) -> RevisionInfo:
    author, commit = revision.author, revision.commit
    return RevisionInfo(
        revision.number,
        revision.operation,
        revision.note,
        str(revision.status),
        revision.reason,
        timestamp(revision.started_at) or "",
        timestamp(revision.ended_at),
        author.name if author else None,
        author.id if author else None,
        revision.local_user,
        commit.id if commit else None,
        bool(commit and commit.dirty),
        revision.changes,
    )
