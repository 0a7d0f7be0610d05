"""What the engine asks of the store while it holds a stack."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from stoker.model.instance import Instance
from stoker.model.stack import Event, Message, Operation, Stack, StackDetail


@dataclass(frozen=True, slots=True)
class JournalEntry:
    """One step of the journal. All of it is committed, or none."""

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


class StackWriter(Protocol):
    """The sole right to write to the stacks of one name, in one project and region."""

    def commit(self, entry: JournalEntry) -> None:
        """Durable when it returns. Raises `StateError`, or `LeaseLost` if fenced out."""

    def inbox(self, stack_id: str) -> list[Message]:
        """Messages not yet consumed, oldest first."""

    def may_have_messages(self, stack_id: str) -> bool:
        """Cheaper than `inbox`, for asking again and again. It may be a second out of date."""

    def verify(self) -> None:
        """Raise `LeaseLost` if this runner may no longer send to the cloud. It does no I/O."""
