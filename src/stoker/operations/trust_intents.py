"""Stored reminders of trusts that may be left with no stack or order to hold them.

An intent is written before a trust is requested, and before its last holder drops it. So a
trust is deleted wherever a process dies, and whichever reply is lost.
"""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from stoker.engine.identity import new_id
from stoker.model.clock import now
from stoker.model.stack import Stack
from stoker.store import codec

if TYPE_CHECKING:
    from stoker.store import Store

_SHELF, _KIND = "service/trusts", "trust_intent"
_LONGEST_PAUSE = 3600.0


@dataclass(frozen=True, slots=True)
class TrustIntent:
    stack: Stack
    """As it was then. A stack whose create was cut off is not stored anywhere else."""
    user_id: str
    trust_id: str | None = None
    """None for a request to create a trust. That trust carries `id` as its mark."""
    id: str = field(default_factory=new_id)
    created_at: float = field(default_factory=now)
    due_at: float = 0.0


class TrustIntents:
    def __init__(self, store: "Store") -> None:
        self._shelf = store.documents(_SHELF)

    def add(self, stack: Stack, user_id: str, trust_id: str | None = None) -> TrustIntent:
        intent = TrustIntent(stack, user_id, trust_id)
        self._shelf.put(_KIND, intent.id, {"json": codec.encode(intent)}, stack.id)
        return intent

    def of(self, stack_id: str | None = None) -> list[TrustIntent]:
        """One stack's, or all of them."""
        documents = self._shelf.list(_KIND, stack_id)
        return [codec.decode(TrustIntent, each.body["json"]) for each in documents]

    def postpone(self, intent: TrustIntent) -> None:
        """The pause grows with its age, since a search lists every trust of the service."""
        pause = min((now() - intent.created_at) / 2, _LONGEST_PAUSE)
        body = {"json": codec.encode(replace(intent, due_at=now() + pause))}
        self._shelf.change(_KIND, intent.id, lambda _: body)

    def remove(self, intent: TrustIntent) -> None:
        self._shelf.delete(_KIND, intent.id)
