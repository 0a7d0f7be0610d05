"""Sockets: binding them, TLS, and serving a gateway on them."""

import os
import socket
import ssl
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager
from typing import TypeAlias

from aiohttp import web

from stoker.api.gateway import Gateway
from stoker.model.cloud import LONGEST_TOKEN
from stoker.model.errors import StokerError
from stoker.service.guests import Guests
from stoker.stacks import Stacks

Address: TypeAlias = tuple[str, int]

_BACKLOG = 1024
_MAX_LINE_BYTES = 2**16
"""CloudFormation clients put whole templates in the query."""
_DRAIN_SECONDS = 10


def tls_context(certificate: str, key: str | None) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, password=b"")
    except OSError as error:
        raise StokerError(
            f"Cannot use the certificate {certificate}: {error.strerror or error}",
            hint="Give --tls-cert and --tls-key as PEM files that match, with no passphrase.",
        ) from None
    return context


@contextmanager
def bound(addresses: Sequence[Address]) -> Iterator[list[socket.socket]]:
    with ExitStack() as exit_stack:
        yield [exit_stack.enter_context(_bind(*address)) for address in addresses]


def url_of(listener: socket.socket, *, secure: bool = False) -> str:
    """A socket that listens on every address is given the machine's name."""
    host, port = listener.getsockname()[:2]
    name = socket.getfqdn() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"{'https' if secure else 'http'}://{name}:{port}"


@asynccontextmanager
async def answering(
    gateway: Gateway, listeners: Sequence[socket.socket], tls: ssl.SSLContext | None = None
) -> AsyncIterator[None]:
    """Serve the gateway during the block. On exit, requests in flight get time to finish."""
    app = web.Application()
    app.router.add_route("*", r"/{path:[\s\S]*}", gateway.handle)
    runner = web.AppRunner(
        app,
        access_log=None,
        shutdown_timeout=_DRAIN_SECONDS,
        max_line_size=_MAX_LINE_BYTES,
        max_field_size=LONGEST_TOKEN,
    )
    await runner.setup()
    try:
        for listener in listeners:
            await web.SockSite(runner, listener, ssl_context=tls, backlog=_BACKLOG).start()
        yield
    finally:
        await runner.cleanup()
        gateway.close()


@asynccontextmanager
async def for_guests(stacks: Stacks, address: Address, url: str | None) -> AsyncIterator[str]:
    """Answer the guests of the stacks that are run in the block. Yields the URL they are given."""
    with bound([address]) as listeners:
        url = (url or url_of(listeners[0])).rstrip("/")
        stacks.set_guest_url(url, temporary=True)
        async with answering(Gateway(Guests(stacks.state.store)), listeners):
            yield url


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        cause = os.strerror(error.errno or 0) if (error.errno or 0) > 0 else error.strerror
        raise StokerError(
            f"Cannot listen on {host}:{port}: {cause}", hint="Choose another address with --listen."
        ) from None
