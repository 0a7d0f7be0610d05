"""Stored records of trusts that may end up with no stack or job that holds them.

An intent is written before a trust is requested, and before the trust's last holder drops it. So
an unused trust is deleted even if a process dies or a reply is lost.
"""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from stoker.engine.apply.orphans import LONGEST_REQUEST_LIFE
from stoker.engine.identity import new_id
from stoker.engine.session import Session
from stoker.model.clock import now
from stoker.model.cloud import Cloud
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import CloudError, Gone
from stoker.model.stack import Stack
from stoker.store import codec

if TYPE_CHECKING:
    from stoker.store import Store

_NAMESPACE, _KIND = "service/trusts", "trust_intent"
_LONGEST_PAUSE = 3600.0


@dataclass(frozen=True, slots=True)
class TrustIntent:
    stack: Stack
    """A copy, because a stack whose create was interrupted is not stored anywhere else."""
    user_id: str
    trust_id: str | None = None
    """None for a request to create a trust. That trust carries `id` as its mark."""
    id: str = field(default_factory=new_id)
    created_at: float = field(default_factory=now)
    due_at: float = 0.0

    @property
    def expires_at(self) -> float:
        """After this time, a request to create the trust can no longer land."""
        return self.created_at + LONGEST_REQUEST_LIFE


class TrustIntents:
    def __init__(self, store: "Store") -> None:
        self._documents = store.documents(_NAMESPACE)

    def add(self, stack: Stack, user_id: str, trust_id: str | None = None) -> TrustIntent:
        intent = TrustIntent(stack, user_id, trust_id)
        self._documents.put(_KIND, intent.id, {"json": codec.encode(intent)}, stack.id)
        return intent

    def of(self, stack_id: str | None = None) -> list[TrustIntent]:
        """The intents of one stack, or of all stacks."""
        documents = self._documents.list(_KIND, stack_id)
        return [codec.decode(TrustIntent, document.body["json"]) for document in documents]

    def postpone(self, intent: TrustIntent) -> None:
        """The pause grows with the intent's age, since a search lists all the service's trusts."""
        pause = min((now() - intent.created_at) / 2, _LONGEST_PAUSE)
        body = {"json": codec.encode(replace(intent, due_at=now() + pause))}
        self._documents.change(_KIND, intent.id, lambda _: body)

    def remove(self, intent: TrustIntent) -> None:
        self._documents.delete(_KIND, intent.id)


async def delete_stack_trust(session: Session, cloud: Cloud, store: "Store") -> None:
    """Only the trustor or an admin may delete a trust. For other users, an intent is stored."""
    if not (trust := session.detail.extras.get("trust")):
        return
    try:
        await cloud.request("identity", "DELETE", f"/OS-TRUST/trusts/{trust['id']}")
    except Gone:
        pass
    except CloudError as error:
        TrustIntents(store).add(session.stack, trust["user_id"], trust["id"])
        message = f"the stack's trust {trust['id']} is left for `stoker serve`: {error.message}"
        advice = (
            f"if no service runs on this state, then as user {trust['user_id']} or an admin: "
            f"openstack trust delete {trust['id']}"
        )
        session.observer.warning(Diagnostic("warning", message, suggestion=advice))
        return
    session.detail.extras["trust"] = None
