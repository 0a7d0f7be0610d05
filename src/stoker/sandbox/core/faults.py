"""Fault injection: chooses which requests fail, at random from a seed or by explicit rules."""

import random
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from stoker.sandbox.core.log import Exchange


class Fault(StrEnum):
    LOST_REPLY = "lost_reply"  # Carried out, then ConnectionResetError.
    LATE = "late"  # TimeoutError now, carried out later.
    ERROR_BEFORE = "error_before"  # 500, 502, 503 or 504, and not carried out.
    ERROR_AFTER = "error_after"  # Carried out, then 500, 502, 503 or 504.
    BARE_404 = "bare_404"  # A proxy's HTML, and not carried out.
    REFUSED = "refused"  # ConnectionRefusedError.
    THROTTLED = "throttled"  # 429 with Retry-After.
    EXPIRED_TOKEN = "expired_token"  # The token stops working.
    ERROR_STATE = "error_state"  # The object that the request changes goes to ERROR.
    STALE_LISTING = "stale_listing"  # A listing shows the cloud as it was a moment ago.


@dataclass(frozen=True)
class Injection:
    """`seconds` is the delay (LATE), the age (STALE_LISTING) or the Retry-After (THROTTLED)."""

    fault: Fault
    status: int = 500
    seconds: float = 1.0


@dataclass
class _Rule:
    injection: Injection
    matches: Callable[[Exchange], bool]
    skip: int
    times: float


_STATUSES = dict.fromkeys((Fault.ERROR_BEFORE, Fault.ERROR_AFTER), (500, 502, 503, 504))
_MAX_SECONDS = {Fault.LATE: 60, Fault.THROTTLED: 3, Fault.STALE_LISTING: 3}


def _can_happen(fault: Fault, exchange: Exchange) -> bool:
    if fault in (Fault.LATE, Fault.ERROR_STATE):
        return exchange.is_write
    if fault is Fault.STALE_LISTING:
        return exchange.method == "GET"
    return fault is not Fault.EXPIRED_TOKEN or exchange.service != "identity"


class Faults:
    def __init__(self, clock: Callable[[], float], seed: object) -> None:
        self._clock = clock
        self._seed = seed
        self._rules: list[_Rule] = []
        self._rates: dict[Fault, float] = {}
        self._random: random.Random | None = None

    def schedule(self, rates: float | Mapping[Fault, float], *, seed: object = None) -> None:
        """Fail requests at random: at a rate for each fault, or at one rate shared by all."""
        if not isinstance(rates, Mapping):
            rates = dict.fromkeys(Fault, rates / len(Fault))
        self._rates = {Fault(fault): rate for fault, rate in rates.items()}
        self._random = random.Random(f"faults/{self._seed if seed is None else seed}")

    def inject(
        self,
        fault: Fault | str,
        *,
        service: str | None = None,
        method: str | None = None,
        path: str = "",
        number: int | None = None,
        when: Callable[[Exchange], bool] | None = None,
        skip: int = 0,
        times: float = 1,
        status: int = 500,
        seconds: float = 1.0,
    ) -> None:
        """Fail the next `times` requests that match, after letting `skip` of them pass.

        `path` is a regular expression to search for. `number` is a position in the request log.
        """
        pattern = re.compile(path)

        def matches(exchange: Exchange) -> bool:
            return (
                service in (None, exchange.service)
                and method in (None, exchange.method)
                and number in (None, exchange.number)
                and pattern.search(exchange.path) is not None
                and (when is None or when(exchange))
            )

        self._rules.append(_Rule(Injection(Fault(fault), status, seconds), matches, skip, times))

    def start_late(self, service: str, seconds: float, fault: Fault = Fault.BARE_404) -> None:
        """Have a service answer with a bare 404, a 503 (ERROR_BEFORE) or nothing (REFUSED)."""
        ready = self._clock() + seconds
        self.inject(
            fault, service=service, when=lambda e: e.time < ready, times=float("inf"), status=503
        )

    def stop(self) -> None:
        """Stop injecting faults. Requests that a LATE fault has delayed still take effect."""
        self._rules.clear()
        self._rates = {}

    @property
    def active(self) -> bool:
        return bool(self._rules or self._rates)

    def choose(self, exchange: Exchange) -> Injection | None:
        for rule in self._rules:
            if (
                rule.times
                and _can_happen(rule.injection.fault, exchange)
                and rule.matches(exchange)
            ):
                if rule.skip:
                    rule.skip -= 1
                    continue
                rule.times -= 1
                return rule.injection
        if not self._rates or self._random is None:
            return None
        draw = self._random.random()
        for fault, rate in self._rates.items():
            if 0 <= draw < rate and _can_happen(fault, exchange):
                status = self._random.choice(_STATUSES.get(fault, (500,)))
                return Injection(fault, status, self._random.randint(1, _MAX_SECONDS.get(fault, 1)))
            draw -= rate
        return None
