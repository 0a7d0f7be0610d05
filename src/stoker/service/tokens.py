"""Validates tokens and signatures with Keystone. Runs on the listener's loop, and never blocks."""

import asyncio
import json
import logging
import re
from collections.abc import Mapping
from typing import Any

from stoker.cloud import Connection, Transport
from stoker.cloud.redirects import MOST_REDIRECTS, redirect_target
from stoker.model.clock import now
from stoker.model.cloud import LONGEST_TOKEN, Json
from stoker.model.errors import CloudError, Forbidden, Gone, Invalid, NotReady
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller
from stoker.service.errors import ApiError

log = logging.getLogger(__name__)

_TOKEN = re.compile(rf"[!-~]{{1,{LONGEST_TOKEN}}}")
_MAX_CACHED = 2000
_TIMEOUT_SECONDS = 15
_NEEDS_SERVICE_ROLE = (
    "A token from a trust, such as that of an alarm's `trust+` action, could not be validated. "
    "The operator has to give the role `service` to Stoker's service account."
)


class Tokens:
    def __init__(self, app: ServiceApp, transport: Transport) -> None:
        self._app = app
        self._transport = transport
        self._cache: dict[str, tuple[float, Caller]] = {}
        self._service: Connection | None = None

    async def validate(self, token: str) -> Caller | None:
        """None if Keystone refuses the token."""
        until, caller = self._cache.get(token, (0, None))
        if until > now():
            return caller
        self._cache.pop(token, None)
        if not _TOKEN.fullmatch(token):
            return None
        if caller := await self._describe(token):
            self._drop_old_entries()
            until = min(now() + self._app.settings.token_cache_seconds, caller.expires_at)
            self._cache[token] = until, caller
        return caller

    async def by_signature(self, credentials: Mapping[str, Any]) -> Caller | None:
        """For a request that is signed with a user's EC2 credentials, which Keystone holds."""
        service = await self._service_account()
        headers = {"x-auth-token": await service.token(), "content-type": "application/json"}
        body = json.dumps({"credentials": credentials}).encode()
        _, caller = await self._ask("POST", "/ec2tokens", headers, body)
        return caller

    def _drop_old_entries(self) -> None:
        """Most tokens are never sent again, and each entry holds a whole catalog."""
        while self._cache:
            oldest = next(iter(self._cache))
            until, _ = self._cache[oldest]
            if until > now() and len(self._cache) < _MAX_CACHED:
                return
            del self._cache[oldest]

    async def _describe(self, token: str) -> Caller | None:
        """A token validates itself with no role, unless it is from a trust with impersonation."""
        headers = {"x-auth-token": token, "x-subject-token": token}
        status, caller = await self._ask("GET", "/auth/tokens", headers, None, token)
        return await self._describe_as_service(token) if status == 403 else caller

    async def _describe_as_service(self, token: str) -> Caller | None:
        service, headers = await self._service_account(), {"x-subject-token": token}
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                reply = await service.request("identity", "GET", "/auth/tokens", headers=headers)
        except (Gone, Invalid):
            return None
        except Forbidden as error:
            log.warning(_NEEDS_SERVICE_ROLE)
            raise ApiError("Forbidden", _NEEDS_SERVICE_ROLE) from error
        except (CloudError, TimeoutError) as error:
            raise _not_ready() from error
        return self._caller(token, reply.json)

    async def _service_account(self) -> Connection:
        self._service = self._service or await self._app.as_service(self._transport)
        return self._service

    async def _ask(
        self, method: str, path: str, headers: dict[str, str], body: bytes | None, token: str = ""
    ) -> tuple[int, Caller | None]:
        """Keystone's status, and the caller unless it refuses."""
        url = self._app.identity_url + path
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                for _ in range(MOST_REDIRECTS + 1):
                    status, reply_headers, content = await self._transport.send(
                        method, url, headers, body
                    )
                    if not (target := redirect_target(url, path, status, reply_headers)):
                        break
                    url = target
            if status in (400, 401, 403, 404):
                return status, None
            token = token or reply_headers["x-subject-token"]
            return status, self._caller(token, json.loads(content))
        except (CloudError, OSError, ValueError, KeyError, TypeError) as error:
            raise _not_ready() from error

    def _caller(self, token: str, reply: Json) -> Caller:
        settings = self._app.settings
        return Caller(
            token,
            reply["token"],
            member_roles=frozenset(map(str.lower, settings.member_roles)),
            reader_roles=frozenset(map(str.lower, settings.reader_roles)),
            admin_roles=frozenset(map(str.lower, settings.admin_roles)),
            delegated_roles=frozenset(map(str.lower, settings.delegated_roles)),
        )


def _not_ready() -> NotReady:
    return NotReady(
        "Keystone could not be asked about these credentials.",
        hint="Try again shortly.",
        service="identity",
    )
