"""The plan's quota check is advice wherever the cloud's figure is missing or unsure."""

import json

import pytest

from stoker.model.errors import TemplateError
from tests.support.compute import network, server
from tests.support.world import hot, ref

TEMPLATE = hot(network() | {"server": server(networks=[{"subnet": ref("subnet")}])})


def limits(**absolute):
    return 200, {}, json.dumps({"limits": {"absolute": absolute}}).encode()


@pytest.fixture
def answer_limits(world, monkeypatch):
    def answer(reply):
        send = world.sandbox.send

        async def intercept(method, url, headers, body):
            return reply if url.endswith("/limits") else await send(method, url, headers, body)

        monkeypatch.setattr(world.sandbox, "send", intercept)

    return answer


@pytest.mark.parametrize(
    ("reply", "warning"),
    [
        (limits(maxTotalCores=0), "quota for cores is 0"),
        ((404, {}, b"<html>Not Found</html>"), "could not be read"),
        ((500, {}, b""), "could not be read"),
        ((200, {}, b"<html>Back soon</html>"), "could not be read"),
        ((403, {}, b""), None),
    ],
)
def test_an_unsure_quota_does_not_stop_a_stack(world, answer_limits, reply, warning):
    answer_limits(reply)
    began = world.now()
    messages = [diagnostic.message for diagnostic in world.plan(TEMPLATE).diagnostics]
    assert world.now() - began < 15
    assert [warning in message for message in messages] == ([True] if warning else [])
    world.up(TEMPLATE)


def test_a_used_up_quota_is_refused_unless_the_check_is_off(world, answer_limits, monkeypatch):
    answer_limits(limits(maxTotalCores=2, totalCoresUsed=2))
    with pytest.raises(TemplateError, match="STOKER_SKIP_QUOTA_CHECK"):
        world.plan(TEMPLATE)
    monkeypatch.setenv("STOKER_SKIP_QUOTA_CHECK", "1")
    world.up(TEMPLATE)
