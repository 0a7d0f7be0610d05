"""No trust outlives its use, whichever request to Keystone goes wrong."""

import asyncio
import threading
import time

import pytest

from stoker.api import server
from stoker.sandbox import Fault, Sandbox
from stoker.service import trusts
from stoker.service.orphan_trusts import delete_orphan_trusts
from tests.api.job_control import jobs_held, trustors
from tests.api.service import send
from tests.api.templates import SCALING, simple


@pytest.fixture(autouse=True)
def frequent_passes(monkeypatch):
    monkeypatch.setattr(server, "_ORPHAN_SECONDS", 0.05)


def fail(service, fault, method, **how):
    service.sandbox.faults.inject(fault, method=method, path="/OS-TRUST/trusts", **how)


def overtake_once(monkeypatch, request):
    """Sends `request` when the next job with the stack's own trust has passed its first checks."""
    locked_queue = trusts.locked_queue

    def overtaken(app, stack):
        monkeypatch.setattr(trusts, "locked_queue", locked_queue)
        request()
        return locked_queue(app, stack)

    monkeypatch.setattr(trusts, "locked_queue", overtaken)


@pytest.mark.parametrize("fault", [Fault.LOST_REPLY, Fault.ERROR_AFTER])
def test_a_trust_whose_reply_is_lost_is_found_and_used(service, api, fault):
    fail(service, fault, "POST", status=503)
    stack = api.create(simple())
    assert trustors(service) == [api.user_id]
    api.delete(stack)
    assert trustors(service) == []


def test_a_trust_that_is_created_late_is_deleted(service):
    skipped = 0
    service.sandbox = Sandbox(seed=1, clock=lambda: time.time() + skipped)
    api = service.start().client()
    fail(service, Fault.LATE, "POST", seconds=600)
    api.create(simple())
    skipped = 600
    assert trustors(service) == [api.user_id]
    deletes = [each for each in service.sandbox.requests if each.method == "DELETE"]
    assert len(deletes) == 1


def test_the_trust_of_a_request_that_failed_is_deleted(service, api):
    fail(service, Fault.LOST_REPLY, "POST")
    fail(service, Fault.ERROR_BEFORE, "GET", status=403)
    assert api("POST", "/stacks", {"stack_name": "demo", "template": simple()}).status >= 400
    assert trustors(service) == []


def test_a_trust_not_deleted_with_its_stack_is_deleted_later(service, api):
    stack = api.create(simple())
    fail(service, Fault.ERROR_BEFORE, "DELETE", status=403, times=2)
    api.delete(stack)
    assert trustors(service) == []


def test_the_failed_deletion_of_a_replaced_trust_is_retried(service, api):
    stack, other = api.create(simple()), service.user_with("member")
    fail(service, Fault.ERROR_BEFORE, "DELETE", status=403)
    other.update(stack, simple("two"))
    assert trustors(service) == [other.user_id]


def test_the_service_deletes_a_trust_that_down_cannot_delete(service, api):
    service.user_with("member").create(simple())
    service.stop()
    assert service.use_stacks(lambda stacks: stacks.down("demo")).ok
    assert len(service.objects("trust")) == 1
    assert trustors(service.start()) == []


def test_the_trust_of_a_slow_request_is_left_alone(service, api, monkeypatch):
    app, lock = service.app, service.app.store.lock
    waiting, go_on = threading.Event(), threading.Event()

    def slow_lock(project_id, region, name):
        if name == "demo":
            waiting.set()
            go_on.wait()
        return lock(project_id, region, name)

    monkeypatch.setattr(app.store, "lock", slow_lock)
    (request := threading.Thread(target=api.create, args=[simple()])).start()
    waiting.wait()
    asyncio.run(delete_orphan_trusts(app))
    go_on.set()
    request.join()
    assert trustors(service) == [api.user_id]


def test_a_slow_deletion_of_a_trust_does_not_keep_the_stacks_name_locked(service, api):
    stack = api.create(simple())
    fail(service, Fault.REFUSED, "DELETE", times=float("inf"))
    api.delete(stack)
    api.create(simple())
    assert len(service.objects("trust")) == 2
    service.sandbox.faults.stop()
    assert trustors(service) == [api.user_id]


def test_a_slow_deletion_of_a_replaced_trust_does_not_hold_up_the_next_update(service, api):
    stack, other = api.create(simple()), service.user_with("member")
    fail(service, Fault.REFUSED, "DELETE", times=float("inf"))
    other.update(stack, simple("two"))
    other.update(stack, simple("three"))
    assert len(service.objects("trust")) == 2
    service.sandbox.faults.stop()
    assert trustors(service) == [other.user_id]


def test_a_request_does_not_take_a_trust_that_is_dropped_meanwhile(service, api, monkeypatch):
    stack, other = api.create(simple()), service.user_with("member")
    is_still_valid = trusts._is_still_valid

    async def overtaken(cloud, caller, trust):
        is_valid = await is_still_valid(cloud, caller, trust)
        if caller.user_id == api.user_id:
            other.update(stack, simple("two"))
            assert trustors(service) == [other.user_id]
        return is_valid

    monkeypatch.setattr(trusts, "_is_still_valid", overtaken)
    api.update(stack, simple("three"))
    assert trustors(service) == [api.user_id]


def test_an_admins_request_does_not_take_a_trust_that_is_dropped_meanwhile(
    service, api, monkeypatch
):
    stack, other = api.create(simple()), service.user_with("member")

    def update():
        other.update(stack, simple("two"))
        assert trustors(service) == [other.user_id]

    overtake_once(monkeypatch, update)
    service.client("lab-admin").delete(stack)
    assert trustors(service) == []


def test_a_signal_does_not_follow_an_update_that_overtakes_it(service, api, monkeypatch):
    stack, other = api.create(SCALING), service.user_with("member")
    webhook = api.outputs(stack)["grow"]
    with jobs_held(service, monkeypatch):
        overtake_once(monkeypatch, lambda: other("PATCH", stack, {}, 202))
        assert send("POST", webhook).status == 200
    api.settles(stack, "UPDATE_COMPLETE")
    assert trustors(service) == [other.user_id]
    assert api.outputs(stack)["size"] == 1


def test_two_signals_at_once_resize_a_group_once(service, api, monkeypatch):
    stack = api.create(SCALING)
    webhook = api.outputs(stack)["grow"]

    def signal():
        assert send("POST", webhook).status == 200

    with jobs_held(service, monkeypatch):
        overtake_once(monkeypatch, signal)
        signal()
    assert trustors(service) == [api.user_id]
    assert api.outputs(stack)["size"] == 2


def test_a_job_deletes_its_dropped_trusts_without_a_later_pass(service, monkeypatch):
    monkeypatch.setattr(server, "_ORPHAN_SECONDS", 3600)
    api, other = service.start().client(), service.user_with("member")
    stack = api.create(simple())
    other.update(stack, simple("two"))
    assert trustors(service) == [other.user_id]
    api.delete(stack)
    assert trustors(service) == []
