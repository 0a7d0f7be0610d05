"""Each stack's Keystone trust, which lets the service act after the user's token has expired."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import asdict

from stoker.cloud import Connection
from stoker.model.errors import CloudError, Forbidden, Gone, Invalid, StackBusy, Unsure
from stoker.model.stack import Stack, StackDetail
from stoker.model.stack_writer import StackWriter
from stoker.operations.trust_intents import TrustIntent
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller, Credentials, Trust
from stoker.service.errors import ApiError
from stoker.service.jobs import JobQueue

log = logging.getLogger(__name__)

TRUSTS = "/OS-TRUST/trusts"
_MARK = "stoker_intent"
"""A trust has no name, but Keystone stores and lists fields that it does not know."""
_MAX_REQUESTS = 3
_POLL_SECONDS = 0.02
_LOCK_SECONDS = 15
"""Longer than the lease of a service that has died."""


def stored_trust(detail: StackDetail) -> Trust | None:
    stored = detail.extras.get("trust")
    return Trust(**stored) if stored else None


def store_trust(detail: StackDetail, trust: Trust | None) -> None:
    """Webhooks run the template with this trust, so it must be the author's trust or None."""
    detail.extras["trust"] = asdict(trust) if trust else None


@asynccontextmanager
async def obtain_credentials(
    app: ServiceApp, cloud: Connection, caller: Caller, stack: Stack
) -> AsyncIterator[tuple[Credentials, JobQueue]]:
    """The latest trust if it is still this caller's, else a new one, else the token alone.

    The block must add its job through the `JobQueue` given, or a new trust is deleted again.
    """
    latest = next(reversed(_held(app, stack.id)), None)
    is_valid = latest and await _is_still_valid(cloud, caller, latest)
    with _request_lock(app, stack) as writer:
        # The trust's last holder may have dropped it while Keystone was asked.
        if latest and is_valid and latest.id in in_use(app, stack.id):
            yield Credentials(latest, caller.token), app.jobs.under(writer)
            return
        created = await _create(app, cloud, caller, stack) if app.can_hold_trusts else None
        if created is None:
            yield Credentials(token=caller.token), app.jobs
            return
        intent, trust_id = created
        trust = Trust(trust_id, caller.user_id, caller.role_ids)
        try:
            yield Credentials(trust, caller.token), app.jobs.under(writer)
        finally:
            if trust_id in in_use(app, stack.id) or await delete(app, intent, trust_id, cloud):
                app.trust_intents.remove(intent)


@contextmanager
def locked_queue(app: ServiceApp, stack: Stack) -> Iterator[JobQueue]:
    """For a job with the stack's own trust. A trust that is read in the block is not deleted."""
    with _request_lock(app, stack) as writer:
        yield app.jobs.under(writer)


def is_being_obtained(app: ServiceApp, stack: Stack) -> bool:
    """Whether a live request may still store a trust in one of the stack's jobs."""
    return app.store.runner(stack.project_id, stack.region, _lock_name(stack)) is not None


def in_use(app: ServiceApp, stack_id: str) -> set[str]:
    """The IDs of the trusts that the stack and its jobs hold."""
    return {trust.id for trust in _held(app, stack_id)}


def _held(app: ServiceApp, stack_id: str) -> list[Trust]:
    """The stack's own trust, and then those of its jobs in order."""
    # Jobs are read first, because a trust passes from a job to its stack.
    held = [job.credentials.trust for job in app.jobs.unfinished(stack_id)]
    if (stack := app.store.stack(stack_id)) and not stack.deleted_at:
        held.insert(0, stored_trust(app.store.detail(stack_id)))
    return [trust for trust in held if trust]


async def list_marked(cloud: Connection, party: str) -> dict[str, str]:
    """By mark, the IDs of the trusts that the signed-in user is the "trustor" or "trustee" of."""
    query = {f"{party}_user_id": cloud.user_id}
    listed = (await cloud.request("identity", "GET", TRUSTS, query=query)).json["trusts"]
    return {trust[_MARK]: trust["id"] for trust in listed if _MARK in trust}


async def delete_dropped(
    app: ServiceApp, stack_id: str, cloud: Connection | None, cloud_trust: Trust | None
) -> None:
    """A trust that is not deleted here keeps its intent, for `orphan_trusts`."""
    if not (intents := [intent for intent in app.trust_intents.of(stack_id) if intent.trust_id]):
        return
    while is_being_obtained(app, intents[0].stack):
        await asyncio.sleep(_POLL_SECONDS)
    held, own_id = in_use(app, stack_id), cloud_trust and cloud_trust.id
    # The trust that this connection uses is deleted last.
    for intent in sorted(intents, key=lambda intent: intent.trust_id == own_id):
        id = intent.trust_id
        if id and id not in held and await delete(app, intent, id, cloud):
            app.trust_intents.remove(intent)


async def delete(
    app: ServiceApp, intent: TrustIntent, trust_id: str, cloud: Connection | None
) -> bool:
    """Returns whether the trust is gone.

    Only the trustor may delete a trust, so another user's trust is deleted by signing in with it.
    """
    path = f"{TRUSTS}/{trust_id}"
    try:
        if cloud and cloud.user_id == intent.user_id:
            await cloud.request("identity", "DELETE", path)
        else:
            async with app.connected(Credentials(Trust(trust_id, intent.user_id, []))) as own:
                await own.request("identity", "DELETE", path)
    except Gone:
        pass
    except CloudError as error:
        log.warning("the trust %s is not deleted yet: %s", trust_id, error.message)
        return False
    return True


async def _is_still_valid(cloud: Connection, caller: Caller, trust: Trust) -> bool:
    if (trust.user_id, trust.role_ids) != (caller.user_id, caller.role_ids):
        return False
    try:
        await cloud.request("identity", "GET", f"{TRUSTS}/{trust.id}")
    except (Forbidden, Gone, Invalid):
        return False
    return True


async def _create(
    app: ServiceApp, cloud: Connection, caller: Caller, stack: Stack
) -> tuple[TrustIntent, str] | None:
    """The new trust's intent and ID, or None if Keystone refuses a trust to this caller."""
    if not caller.role_ids:
        roles = ", ".join(sorted(caller.delegated_roles))
        raise Forbidden(f"To change a stack, you need one of these roles in the project: {roles}.")
    wanted = {
        "trustor_user_id": caller.user_id,
        "trustee_user_id": app.user_id,
        "project_id": caller.project_id,
        "impersonation": True,
        "roles": [{"id": id} for id in caller.role_ids],
    }
    requests_left = _MAX_REQUESTS
    while True:
        intent = app.trust_intents.add(stack, caller.user_id)
        body = {"trust": {**wanted, _MARK: intent.id}}
        try:
            reply = await cloud.request("identity", "POST", TRUSTS, json=body)
            return intent, reply.json["trust"]["id"]
        except Unsure:
            # If the trust is not found, the intent stays, since the request may still land.
            if trust_id := (await list_marked(cloud, "trustor")).get(intent.id):
                return intent, trust_id
            if not (requests_left := requests_left - 1):
                raise
        except CloudError as error:
            app.trust_intents.remove(intent)
            if not isinstance(error, Forbidden | Gone | Invalid):
                raise
            log.warning("no trust could be made, so the caller's token is used: %s", error.message)
            return None


@contextmanager
def _request_lock(app: ServiceApp, stack: Stack) -> Iterator[StackWriter]:
    """The lock ends with its process, which tells an interrupted request from a slow request."""
    deadline = time.monotonic() + _LOCK_SECONDS
    with ExitStack() as held:
        while True:
            with suppress(StackBusy):
                lock = app.store.lock(stack.project_id, stack.region, _lock_name(stack))
                writer = held.enter_context(lock)
                break
            if time.monotonic() > deadline:
                message = f"Another request for stack {stack.name} waits for Keystone. Try again."
                raise ApiError("ActionInProgress", message)
            time.sleep(_POLL_SECONDS)
        yield writer


def _lock_name(stack: Stack) -> str:
    """This cannot be a stack's name, because it has a slash."""
    return f"{stack.name}/trust"
