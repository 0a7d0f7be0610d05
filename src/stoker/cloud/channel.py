"""Gets one request through to one service: pacing, tokens, and every retry that is safe."""

import asyncio
import itertools
import json
import logging
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from stoker.cloud.error_table import ErrorKind
from stoker.cloud.failed_attempt import FailedAttempt, request_id
from stoker.cloud.pacing import Pacer
from stoker.cloud.services import ServiceInfo
from stoker.cloud.session import TokenSession
from stoker.cloud.transport import Transport
from stoker.model.activity import activity
from stoker.model.clock import backoff
from stoker.model.cloud import Reply
from stoker.model.errors import CloudError
from stoker.model.known_secrets import scrub_known

log = logging.getLogger("stoker.cloud")

_HEADERS = {"accept": "application/json", "user-agent": "stoker"}
_PASSING = (ErrorKind.NOT_READY, ErrorKind.UNSURE, ErrorKind.BUSY, ErrorKind.THROTTLED)
_SECRET_PARAMETER = re.compile(r"([?&][^=&]*(?:sig|token|secret|password)[^=&]*=)[^&]*", re.I)
_MOST_RENEWALS = 3


@dataclass(frozen=True, slots=True)
class ServiceRequest:
    method: str
    path: str
    urls: tuple[str, ...]
    """Equivalent addresses, which attempts take in turn."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    body: bytes | None = field(default=None, repr=False)
    writes: bool = False
    repeatable: bool = True
    prove_gone: Callable[[], Awaitable[bool]] | None = None
    """Settles a 404 that may or may not be the service's own."""


class Channel:
    def __init__(
        self,
        service: ServiceInfo,
        root: str,
        transport: Transport,
        session: TokenSession | None,
        patience: float,
    ) -> None:
        self._service = service
        self._root = root
        self._transport = transport
        self._session = session
        self._patience = patience
        self._pacer = Pacer()
        self._accepted_token: str | None = None

    async def send(self, call: ServiceRequest) -> Reply:
        loop, work = asyncio.get_running_loop(), activity.get()
        urls, pauses = itertools.cycle(call.urls), backoff(longest=5.0)
        failing_since: float | None = None
        unanswered = False
        renewals = 0
        while True:
            pause = next(pauses)
            retry = failing_since is not None or renewals > 0
            outcome, token = await self._attempt(call, next(urls), pause, retry)
            if isinstance(outcome, Reply):
                return outcome
            failure = await self._settle(call, outcome)

            if failure.verdict is ErrorKind.EXPIRED and self._session and token:
                # Once, unless the new token has worked meanwhile and so has expired in its turn.
                untried = token == self._session.token.value and token != self._accepted_token
                if renewals == _MOST_RENEWALS or (renewals and untried):
                    raise self._refusal(call, failure)
                renewals += 1
                await self._session.replace(token)
                continue
            renewals = 0
            if failure.verdict not in _PASSING:
                raise self._refusal(call, failure)
            if failure.verdict is ErrorKind.UNSURE and call.writes:
                if not call.repeatable:
                    if failure.retry_after:  # The caller may send the request again at once.
                        await asyncio.sleep(min(failure.retry_after, self._patience))
                    raise self._unsure(call, failure)
                unanswered = True
                work.unanswered()

            if failing_since is None:
                failing_since = loop.time()
                work.waiting(self._awaited(failure))
            left = failing_since + self._patience - loop.time()
            if left < 1e-3 or failure.retry_after > left:
                raise self._unsure(call, failure) if unanswered else self._gave_up(call, failure)
            work.retrying(f"{self._service.title}: {call.method} {call.path}: {failure}")
            if failure.verdict is not ErrorKind.THROTTLED:  # Then the whole queue is waiting.
                await asyncio.sleep(min(max(pause, failure.retry_after), left))

    async def _attempt(
        self, call: ServiceRequest, url: str, pause: float, retry: bool
    ) -> tuple[Reply | FailedAttempt, str | None]:
        """The outcome, and the token that was sent."""
        await self._pacer.enter(self._errand(call), first_in_line=retry)
        try:
            headers = {**_HEADERS, **call.headers}
            token = await self._session.fresh() if self._session else None
            if token:
                headers.setdefault("x-auth-token", token)
            if call.writes:
                # Last of all, because the right to write may have lapsed in the queue.
                await activity.get().before_write()
            sent_at = asyncio.get_running_loop().time()
            outcome = await self._exchange(call, url, headers)
            if isinstance(outcome, Reply):
                self._accepted_token = token
                self._pacer.answered(self._kind(call, outcome), sent_at)
            elif outcome.verdict is ErrorKind.THROTTLED:
                self._pacer.throttled(sent_at, min(outcome.retry_after or pause, self._patience))
            elif outcome.status in (None, 502, 503, 504):
                self._pacer.overloaded(sent_at)
            return outcome, token
        finally:
            self._pacer.leave()

    async def _exchange(
        self, call: ServiceRequest, url: str, headers: Mapping[str, str]
    ) -> Reply | FailedAttempt:
        loop = asyncio.get_running_loop()
        sent_at = loop.time()
        try:
            status, raw_headers, body = await self._transport.send(
                call.method, url, headers, call.body
            )
        except OSError as error:
            _log(call.method, url, type(error).__name__, loop.time() - sent_at)
            return FailedAttempt.of_silence(error)
        reply_headers = {name.lower(): value for name, value in raw_headers.items()}
        reply = Reply(status, reply_headers, body, _json_in(body))
        _log(call.method, url, f"{status} {request_id(reply)}".strip(), loop.time() - sent_at)
        # A version document comes as 300 Multiple Choices.
        if status < 300 or status == 304 or (status == 300 and call.path == "/"):
            return reply
        return FailedAttempt.of_reply(self._service, call.method, call.path, reply)

    async def _settle(self, call: ServiceRequest, failure: FailedAttempt) -> FailedAttempt:
        if failure.verdict is not ErrorKind.PERHAPS_GONE:
            return failure
        gone = call.prove_gone and await call.prove_gone()
        return replace(failure, verdict=ErrorKind.GONE if gone else ErrorKind.NOT_READY)

    def _errand(self, call: ServiceRequest) -> tuple[object, ...]:
        segments = call.path.split("/")
        collection = "" if self._service.type == "object-store" else "".join(segments[1:2])
        return call.method, collection, len(segments)

    def _kind(self, call: ServiceRequest, reply: Reply) -> tuple[object, ...]:
        """Requests of one kind take about as long as each other on an idle service."""
        size = (len(reply.body) + len(call.body or b"")) // 4096
        return *self._errand(call), size.bit_length()

    def _awaited(self, failure: FailedAttempt) -> str:
        if failure.verdict is ErrorKind.BUSY:
            return f"{self._service.title} to finish with a pending object"
        if failure.verdict is ErrorKind.THROTTLED:
            return f"{self._service.title} to accept more requests"
        return f"{self._service.title} at {self._root} to become ready"

    def _refusal(self, call: ServiceRequest, failure: FailedAttempt) -> CloudError:
        lead = f"{self._service.title} refused {call.method} {call.path}"
        return failure.error(self._service, lead)

    def _unsure(self, call: ServiceRequest, failure: FailedAttempt) -> CloudError:
        lead = f"{self._service.title} may or may not have carried out {call.method} {call.path}"
        return replace(failure, verdict=ErrorKind.UNSURE).error(self._service, lead)

    def _gave_up(self, call: ServiceRequest, failure: FailedAttempt) -> CloudError:
        if failure.verdict is ErrorKind.UNSURE:  # A read changes nothing, so nothing is in doubt.
            failure = replace(failure, verdict=ErrorKind.NOT_READY)
        lead = (
            f"{self._service.title} at {self._root} was not ready for "
            f"{call.method} {call.path} within {self._patience:g} s"
        )
        if failure.retry_after:
            lead += f", and asks for a pause of {failure.retry_after:.0f} s"
        return failure.error(self._service, lead)


def _json_in(body: bytes) -> Any:
    """Services mislabel their replies, so the content decides."""
    if body[:64].lstrip()[:1] not in (b"{", b"["):
        return None
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _log(method: str, url: str, outcome: str, seconds: float) -> None:
    if log.isEnabledFor(logging.DEBUG):
        shown = _SECRET_PARAMETER.sub(r"\1***", scrub_known(url))
        log.debug("%s %s -> %s in %.0f ms", method, shown, outcome, seconds * 1000)
