"""Simulates guest signals and clears hooks during a rehearsal. Every guest reports success."""

import asyncio

from stoker.guests import receive
from stoker.model.diagnostics import Diagnostic
from stoker.model.progress import Observer
from stoker.model.stack import Message
from stoker.operations.workspace import Workspace

_POLL_SECONDS = 1.0


class FakeGuests(Observer):
    def __init__(self) -> None:
        self.warnings: list[Diagnostic] = []
        self._paused: list[str] = []

    def warning(self, diagnostic: Diagnostic) -> None:
        self.warnings.append(diagnostic)

    def paused(self, path: str, hook: str) -> None:
        self._paused.append(path)

    async def respond(self, workspace: Workspace, stack: str) -> None:
        """Runs until it is cancelled, concurrently with the observed operations."""
        store = workspace.store
        documents = store.documents((await workspace.connect()).project_id)
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            for awaited in receive.awaited(documents):
                receive.signal(documents, awaited.physical_id, awaited.success)
            while self._paused:
                message = Message("clear-hook", {"path": self._paused.pop()})
                store.send(workspace.find(stack).id, message)
