"""The `Sandbox` class: a transport for requests, and methods to inspect the simulated cloud."""

import asyncio
import math
import os
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Set
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import parse_qs, urlsplit

from stoker.sandbox import envoy
from stoker.sandbox.cloud_copy import CloudCopy
from stoker.sandbox.core.faults import Fault, Faults, Injection
from stoker.sandbox.core.file import SandboxFile
from stoker.sandbox.core.history import History
from stoker.sandbox.core.http import Identity, Json, Refusal, Reply, bare_error
from stoker.sandbox.core.log import Exchange, RequestLog
from stoker.sandbox.core.request import Request
from stoker.sandbox.core.service import load_service
from stoker.sandbox.core.tables import Row, thaw
from stoker.sandbox.core.world import REGION, World, WorldSettings, as_uuid, stable_id
from stoker.sandbox.keystone import accounts, tokens
from stoker.sandbox.registry import BY_TYPE, CATALOG, CatalogEntry
from stoker.sandbox.traits import has_trait, is_denied_by_policy

Response = tuple[int, Mapping[str, str], bytes]


@dataclass(frozen=True)
class _Profile:
    read: float  # Seconds for a request.
    write: float
    pace: float  # The length of pending states, as a fraction of a real cloud's.


_PROFILES = {"quick": _Profile(0.001, 0.002, 0.01), "realistic": _Profile(0.05, 0.3, 1.0)}

# .invalid names never resolve, so a request that bypasses `Sandbox.send` reaches no host.
_ORIGINS = {name: f"http://{name}.sandbox.invalid" for name in ("public", "internal", "admin")}


class Sandbox:
    """An OpenStack cloud in memory or, given a path, in a file that processes can share.

    `without` names service types to leave out of the catalog. `admin` gives the user of the cloud
    `lab` the admin role. With a `seed`, the same requests get the same replies.
    """

    def __init__(
        self,
        path: Path | None = None,
        *,
        clock: Callable[[], float] = time.time,
        seed: object = None,
        delays: Literal["quick", "realistic"] = "quick",
        without: Collection[str] = (),
        admin: bool = False,
        token_lifetime: float = 3600,
    ) -> None:
        self._salt = os.urandom(16).hex() if seed is None else str(seed)
        self._clock = clock
        self._profile = _PROFILES[delays]
        settings = WorldSettings(
            self._profile.pace, _ORIGINS, frozenset(without), token_lifetime, admin
        )
        self._world = World(settings, self._salt, load_service)
        self._history = History(self._world)
        self._file = SandboxFile(Path(path)) if path else None
        self._lock = threading.Lock()
        self._late: list[tuple[float, Request]] = []
        self._sent = 0
        self._copied_account: tuple[str, str, str] | None = None  # User, project and region.
        self.faults = Faults(clock, self._salt)
        self.requests = RequestLog()
        self.logs_requests = True
        """A long-running server turns this off, because `requests` has no limit."""
        # Hooks that run before and after a request takes effect. Exceptions reach the sender.
        self.before_request: list[Callable[[Exchange], None]] = []
        self.after_request: list[Callable[[Exchange], None]] = []

    @classmethod
    def copy_of(cls, copy: CloudCopy, *, clock: Callable[[], float] = time.time) -> "Sandbox":
        """A sandbox in memory in which the cloud `lab` is the copied project."""
        from stoker.sandbox.copying import load

        sandbox = cls(
            clock=clock, seed="copy", without=BY_TYPE.keys() - {"identity", *copy.services}
        )
        with sandbox._transaction() as world:
            load(world, copy)
        sandbox._copied_account = copy.user_id, copy.project_id, copy.region
        return sandbox

    def close(self) -> None:
        if self._file:
            self._file.close()

    def credentials(self, cloud: str = "lab") -> Json:
        """The clouds.yaml entry for `lab`, `lab-alt` or `lab-admin`."""
        name = accounts.CLOUDS[cloud]
        auth = {"auth_url": self._world.url("identity") + "/v3", "password": accounts.PASSWORD}
        if self._copied_account and cloud == "lab":
            user_id, project_id, region = self._copied_account
            auth |= {"user_id": user_id, "project_id": project_id}
            return {"region_name": region, "auth": auth}
        return {
            "region_name": REGION,
            "auth": {
                **auth,
                "username": name,
                "project_name": name,
                "user_domain_name": "Default",
                "project_domain_name": "Default",
            },
        }

    def move_to(self, public: str, internal: str | None = None) -> None:
        """Point the catalog at another scheme, host and port."""
        internal = internal or public
        self._world.settings.origins = {"public": public, "internal": internal, "admin": internal}

    def advertise(self, service_type: str, url: str) -> None:
        """Add an external service to the catalog. `{project_id}` in the URL is filled in."""
        self._world.settings.external_urls[service_type] = url

    async def send(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> Response:
        """Answer a request, with latency and faults.

        Raises ConnectionRefusedError if the request never arrived, and ConnectionResetError or
        TimeoutError if the reply was lost.
        """
        request = self._parse(method, url, headers, body)
        latency = self._profile.read if method in ("GET", "HEAD") else self._profile.write
        await asyncio.sleep(latency / 2)
        self._sent += 1
        exchange = Exchange(
            self._sent,
            request.service,
            request.method,
            request.path,
            self._clock(),
            url.partition("?")[2],
            request.body,
        )
        for hook in self.before_request:
            hook(exchange)
        if self.logs_requests:
            self.requests.append(exchange)
        try:
            status, reply_headers, content = self._deliver(request, exchange).encode()
            exchange.status = status
            if status >= 400 and exchange.fault is None:
                exchange.refusal = content
        finally:
            for hook in self.after_request:
                hook(exchange)
        await asyncio.sleep(latency / 2)
        request_id = "req-" + as_uuid(stable_id(f"{self._salt}/request/{exchange.number}"))
        reply_headers.setdefault("x-openstack-request-id", request_id)
        return status, reply_headers, b"" if request.method == "HEAD" else content

    def call(
        self,
        service: str,
        method: str,
        path: str,
        body: Any = None,
        *,
        cloud: str = "lab",
        headers: Mapping[str, str] = {},
    ) -> Any:
        """Call a service directly: with no delay, no fault and no entry in the request log.

        The path starts at the service's root. Returns the reply's JSON, or raises Refusal.
        """
        with self._transaction() as world:
            return thaw(world.call(self._user(cloud), service, method, path, body, headers))

    def assume(self, kind: str, name_or_id: str, **hints: Any) -> str:
        """Return an object's ID. If the object does not exist, create it as a seed object."""
        for entry in CATALOG:
            if assumer := load_service(entry.type).assumers.get(kind):
                with self._transaction() as world, world.seeding("assumed"):
                    world.service(entry.type)
                    return str(assumer(world, self._user("lab"), name_or_id, **hints))
        raise LookupError(f"The sandbox cannot assume a {kind}.")

    @staticmethod
    def service_types() -> list[str]:
        return list(BY_TYPE)

    @staticmethod
    def assumable_kinds() -> set[str]:
        return {kind for entry in CATALOG for kind in load_service(entry.type).assumers}

    def inventory(self, *, with_seed: bool = False) -> dict[str, list[Json]]:
        """Every object that is not a seed object, by kind. Empty kinds are left out.

        Hidden images with no format, such as a stack's mark, are also left out.
        `with_seed` shows everything.
        """
        with self._transaction() as world:
            for entry in CATALOG if with_seed else ():
                world.service(entry.type)
            objects = {
                kind: [thaw(row) for row in table if with_seed or _is_counted(world, kind, row)]
                for kind, table in sorted(world.tables.items())
                if not kind.startswith("_")
            }
        return {kind: rows for kind, rows in objects.items() if rows}

    def write_console(self, server_id: str, text: str) -> None:
        """Add to a server's console log, as its guest would."""
        with self._transaction() as world:
            earlier = world["server"][server_id].get("console", "")
            world["server"].update(server_id, console=earlier + text)

    def has_made(self, id: str) -> bool:
        """Whether an object with this ID is in the inventory."""
        with self._transaction() as world:
            kinds = (kind for kind, table in world.tables.items() if id in table)
            return any(not kind.startswith("_") and not world.in_seed(kind, id) for kind in kinds)

    def release_device(self, id: str) -> None:
        """Free the ports and volumes of a device that was not copied, as its service would."""
        from stoker.sandbox.copying import release_device

        with self._transaction() as world:
            release_device(world, id)

    def release_service_ports(self, places: Set[str], is_kept: Callable[[str], bool]) -> None:
        """Delete the ports on these networks and subnets whose devices were not copied."""
        from stoker.sandbox.copying import release_service_ports

        with self._transaction() as world:
            release_service_ports(world, places, is_kept)

    def land_late_requests(self) -> None:
        """Run every request that a LATE fault has delayed, without further delay."""
        self._late = [(-math.inf, request) for _, request in self._late]
        with self._transaction():
            pass

    def _user(self, cloud: str) -> Identity:
        self._world.service("identity")
        name = accounts.CLOUDS[cloud]
        user_id, project_id = stable_id(f"user/{name}"), stable_id(f"project/{name}")
        if self._copied_account and cloud == "lab":
            user_id, project_id, _ = self._copied_account
        roles = accounts.roles_of(self._world, user_id, project_id)
        return Identity(user_id, project_id, frozenset(role["name"] for role in roles))

    def _parse(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> Request:
        parts = urlsplit(url)
        origin = f"{parts.scheme}://{parts.netloc}"
        if origin not in self._world.settings.origins.values():
            raise ConnectionRefusedError(f"{origin} is not an address of the sandbox")
        entry = _mounted_at(parts.path)
        return Request(
            self._world,
            entry.type if entry else "",
            method.upper(),
            parts.path.removeprefix(entry.mount if entry else ""),
            origin + (entry.mount if entry else ""),
            parse_qs(parts.query, keep_blank_values=True) if parts.query else {},
            {name.lower(): value for name, value in headers.items()},
            body or b"",
            from_client=True,
        )

    def _deliver(self, request: Request, exchange: Exchange) -> Reply:
        injection = self.faults.choose(exchange)
        if injection is None:
            with self._transaction():
                return self._answer(request)
        fault = injection.fault
        if fault not in (Fault.ERROR_STATE, Fault.STALE_LISTING):
            exchange.fault = fault
        if fault is Fault.LATE:
            self._late.append((exchange.time + injection.seconds, request))
        if fault is Fault.ERROR_BEFORE:
            return bare_error(injection.status).reply
        if fault in (Fault.REFUSED, Fault.LATE, Fault.BARE_404, Fault.THROTTLED):
            return self._fail(injection)
        with self._transaction() as world:
            if fault is Fault.EXPIRED_TOKEN:
                world["_token"].delete(request.headers.get("x-auth-token", ""))
            reply = self._answer(request, injection)
        if fault is Fault.LOST_REPLY:
            return self._fail(injection)
        return bare_error(injection.status).reply if fault is Fault.ERROR_AFTER else reply

    def _fail(self, injection: Injection) -> Reply:
        """What the client gets in place of the service's reply."""
        if has_trait(self._world, "envoy"):
            return envoy.answer_for(injection.fault)
        match injection.fault:
            case Fault.REFUSED:
                raise ConnectionRefusedError("Connection refused")
            case Fault.LATE:
                raise TimeoutError("No reply in time")
            case Fault.LOST_REPLY:
                raise ConnectionResetError("Connection reset by peer")
            case Fault.THROTTLED:
                reply = bare_error(429).reply
                reply.headers["retry-after"] = str(math.ceil(injection.seconds))
                return reply
        return bare_error(404).reply

    def _answer(self, request: Request, injection: Injection | None = None) -> Reply:
        world = self._world
        if not world.has(request.service):
            return bare_error(404).reply
        world.service(request.service)  # Seeds the service on first use.
        service = load_service(request.service)
        caller = tokens.identify(world, request.headers.get("x-auth-token"))
        request.caller = caller or request.caller
        world.should_fail = injection is not None and injection.fault is Fault.ERROR_STATE
        try:
            route, parts = service.match(request.method, request.path)
            if caller is None and not route.public:
                raise tokens.unauthorized(world)
            if is_denied_by_policy(request):
                raise service.error(403, "Policy doesn't allow this request to be performed.")
            if injection and injection.fault is Fault.STALE_LISTING and route.is_listing:
                with self._history.rewound(injection.seconds):
                    return service.run(request, route, parts)
            return service.run(request, route, parts)
        except Refusal as refusal:
            return refusal.reply
        finally:
            world.should_fail = False

    @contextmanager
    def _transaction(self) -> Iterator[World]:
        """Advance the world to the present, and keep all of the block's changes or none."""
        world, tables = self._world, self._world.tables
        with self._lock:
            late = self._late
            with (
                tables.atomic(),
                self._file.transaction(tables) if self._file else nullcontext(),
            ):
                now = self._clock()
                for due, request in sorted(late, key=lambda delayed: delayed[0]):
                    if due <= now:
                        world.advance(due if due > world.now else now)
                        self._answer(request)
                world.advance(now)
                yield world
            self._late = [(due, request) for due, request in late if due > now]
            if self.faults.active:
                self._history.record()
            tables.changes.clear()


def _mounted_at(path: str) -> CatalogEntry | None:
    entry = BY_TYPE.get(path[1:].partition("/")[0])
    if entry and not entry.at_root:
        return entry
    return next((entry for entry in CATALOG if entry.at_root), None)


def _is_counted(world: World, kind: str, row: Row) -> bool:
    is_bare_record = kind == "image" and row["os_hidden"] and not row["disk_format"]
    return not (is_bare_record or world.in_seed(kind, row["id"]))
