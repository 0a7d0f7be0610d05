"""Serves the sandbox on a TCP port, for other processes and other clients."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from stoker.sandbox.core.file import SandboxFileError
from stoker.sandbox.sandbox import Sandbox

_MAX_BODY_BYTES = 64 * 2**20


@asynccontextmanager
async def serve(
    sandbox: Sandbox, host: str = "127.0.0.1", port: int = 0, *, public_url: str | None = None
) -> AsyncIterator[str]:
    """Serve while the block runs, and yield the URL that the catalog now points to.

    Port 0 picks a free port. Give `public_url` when clients reach the host by another name.
    Raises OSError if the address cannot be bound.
    """
    is_ipv6 = ":" in host
    family = socket.AF_INET6 if is_ipv6 else socket.AF_INET
    with socket.create_server((host, port), family=family, backlog=1024) as listener:
        port = listener.getsockname()[1]
        name = (
            socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if is_ipv6 else host
        )
        public = (public_url or f"http://{name}:{port}").rstrip("/")
        # As in the lab, two names for one address show which interface a client chose.
        internal = public.replace("//127.0.0.1:", "//localhost:")
        sandbox.move_to(public, internal)

        async def handle(request: web.Request) -> web.Response:
            origin = internal if internal == f"http://{request.host}" else public
            return await _relay(sandbox, request, origin)

        app = web.Application(client_max_size=_MAX_BODY_BYTES)
        app.router.add_route("*", "/{path:.*}", handle)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.SockSite(runner, listener, backlog=1024).start()
            yield public
        finally:
            await runner.cleanup()


async def _relay(sandbox: Sandbox, request: web.Request, origin: str) -> web.Response:
    url, content = origin + request.rel_url.raw_path_qs, await request.read()
    try:
        status, headers, body = await sandbox.send(request.method, url, request.headers, content)
    except SandboxFileError as error:
        return web.Response(status=503, text=str(error))
    except (ConnectionError, TimeoutError):
        # An injected fault. The closest equivalent over TCP is to close the connection.
        if request.transport:
            request.transport.abort()
        return web.Response(status=502)
    return web.Response(status=status, headers=headers, body=body)
