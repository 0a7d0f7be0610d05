"""The service's shared context: its store, its cloud account, and connections made for users."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from stoker.cloud import Connection, Transport, connect, http_transport
from stoker.cloud.plugins import SCOPE_OPTIONS
from stoker.cloud.prompts import with_all_credentials
from stoker.cloud.services import service_of
from stoker.cloud.settings_loader import load_settings
from stoker.cloud.token import Token
from stoker.model.errors import AuthenticationFailed
from stoker.model.progress import Outcome
from stoker.model.resource import GuestUrls
from stoker.model.stack import Stack
from stoker.operations.trust_intents import TrustIntents
from stoker.operations.workspace import SANDBOX, Workspace
from stoker.service.credentials import Caller, Credentials, Trust
from stoker.service.jobs import Job, JobQueue
from stoker.service.settings import ServiceSettings

if TYPE_CHECKING:
    from stoker.sandbox import Sandbox

T = TypeVar("T")

request_id: ContextVar[str] = ContextVar("request_id", default="")
"""The ID of the request being served. A job passes it on to its runner."""

_REQUEST_READY_TIMEOUT = 10.0
_VERSION_SUFFIX = re.compile(r"/v1(/[^/]*)?/?$")


class Dispatcher(Protocol):
    """Arranges for `runner.run_stored` to be called, in this process or on another machine."""

    def dispatch(self, stack_id: str) -> None:
        """Report that the stack has a new job. Any thread may call this, and may repeat the call.

        A call of `run_stored` must begin after this one, and be repeated until one returns.
        """

    def remind(self, stack_id: str) -> None:
        """Report that the stack has a job and no runner. Repeated while that is true."""

    def close(self) -> None:
        """Stop the stacks that run in this process. Their jobs stay stored."""


class ServiceApp:
    """One service. Thread-safe, and bound to no event loop. Call `sign_in` first.

    `state`, `cloud`, `region` and `sandbox` are as for `Stacks`, but `cloud` is the service
    account, which needs the role `service` only to validate EC2 signatures and trusts' tokens.
    """

    region: str
    user_id: str
    jobs: JobQueue
    dispatcher: Dispatcher
    """Set by the HTTP server. A worker has none."""

    def __init__(
        self,
        state: str | None = None,
        *,
        cloud: str | Mapping[str, Any] | None = None,
        region: str | None = None,
        sandbox: "Sandbox | None" = None,
        settings: ServiceSettings | None = None,
        ready_timeout: float = 120,
    ) -> None:
        self.settings = settings or ServiceSettings()
        self.own_url: str | None = None
        """The URL that guests are given if neither the settings nor the catalog has one."""
        self.on_outcome: list[Callable[[Outcome], None]] = []
        self._sandbox = sandbox
        self._wanted_region = region
        self._ready_timeout = ready_timeout
        if sandbox:
            cloud = {**sandbox.credentials("lab-admin"), "name": SANDBOX}
        # The service signs in for each job, so it asks now, and keeps no token on disk.
        account = with_all_credentials(load_settings(cloud, region))
        self._account = replace(account, interactive=False)
        self._shared = Workspace(state, cloud=cloud, sandbox=sandbox or False, region=region)
        self.store = self._shared.store
        self.catalogue = self._shared.catalogue
        self.trust_intents = TrustIntents(self.store)

    async def sign_in(self) -> None:
        """Authenticate the service account, and learn its user and region."""
        async with self.transport() as transport, await self.as_service(transport) as cloud:
            self.region, self.user_id = cloud.region, cloud.user_id
        self.jobs = JobQueue(self.store, f"{SANDBOX if self._sandbox else 'cloud'}/{self.region}")

    def close(self) -> None:
        self.store.close()

    @property
    def identity_url(self) -> str:
        return service_of("identity").root(str(self._account.auth["auth_url"]).strip())

    @property
    def can_hold_trusts(self) -> bool:
        """Keystone cannot scope an application credential to a trust, and a token expires."""
        return self._account.method not in ("applicationcredential", "token")

    @property
    def in_sandbox(self) -> bool:
        return self._account.name == SANDBOX  # Built in, or from `stoker sandbox serve`.

    def serves(self, stack: Stack) -> bool:
        """Whether the stack is in this service's cloud and region. The state may hold others."""
        return stack.region == self.region and (stack.cloud == SANDBOX) == self.in_sandbox

    def unstored_stack(self, job: Job) -> Stack:
        """A placeholder for a stack whose create was interrupted before the stack was stored."""
        stack = Stack(job.stack_id, job.stack_name, job.project_id, self.region)
        stack.cloud = self._account.name
        return stack

    def offers(self, caller: Caller, service: str) -> bool:
        """Whether the caller's catalog lists the service in this region."""
        known = service_of(service)
        token = Token.parse(caller.token, caller.body)
        return token.endpoint(self._account.service(known), self.region) is not None

    @asynccontextmanager
    async def transport(
        self, may_send: Callable[[], bool] | None = None
    ) -> AsyncIterator[Transport]:
        """A transport for the running event loop."""
        if self._sandbox:
            yield self._sandbox
            return
        transport = http_transport(self._account.tls, self._account.timeout, may_send)
        try:
            yield transport
        finally:
            await transport.close()

    async def as_service(self, transport: Transport) -> Connection:
        return await connect(self._account, transport=transport, region=self._wanted_region)

    @asynccontextmanager
    async def connected(
        self, who: Caller | Credentials, may_send: Callable[[], bool] | None = None
    ) -> AsyncIterator[Connection]:
        """Connect as a user. A caller is waiting for a reply, so its ready timeout is shorter."""
        async with (
            self.transport(may_send) as transport,
            await self._connect(who, transport) as cloud,
        ):
            yield cloud

    def with_cloud(
        self, who: Caller | Credentials, work: Callable[[Connection], Awaitable[T]]
    ) -> T:
        """Run `work` with a cloud connection, on a new event loop. For a request's thread."""

        async def connected() -> T:
            async with self.connected(who) as cloud:
                return await work(cloud)

        return asyncio.run(connected())

    def workspace(self, cloud: Connection) -> Workspace:
        workspace = Workspace(self.store, cloud=cloud)
        workspace.guest_urls = self._guest_urls(cloud)
        workspace.rules = self.settings.rules
        workspace.forbidden_types = self.settings.forbidden_types(cloud.roles)
        workspace.names_other_projects = "admin" in cloud.roles
        return workspace

    def _guest_urls(self, cloud: Connection) -> GuestUrls:
        if self.settings.guest_url:
            return GuestUrls(self.settings.guest_url, self.settings.guest_url)
        native, cfn = (
            _VERSION_SUFFIX.sub("", cloud.endpoint(service, "public") or "")
            for service in ("orchestration", "cloudformation")
        )
        return GuestUrls(native or cfn or self.own_url, cfn or native or self.own_url)

    async def _connect(self, who: Caller | Credentials, transport: Transport) -> Connection:
        if isinstance(who, Caller):
            ready_timeout = min(_REQUEST_READY_TIMEOUT, self._ready_timeout)
            return self._from_token(who.token, who.body, transport, ready_timeout)
        if who.trust:
            try:
                return await self._connect_with_trust(who.trust, who.token, transport)
            except AuthenticationFailed:
                if not who.token:
                    raise
        if not who.token:
            raise AuthenticationFailed("there is neither a trust nor a token to act with")
        return await self._connect_with_token(who.token, transport)

    async def _connect_with_trust(
        self, trust: Trust, trustor_token: str | None, transport: Transport
    ) -> Connection:
        auth = {k: v for k, v in self._account.auth.items() if not k.startswith(SCOPE_OPTIONS)}
        cloud = await self._sign_in_with({"auth": {**auth, "trust_id": trust.id}}, transport)
        if trustor_token:
            cloud.use_trustor_token(trustor_token)
        return cloud

    async def _connect_with_token(self, token: str, transport: Transport) -> Connection:
        auth = {"auth_url": self._account.auth["auth_url"], "token": token}
        try:
            return await self._sign_in_with({"auth_type": "v3token", "auth": auth}, transport)
        except AuthenticationFailed as error:
            if error.status != 403:
                raise
        # The token of a trust with impersonation may not validate itself.
        async with await self.as_service(transport) as service:
            headers = {"x-subject-token": token}
            reply = await service.request("identity", "GET", "/auth/tokens", headers=headers)
        return self._from_token(token, reply.json, transport, self._ready_timeout)

    async def _sign_in_with(self, method: dict[str, Any], transport: Transport) -> Connection:
        return await connect(
            replace(self._account, entry={**self._entry, **method}),
            transport=transport,
            region=self.region,
            ready_timeout=self._ready_timeout,
        )

    def _from_token(
        self, token: str, body: Mapping[str, Any], transport: Transport, ready_timeout: float
    ) -> Connection:
        return Connection.from_token(
            token,
            body,
            transport=transport,
            region=self.region,
            settings=self._entry,
            ready_timeout=ready_timeout,
        )

    @property
    def _entry(self) -> dict[str, Any]:
        return {**self._account.entry, "name": self._account.name}
