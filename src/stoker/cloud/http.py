"""The HTTP transport, with keep-alive, TLS and proxies. It never repeats a write."""

import ipaddress
import os
import socket
import ssl
import urllib.request
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import aiohttp
from yarl import URL

from stoker.cloud.shown_urls import shown_url
from stoker.cloud.transport import REPLY_TIMEOUT, Tls
from stoker.model.cloud import LONGEST_TOKEN
from stoker.model.errors import CloudError, StokerError

_CONNECT_TIMEOUT = 10.0
# Apache closes an idle connection after 5 s. A write sent at that moment has an unknown outcome.
_IDLE_TIMEOUT = 4.0
_MOST_CONNECTIONS = 512


class HttpTransport:
    def __init__(
        self, tls: Tls, timeout: float | None, may_send: Callable[[], bool] | None = None
    ) -> None:
        self._tls = tls
        self._sockets = partial(_GuardedSocket, may_send) if may_send else None
        self._timeout = timeout or REPLY_TIMEOUT
        self._session: aiohttp.ClientSession | None = None
        self._context: ssl.SSLContext | None = None
        self._proxies: dict[tuple[str, str | None, int | None], str | None] = {}

    async def send(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> tuple[int, Mapping[str, str], bytes]:
        try:
            target = URL(url, encoded=True)
            async with self._open().request(
                method,
                target,
                headers=headers,
                data=body,
                allow_redirects=False,
                proxy=self._proxy(target),
                ssl=self._ssl_context() if target.scheme == "https" else True,
                middlewares=() if method in ("GET", "HEAD") else (_at_most_once,),
            ) as response:
                return response.status, response.headers, await response.read()
        except aiohttp.ClientConnectorCertificateError as error:
            cause = error.certificate_error
            raise CloudError(
                f"The certificate of {error.host}:{error.port} is not trusted: "
                f"{getattr(cause, 'verify_message', cause)}",
                hint="Name the cloud's CA bundle with `cacert` in clouds.yaml, or OS_CACERT.",
            ) from error
        except aiohttp.ClientConnectorError as error:
            raise ConnectionRefusedError(_reason(error.os_error)) from error
        except aiohttp.ConnectionTimeoutError as error:
            raise ConnectionRefusedError("the connection timed out") from error
        except aiohttp.ClientHttpProxyError as error:
            raise ConnectionRefusedError(f"the proxy answered {error.status}") from error
        except TimeoutError as error:
            raise TimeoutError(f"no reply within {self._timeout:g} s") from error
        except (aiohttp.NonHttpUrlClientError, ValueError) as error:
            # The error's own text may quote a header, or the proxy's URL with its password.
            bad_url = isinstance(error, aiohttp.InvalidURL | aiohttp.NonHttpUrlClientError)
            invalid = "its URL or the proxy's" if bad_url else "a header or the address"
            raise CloudError(
                f"Cannot send a request to {shown_url(url)}: {invalid} is not valid",
                hint="Check the address in the cloud's settings or catalog, and the proxy's.",
            ) from None
        except aiohttp.ClientResponseError as error:
            raise ConnectionResetError("the reply is not HTTP") from error
        except aiohttp.ClientError as error:
            raise ConnectionResetError(str(error) or "the connection was lost") from error

    async def close(self) -> None:
        if self._session:
            session, self._session = self._session, None
            await session.close()

    def _open(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=_MOST_CONNECTIONS,
                    keepalive_timeout=_IDLE_TIMEOUT,
                    socket_factory=self._sockets,
                ),
                timeout=aiohttp.ClientTimeout(
                    sock_connect=min(_CONNECT_TIMEOUT, self._timeout), sock_read=self._timeout
                ),
                # Connections with different credentials may share this transport.
                cookie_jar=aiohttp.DummyCookieJar(),
                max_line_size=LONGEST_TOKEN,
                max_field_size=LONGEST_TOKEN,
            )
        return self._session

    def _ssl_context(self) -> ssl.SSLContext:
        if self._context is None:
            self._context = _ssl_context(self._tls)
        return self._context

    def _proxy(self, url: URL) -> str | None:
        # aiohttp's `trust_env` would read the environment and .netrc in a thread for each request.
        origin = (url.scheme, url.host, url.port)
        if origin not in self._proxies:
            self._proxies[origin] = _proxy_from_environment(url)
        return self._proxies[origin]


class _GuardedSocket(socket.socket):
    """Checks `may_send` first, so that a process that was frozen sends no stale request."""

    def __init__(self, may_send: Callable[[], bool], address: aiohttp.AddrInfoType) -> None:
        super().__init__(*address[:3])
        self._may_send = may_send

    def send(self, *arguments: Any) -> int:
        self._check()
        return super().send(*arguments)

    def sendmsg(self, *arguments: Any) -> int:
        self._check()
        return super().sendmsg(*arguments)

    def _check(self) -> None:
        if not self._may_send():
            raise ConnectionAbortedError("this run may send nothing more")


async def _at_most_once(
    request: aiohttp.ClientRequest, handler: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """Hide a dropped connection from aiohttp, which would send a PUT or DELETE again."""
    try:
        return await handler(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientConnectionError(str(error)) from error


def _reason(error: OSError) -> str:
    if isinstance(error, ConnectionRefusedError):
        return "connection refused"
    return error.strerror or str(error) or type(error).__name__


def _ssl_context(tls: Tls) -> ssl.SSLContext:
    environment = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
    bundle = (tls.ca_bundle or environment) if tls.verify else None
    try:
        if bundle and os.path.isdir(bundle):
            context = ssl.create_default_context(capath=bundle)
        else:
            context = ssl.create_default_context(cafile=bundle)
    except OSError as error:
        raise StokerError(
            f"Cannot read the CA bundle {bundle}: {_reason(error)}",
            hint="`cacert` in clouds.yaml, or OS_CACERT, must name a file of PEM certificates.",
        ) from error
    # Python 3.13 turns this on, and so refuses private CAs that the `openstack` client may accept.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if not tls.verify:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    if tls.certificate:
        try:
            context.load_cert_chain(tls.certificate, tls.key)
        except OSError as error:
            raise StokerError(
                f"Cannot load the client certificate {tls.certificate}: {_reason(error)}",
                hint="`cert` and `key` in clouds.yaml, or OS_CERT and OS_KEY, must name PEM files.",
            ) from error
    return context


def _proxy_from_environment(url: URL) -> str | None:
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(f"{url.host}:{url.port}"):
        return None
    for exception in proxies.get("no", "").split(","):
        with suppress(ValueError):  # Most entries are names, which were tried above.
            network = ipaddress.ip_network(exception.strip(), strict=False)
            if ipaddress.ip_address(url.host or "") in network:
                return None
    return proxy if "://" in proxy else f"http://{proxy}"
