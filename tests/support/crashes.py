"""Kills a run as `kill -9` would: from that moment nothing is stored and nothing is sent."""

import asyncio
from contextlib import contextmanager
from unittest.mock import patch

from stoker.model.errors import StateError
from stoker.store.stack_writer import SqlStackWriter


class Killed(Exception):
    pass


class CrashInjector:
    """Kills a run at a chosen moment. The moments are before and after each commit and request."""

    def __init__(self, sandbox):
        self.moments = 0
        self._sandbox = sandbox
        self._kill_at = None
        self._task = None
        self._dead = False

    async def run(self, coroutine, *, kill_at=None):
        """Raises Killed if the run reaches that moment."""
        self.moments, self._kill_at, self._dead = 0, kill_at, False
        others = asyncio.all_tasks()
        with self._counting_moments():
            self._task = asyncio.create_task(coroutine)
            await asyncio.wait([self._task])
            if not self._dead:
                return self._task.result()
            while survivors := asyncio.all_tasks() - others:
                for task in survivors:
                    task.cancel()
                await asyncio.gather(*survivors, return_exceptions=True)
        if not self._task.cancelled():
            self._task.exception()
        raise Killed

    def kill_at_next_moment(self):
        self._kill_at = self.moments + 1

    def _tick(self):
        self.moments += 1
        if self.moments == self._kill_at:
            self._dead = True
            self._task.cancel()

    @contextmanager
    def _counting_moments(self):
        real_commit = SqlStackWriter.commit

        def commit(writer, entry):
            self._tick()
            if not self._dead:
                real_commit(writer, entry)
                self._tick()
            if self._dead:
                raise StateError("killed")

        def on_request(exchange):
            self._tick()
            if self._dead:
                raise asyncio.CancelledError

        hooks = (self._sandbox.before_request, self._sandbox.after_request)
        for hook_list in hooks:
            hook_list.append(on_request)
        try:
            with patch.object(SqlStackWriter, "commit", commit):
                yield
        finally:
            for hook_list in hooks:
                hook_list.remove(on_request)
