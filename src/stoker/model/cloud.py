"""The cloud interface for resource types: one project in one region, with classified errors."""

from collections.abc import Callable, Coroutine, Hashable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias, TypeVar

Json: TypeAlias = dict[str, Any]
Query: TypeAlias = Mapping[str, Any]
T = TypeVar("T")

LONGEST_TOKEN = 128 * 1024
"""Some clouds issue signed documents of up to 100,000 characters as tokens."""


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    """Names are in lower case."""
    body: bytes
    json: Any = None


@dataclass(frozen=True, slots=True)
class Collection:
    """A REST collection: `Collection("network", "/ports", "port", "ports")`.

    `service` is an official service type. `path` is relative to the service's versioned root,
    which the connection discovers. A key is None where the service does not wrap its bodies.
    """

    service: str
    path: str
    item_key: str | None
    list_key: str | None
    detail_path: str | None = None
    """Where full objects are listed, if `path` gives only summaries."""
    microversion: str | None = None
    id_key: str = field(default="id", kw_only=True)


class Cloud(Protocol):
    """An authenticated connection to one project in one region.

    A request that was certainly not carried out (not ready, throttled, busy or token expired) is
    retried within the ready timeout. So is a read with no definite reply. Such a write raises
    `Unsure`, unless it is `repeatable`, as PUT, PATCH and DELETE are by default.
    """

    @property
    def name(self) -> str: ...

    @property
    def region(self) -> str: ...

    @property
    def project_id(self) -> str: ...

    @property
    def project_name(self) -> str: ...

    @property
    def user_id(self) -> str: ...

    @property
    def roles(self) -> frozenset[str]: ...

    def endpoint(self, service: str, interface: str | None = None) -> str | None:
        """The catalog's URL, on the connection's own interface by default. None if absent."""

    async def supports(self, service: str, feature: str) -> bool:
        """Whether the service has a microversion, such as "2.67", or a Neutron extension.

        The object store's features are "account", if the credentials may use it, and "tempurl".
        """

    async def request(
        self,
        service: str,
        method: str,
        path: str,
        *,
        json: Any = None,
        data: bytes | None = None,
        query: Query | None = None,
        headers: Mapping[str, str] | None = None,
        microversion: str | None = None,
        repeatable: bool | None = None,
        anonymous: bool = False,
    ) -> Reply:
        """Send one request. `microversion` is the newest that the caller understands.

        An `anonymous` request has no token, like a guest's.
        """

    async def get(self, collection: Collection, id: str) -> Json | None:
        """One object, or None if the service confirms that it does not exist."""

    async def select(
        self, collection: Collection, query: Query, wanted: Callable[[Json], bool]
    ) -> list[Json]:
        """The listed objects that are wanted, allowing for a listing that lags.

        An object is read again if the listing may be older than this connection's write to it.
        """

    async def list(self, collection: Collection, query: Query | None = None) -> list[Json]:
        """The objects of every page. Services ignore unknown filters, so check the results."""

    async def wait_for_listings(self, service: str, path: str = "") -> bool:
        """Wait until listings show this connection's writes to the paths that start with `path`.

        That takes up to 3 s from the latest such write. Returns whether it had to wait.
        """

    async def watch(
        self,
        collection: Collection,
        id: str,
        done: Callable[[Json | None], bool],
        waiting_for: str,
    ) -> Json | None:
        """Poll until `done` returns true. It gets the object, or None if the object is gone.

        `done` may raise. Callers that watch the same collection share their requests. The
        operation's deadline is the time limit.
        """

    def sharing_reads(self) -> AbstractContextManager["Cloud"]:
        """A view in which concurrent `get` and `list` calls share requests.

        The view remembers every answer, so it suits only work that writes nothing.
        """

    async def read_once(self, key: Hashable, read: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """The result of `read`, which the caller must not change.

        In a view from `sharing_reads`, all calls with one key share the first call's result.
        """

    def in_region(self, region: str) -> "Cloud":
        """The same credentials in another region."""
