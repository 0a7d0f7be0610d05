"""A password in a URL stays out of error messages."""

import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from stoker.cloud import connect
from stoker.model.errors import StokerError


@pytest.mark.parametrize("holder", ["auth_url", "proxy"])
def test_a_password_in_a_url_is_not_shown(holder, monkeypatch):
    async def unavailable(_request):
        return web.Response(status=503)

    async def main():
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", unavailable)
        async with Server(app) as server:
            address = f"127.0.0.1:{server.port}"
            url = f"http://bob:HUNTER2@{address}/v3"
            monkeypatch.setenv("no_proxy", "127.0.0.1" if holder == "auth_url" else "")
            if holder == "proxy":
                monkeypatch.setenv("http_proxy", f"http://bob:HUNTER2#@{address}")
                url = f"http://{address}/v3"
            auth = {"auth_url": url, "username": "u", "password": "p", "project_id": "p"}
            await connect({"auth": auth}, ready_timeout=0)

    with pytest.raises(StokerError) as caught:
        asyncio.run(main())
    assert "127.0.0.1" in caught.value.message and "HUNTER2" not in caught.value.message
