"""Puts the service together, starts it, and stops it cleanly."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING

from stoker.api import listening, logs
from stoker.api.calls import Reply, Request
from stoker.api.gateway import Gateway
from stoker.api.listening import Address
from stoker.api.metrics import Metrics
from stoker.api.users import Users
from stoker.model.errors import StateError
from stoker.stacks.service.dispatch import Threads, dispatch_orphans
from stoker.stacks.service.guests import Guests
from stoker.stacks.service.orphan_trusts import delete_orphan_trusts
from stoker.stacks.service.site import Dispatcher, Site
from stoker.stacks.service.tokens import Tokens

if TYPE_CHECKING:
    from stoker.sandbox import Sandbox

log = logging.getLogger(__name__)

_ORPHAN_SECONDS = 10


@asynccontextmanager
async def serving(
    site: Site,
    addresses: Sequence[Address],
    *,
    tls: ssl.SSLContext | None = None,
    dispatcher: Callable[[Site], Dispatcher] = Threads,
) -> AsyncIterator[list[str]]:
    """Serve for the length of the block, and yield the URL of each address.

    On leaving, operations stop where they are, and the next start continues them.
    """
    site.store.unlock()
    async with AsyncExitStack() as held:
        listeners = held.enter_context(listening.bound(addresses))
        urls = [listening.url_of(each, secure=tls is not None) for each in listeners]
        site.own_url = urls[0]
        await site.sign_in()
        if not site.can_hold_trusts:
            log.warning("this kind of service account cannot hold trusts: give it a password")
        site.dispatcher = dispatcher(site)
        held.push_async_callback(asyncio.to_thread, site.dispatcher.close)
        tokens = Tokens(site, await held.enter_async_context(site.transport()))
        await held.enter_async_context(listening.answering(_gateway(site, tokens), listeners, tls))
        held.callback(asyncio.create_task(_adopt_orphans(site)).cancel)
        held.callback(asyncio.create_task(_clean_up_trusts(site)).cancel)
        log.info("listening", extra={"facts": {"urls": urls, "region": site.region}})
        yield urls


def advertise(sandbox: "Sandbox", url: str) -> None:
    """Put the service in the sandbox's catalog, as an operator would in a real one."""
    sandbox.advertise("orchestration", url + "/v1/{project_id}")
    sandbox.advertise("cloudformation", url + "/v1")


def _gateway(site: Site, tokens: Tokens) -> Gateway:
    gateway, metrics = Gateway(Guests(site.store, site), Users(site, tokens)), Metrics(site)
    gateway.on_visit += [logs.note, metrics.count_visit]
    site.on_outcome.append(metrics.count_outcome)
    gateway.open_pages = {
        "/": _versions,
        "/healthcheck": partial(_health, site),
        "/metrics": metrics.page,
    }
    return gateway


def _versions(request: Request) -> Reply:
    links = [{"rel": "self", "href": f"{request.origin}/v1/"}]
    return Reply.json({"versions": [{"id": "v1.0", "status": "CURRENT", "links": links}]}, 300)


def _health(site: Site, request: Request) -> Reply:
    """Healthy means that the state can be read."""
    site.store.stack("")
    return Reply(200, b"OK", "text/plain")


async def _adopt_orphans(site: Site) -> None:
    """What was running before a restart, or in another process that has died."""
    while True:
        try:
            await asyncio.to_thread(dispatch_orphans, site)
        except StateError as error:
            log.error("%s", error.message)
        await asyncio.sleep(_ORPHAN_SECONDS)


async def _clean_up_trusts(site: Site) -> None:
    while True:
        try:
            await delete_orphan_trusts(site)
        except StateError as error:
            log.error("%s", error.message)
        except Exception:
            log.exception("unused trusts could not be deleted")
        await asyncio.sleep(_ORPHAN_SECONDS)
