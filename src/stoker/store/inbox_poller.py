"""Tells which stacks have messages, so that the runners of one process need not each ask."""

import threading
import time

from sqlalchemy import bindparam, select

from stoker.store.database import Database
from stoker.store.tables import key, messages

_FRESH_SECONDS = 0.25
_LISTENING_SECONDS = 5.0
_RINGING = select(messages.c.stack_id).where(messages.c.stack_id.in_(bindparam("ids"))).distinct()


class InboxPoller:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._guard = threading.Lock()
        self._listeners: dict[str, float] = {}
        """When each stack last asked."""
        self._ringing: frozenset[str] = frozenset()
        self._next_look = 0.0

    def rings_for(self, stack_id: str) -> bool:
        """It may be late, but it keeps ringing until the messages have been consumed."""
        if self._database.backend == "sqlite":
            return True  # Looking in the inbox is as cheap.
        if ids := self._take_turn(stack_id):
            rows = self._database.read(lambda it: it.scalars(_RINGING, {"ids": ids}).all())
            self._ringing = frozenset(rows)
        return key(stack_id) in self._ringing

    def _take_turn(self, stack_id: str) -> list[str]:
        """The stacks to look for, if it falls to this caller to look."""
        with self._guard:
            moment = self._listeners[stack_id] = time.monotonic()
            if moment < self._next_look:
                return []
            self._next_look, since = moment + _FRESH_SECONDS, moment - _LISTENING_SECONDS
            self._listeners = {id: at for id, at in self._listeners.items() if at > since}
            return list(self._listeners)
