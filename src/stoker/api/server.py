"""Assembles the service, starts it, and stops it cleanly."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING

from stoker.api import listening, logs
from stoker.api.gateway import Gateway
from stoker.api.http import ApiRequest, ApiResponse
from stoker.api.listening import Address
from stoker.api.metrics import Metrics
from stoker.api.users import Users
from stoker.model.errors import StateError
from stoker.service.app import Dispatcher, ServiceApp
from stoker.service.dispatch import ThreadDispatcher, dispatch_orphans
from stoker.service.guests import Guests
from stoker.service.orphan_trusts import delete_orphan_trusts
from stoker.service.tokens import Tokens

if TYPE_CHECKING:
    from stoker.sandbox import Sandbox

log = logging.getLogger(__name__)

_ORPHAN_SECONDS = 10


@asynccontextmanager
async def serving(
    app: ServiceApp,
    addresses: Sequence[Address],
    *,
    tls: ssl.SSLContext | None = None,
    dispatcher: Callable[[ServiceApp], Dispatcher] = ThreadDispatcher,
) -> AsyncIterator[list[str]]:
    """Serve for the length of the block, and yield the URL of each address.

    On exit, running operations are interrupted, and the next start continues them.
    """
    app.store.unlock()
    async with AsyncExitStack() as exit_stack:
        listeners = exit_stack.enter_context(listening.bound(addresses))
        urls = [listening.url_of(listener, secure=tls is not None) for listener in listeners]
        app.own_url = urls[0]
        await app.sign_in()
        if not app.can_hold_trusts:
            log.warning("this kind of service account cannot hold trusts: give it a password")
        app.dispatcher = dispatcher(app)
        exit_stack.push_async_callback(asyncio.to_thread, app.dispatcher.close)
        tokens = Tokens(app, await exit_stack.enter_async_context(app.transport()))
        await exit_stack.enter_async_context(
            listening.answering(_gateway(app, tokens), listeners, tls)
        )
        exit_stack.callback(asyncio.create_task(_resume_orphan_jobs(app)).cancel)
        exit_stack.callback(asyncio.create_task(_clean_up_trusts(app)).cancel)
        log.info("listening", extra={"facts": {"urls": urls, "region": app.region}})
        yield urls


def advertise(sandbox: "Sandbox", url: str) -> None:
    """Put the service in the sandbox's catalog, as an operator would in a real one."""
    sandbox.advertise("orchestration", url + "/v1/{project_id}")
    sandbox.advertise("cloudformation", url + "/v1")


def _gateway(app: ServiceApp, tokens: Tokens) -> Gateway:
    gateway, metrics = Gateway(Guests(app.store, app), Users(app, tokens)), Metrics(app)
    gateway.on_access += [logs.log_access, metrics.count_request]
    app.on_outcome.append(metrics.count_outcome)
    gateway.public_pages = {
        "/": _versions,
        "/healthcheck": partial(_health, app),
        "/metrics": metrics.page,
    }
    return gateway


def _versions(request: ApiRequest) -> ApiResponse:
    links = [{"rel": "self", "href": f"{request.origin}/v1/"}]
    return ApiResponse.json(
        {"versions": [{"id": "v1.0", "status": "CURRENT", "links": links}]}, 300
    )


def _health(app: ServiceApp, request: ApiRequest) -> ApiResponse:
    """Healthy means that the state can be read."""
    app.store.stack("")
    return ApiResponse(200, b"OK", "text/plain")


async def _resume_orphan_jobs(app: ServiceApp) -> None:
    """Resume jobs that were running before a restart, or in a process that has died."""
    while True:
        try:
            await asyncio.to_thread(dispatch_orphans, app)
        except StateError as error:
            log.error("%s", error.message)
        await asyncio.sleep(_ORPHAN_SECONDS)


async def _clean_up_trusts(app: ServiceApp) -> None:
    while True:
        try:
            await delete_orphan_trusts(app)
        except StateError as error:
            log.error("%s", error.message)
        except Exception:
            log.exception("unused trusts could not be deleted")
        await asyncio.sleep(_ORPHAN_SECONDS)
