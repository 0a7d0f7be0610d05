"""The reply to an update waits for the cloud only as far as it must."""

import asyncio
import threading
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from tests.api.templates import NETWORK, server
from tests.support.world import hot, resource


@contextmanager
def only_keystone_answers(sandbox):
    send, released = sandbox.send, threading.Event()

    async def held(method, url, *rest):
        while "/identity/" not in url and not released.is_set():
            await asyncio.sleep(0.01)
        return await send(method, url, *rest)

    with patch.object(sandbox, "send", held):
        try:
            yield
        finally:
            released.set()


def test_the_reply_does_not_wait_for_the_checks_of_deletions(service):
    api = service.start(update_check_seconds=3600).client()
    stack = api.create(hot({"server": server(), "disk": resource("OS::Cinder::Volume", size=1)}))
    with only_keystone_answers(service.sandbox):
        api("PATCH", stack, {"template": hot({})}, 202)
    api.settles(stack, "UPDATE_COMPLETE")
    assert service.objects("server") == []


def test_a_blocked_deletion_still_fails_the_update_before_any_change(service, api):
    stack = api.create(hot(NETWORK))
    port = {"port": {"network_id": api.ids(stack)["net"]}}
    port_id = service.sandbox.call("network", "POST", "/v2.0/ports", port)["port"]["id"]
    service.sandbox.requests.clear()
    assert port_id in api.update(stack, hot({}), "UPDATE_FAILED")["stack_status_reason"]
    assert service.sandbox.requests.writes == []


@pytest.mark.parametrize(("image", "result"), [("cirros", "COMPLETE"), ("absent", "FAILED")])
def test_an_update_whose_lookups_take_too_long_is_checked_by_its_job(service, image, result):
    api = service.start(update_check_seconds=0.05).client()
    stack = api.create(hot({}))
    wanted = hot({"net": resource("OS::Neutron::Net"), "server": server(image=image)})
    with only_keystone_answers(service.sandbox):
        api("PATCH", stack, {"template": wanted}, 202)
        service.sandbox.requests.clear()
    reason = api.settles(stack, f"UPDATE_{result}")["stack_status_reason"]
    if result == "FAILED":
        assert "absent" in reason
        assert service.sandbox.requests.writes == []
    else:
        assert [each["id"] for each in service.objects("server")] == [api.ids(stack)["server"]]


def test_a_name_that_the_cloud_does_not_know_is_refused_in_the_reply(service):
    api = service.start(update_check_seconds=3600).client()
    stack = api.create(hot({}))
    reply = api("PATCH", stack, {"template": hot({"server": server(image="absent")})}, 400)
    assert "absent" in reply.message
