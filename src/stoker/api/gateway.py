"""Authenticates each request and passes it to its route. Only this runs on the listener's loop."""

import logging
import re
import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import unquote

from aiohttp import web

from stoker.api import error_responses, guests
from stoker.api.bodies import BodyLimits, read_body
from stoker.api.http import ApiRequest, ApiResponse, GuestCall, UserCall
from stoker.api.routing import Route
from stoker.api.thread_limits import ThreadLimits
from stoker.model.errors import StateError, StokerError
from stoker.service.app import request_id
from stoker.service.credentials import Caller
from stoker.service.errors import ApiError
from stoker.service.guests import TOKEN_PREFIX, GuestKey, Guests

if TYPE_CHECKING:
    from stoker.api.users import Users

log = logging.getLogger(__name__)

_GUEST_BYTES = 2**20
_CFN_PATH = re.compile(r"/v1/?$|/v1/(signal|waitcondition)/")
_FORWARDED = {
    "Proto": re.compile("https?"),
    "Host": re.compile(r"[\w.:\[\]-]+", re.ASCII),
    "Prefix": re.compile(r"(/[\w.~-]+)+", re.ASCII),
}


@dataclass(slots=True)
class AccessRecord:
    """One request, for the log and the metrics. The query is left out: it may hold a secret."""

    method: str
    path: str
    route: str = "unknown"
    status: int = 0
    seconds: float = 0.0
    who: dict[str, str] = field(default_factory=dict)


class Gateway:
    def __init__(self, guests: Guests, users: "Users | None" = None) -> None:
        """With no `users`, it answers guests alone."""
        self.public_pages: dict[str, Callable[[ApiRequest], ApiResponse]] = {}
        """The pages that need no authentication, by path."""
        self.on_access: list[Callable[[AccessRecord], None]] = []
        self._guests = guests
        self._users = users
        self._threads = ThreadLimits()
        self._bodies = BodyLimits()

    def close(self) -> None:
        self._threads.close()

    async def handle(self, raw: web.Request) -> web.Response:
        started, id = time.monotonic(), f"req-{uuid.uuid4()}"
        request_id.set(id)
        target = _percent_encoded(raw.rel_url.raw_path_qs)
        access = AccessRecord(raw.method, unquote(target.partition("?")[0]))
        request = ApiRequest(
            method="GET" if raw.method == "HEAD" else raw.method,
            origin=_origin(raw),
            target=target,
            headers=raw.headers,
        )
        try:
            reply = await self._respond(raw, request, access)
        except Exception as error:
            as_reply = (
                error_responses.cfn_reply
                if _CFN_PATH.match(access.path)
                else error_responses.native_reply
            )
            reply = as_reply(_to_api_error(error))
        access.status, access.seconds = reply.status, time.monotonic() - started
        for listener in self.on_access:
            listener(access)
        headers = {"Content-Type": reply.content_type, "X-Openstack-Request-Id": id}
        if reply.status == 401 and self._users:
            headers["WWW-Authenticate"] = 'Keystone realm="stoker"'
        return web.Response(
            status=reply.status, body=reply.body, headers=headers | {**reply.headers}
        )

    async def _respond(
        self, raw: web.Request, request: ApiRequest, access: AccessRecord
    ) -> ApiResponse:
        if request.method == "GET" and (page := self.public_pages.get(access.path)):
            access.route = access.path
            async with self._threads.slot("public pages"):
                return await self._threads.run(partial(page, request))
        who = await self._identify(raw, request, access)
        call: UserCall | GuestCall
        if isinstance(who, Caller):
            assert self._users
            access.who = {"project_id": who.project_id, "user_id": who.user_id}
            route, parts = self._users.routes.match(request.method, access.path)
            access.route, role = route.name, route.role_for(request.method)
            call = self._users.admit(request, who, role, parts.pop("project", None))
            group, max_bytes = who.project_id, self._users.app.settings.max_body_bytes
        else:
            access.who = {"project_id": who.project_id, "guest_key": who.id}
            route, parts = _guest_route(request.method, access.path, who)
            access.route, call = route.name, GuestCall(request, self._guests, who)
            group, max_bytes = f"guests of {who.project_id}", _GUEST_BYTES
        # The body comes first, so that a stalled upload does not hold one of the group's slots.
        async with self._bodies.read(raw, group, max_bytes) as body, self._threads.slot(group):
            request.body = request.body or body
            return await self._threads.run(partial(_run_route, route, call, parts))

    async def _identify(
        self, raw: web.Request, request: ApiRequest, access: AccessRecord
    ) -> Caller | GuestKey:
        who: Caller | GuestKey | None = None
        if (token := request.headers.get("X-Auth-Token", "")).startswith(TOKEN_PREFIX):
            who = await self._look_up(partial(self._guests.by_token, token))
        elif token and self._users:
            who = await self._users.by_token(token)
        elif _CFN_PATH.match(access.path):
            return await self._identify_by_signature(raw, request)
        if who is None:
            raise ApiError("HTTPUnauthorized", "The request you have made requires authentication.")
        return who

    async def _identify_by_signature(
        self, raw: web.Request, request: ApiRequest
    ) -> Caller | GuestKey:
        """A signature may cover the body, so the body is read first."""
        request.body = await read_body(raw, _GUEST_BYTES)

        def guest() -> GuestKey | None:
            if not (request.form.get("Signature") or "Authorization" in request.headers):
                raise ApiError(
                    "HTTPUnauthorized", "The request has neither a token nor a signature."
                )
            return self._guests.by_signature(
                request.method, request.target, request.headers, request.form.last, request.body
            )

        who: Caller | GuestKey | None = await self._look_up(guest)
        if who is None and self._users:
            who = await self._users.by_signature(request)
        if who is None:
            raise ApiError(
                "SignatureDoesNotMatch", "The signature is wrong, or its key has expired."
            )
        return who

    async def _look_up(self, find: Callable[[], GuestKey | None]) -> GuestKey | None:
        async with self._threads.slot("unauthenticated"):
            return await self._threads.run(find)


def _guest_route(method: str, path: str, key: GuestKey) -> tuple[Route, dict[str, str]]:
    try:
        route, parts = guests.routes.match(method, path)
    except ApiError:
        route, parts = None, {}
    if route is None or parts.pop("project", key.project_id) != key.project_id:
        raise ApiError("Forbidden", "These credentials are not for this resource.")
    return route, parts


def _run_route(route: Route, call: UserCall | GuestCall, parts: Mapping[str, str]) -> ApiResponse:
    result = route.handler(call, **parts)
    return result if isinstance(result, ApiResponse) else ApiResponse.json(result)


def _to_api_error(error: Exception) -> ApiError:
    if not isinstance(error, StokerError):
        log.error("a bug in a route", exc_info=error)
        return ApiError(
            "InternalError", f"Stoker met a bug. Its log has it under {request_id.get()}."
        )
    if isinstance(error, StateError):
        log.error("%s", error.message)
    return error_responses.as_api_error(error)


def _percent_encoded(target: str) -> str:
    """Percent-encode the bytes that the client should have encoded."""
    raw = target.encode(errors="surrogateescape")
    return re.sub(rb"[^!-~]", lambda byte: b"%%%02X" % byte[0][0], raw).decode()


def _origin(raw: web.Request) -> str:
    """A proxy's headers affect only the links in this response, so a forged one is harmless."""

    def forwarded(name: str, *otherwise: str) -> str:
        given = raw.headers.get(f"X-Forwarded-{name}", "").partition(",")[0].strip().rstrip("/")
        return next((each for each in (given, *otherwise) if _FORWARDED[name].fullmatch(each)), "")

    host = forwarded("Host", raw.headers.get("Host", ""), "localhost")
    return f"{forwarded('Proto', raw.scheme, 'http')}://{host}{forwarded('Prefix')}"
