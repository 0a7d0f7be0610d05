"""Decides where a connection's token comes from: the token cache, the settings or a prompt."""

from contextlib import suppress
from dataclasses import replace

from stoker.cloud.error_body import AUTH_RECEIPT
from stoker.cloud.keystone import Keystone, needs_a_person
from stoker.cloud.prompts import MissingSetting, with_all_credentials
from stoker.cloud.settings import CloudSettings
from stoker.cloud.token import Token
from stoker.cloud.token_cache import TokenCache
from stoker.cloud.transport import READY_TIMEOUT, Transport
from stoker.model.errors import AuthenticationFailed, Forbidden, Gone, Invalid, NotReady

# A refusal at the first contact usually means a wrong URL, so it has a shorter default.
_FIRST_READY_TIMEOUT = 10.0
# A run cannot ask for a passcode, so it should not start on a token that is about to expire.
_LEAST_CACHED_LIFETIME = 900.0
_ONE_TIME_OPTIONS = {"passcode", "code"}
_UNCACHED_METHODS = ("password", "applicationcredential", "token")


class Authenticator:
    def __init__(self, settings: CloudSettings, transport: Transport, ready_timeout: float) -> None:
        self._settings = settings
        self._keystone = Keystone(settings, transport)
        self._ready_timeout = ready_timeout
        may_cache = settings.interactive and settings.cache_tokens is not False
        # This Keystone could not check a token that a service provider's Keystone issued.
        is_local = not settings.entry.get("service_provider")
        self._cache = TokenCache(settings) if may_cache and is_local else None
        self._last_value: str | None = None

    async def sign_in(self) -> Token:
        ready_timeout = self._ready_timeout
        if ready_timeout == READY_TIMEOUT:
            ready_timeout = _FIRST_READY_TIMEOUT
        try:
            token = await self._cached_or_new(ready_timeout)
        except NotReady as error:
            error.hint = (
                "Check `auth_url` in clouds.yaml, or OS_AUTH_URL, and your network or proxy."
            )
            raise
        self._last_value = token.value
        return token

    async def renew(self) -> Token:
        """Never prompts, and never sends a one-time code again, which could lock the account."""
        entry = {**self._settings.entry, "passcode": None}
        settings = self._settings = replace(self._settings, entry=entry, interactive=False)
        used_once = needs_a_person(settings) or not _ONE_TIME_OPTIONS.isdisjoint(settings.auth)
        # Another command may have signed in since.
        token = await self._cached(self._ready_timeout)
        if token is None and not used_once:
            with suppress(MissingSetting):
                token = await self._new(self._ready_timeout)
        if token is None:
            raise AuthenticationFailed(
                f"The token for cloud '{settings.name}' has expired or was revoked, and a "
                "new one needs you to sign in again.",
                hint="Run the command again. For long runs, use an application credential.",
                service="identity",
                status=401,
            )
        self._last_value = token.value
        return token

    async def _cached_or_new(self, ready_timeout: float) -> Token:
        cached = await self._cached(ready_timeout)
        if cached is None:
            return await self._new(ready_timeout)
        if cached.lifetime > min(_LEAST_CACHED_LIFETIME, cached.age):
            return cached
        try:
            return await self._new(ready_timeout)
        except AuthenticationFailed:
            return cached

    async def _cached(self, ready_timeout: float) -> Token | None:
        """The cached token, if it is not the one in use and Keystone still accepts it."""
        if not self._cache or not (value := self._cache.read()) or value == self._last_value:
            return None
        try:
            return await self._keystone.validate(value, ready_timeout)
        except (AuthenticationFailed, Forbidden, Gone, Invalid):
            self._cache.clear()
            return None

    async def _new(self, ready_timeout: float) -> Token:
        self._settings = settings = with_all_credentials(self._settings)
        try:
            token = await self._keystone.issue(settings, ready_timeout)
        except AuthenticationFailed as error:
            wants_passcode = error.error_type == AUTH_RECEIPT and "totp" in error.message
            if not (wants_passcode and settings.method == "password"):
                raise
            self._settings = _with_second_factor(settings)
            return await self._new(ready_timeout)
        if self._cache and (settings.cache_tokens or settings.method not in _UNCACHED_METHODS):
            self._cache.write(token.value)
        return token


def _with_second_factor(settings: CloudSettings) -> CloudSettings:
    auth = {**settings.auth, "auth_methods": ["v3password", "v3totp"]}
    if passcode := settings.entry.get("passcode"):
        auth["passcode"] = passcode
    return replace(settings, entry={**settings.entry, "auth_type": "v3multifactor", "auth": auth})
