"""Fetches a template for a tenant, without letting the tenant reach the service's own network.

The check is made on the address that a socket is about to connect to. So it holds for
literals in any notation, for every redirect, and for a name that resolves differently each time.
"""

import asyncio
import errno
import socket
import time
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import aiohttp

from stoker.service.settings import ServiceSettings

_MAX_SECONDS = 30
_MAX_FILES = 100
_MAX_REDIRECTS = 5
_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")
_NOT_PUBLIC = "its address is not public, and the operator has not allowed it (--allow-fetch)"


def may_connect(host: str, allowed: Sequence[IPv4Network | IPv6Network] = ()) -> bool:
    """`host` is a numeric address. If it embeds an IPv4 address, that address is checked."""
    address = _embedded_ipv4_or_self(ip_address(host.partition("%")[0]))
    if any(address in network for network in allowed):
        return True
    if isinstance(address, IPv6Address):
        return address in _GLOBAL_UNICAST and address.is_global
    return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS


def _embedded_ipv4_or_self(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


class Fetcher:
    """Fetches the files of one request, within shared limits on time, size and number."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._allowed = settings.allowed_networks
        self._bytes_left = settings.max_body_bytes
        self._files_left = _MAX_FILES
        self._deadline = time.monotonic() + _MAX_SECONDS

    def fetch(self, url: str) -> bytes:
        """Raises OSError, with a reason that is safe to show to the user."""
        if not url.lower().startswith(("http://", "https://")):
            raise OSError("the service reads only http and https URLs; send it in `files`")
        self._files_left -= 1
        if self._files_left < 0:
            raise OSError(f"the service fetches at most {_MAX_FILES} files for one request")
        try:
            return asyncio.run(self._fetch(url))
        except TimeoutError:
            raise OSError(f"fetching took more than {_MAX_SECONDS} s") from None
        except aiohttp.ClientConnectorError as error:
            refused = error.os_error.errno == errno.EPERM
            raise OSError(_NOT_PUBLIC if refused else "its server cannot be reached") from None
        except aiohttp.TooManyRedirects:
            raise OSError("it redirects too often") from None
        except (aiohttp.ClientError, ValueError):
            raise OSError("it is not a URL that gives a file") from None

    async def _fetch(self, url: str) -> bytes:
        connector = aiohttp.TCPConnector(socket_factory=self._socket)
        async with (
            asyncio.timeout(self._deadline - time.monotonic()),
            aiohttp.ClientSession(connector=connector) as session,
            session.get(url, max_redirects=_MAX_REDIRECTS) as reply,
        ):
            if reply.status != 200:
                raise OSError(f"its server answered {reply.status}")
            content = bytearray()
            async for chunk in reply.content.iter_chunked(2**16):
                self._bytes_left -= len(chunk)
                if self._bytes_left < 0:
                    raise OSError("it is larger than the service accepts (--max-body-bytes)")
                content += chunk
            return bytes(content)

    def _socket(self, destination: aiohttp.AddrInfoType) -> socket.socket:
        family, type, protocol, _, address = destination
        if not may_connect(address[0], self._allowed):
            raise PermissionError(errno.EPERM, _NOT_PUBLIC)
        return socket.socket(family, type, protocol)
