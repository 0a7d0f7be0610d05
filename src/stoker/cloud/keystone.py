"""Gets tokens from Keystone v3, and checks tokens that were issued earlier.

keystoneauth builds every sign-in. One that is a single request to Keystone is sent through Stoker's
`Transport`, so that it works in the sandbox and gets the usual retries. keystoneauth sends the
others, such as OpenID Connect, itself.
"""

import asyncio
import json
from contextlib import suppress

from stoker.cloud.channel import Channel, ServiceRequest
from stoker.cloud.error_body import AUTH_RECEIPT
from stoker.cloud.plugin_sign_in import run_plugin, token_request
from stoker.cloud.plugins import SCOPE_OPTIONS
from stoker.cloud.prompts import MissingSetting, waiting_for_user
from stoker.cloud.redirects import is_same_server
from stoker.cloud.services import service_of
from stoker.cloud.settings import CloudSettings
from stoker.cloud.shown_urls import shown_url
from stoker.cloud.token import Token
from stoker.cloud.transport import REPLY_TIMEOUT, Transport
from stoker.model.cloud import Reply
from stoker.model.errors import (
    AuthenticationFailed,
    CloudError,
    Forbidden,
    Gone,
    Invalid,
    NotReady,
    StokerError,
)

_KEYSTONE = service_of("identity")
_TOKENS = "/auth/tokens"
_SINGLE_REQUEST_METHODS = {
    "password": "Check the user name, password, project and their domains",
    "applicationcredential": "Check the application credential's ID, secret and expiry",
    "token": "The token may have expired. Put a new one",
    "totp": "Try a new passcode, and check the user name and project",
    "multifactor": "Try a new passcode, and check the user name, password and project",
}
"""Each with the hint for a failed sign-in."""
_MORE_FACTORS = (
    "Set `auth_type: v3multifactor`, and list the user's methods in `auth_methods`. An application "
    "credential works only if the user's `multi_factor_auth_rules` allow it."
)
_BROWSER_METHODS = ("oidcdeviceauthz", "websso")


def needs_a_person(settings: CloudSettings) -> bool:
    """Whether the plugin itself waits for the user, at a prompt or in a browser."""
    return settings.method in _BROWSER_METHODS or "idp_otp_key" in settings.auth


class Keystone:
    def __init__(self, settings: CloudSettings, transport: Transport) -> None:
        self._cloud = settings.name
        self._transport = transport
        self._reply_timeout = settings.timeout or REPLY_TIMEOUT
        self._auth_url = _auth_url(settings)
        self.url = _KEYSTONE.root(self._auth_url)

    async def issue(self, settings: CloudSettings, ready_timeout: float) -> Token:
        """Sign in with settings that have all their credentials."""
        if needs_a_person(settings):
            with waiting_for_user():  # In a thread, the wait would outlast Ctrl-C.
                return run_plugin(settings)
        if settings.method not in _SINGLE_REQUEST_METHODS or settings.entry.get("service_provider"):
            return await asyncio.to_thread(run_plugin, settings)
        has_scope = any(key.startswith(SCOPE_OPTIONS) for key in settings.auth)
        try:
            if settings.method == "token" and not has_scope:
                return await self.validate(settings.auth["token"], ready_timeout)
            return await self._post(json.dumps(token_request(settings)).encode(), ready_timeout)
        except (AuthenticationFailed, Forbidden, Gone, Invalid) as error:
            if error.status is None:
                raise
            check = _SINGLE_REQUEST_METHODS[settings.method]
            hint = f"{check} in clouds.yaml or the OS_* variables."
            if error.error_type == AUTH_RECEIPT:
                hint = _MORE_FACTORS
            raise AuthenticationFailed(
                f"Cannot sign in to cloud '{self._cloud}'. {error.message}",
                hint=hint if error.status >= 400 else error.hint,
                service="identity",
                status=error.status,
                error_type=error.error_type,
                request_id=error.request_id,
            ) from error

    async def validate(self, token: str, ready_timeout: float) -> Token:
        """Read a token's catalog and remaining lifetime. A token may validate itself."""
        headers = {"x-auth-token": token, "x-subject-token": token}
        request = ServiceRequest("GET", _TOKENS, (self.url + _TOKENS,), headers)
        reply = await self._send(request, ready_timeout)
        return self._token_in(reply).as_of(reply.headers.get("date"))

    async def _post(self, body: bytes, ready_timeout: float) -> Token:
        headers = {"content-type": "application/json"}
        request = ServiceRequest("POST", _TOKENS, (self.url + _TOKENS,), headers, body)
        try:
            return self._token_in(await self._send(request, ready_timeout))
        except (NotReady, Invalid) as error:
            if error.status not in (404, 405) or not await self._discover():
                raise
        request = ServiceRequest("POST", _TOKENS, (self.url + _TOKENS,), headers, body)
        return self._token_in(await self._send(request, ready_timeout))

    async def _discover(self) -> bool:
        """Look for version 3 at another path, in the version document. True if the URL changed."""
        with suppress(CloudError, KeyError, TypeError):
            document = (await self._send(ServiceRequest("GET", "/", (self._auth_url,)), 0)).json
            versions = (
                [document["version"]] if "version" in document else document["versions"]["values"]
            )
            for link in (link for v in versions if v["id"][:2] == "v3" for link in v["links"]):
                url = _KEYSTONE.root(link["href"])
                if link["rel"] == "self" and url != self.url and is_same_server(self.url, url):
                    self.url = url
                    return True
        return False

    async def _send(self, request: ServiceRequest, ready_timeout: float) -> Reply:
        channel = Channel(_KEYSTONE, self.url, self._transport, None, ready_timeout)
        # Without this limit, a request that timed out would get a second, equally long attempt.
        limit = self._reply_timeout + ready_timeout + 1
        try:
            async with asyncio.timeout(limit):
                return await channel.send(request)
        except TimeoutError:
            message = f"Keystone at {shown_url(self.url)} did not answer within {limit:g} s"
            raise NotReady(message, service="identity") from None

    def _token_in(self, reply: Reply) -> Token:
        value = reply.headers.get("x-subject-token")
        if not (value and isinstance(reply.json, dict)):
            raise AuthenticationFailed(
                f"{shown_url(self.url)} answered, but not with a token.",
                hint="`auth_url` must be Keystone's address, not the dashboard's.",
                service="identity",
            )
        return Token.parse(value, reply.json)


def _auth_url(settings: CloudSettings) -> str:
    if settings.method in ("none", "admin_token", "http_basic"):
        raise StokerError(
            f"Cloud '{settings.name}' has the auth_type {settings.method}, which skips Keystone.",
            hint="Stoker needs a token for a project. Choose another `auth_type`.",
        )
    if "auth_url" not in settings.auth:
        raise MissingSetting(settings, "auth_url")
    url = str(settings.auth["auth_url"]).strip()
    if not url.lower().startswith(("http://", "https://")):
        raise StokerError(
            f"The auth_url of cloud '{settings.name}' is not a web address: {url}",
            hint="It looks like https://keystone.example.com:5000/v3.",
        )
    return url
