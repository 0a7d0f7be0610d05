"""Keeps one valid token for all requests that use the same credentials."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from dataclasses import replace

from stoker.cloud.shared_task import SharedTask
from stoker.cloud.token import Token
from stoker.model.errors import AuthenticationFailed, CloudError

# A service passes the token on to others while it works, so it must not be about to expire.
_RENEWAL_MARGIN = 120.0
# Keystone may lock an account if every queued request retries an outdated password.
_RETRY_SIGN_IN_AFTER = 60.0


class TokenSession:
    """Without `sign_in`, the token belongs to a caller and cannot be renewed."""

    def __init__(self, token: Token, sign_in: Callable[[], Awaitable[Token]] | None) -> None:
        self.token = token
        self._sign_in = sign_in
        self._renewal = SharedTask(self._renew)
        self._renew_at = self._next_renewal()
        self._refusal: tuple[float, AuthenticationFailed] | None = None

    async def fresh(self) -> str:
        if self._sign_in and asyncio.get_running_loop().time() >= self._renew_at:
            try:
                await self._renewal.again()
            except CloudError:
                # The token still works. The next attempt comes when a service refuses it.
                self._renew_at = math.inf
        return self.token.value

    async def replace(self, refused: str) -> None:
        """Get a new token, unless another request has already replaced the refused one."""
        if refused == self.token.value:
            await self._renewal.again()

    def preceded_by(self, token: str) -> "TokenSession":
        """A session that sends another token of the same user until a service refuses it."""

        async def use_own_token() -> Token:
            await self.replace(session.token.value)
            await self.fresh()
            return self.token

        session = TokenSession(replace(self.token, value=token), use_own_token)
        session._renew_at = math.inf
        return session

    def close(self) -> None:
        self._renewal.cancel()

    async def _renew(self) -> None:
        if self._sign_in is None:
            raise AuthenticationFailed(
                "The token has expired or was revoked.",
                hint="Get a new token and repeat the request.",
                service="identity",
                status=401,
            )
        loop = asyncio.get_running_loop()
        if self._refusal and loop.time() < self._refusal[0] + _RETRY_SIGN_IN_AFTER:
            raise self._refusal[1]
        try:
            self.token = await self._sign_in()
        except AuthenticationFailed as error:
            self._refusal = loop.time(), error
            raise
        self._renew_at = self._next_renewal()

    def _next_renewal(self) -> float:
        if self._sign_in is None or self.token.lifetime < 2 * _RENEWAL_MARGIN:
            return math.inf
        return asyncio.get_running_loop().time() + self.token.lifetime - _RENEWAL_MARGIN
