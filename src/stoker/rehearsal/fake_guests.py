"""Plays those whom a run would wait for: every guest succeeds, and every hook is cleared."""

import asyncio

from stoker.guests import receive
from stoker.model.progress import Observer
from stoker.model.stack import Message
from stoker.operations.workspace import Workspace

_CUE_SECONDS = 1.0


class FakeGuests(Observer):
    def __init__(self) -> None:
        self._paused: list[str] = []

    def paused(self, path: str, hook: str) -> None:
        self._paused.append(path)

    async def respond(self, workspace: Workspace, stack: str) -> None:
        """Until it is cancelled, beside the runs that it observes."""
        store = workspace.store
        documents = store.documents((await workspace.connect()).project_id)
        while True:
            await asyncio.sleep(_CUE_SECONDS)
            for awaited in receive.awaited(documents):
                receive.signal(documents, awaited.physical_id, awaited.success)
            while self._paused:
                clearance = Message("clear-hook", {"path": self._paused.pop()})
                store.send(workspace.find(stack).id, clearance)
