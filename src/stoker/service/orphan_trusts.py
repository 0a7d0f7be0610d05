"""Deletes the trusts that a crash, a lost reply or a failed delete has left with no holder."""

import asyncio
import logging

from stoker.cloud import Connection
from stoker.model.clock import now
from stoker.model.errors import CloudError, Gone
from stoker.operations.trust_intents import TrustIntent
from stoker.service import trusts
from stoker.service.app import ServiceApp

log = logging.getLogger(__name__)


async def delete_orphan_trusts(app: ServiceApp) -> None:
    """One pass over the intents that are due. Several services may run this at once."""
    if not (intents := await asyncio.to_thread(_due, app)):
        return
    for intent in intents:
        await asyncio.to_thread(app.trust_intents.postpone, intent)
    try:
        async with app.transport() as transport, await app.as_service(transport) as cloud:
            # The intents that name their trusts come first, since they need no search.
            for intent in intents:
                if intent.trust_id:
                    await _resolve(app, cloud, intent, intent.trust_id)
            unanswered = [intent for intent in intents if not intent.trust_id]
            searched_at = now()
            trust_ids = await trusts.list_marked(cloud, "trustee") if unanswered else {}
            for intent in unanswered:
                if intent.id in trust_ids:
                    await _resolve(app, cloud, intent, trust_ids[intent.id])
                elif searched_at > intent.expires_at:
                    await asyncio.to_thread(app.trust_intents.remove, intent)
    except CloudError as error:
        log.warning("unused trusts could not be looked for: %s", error.message)


def _due(app: ServiceApp) -> list[TrustIntent]:
    """An intent that names its trust waits for the operation that may be dropping the trust."""

    def is_busy(intent: TrustIntent) -> bool:
        stack = intent.stack
        if trusts.is_being_obtained(app, stack):
            return True
        runner = app.store.runner(stack.project_id, stack.region, stack.name)
        return bool(intent.trust_id and (runner or app.jobs.unfinished(stack.id)))

    return [
        intent
        for intent in app.trust_intents.of()
        if app.serves(intent.stack) and intent.due_at <= now() and not is_busy(intent)
    ]


async def _resolve(app: ServiceApp, cloud: Connection, intent: TrustIntent, trust_id: str) -> None:
    if (
        trust_id in await asyncio.to_thread(trusts.in_use, app, intent.stack.id)
        or not await _exists(cloud, trust_id)
        or await trusts.delete(app, intent, trust_id, cloud)
    ):
        await asyncio.to_thread(app.trust_intents.remove, intent)


async def _exists(cloud: Connection, trust_id: str) -> bool:
    """A failed sign-in does not tell a deleted trust from one whose user is disabled."""
    try:
        await cloud.request("identity", "GET", f"{trusts.TRUSTS}/{trust_id}")
    except Gone:
        return False
    except CloudError as error:
        log.warning("the trust %s could not be read: %s", trust_id, error.message)
    return True
