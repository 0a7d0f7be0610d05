"""Polls the inbox once for all the stacks that this process runs."""

import threading
import time

from sqlalchemy import bindparam, select

from stoker.store.database import Database
from stoker.store.tables import key, messages

_FRESH_SECONDS = 0.25
_LISTENING_SECONDS = 5.0
_STACKS_WITH_MESSAGES = (
    select(messages.c.stack_id).where(messages.c.stack_id.in_(bindparam("ids"))).distinct()
)


class InboxPoller:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._mutex = threading.Lock()
        self._listeners: dict[str, float] = {}
        """When each stack last asked."""
        self._with_messages: frozenset[str] = frozenset()
        self._next_poll = 0.0

    def has_messages(self, stack_id: str) -> bool:
        """The answer may be late, but stays true until the messages have been consumed."""
        if self._database.backend == "sqlite":
            return True  # Reading the inbox costs no more than polling.
        if ids := self._stacks_to_poll(stack_id):
            rows = self._database.read(
                lambda connection: connection.scalars(_STACKS_WITH_MESSAGES, {"ids": ids}).all()
            )
            self._with_messages = frozenset(rows)
        return key(stack_id) in self._with_messages

    def _stacks_to_poll(self, stack_id: str) -> list[str]:
        """The stacks that this caller should poll for. Empty if the last poll is recent enough."""
        with self._mutex:
            moment = self._listeners[stack_id] = time.monotonic()
            if moment < self._next_poll:
                return []
            self._next_poll, since = moment + _FRESH_SECONDS, moment - _LISTENING_SECONDS
            self._listeners = {id: at for id, at in self._listeners.items() if at > since}
            return list(self._listeners)
