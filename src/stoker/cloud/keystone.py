"""Gets tokens from Keystone v3, in one of two ways.

Passwords, tokens and application credentials go through Stoker's own `Transport`, so that they work
against the sandbox and get the usual retries. keystoneauth sends its own blocking requests and is
slow to import, so it handles only the other methods, such as OpenID Connect.
"""

import asyncio
import json
from typing import Any

from stoker.cloud.channel import Channel, ServiceRequest
from stoker.cloud.services import service_of
from stoker.cloud.settings import CloudSettings
from stoker.cloud.token import Token
from stoker.cloud.transport import Transport
from stoker.model.cloud import Json
from stoker.model.errors import (
    AuthenticationFailed,
    Forbidden,
    Gone,
    Invalid,
    NotReady,
    StokerError,
)

_KEYSTONE = service_of("identity")
_FIRST_SIGN_IN_TIMEOUT = 10.0
_DIRECT_METHODS = {
    "password": "Check the user name, password, project and their domains",
    "applicationcredential": "Check the application credential's ID, secret and expiry",
    "token": "The token may have expired. Put a new one",
}
"""The methods that need no keystoneauth, each with the hint for a failed sign-in."""


class Authenticator:
    def __init__(self, settings: CloudSettings, transport: Transport, ready_timeout: float) -> None:
        self._settings = settings
        self._auth = settings.auth
        self._transport = transport
        self._ready_timeout = ready_timeout
        self._plugin: Any = None
        self._url = _KEYSTONE.root(self._auth_url())

    async def sign_in(self) -> Token:
        """Sign in with a short timeout, because no answer at first usually means a wrong URL."""
        if self._settings.method not in _DIRECT_METHODS:
            return await self.renew()
        ready_timeout = min(_FIRST_SIGN_IN_TIMEOUT, self._ready_timeout)
        hint = "Check `auth_url` in clouds.yaml, or OS_AUTH_URL, and your network or proxy."
        try:
            async with asyncio.timeout(_FIRST_SIGN_IN_TIMEOUT + 1):
                return await self._with_transport(ready_timeout)
        except TimeoutError:
            raise NotReady(
                f"Keystone at {self._url} did not answer within {_FIRST_SIGN_IN_TIMEOUT:g} s",
                hint=hint,
                service="identity",
            ) from None
        except NotReady as error:
            error.hint = hint
            raise

    async def renew(self) -> Token:
        if self._settings.method in _DIRECT_METHODS:
            return await self._with_transport(self._ready_timeout)
        return await asyncio.to_thread(self._with_keystoneauth)

    async def _with_transport(self, ready_timeout: float) -> Token:
        given = self._required("token") if self._settings.method == "token" else None
        url = f"{self._url}/auth/tokens"
        if given and not self._scope():
            # With no project to rescope to, the token is used as it is.
            headers = {"x-auth-token": given, "x-subject-token": given}
            request = ServiceRequest("GET", "/auth/tokens", (url,), headers)
        else:
            body = json.dumps({"auth": self._request()}).encode()
            headers = {"content-type": "application/json"}
            request = ServiceRequest("POST", "/auth/tokens", (url,), headers, body, writes=False)
        try:
            reply = await Channel(_KEYSTONE, self._url, self._transport, None, ready_timeout).send(
                request
            )
        except (AuthenticationFailed, Forbidden, Gone, Invalid) as error:
            check = (
                f"{_DIRECT_METHODS[self._settings.method]} in clouds.yaml or the OS_* variables."
            )
            raise AuthenticationFailed(
                f"Cannot sign in to cloud '{self._settings.name}'. {error.message}",
                hint=check if (error.status or 0) >= 400 else error.hint,
                service="identity",
                status=error.status,
                request_id=error.request_id,
            ) from error
        value = reply.headers.get("x-subject-token")
        if not (value and isinstance(reply.json, dict)):
            raise AuthenticationFailed(
                f"{self._url} answered, but not with a token.",
                hint="`auth_url` must be Keystone's address, not the dashboard's.",
                service="identity",
            )
        return Token.parse(value, reply.json)

    def _request(self) -> Json:
        method = self._settings.method
        if method == "applicationcredential":
            credential: Json = {"secret": self._required("application_credential_secret")}
            if name := self._auth.get("application_credential_name"):
                credential |= {"name": str(name), "user": self._user()}
            if "application_credential_id" in self._auth or not name:
                credential["id"] = self._required("application_credential_id")
            # The credential includes its project, and Keystone refuses a separate scope.
            return {"identity": _identity("application_credential", credential)}
        if method == "token":
            identity = _identity("token", {"id": self._required("token")})
        else:
            user = {**self._user(), "password": self._required("password")}
            identity = _identity("password", {"user": user})
        scope = self._scope()
        return {"identity": identity, "scope": scope} if scope else {"identity": identity}

    def _user(self) -> Json:
        if "user_id" in self._auth:
            return {"id": self._required("user_id")}
        return {"name": self._required("username"), "domain": self._domain("user")}

    def _scope(self) -> Json | None:
        if "trust_id" in self._auth:
            return {"OS-TRUST:trust": {"id": self._required("trust_id")}}
        if "project_id" in self._auth:
            return {"project": {"id": self._required("project_id")}}
        if "project_name" in self._auth:
            name = self._required("project_name")
            return {"project": {"name": name, "domain": self._domain("project")}}
        return None

    def _domain(self, owner: str) -> Json:
        for prefix in (f"{owner}_domain", "default_domain", "domain"):
            for key in ("id", "name"):
                if f"{prefix}_{key}" in self._auth:
                    return {key: self._required(f"{prefix}_{key}")}
        return {"id": self._auth.get("default_domain", "default")}

    def _required(self, key: str) -> str:
        if key not in self._auth:
            raise AuthenticationFailed(
                f"The settings of cloud '{self._settings.name}' have no {key}.",
                hint=f"Set `{key}` under `auth` in clouds.yaml, or OS_{key.upper()}.",
                service="identity",
            )
        return str(self._auth[key])

    def _auth_url(self) -> str:
        url = self._required("auth_url").strip()
        if not url.lower().startswith(("http://", "https://")):
            raise StokerError(
                f"The auth_url of cloud '{self._settings.name}' is not a web address: {url}",
                hint="It looks like https://keystone.example.com:5000/v3.",
            )
        return url

    def _with_keystoneauth(self) -> Token:
        from keystoneauth1 import exceptions, session

        settings, tls = self._settings, self._settings.tls
        certificate: Any = (tls.certificate, tls.key) if tls.key else tls.certificate
        http = session.Session(
            verify=tls.verify and (tls.ca_bundle or True),
            cert=certificate,
            timeout=settings.timeout or _FIRST_SIGN_IN_TIMEOUT,
        )
        try:
            if self._plugin is None:
                self._plugin = _load_plugin(settings)
            self._plugin.invalidate()
            self._plugin.get_token(http)
            state = json.loads(self._plugin.get_auth_state())
        except (exceptions.ClientException, NotImplementedError, OSError) as error:
            failure = (
                NotReady if isinstance(error, exceptions.ConnectionError) else AuthenticationFailed
            )
            raise failure(
                f"Cannot sign in to cloud '{settings.name}' with {settings.entry['auth_type']}: "
                f"{str(error) or 'it does not give Keystone tokens'}",
                hint="Check `auth_type` and `auth` in clouds.yaml, or the OS_* variables.",
                service="identity",
            ) from error
        finally:
            http.session.close()
        return Token.parse(state["auth_token"], state["body"])


def _load_plugin(settings: CloudSettings) -> Any:
    from keystoneauth1 import loading

    given = {**settings.entry, **settings.auth}
    factors = given.get("auth_methods") or []
    if isinstance(factors, str):
        factors = given["auth_methods"] = factors.split(",")
    name = settings.entry["auth_type"]
    known = {opt.dest for plugin in (name, *factors) for opt in loading.get_plugin_options(plugin)}
    options = {key: given[key] for key in known if given.get(key) is not None}
    return loading.get_plugin_loader(name).load_from_options(**options)


def _identity(method: str, credentials: Json) -> Json:
    return {"methods": [method], method: credentials}
