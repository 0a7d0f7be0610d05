"""The state that all services share: tables, time, IDs, and calls between services."""

import hashlib
import heapq
import logging
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol

from stoker.sandbox.core.http import Identity, Refusal
from stoker.sandbox.core.tables import Row, Table, Tables
from stoker.sandbox.registry import BY_TYPE

REGION = "RegionOne"
BOOKKEEPING = frozenset({"_counter", "_seed", "_seeded", "_timer", "_token"})

_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)


def is_uuid(value: object) -> bool:
    return isinstance(value, str) and _UUID.fullmatch(value) is not None


def stable_id(name: str) -> str:
    """32 hex digits that depend only on the name, such as "project/demo" or "user/admin"."""
    return hashlib.blake2b(name.encode(), digest_size=16).hexdigest()


def as_uuid(digits: str) -> str:
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-a{digits[17:20]}-{digits[20:32]}"


@dataclass
class WorldSettings:
    pace: float  # The factor by which realistic delays are multiplied.
    origins: dict[str, str]  # Scheme and host, for each interface.
    absent: frozenset[str]  # Service types that the catalog lacks.
    token_lifetime: float
    lab_is_admin: bool
    external_urls: dict[str, str] = field(default_factory=dict)  # URLs of external services.


class ServiceInterface(Protocol):
    """The members of a service that the world uses. `Service` implements them."""

    error: Callable[[int, str], Refusal]
    seeders: list[Callable[["World"], None]]
    assumers: dict[str, Callable[..., Any]]
    transitions: dict[str, Callable[..., None]]

    def call(
        self,
        world: "World",
        caller: Identity,
        method: str,
        path: str,
        body: Any,
        headers: Mapping[str, str],
    ) -> Any: ...


class World:
    """The simulated cloud's state.

    `world["port"]` is a table. The inventory leaves out tables whose names start with "_".
    """

    # The identity of a service that acts for itself, as Nova does to bind a port.
    admin = Identity(
        stable_id("user/admin"),
        stable_id("project/service"),
        frozenset({"admin", "service", "manager", "member", "reader"}),
    )

    def __init__(
        self, settings: WorldSettings, salt: str, load_service: Callable[[str], ServiceInterface]
    ) -> None:
        self.settings = settings
        self.tables = Tables()
        self.now = 0.0
        # Set by the ERROR_STATE fault: work that this request starts must end in an error state.
        self.should_fail = False
        self._salt = salt
        self._load_service = load_service
        self._stream = "requests"
        self._due: list[tuple[float, int, str]] = []
        self["_timer"].on_write = lambda timer: heapq.heappush(
            self._due, (timer["due"], int(timer["id"]), timer["id"])
        )

    def __getitem__(self, kind: str) -> Table:
        return self.tables[kind]

    def member(self, project: str = "demo") -> Identity:
        """The seeded user of a seeded project: demo, alt_demo or admin."""
        roles = self.admin.roles if project == "admin" else frozenset({"member", "reader"})
        return Identity(stable_id(f"user/{project}"), stable_id(f"project/{project}"), roles)

    def copied(self, setting: str, default: Any = None) -> Any:
        """A setting of the real cloud, if the sandbox is a copy of one."""
        row = self["_copied"].get(setting)
        return row["value"] if row else default

    def timestamp(self, layout: str = "%Y-%m-%dT%H:%M:%SZ", *, at: float | None = None) -> str:
        """The time in UTC. The layout may hold %f."""
        moment = self.now if at is None else at
        layout = layout.replace("%f", f"{int(moment % 1 * 1e6):06d}")
        return time.strftime(layout, time.gmtime(moment))

    def count(self, name: str) -> int:
        """The next number of a stored sequence, from 1."""
        last = self["_counter"].get(name)
        value = last["value"] + 1 if last else 1
        self["_counter"].put({"id": name, "value": value})
        return value

    def new_hex(self) -> str:
        """32 hex digits. All randomness comes from here, so a seed makes a run repeatable."""
        salt = self._salt if self._stream == "requests" else ""
        return stable_id(f"{salt}/{self._stream}/{self.count(f'ids/{self._stream}')}")

    def new_id(self) -> str:
        return as_uuid(self.new_hex())

    def url(self, type: str, interface: str = "public") -> str:
        """A service's root URL."""
        return self.settings.origins[interface] + BY_TYPE[type].mount

    def has(self, type: str) -> bool:
        return type in BY_TYPE and type not in self.settings.absent

    def service(self, type: str) -> ServiceInterface:
        """Import and seed a service. Call this before another service reads its tables."""
        service = self._load_service(type)
        if type not in self["_seeded"]:
            with self.seeding(type):
                self["_seeded"].put({"id": type})
                for seeder in service.seeders:
                    seeder(self)
        return service

    @contextmanager
    def seeding(self, stream: str) -> Iterator[None]:
        """Objects created in the block become seed objects, with the same IDs in every sandbox."""
        outer = self._stream, self.should_fail
        self._stream, self.should_fail = stream, False
        savepoint = len(self.tables.changes)
        try:
            yield
        finally:
            self._stream, self.should_fail = outer
        for kind, id, before in self.tables.changes[savepoint:]:
            if before is None and kind not in BOOKKEEPING:
                self["_seed"].put({"id": f"{kind}/{id}"})

    def in_seed(self, kind: str, id: str) -> bool:
        return f"{kind}/{id}" in self["_seed"]

    def call(
        self,
        caller: Identity,
        type: str,
        method: str,
        path: str,
        body: Any = None,
        headers: Mapping[str, str] = {},
    ) -> Any:
        """Call a service's API at once, and return the reply's body or raise its Refusal."""
        return self.service(type).call(self, caller, method, path, body, headers)

    def later(self, seconds: float, step: Callable[..., None], /, **args: Any) -> None:
        """Run a transition later. `seconds` is a real cloud's delay, which `pace` scales."""
        self.at(self.now + seconds * self.settings.pace, step, **args)

    def at(self, due: float, step: Callable[..., None], /, **args: Any) -> None:
        """Run a transition at time `due`. Its object may be changed or deleted by then."""
        self["_timer"].put(
            {
                "id": str(self.count("timers")),
                "due": due,
                "service": step.service_type,  # type: ignore[attr-defined]
                "step": step.__name__,
                "args": args,
            }
        )

    def advance(self, now: float) -> None:
        """Run the transitions that are due, each at its own time."""
        timers = self["_timer"]
        while self._due and self._due[0][0] <= now:
            due, _, id = heapq.heappop(self._due)
            timer: Row | None = timers.get(id)
            # An undone timer leaves its entry in the heap, and its ID is used again.
            if timer and timer["due"] == due:
                timers.delete(id)
                self.now = due
                self._run(timer)
        self.now = now

    def _run(self, timer: Row) -> None:
        """A refused step leaves its object pending, as a real worker's crash would."""
        try:
            with self.tables.atomic():
                service = self._load_service(timer["service"])
                service.transitions[timer["step"]](self, **timer["args"])
        except Refusal as refusal:
            logging.getLogger(__name__).warning("%s was refused: %s", timer["step"], refusal)
