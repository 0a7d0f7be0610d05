"""Sign-ins that keystoneauth sends itself, against an identity provider on loopback."""

import asyncio
import sys
from contextlib import asynccontextmanager

import pytest
import yaml
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from stoker.cloud import connect
from stoker.model import errors
from tests.cloud.scripted import token_body

OIDC = {"identity_provider": "idp", "protocol": "openid", "client_id": "c", "project_name": "p"}
FEDERATED = "/v3/OS-FEDERATION/identity_providers/idp/protocols/openid/auth"
LONG_TOKEN = "t" * 100_000


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@asynccontextmanager
async def provider(redirects=None):
    """Plays both the identity provider and Keystone. Gives its URL and the requests it got."""
    seen = []

    async def answer(request):
        seen.append((request.path, dict(await request.post()), request.headers))
        if request.path in (redirects or {}):
            raise web.HTTPPermanentRedirect(redirects[request.path])
        if request.path == "/token":
            return web.json_response({"access_token": "from-idp"})
        if request.path == "/device":
            codes = {"device_code": "d", "user_code": "ABCD", "verification_uri": "https://idp"}
            return web.json_response(codes | {"expires_in": 60})
        body = token_body()
        body["token"] |= {"methods": ["openid"], "expires_at": "2999-01-01T00:00:00Z"}
        remote = f"{request.url.origin()}/remote/v3/OS-FEDERATION/auth"
        body["token"]["service_providers"] = [{"id": "sp", "auth_url": remote, "sp_url": remote}]
        issued = "remote" if request.path == "/remote/v3/auth/tokens" else "scoped"
        token = request.headers.get("x-subject-token", issued)
        return web.json_response(body, headers={"x-subject-token": token})

    app = web.Application(handler_args={"max_field_size": 2 * len(LONG_TOKEN)})
    app.router.add_route("*", "/{path:.*}", answer)
    async with Server(app) as server:
        yield str(server.make_url("")), seen


@pytest.fixture
def sign_in(tmp_path, monkeypatch):
    async def run(url, auth_type, **auth):
        auth = OIDC | {"auth_url": f"{url}/v3", "access_token_endpoint": f"{url}/token"} | auth
        path = tmp_path / "clouds.yaml"
        path.write_text(yaml.safe_dump({"clouds": {"it": {"auth_type": auth_type, "auth": auth}}}))
        monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(path))
        async with await connect("it") as cloud:
            return await cloud.token()

    return run


def test_the_password_is_asked_for_once(sign_in, monkeypatch):
    answers = ["typed"]
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("getpass.getpass", lambda _: answers.pop())
    monkeypatch.setenv("OS_CLIENT_SECRET", "{secret}")

    async def main():
        async with provider() as (url, seen):
            for _ in range(2):
                assert await sign_in(url, "v3oidcpassword", username="u") == "scoped"
            return seen

    [(_, form, headers)] = [request for request in asyncio.run(main()) if request[0] == "/token"]
    assert form["password"] == "typed"
    assert headers["authorization"] == "Basic Yzp7c2VjcmV0fQ=="


def test_each_access_token_has_its_own_cached_token(sign_in, monkeypatch):
    async def main():
        async with provider() as (url, seen):
            for access_token in ("one", "one", "two"):
                monkeypatch.setenv("OS_ACCESS_TOKEN", access_token)
                await sign_in(url, "v3oidcaccesstoken")
            return [headers["authorization"] for path, _, headers in seen if path == FEDERATED]

    assert asyncio.run(main()) == ["Bearer one", "Bearer two"]


def test_the_device_flow_shows_its_code(sign_in, caplog):
    async def main():
        async with provider() as (url, _):
            flow = sign_in(url, "v3oidcdeviceauthz", device_authorization_endpoint=f"{url}/device")
            # The flow blocks its event loop, so it cannot share one with the provider.
            return await asyncio.to_thread(asyncio.run, flow)

    assert asyncio.run(main()) == "scoped"
    assert "ABCD" in caplog.text


@pytest.mark.parametrize("path", ["/token", FEDERATED, "/v3/auth/tokens"])
def test_no_step_takes_credentials_to_another_server(sign_in, path):
    async def main():
        async with provider() as (other, received), provider({path: other + path}) as (url, _):
            with pytest.raises(errors.AuthenticationFailed, match="another server"):
                await sign_in(url, "v3oidcpassword", username="u", password="p", client_secret="s")
            return received

    assert asyncio.run(main()) == []


def test_a_redirect_on_the_same_server_is_followed(sign_in):
    async def main():
        async with provider({FEDERATED: f"/moved{FEDERATED}"}) as (url, _):
            return await sign_in(url, "v3oidcaccesstoken", access_token="a")

    assert asyncio.run(main()) == "scoped"


def test_a_service_provider_issues_the_token():
    async def main():
        async with provider() as (url, _):
            auth = {"auth_url": url, "username": "u", "password": "p", "project_id": "p1"}
            entry = {"auth": auth, "service_provider": "sp", "remote_project_id": "p2"}
            async with await connect(entry) as cloud:
                return await cloud.token()

    assert asyncio.run(main()) == "remote"


def test_a_long_token_is_received():
    async def main():
        async with provider() as (url, _):
            entry = {"auth": {"auth_url": url, "token": LONG_TOKEN}}
            async with await connect(entry) as cloud:
                return await cloud.token()

    assert asyncio.run(main()) == LONG_TOKEN


@pytest.mark.parametrize(
    ("auth_type", "auth"),
    [
        ("v3oidcaccesstoken", {"access_token": "HUNTER2\n"}),
        ("v3oidcclientcredentials", {"client_secret": "HUNTER2€"}),
    ],
)
def test_a_malformed_secret_is_not_quoted(sign_in, auth_type, auth):
    async def main():
        async with provider() as (url, _):
            await sign_in(url, auth_type, **auth)

    with pytest.raises(errors.AuthenticationFailed) as caught:
        asyncio.run(main())
    assert "HUNTER2" not in caught.value.message
