"""Third-party clients can use the sandbox on a port."""

import asyncio

import aiohttp
import openstack
import pytest

from stoker.sandbox import Fault, Sandbox
from stoker.sandbox.server import serve


@pytest.mark.filterwarnings("ignore:::openstack")
@pytest.mark.parametrize(
    ("interface", "host"), [("public", "127.0.0.1"), ("internal", "localhost")]
)
def test_the_sdk_works_against_the_served_catalog(interface, host):
    sandbox = Sandbox()

    def use_sdk():
        options = {"interface": interface, "load_yaml_config": False, "load_envvars": False}
        with openstack.connect(**sandbox.credentials(), **options) as cloud:
            cloud.network.create_network(name="made by the SDK")
            return cloud.network.get_endpoint(), {n.name for n in cloud.network.networks(limit=1)}

    async def main():
        async with serve(sandbox):
            return await asyncio.to_thread(use_sdk)

    endpoint, names = asyncio.run(main())
    assert endpoint.startswith(f"http://{host}:")
    assert names == {"public", "private", "made by the SDK"}


def test_a_lost_reply_is_a_dropped_connection_and_a_taken_port_an_error():
    sandbox = Sandbox()

    async def main():
        async with serve(sandbox) as url, aiohttp.ClientSession() as session:
            sandbox.faults.inject(Fault.LOST_REPLY)
            with pytest.raises(aiohttp.ClientConnectionError):
                await session.post(f"{url}/identity/v3/auth/tokens", json={})
            with pytest.raises(OSError, match="in use"):
                async with serve(Sandbox(), port=int(url.rpartition(":")[2])):
                    pass

    asyncio.run(main())
