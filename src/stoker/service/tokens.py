"""Validates tokens and signatures with Keystone. Runs on the listener's loop, and never blocks."""

import asyncio
import json
import re
from collections.abc import Mapping
from typing import Any

from stoker.cloud import Connection, Transport
from stoker.cloud.redirects import MOST_REDIRECTS, redirect_target
from stoker.model.clock import now
from stoker.model.cloud import LONGEST_TOKEN
from stoker.model.errors import CloudError, NotReady
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller

_TOKEN = re.compile(rf"[!-~]{{1,{LONGEST_TOKEN}}}")
_MAX_CACHED = 2000
_TIMEOUT_SECONDS = 15


class Tokens:
    def __init__(self, app: ServiceApp, transport: Transport) -> None:
        self._app = app
        self._transport = transport
        self._cache: dict[str, tuple[float, Caller]] = {}
        self._service: Connection | None = None

    async def validate(self, token: str) -> Caller | None:
        """None if Keystone refuses the token. A token can validate itself, so no role is needed."""
        until, caller = self._cache.get(token, (0, None))
        if until > now():
            return caller
        self._cache.pop(token, None)
        if not _TOKEN.fullmatch(token):
            return None
        headers = {"x-auth-token": token, "x-subject-token": token}
        if caller := await self._ask("GET", "/auth/tokens", headers, None, token):
            if len(self._cache) >= _MAX_CACHED:
                del self._cache[next(iter(self._cache))]
            until = min(now() + self._app.settings.token_cache_seconds, caller.expires_at)
            self._cache[token] = until, caller
        return caller

    async def by_signature(self, credentials: Mapping[str, Any]) -> Caller | None:
        """For a request that is signed with a user's EC2 credentials, which Keystone holds."""
        self._service = self._service or await self._app.as_service(self._transport)
        headers = {"x-auth-token": await self._service.token(), "content-type": "application/json"}
        body = json.dumps({"credentials": credentials}).encode()
        return await self._ask("POST", "/ec2tokens", headers, body)

    async def _ask(
        self, method: str, path: str, headers: dict[str, str], body: bytes | None, token: str = ""
    ) -> Caller | None:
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
                return None
            return Caller(
                token or reply_headers["x-subject-token"],
                json.loads(content)["token"],
                member_roles=frozenset(map(str.lower, self._app.settings.member_roles)),
                reader_roles=frozenset(map(str.lower, self._app.settings.reader_roles)),
            )
        except (CloudError, OSError, ValueError, KeyError, TypeError) as error:
            raise NotReady(
                "Keystone could not be asked about these credentials.",
                hint="Try again shortly.",
                service="identity",
            ) from error
