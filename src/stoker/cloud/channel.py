"""Sends requests to one service, with concurrency limits, token renewal and safe retries."""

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
from stoker.cloud.redirects import MOST_REDIRECTS, redirect_target
from stoker.cloud.services import ServiceInfo
from stoker.cloud.session import TokenSession
from stoker.cloud.shown_urls import shown_url, without_password
from stoker.cloud.transport import Transport
from stoker.model.activity import activity
from stoker.model.clock import backoff
from stoker.model.cloud import Reply
from stoker.model.errors import CloudError
from stoker.model.known_secrets import scrub_known

log = logging.getLogger("stoker.cloud")

_HEADERS = {"accept": "application/json", "user-agent": "stoker"}
_TRANSIENT = (ErrorKind.NOT_READY, ErrorKind.UNSURE, ErrorKind.BUSY, ErrorKind.THROTTLED)
_SECRET_PARAMETER = re.compile(r"([?&][^=&]*(?:sig|token|secret|password)[^=&]*=)[^&]*", re.I)
_MOST_RENEWALS = 3


@dataclass(frozen=True, slots=True)
class ServiceRequest:
    method: str
    path: str
    urls: tuple[str, ...]
    """Equivalent URLs. A retry uses the next one, unless the request was throttled."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    body: bytes | None = field(default=None, repr=False)
    writes: bool = False
    repeatable: bool = True
    prove_gone: Callable[[], Awaitable[bool]] | None = None
    """Checks whether an ambiguous 404 really means that the object is gone."""


class Channel:
    def __init__(
        self,
        service: ServiceInfo,
        root: str,
        transport: Transport,
        session: TokenSession | None,
        ready_timeout: float,
    ) -> None:
        self._service = service
        self._root = root
        self._transport = transport
        self._session = session
        self._ready_timeout = ready_timeout
        self._pacer = Pacer()
        self._accepted_token: str | None = None

    async def send(self, request: ServiceRequest) -> Reply:
        loop, current_activity = asyncio.get_running_loop(), activity.get()
        urls, pauses = itertools.cycle(request.urls), backoff(longest=5.0)
        failing_since: float | None = None
        unanswered = False
        url, renewals = next(urls), 0
        while True:
            pause = next(pauses)
            retry = failing_since is not None or renewals > 0
            outcome, token = await self._attempt(request, url, pause, retry)
            if isinstance(outcome, Reply):
                return outcome
            failure = await self._resolve_not_found(request, outcome)

            if failure.kind is ErrorKind.EXPIRED and self._session and token:
                # Renew once. Renew again only if the new token has worked since, and then expired.
                untried = token == self._session.token.value and token != self._accepted_token
                if renewals == _MOST_RENEWALS or (renewals and untried):
                    raise self._refused_error(request, failure)
                renewals += 1
                await self._session.replace(token)
                continue
            renewals = 0
            if failure.kind not in _TRANSIENT:
                raise self._refused_error(request, failure)
            if failure.kind is ErrorKind.UNSURE and request.writes:
                if not request.repeatable:
                    if failure.retry_after:  # The caller may send the request again at once.
                        await asyncio.sleep(min(failure.retry_after, self._ready_timeout))
                    raise self._unsure_error(request, failure)
                unanswered = True
                current_activity.unanswered()

            if failing_since is None:
                failing_since = loop.time()
                current_activity.waiting(self._waiting_for(failure))
            left = failing_since + self._ready_timeout - loop.time()
            if left < 1e-3 or failure.retry_after > left:
                raise (
                    self._unsure_error(request, failure)
                    if unanswered
                    else self._timeout_error(request, failure)
                )
            current_activity.retrying(
                f"{self._service.title}: {request.method} {request.path}: {failure}"
            )
            # Otherwise the pacer pauses the whole queue.
            if failure.kind is not ErrorKind.THROTTLED:
                url = next(urls)
                await asyncio.sleep(min(max(pause, failure.retry_after), left))

    async def _attempt(
        self, request: ServiceRequest, url: str, pause: float, retry: bool
    ) -> tuple[Reply | FailedAttempt, str | None]:
        """Return the outcome and the token that was sent."""
        await self._pacer.enter(self._route(request), first_in_line=retry)
        try:
            headers = {**_HEADERS, **request.headers}
            token = await self._session.fresh() if self._session else None
            if token:
                headers.setdefault("x-auth-token", token)
            if request.writes:
                # Checked last, because the stack's lock may have expired in the queue.
                await activity.get().before_write()
            sent_at = asyncio.get_running_loop().time()
            outcome = await self._exchange(request, url, headers)
            if isinstance(outcome, Reply):
                self._accepted_token = token
                self._pacer.answered(self._latency_class(request, outcome), sent_at)
            elif outcome.kind is ErrorKind.THROTTLED:
                self._pacer.throttled(
                    sent_at, min(outcome.retry_after or pause, self._ready_timeout)
                )
            elif outcome.status in (None, 502, 503, 504):
                self._pacer.overloaded(sent_at)
            return outcome, token
        finally:
            self._pacer.leave()

    async def _exchange(
        self, request: ServiceRequest, url: str, headers: Mapping[str, str], redirects: int = 0
    ) -> Reply | FailedAttempt:
        loop = asyncio.get_running_loop()
        sent_at = loop.time()
        try:
            status, raw_headers, body = await self._transport.send(
                request.method, url, headers, request.body
            )
        except OSError as error:
            _log(request.method, url, type(error).__name__, loop.time() - sent_at)
            return FailedAttempt.of_no_reply(error)
        reply_headers = {name.lower(): value for name, value in raw_headers.items()}
        reply = Reply(status, reply_headers, body, _json_in(body))
        _log(request.method, url, f"{status} {request_id(reply)}".strip(), loop.time() - sent_at)
        # A version document comes as 300 Multiple Choices.
        if status < 300 or status == 304 or (status == 300 and request.path == "/"):
            return reply
        target = redirect_target(url, request.path, status, reply_headers)
        if target and redirects < MOST_REDIRECTS:
            if request.writes:
                await activity.get().before_write()
            return await self._exchange(request, target, headers, redirects + 1)
        return FailedAttempt.of_reply(self._service, request.method, request.path, reply)

    async def _resolve_not_found(
        self, request: ServiceRequest, failure: FailedAttempt
    ) -> FailedAttempt:
        if failure.kind is not ErrorKind.PERHAPS_GONE:
            return failure
        gone = request.prove_gone and await request.prove_gone()
        return replace(failure, kind=ErrorKind.GONE if gone else ErrorKind.NOT_READY)

    def _route(self, request: ServiceRequest) -> tuple[object, ...]:
        segments = request.path.split("/")
        collection = "" if self._service.type == "object-store" else "".join(segments[1:2])
        return request.method, collection, len(segments)

    def _latency_class(self, request: ServiceRequest, reply: Reply) -> tuple[object, ...]:
        """Group requests that take about the same time on an idle service."""
        size = (len(reply.body) + len(request.body or b"")) // 4096
        return *self._route(request), size.bit_length()

    def _waiting_for(self, failure: FailedAttempt) -> str:
        if failure.kind is ErrorKind.BUSY:
            return f"{self._service.title} to finish with a pending object"
        if failure.kind is ErrorKind.THROTTLED:
            return f"{self._service.title} to accept more requests"
        return f"{self._service.title} at {shown_url(self._root)} to become ready"

    def _refused_error(self, request: ServiceRequest, failure: FailedAttempt) -> CloudError:
        prefix = f"{self._service.title} refused {request.method} {request.path}"
        return failure.error(self._service, prefix)

    def _unsure_error(self, request: ServiceRequest, failure: FailedAttempt) -> CloudError:
        prefix = (
            f"{self._service.title} may or may not have carried out {request.method} {request.path}"
        )
        return replace(failure, kind=ErrorKind.UNSURE).error(self._service, prefix)

    def _timeout_error(self, request: ServiceRequest, failure: FailedAttempt) -> CloudError:
        if failure.kind is ErrorKind.UNSURE:  # A failed read has changed nothing.
            failure = replace(failure, kind=ErrorKind.NOT_READY)
        prefix = (
            f"{self._service.title} at {shown_url(self._root)} was not ready for "
            f"{request.method} {request.path} within {self._ready_timeout:g} s"
        )
        if failure.retry_after:
            prefix += f", and asks for a pause of {failure.retry_after:.0f} s"
        return failure.error(self._service, prefix)


def _json_in(body: bytes) -> Any:
    """Parse the body if it looks like JSON. Services often send the wrong content type."""
    if body[:64].lstrip()[:1] not in (b"{", b"["):
        return None
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _log(method: str, url: str, outcome: str, seconds: float) -> None:
    if log.isEnabledFor(logging.DEBUG):
        shown = _SECRET_PARAMETER.sub(r"\1***", scrub_known(without_password(url)))
        log.debug("%s %s -> %s in %.0f ms", method, shown, outcome, seconds * 1000)
