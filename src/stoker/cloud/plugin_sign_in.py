"""Runs a keystoneauth plugin, either to build Keystone's request or to do the whole sign-in."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NoReturn
from urllib.parse import urljoin

from stoker.cloud.plugins import load_plugin
from stoker.cloud.redirects import is_same_server
from stoker.cloud.settings import CloudSettings
from stoker.cloud.shown_urls import shown_url, without_password
from stoker.cloud.token import Token
from stoker.cloud.transport import REPLY_TIMEOUT
from stoker.model.cloud import Json
from stoker.model.errors import AuthenticationFailed, NotReady

_CHECK_SETTINGS = "Check `auth_type` and `auth` in clouds.yaml, or the OS_* variables."
_CREDENTIAL_HEADERS = ("authorization", "cookie", "x-auth-token")


def token_request(settings: CloudSettings) -> Json:
    """The body of `POST /auth/tokens`, for a plugin that sends nothing else."""
    auth = settings.auth
    if settings.is_plain:
        user = {"name": auth["username"], "domain": {"name": auth["user_domain_name"]}}
        project = {"name": auth["project_name"], "domain": {"name": auth["project_domain_name"]}}
        password = {"user": user | {"password": auth["password"]}}
        identity = {"methods": ["password"], "password": password}
        return {"auth": {"identity": identity, "scope": {"project": project}}}
    with _readable_errors(settings):
        try:
            _plugin(settings).get_auth_ref(_CapturingSession())
        except _CapturedRequest as request:
            return request.body
    raise AssertionError(f"{settings.auth_type} sent no request")


def run_plugin(settings: CloudSettings) -> Token:
    """Sign in with keystoneauth's own, blocking HTTP client."""
    import requests
    from keystoneauth1.identity import BaseIdentityPlugin
    from keystoneauth1.session import Session

    tls = settings.tls
    certificate: Any = (tls.certificate, tls.key) if tls.key else tls.certificate
    with closing(requests.Session()) as http, _readable_errors(settings):
        plugin = _plugin(settings)
        if not isinstance(plugin, BaseIdentityPlugin):
            raise NotImplementedError
        http.hooks["response"].append(_refuse_other_servers)
        session = Session(
            session=http,
            verify=tls.verify and (tls.ca_bundle or True),
            cert=certificate,
            timeout=settings.timeout or REPLY_TIMEOUT,
        )
        plugin.get_access(session)
        state = json.loads(plugin.get_auth_state() or "")
    return Token.parse(state["auth_token"], state["body"])


def _plugin(settings: CloudSettings) -> Any:
    return load_plugin(settings.auth_type, settings.auth, settings.entry)


class _CapturedRequest(Exception):
    def __init__(self, body: Json) -> None:
        self.body = body


class _CapturingSession:
    """Takes the place of keystoneauth's session, and stops the plugin at its first request."""

    def post(self, _url: str, json: Json, **_: object) -> NoReturn:
        raise _CapturedRequest(json)


def _refuse_other_servers(response: Any, **_: object) -> None:
    """keystoneauth would repeat the request, with its credentials, wherever a redirect points."""
    request, location = response.request, response.headers.get("location")
    has_credentials = request.body or any(name in request.headers for name in _CREDENTIAL_HEADERS)
    if not (location and 300 < response.status_code < 400):
        return
    # keystoneauth cannot follow a relative location.
    location = response.headers["location"] = urljoin(request.url, location)
    if has_credentials and not is_same_server(request.url, location):
        raise AuthenticationFailed(
            f"{shown_url(request.url)} redirects to another server: {shown_url(location)}",
            hint="Stoker sends no credentials there. If you trust it, put it in the settings.",
            service="identity",
        )


@contextmanager
def _readable_errors(settings: CloudSettings) -> Iterator[None]:
    from keystoneauth1 import exceptions

    prefix = f"Cannot sign in to cloud '{settings.name}' with {settings.auth_type}"
    try:
        yield
    except NotImplementedError as error:
        raise AuthenticationFailed(
            f"{prefix}: it gives no Keystone token.",
            hint="Stoker needs a token for a project. Choose another `auth_type`.",
            service="identity",
        ) from error
    except (exceptions.ClientException, OSError, EOFError, ImportError) as error:
        # An error about a malformed value, such as a header, quotes that value.
        if isinstance(error, ValueError) or isinstance(error.__context__, ValueError):
            message = f"{prefix}: a setting or a reply is malformed."
            raise AuthenticationFailed(message, hint=_CHECK_SETTINGS, service="identity") from None
        passing = isinstance(error, exceptions.ConnectionError | exceptions.HttpServerError)
        failure = NotReady if passing else AuthenticationFailed
        message = f"{prefix}: {without_password(str(error)) or type(error).__name__}"
        raise failure(message, hint=_CHECK_SETTINGS, service="identity") from error
    except (KeyError, TypeError, ValueError) as error:
        # Plugins check neither their options nor the identity provider's replies.
        cause = repr(error) if isinstance(error, KeyError) else type(error).__name__
        raise AuthenticationFailed(
            f"{prefix}: a setting or a reply is not what it expects ({cause}).",
            hint=_CHECK_SETTINGS,
            service="identity",
        ) from error
