"""Runs in `stoker serve`, and tells Temporal which stacks have jobs.

No request waits for Temporal. Unsent notifications are kept in memory and retried. If this process
dies first, any service finds the jobs in the store.
"""

import asyncio
import logging
import threading
from contextlib import suppress
from datetime import timedelta

from temporalio.client import Client
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError

from stoker.model.clock import backoff
from stoker.model.errors import StokerError
from stoker.service.app import ServiceApp
from stoker.workers.client import connect, load_api_key, load_tls
from stoker.workers.settings import TemporalSettings, require_shared_state
from stoker.workers.workflow import CHECKS, NEW_JOB, WORKFLOW

log = logging.getLogger(__name__)

_BATCH_SIZE = 20
_RPC_TIMEOUT = timedelta(seconds=10)
_STOP_SECONDS = 2


class TemporalDispatcher:
    """Implements `Dispatcher`, on a thread and an event loop of its own."""

    def __init__(self, temporal: TemporalSettings, app: ServiceApp) -> None:
        require_shared_state(app)
        self._temporal = temporal
        self._tls = load_tls(temporal)
        self._api_key = load_api_key(temporal)
        self._queue = temporal.queue_of(app)
        self._memo = {CHECKS: sorted(app.settings.checks())}
        self._client: Client | None = None
        self._unsent: dict[str, bool] = {}
        """For each stack, whether it has a new job."""
        self._changed = asyncio.Event()
        self._closing = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._main, name="stoker-dispatch", daemon=True)
        self._thread.start()

    def dispatch(self, stack_id: str) -> None:
        self._post(stack_id, True)

    def remind(self, stack_id: str) -> None:
        """Sends no signal, so a workflow's history does not grow while it waits for a worker."""
        self._post(stack_id, False)

    def close(self) -> None:
        self._closing = True
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._changed.set)
        self._thread.join(_STOP_SECONDS)

    def _post(self, stack_id: str, is_new: bool) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._add_unsent, stack_id, is_new)

    def _add_unsent(self, stack_id: str, is_new: bool) -> None:
        self._unsent[stack_id] = is_new or self._unsent.get(stack_id, False)
        self._changed.set()

    def _main(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._notify_until_closed())

    async def _notify_until_closed(self) -> None:
        while True:
            for pause in backoff(longest=5):
                if await self._send_unsent() or self._closing:
                    break
                await asyncio.sleep(pause)
            if self._closing:
                return
            await self._changed.wait()
            self._changed.clear()

    async def _send_unsent(self) -> bool:
        try:
            client = self._client or await connect(self._temporal, self._tls, self._api_key)
            self._client = client
            while batch := list(self._unsent)[:_BATCH_SIZE]:
                sends = [self._notify(client, id, self._unsent.pop(id)) for id in batch]
                for error in await asyncio.gather(*sends, return_exceptions=True):
                    if error:
                        raise error
        except (StokerError, RPCError) as error:
            facts = {"stacks": len(self._unsent)}
            log.warning("operations wait for Temporal: %s", error, extra={"facts": facts})
            return False
        except Exception:
            log.exception("operations could not be handed to Temporal")
            return False
        return True

    async def _notify(self, client: Client, stack_id: str, is_new: bool) -> None:
        try:
            await client.start_workflow(
                WORKFLOW,
                stack_id,
                id=f"stack-{stack_id}",
                task_queue=self._queue,
                memo=self._memo,
                start_signal=NEW_JOB if is_new else None,
                rpc_timeout=_RPC_TIMEOUT,
            )
        except WorkflowAlreadyStartedError:
            # A reminder found the workflow running. Older servers have no ID conflict policy.
            return
        except Exception:
            self._add_unsent(stack_id, is_new)
            raise
