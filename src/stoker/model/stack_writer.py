"""The interface through which the engine writes to the store while a stack is locked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from stoker.model.instance import Instance
from stoker.model.revision import Revision, RevisionFile
from stoker.model.stack import Event, Message, Operation, Stack, StackDetail


@dataclass(frozen=True, slots=True)
class JournalEntry:
    """One commit of the journal. It is written in full or not at all."""

    stack: Stack
    """The stack that the rest belongs to. Its own row is written only if `stack_changed`."""
    stack_changed: bool = False
    detail: StackDetail | None = None
    operation: Operation | None = None
    instances: Sequence[Instance] = ()
    """New or changed."""
    removed: Sequence[str] = ()
    """The uids of instances to drop."""
    events: Sequence[Event] = ()
    consumed: Sequence[int] = ()
    """The sequence numbers of messages that have been acted on."""
    revisions: Sequence[Revision] = ()
    """New or changed, oldest first."""
    revision_files: Sequence[RevisionFile] = ()
    """Kept for as long as the last of `revisions` is."""


class StackWriter(Protocol):
    """Exclusive write access to the stacks of one name, in one project and region."""

    def commit(self, entry: JournalEntry) -> None:
        """Durable when it returns. Raises `StateError`, or `LeaseLost` if the lock was lost."""

    def inbox(self, stack_id: str) -> list[Message]:
        """Messages not yet consumed, oldest first."""

    def may_have_messages(self, stack_id: str) -> bool:
        """A check for polling, cheaper than `inbox`. It may be a second out of date."""

    def verify(self) -> None:
        """Raise `LeaseLost` if this runner may no longer send to the cloud. It does no I/O."""
