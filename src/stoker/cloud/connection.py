"""The connection to one project in one region, which the rest of Stoker uses."""

import copy
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any, Self, TypeVar

from stoker.cloud.authenticator import Authenticator
from stoker.cloud.client import ServiceClient
from stoker.cloud.read_only import ReadOnlyTransport
from stoker.cloud.recent_writes import may_be_outdated
from stoker.cloud.services import ServiceInfo, service_of
from stoker.cloud.session import TokenSession
from stoker.cloud.settings import CloudSettings
from stoker.cloud.settings_loader import load_settings
from stoker.cloud.shared_reads import SharedReads
from stoker.cloud.token import Token
from stoker.cloud.transport import READY_TIMEOUT, ClosableTransport, Tls, Transport
from stoker.cloud.watcher import Watcher
from stoker.model.activity import activity
from stoker.model.cloud import Collection, Json, Query, Reply
from stoker.model.diagnostics import DiagnosticCode, DiagnosticKind
from stoker.model.errors import ServiceAbsent, StokerError

T = TypeVar("T")


def http_transport(
    tls: Tls | None = None, timeout: float | None = None, may_send: Callable[[], bool] | None = None
) -> ClosableTransport:
    """Create an HTTP transport, which connections can share. The caller must close it.

    `may_send` is called just before any bytes are sent. If it returns False, the socket is closed.
    """
    from stoker.cloud.http import HttpTransport  # aiohttp is slow to import.

    return HttpTransport(tls or Tls(), timeout, may_send)


async def connect(
    cloud: str | Mapping[str, Any] | CloudSettings | None = None,
    *,
    transport: Transport | None = None,
    region: str | None = None,
    ready_timeout: float = READY_TIMEOUT,
) -> "Connection":
    """Sign in to a cloud, given as a name in clouds.yaml, as a mapping, or by the OS_* variables.

    A mapping may include a `name`. A `transport` that is passed in is not closed with the
    connection, so it can be shared.
    """
    settings = cloud if isinstance(cloud, CloudSettings) else load_settings(cloud, region)
    close_transport = None
    if transport is None:
        transport = own = http_transport(settings.tls, settings.timeout)
        close_transport = own.close
    try:
        authenticator = Authenticator(settings, transport, ready_timeout)
        session = TokenSession(await authenticator.sign_in(), authenticator.renew)
        region = region or settings.region
        return Connection(settings, session, transport, region, ready_timeout, close_transport)
    except BaseException:
        if close_transport:
            await close_transport()
        raise


class Connection:
    """Implements `stoker.model.cloud.Cloud`. Get one from `connect` or `from_token`."""

    def __init__(
        self,
        settings: CloudSettings,
        session: TokenSession,
        transport: Transport,
        region: str | None,
        ready_timeout: float,
        close_transport: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        self.transport = transport
        self._settings = settings
        self._session = session
        self._trustor_token: str | None = None
        self._region = _choose_region(settings.name, session.token, region)
        self._ready_timeout = ready_timeout
        self._close_transport = close_transport
        self._clients: dict[str, ServiceClient] = {}
        self._watchers: dict[Collection, Watcher] = {}
        self._regions = {self._region: self}
        self._shared_reads: SharedReads | None = None

    @classmethod
    def from_token(
        cls,
        token: str,
        body: Mapping[str, Any],
        *,
        transport: Transport,
        region: str | None = None,
        settings: Mapping[str, Any] | None = None,
        ready_timeout: float = READY_TIMEOUT,
    ) -> Self:
        """Connect with a caller's token. `body` is Keystone's validation reply, with the catalog.

        This sends no request, and the connection lasts as long as the token. `settings` is a
        clouds.yaml entry that supplies the name, interface and endpoint overrides. Its credentials
        are never used.
        """
        entry = {key: value for key, value in (settings or {}).items() if key != "auth"}
        own = CloudSettings(str(entry.get("name", "default")), entry)
        session = TokenSession(Token.parse(token, body), None)
        return cls(own, session, transport, region or own.region, ready_timeout)

    @property
    def name(self) -> str:
        return self._settings.name

    @property
    def region(self) -> str:
        return self._region

    @property
    def project_id(self) -> str:
        return self._session.token.project_id

    @property
    def project_name(self) -> str:
        return self._session.token.project_name

    @property
    def user_id(self) -> str:
        return self._session.token.user_id

    @property
    def user_name(self) -> str:
        return self._session.token.user_name

    @property
    def roles(self) -> frozenset[str]:
        return self._session.token.roles

    async def token(self) -> str:
        return await self._session.fresh()

    def use_trustor_token(self, token: str) -> None:
        """For a connection that signed in with a trust. Call this before the first request.

        Keystone creates no further trust from that trust's token. So the services that create
        trusts are sent the user's own token, for as long as they accept it.
        """
        self._trustor_token = token

    def endpoint(self, service: str, interface: str | None = None) -> str | None:
        wanted = self._settings.service(service_of(service))
        override = wanted.endpoint_override
        if override:
            override = override.replace("%(project_id)s", self.project_id)
            override = override.replace("%(user_id)s", self.user_id)
        if interface is None:
            return override or self._session.token.endpoint(wanted, self._region)
        # A caller that names an interface wants the catalog's URL. An override may be private to
        # this machine, so it serves as the public URL only if the catalog has none.
        wanted = replace(wanted, interfaces=(interface.removesuffix("URL"),))
        listed = self._session.token.endpoint(wanted, self._region)
        return listed or (override if wanted.interfaces == ("public",) else None)

    async def version(self, service: str) -> str | None:
        """The newest API version that the service offers, or the object store's release."""
        return await self._client(service).version()

    async def supports(self, service: str, feature: str) -> bool:
        return self.endpoint(service) is not None and await self._client(service).supports(feature)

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
        if self._shared_reads and method == "HEAD" and not (query or headers or anonymous):
            return await self._shared_reads.head(self._client(service), path)
        return await self._client(service).request(
            method,
            path,
            json=json,
            data=data,
            query=query,
            headers=headers,
            microversion=microversion,
            repeatable=repeatable,
            anonymous=anonymous,
        )

    async def get(self, collection: Collection, id: str) -> Json | None:
        client = self._client(collection.service)
        if self._shared_reads:
            return await self._shared_reads.get(client, collection, id)
        return await client.get(collection, id)

    async def select(
        self, collection: Collection, query: Query, wanted: Callable[[Json], bool]
    ) -> list[Json]:
        written = self._client(collection.service).recent_writes.results(collection)
        listed = await self.list(collection, query)
        found: dict[str, Json | None] = {each["id"]: each for each in listed}
        for id, result in written.items():
            if may_be_outdated(found.get(id), result, wanted):
                found[id] = await self.get(collection, id)
        return [each for each in found.values() if each and wanted(each)]

    async def list(self, collection: Collection, query: Query | None = None) -> list[Json]:
        client = self._client(collection.service)
        if self._shared_reads:
            return await self._shared_reads.list(client, collection, query or {})
        return await client.list_all(collection, query)

    async def read_once(self, key: Hashable, read: Callable[[], Coroutine[Any, Any, T]]) -> T:
        return await (self._shared_reads.read_once(key, read) if self._shared_reads else read())

    async def wait_for_listings(self, service: str, path: str = "") -> bool:
        return await self._client(service).recent_writes.wait(path)

    @contextmanager
    def sharing_reads(self) -> Iterator["Connection"]:
        view = copy.copy(self)
        with closing(SharedReads()) as view._shared_reads:
            yield view

    @property
    def shared_reads(self) -> SharedReads:
        """Only a view from `sharing_reads` has these."""
        assert self._shared_reads
        return self._shared_reads

    async def watch(
        self,
        collection: Collection,
        id: str,
        done: Callable[[Json | None], bool],
        waiting_for: str,
    ) -> Json | None:
        activity.get().waiting(waiting_for)
        if collection not in self._watchers:
            self._watchers[collection] = Watcher(self._client(collection.service), collection)
        watcher = self._watchers[collection]
        try:
            return await watcher.wait(id, done)
        finally:
            if not watcher.waiters:
                del self._watchers[collection]

    def in_region(self, region: str) -> "Connection":
        if region not in self._regions:
            # Overrides, and a service's own region, belong to the first region.
            entry = {
                key: value
                for key, value in self._settings.entry.items()
                if not key.endswith(("_endpoint", "_endpoint_override", "_region_name"))
            }
            settings = CloudSettings(self.name, entry)
            other = Connection(settings, self._session, self.transport, region, self._ready_timeout)
            other._regions, other._trustor_token = self._regions, self._trustor_token
            self._regions[region] = other
        return self._regions[region]

    @property
    def regions(self) -> Sequence[str]:
        return self._session.token.regions()

    @contextmanager
    def read_only(self) -> Iterator["Connection"]:
        """The same sign-in, on a transport that refuses every write."""
        transport = ReadOnlyTransport(self.transport)
        view = Connection(
            self._settings, self._session, transport, self._region, self._ready_timeout
        )
        try:
            yield view
        finally:
            for client in view._clients.values():
                client.close()

    async def close(self) -> None:
        """Close the connection in every region that it has used."""
        self._session.close()
        for connection in self._regions.values():
            for watcher in connection._watchers.values():
                watcher.close()
            for client in connection._clients.values():
                client.close()
            if connection._close_transport:
                await connection._close_transport()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _client(self, service: str) -> ServiceClient:
        info = service_of(service)
        if info.type not in self._clients:
            endpoint = self.endpoint(service)
            if endpoint is None:
                raise self._absent(info)
            session = self._session
            if info.creates_trusts and self._trustor_token:
                session = session.preceded_by(self._trustor_token)
            self._clients[info.type] = ServiceClient(
                info, endpoint, self.transport, session, self._ready_timeout
            )
        return self._clients[info.type]

    def _absent(self, info: ServiceInfo) -> ServiceAbsent:
        wanted, prefix = self._settings.service(info), info.type.replace("-", "_")
        if not wanted.types:
            return ServiceAbsent(
                f"The settings of cloud '{self.name}' turn the {info.type} service off.",
                hint=f"Set `has_{prefix}: true` in clouds.yaml.",
                service=info.type,
            )
        named = f" named {wanted.name}" if wanted.name else ""
        return ServiceAbsent(
            f"The catalog of cloud '{self.name}' has no {wanted.types[0]} service{named} in region "
            f"{wanted.region or self._region}, on the {' or '.join(wanted.interfaces)} interface.",
            hint="`openstack catalog list` shows what the cloud offers. If the service is in "
            f"another region, set `{prefix}_region_name` in clouds.yaml.",
            service=info.type,
        )


def _choose_region(cloud: str, token: Token, wanted: str | None) -> str:
    regions = token.regions()
    hint = f"Set `region_name` in clouds.yaml, or OS_REGION_NAME, to one of: {', '.join(regions)}."
    if wanted and regions and all(wanted != endpoint.region for endpoint in token.endpoints):
        code = DiagnosticCode(DiagnosticKind.UNKNOWN_REGION, wanted)
        raise StokerError(
            f"Cloud '{cloud}' has no region '{wanted}'.", hint=hint, diagnostic_code=code
        )
    if not wanted and len(regions) > 1:
        # A stack is bound to its region, which must not depend on the catalog's order.
        raise StokerError(f"Cloud '{cloud}' has several regions, and none is chosen.", hint=hint)
    return wanted or next(iter(regions), "")
