import pytest

from stoker.cloud import connect
from stoker.model.errors import Refused


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
def test_a_read_only_connection_sends_no_write(world, method):
    async def attempt():
        async with await connect(world.sandbox.credentials(), transport=world.sandbox) as cloud:
            with cloud.read_only() as view:
                assert (await view.request("network", "GET", "/networks")).json["networks"]
                with pytest.raises(Refused, match="only reads"):
                    await view.request("network", method, "/networks", json={"network": {}})

    world.run(attempt())
    assert {sent.method for sent in world.sandbox.requests if sent.service == "network"} == {"GET"}
