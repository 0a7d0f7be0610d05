"""What can happen to a running stack: cancels, newer requests, hooks, rollbacks and restarts."""

import asyncio
import json
import threading

import pytest

from stoker.sandbox import Fault
from stoker.service.runner import run_stored
from stoker.stacks import Stacks
from tests.api.service import eventually
from tests.api.templates import INNER, NESTED, NETWORK, server, simple, value, waiting
from tests.support.world import hot, ref, resource, source_of


class Idle:
    """A dispatcher that runs nothing, as if the process died right after its reply."""

    def __init__(self, app): ...
    def dispatch(self, stack_id): ...

    def remind(self, stack_id): ...
    def close(self): ...


def stack_states(api, stack):
    return [e["resource_status"] for e in api.events(stack) if e["resource_name"] == "demo"]


def stuck_in_update(api, **fields):
    stack = api.create(simple())
    api("PUT", stack, {"template": waiting(it=value("two")), **fields}, 202)
    api.reaches(stack, "wait", "CREATE_IN_PROGRESS")
    api.reaches(stack, "it", "UPDATE_COMPLETE")
    return stack


def test_cancelling_an_update_rolls_it_back(api):
    stack = stuck_in_update(api)
    api.act(stack, "cancel_update", "ROLLBACK_COMPLETE")
    assert (list(api.resources(stack)), api.outputs(stack)) == (["it"], {"said": "one"})
    assert api.get(f"{stack}/template") == simple()
    refusal = api("POST", f"{stack}/actions", {"cancel_update": None}, 400)
    assert "Cancelling update when stack is ROLLBACK_COMPLETE" in refusal.message


def test_cancelling_without_rollback_wins_over_the_stacks_own_setting(api):
    stack = stuck_in_update(api, disable_rollback=False)
    shown = api.act(stack, "cancel_without_rollback", "UPDATE_FAILED")
    assert shown["stack_status_reason"] == "Stack UPDATE cancelled"
    assert api.attributes(stack, "it")["output"] == "two"


def test_the_command_line_can_cancel_what_the_service_runs(service, api):
    stack = stuck_in_update(api)
    Stacks(service.state).cancel("demo", rollback=True)
    api.settles(stack, "ROLLBACK_COMPLETE")


def test_a_failed_create_is_rolled_back_on_request(service, api):
    template = hot({**NETWORK, "bad": value(depends_on="subnet", fail=True)})
    stack = api.begin(template, disable_rollback=False)
    api.settles(stack, "ROLLBACK_COMPLETE")
    assert (service.objects("network"), api.resources(stack)) == ([], {})


def test_a_newer_update_supersedes_a_running_one_without_a_failure(api):
    stack = stuck_in_update(api, disable_rollback=False)
    assert api("POST", f"{stack}/actions", {"suspend": None}).error == (409, "ActionInProgress")
    api.update(stack, simple("three"))
    assert (list(api.resources(stack)), api.outputs(stack)) == (["it"], {"said": "three"})
    assert stack_states(api, stack)[2:] == [*["UPDATE_IN_PROGRESS"] * 2, "UPDATE_COMPLETE"]


def test_a_delete_supersedes_a_create_and_nothing_supersedes_it(service, api):
    hooks = {"resource_registry": {"resources": {"net": {"hooks": "pre-delete"}}}}
    stack = api.begin(waiting(**NETWORK), environment=hooks)
    api.reaches(stack, "subnet", "CREATE_COMPLETE")
    api("DELETE", stack, status=204)
    assert api.show(stack)["stack_status"] == "DELETE_IN_PROGRESS"
    assert api("PUT", stack, {"template": simple()}).error == (400, "NotSupported")
    eventually(lambda: "paused" in api.resources(stack)["net"]["resource_status_reason"])
    api("POST", f"{stack}/resources/net/signal", {"unset_hook": "pre-delete"}, 200)
    api.settles(stack, "DELETE_COMPLETE")
    eventually(lambda: not service.sandbox.inventory())


def test_of_many_updates_at_once_the_last_wins(api):
    stack = api.begin(simple("0"))
    for number in range(1, 9):
        api("PUT", stack, {"template": simple(str(number))}, 202)
    api.settles(stack, "UPDATE_COMPLETE")
    assert api.outputs(stack) == {"said": "8"}


def test_only_one_of_several_creates_of_a_name_is_accepted(service, api):
    statuses, body = [], {"stack_name": "demo", "template": simple()}
    threads = [
        threading.Thread(target=lambda: statuses.append(api("POST", "/stacks", body).status))
        for _ in range(5)
    ]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert sorted(statuses) == [201, 409, 409, 409, 409]
    assert len(service.objects("trust")) == 1


def test_a_restart_continues_a_running_operation(service, api):
    stack = api.begin(waiting(**NETWORK))
    api.reaches(stack, "subnet", "CREATE_COMPLETE")
    api.reaches(stack, "handle", "CREATE_COMPLETE")
    service.stop()
    service.revoke(api)
    api = service.start().client()
    assert api.show(stack)["stack_status"] == "CREATE_IN_PROGRESS"
    api("POST", f"{stack}/resources/handle/signal", status=200)
    api.settles(stack, "CREATE_COMPLETE")
    assert "CREATE_FAILED" not in stack_states(api, stack)
    assert len(service.objects("network")) == 1


def test_an_accepted_request_is_run_from_the_store_alone(service, api):
    service.start(dispatcher=Idle)
    stack = api.begin(simple())
    assert api.resources(stack)["it"]["resource_status"] == "INIT_COMPLETE"
    assert api.outputs(stack) == {"said": None}
    asyncio.run(run_stored(service.app, stack.rpartition("/")[2]))
    assert api.outputs(stack) == {"said": "one"}

    api("PUT", stack, {"template": simple("two"), "tags": "kept"}, 202)
    api("PATCH", stack, {}, 202)
    assert api.names("stack_status=UPDATE_IN_PROGRESS") == ["demo"]
    service.start()
    assert api.settles(stack, "UPDATE_COMPLETE")["tags"] == ["kept"]
    assert api.outputs(stack) == {"said": "two"}


def test_a_restart_does_not_undo_what_the_command_line_did_meanwhile(service, api):
    async def up():
        async with Stacks(service.state, sandbox=service.sandbox) as stacks:
            await stacks.up("demo", source_of(simple("typed")))

    stack = api.create(simple())
    service.start(dispatcher=Idle)
    api("PUT", stack, {"template": simple("stale")}, 202)
    asyncio.run(up())
    service.start()
    eventually(lambda: not service.app.jobs.unfinished())
    assert api.outputs(stack) == {"said": "typed"}


def test_the_service_does_not_supersede_the_command_line(service, api):
    stack = api.create(simple())
    eventually(lambda: not service.app.store.runner(api.project_id, "RegionOne", "demo"))
    with service.app.store.lock(api.project_id, "RegionOne", "demo"):
        assert api("DELETE", stack).error == (409, "ActionInProgress")


def test_a_job_waits_for_a_keystone_that_is_down(service, api):
    service.start(dispatcher=Idle)
    stack = api.begin(simple())
    service.sandbox.faults.inject(Fault.ERROR_BEFORE, service="identity", method="POST", status=503)
    asyncio.run(run_stored(service.app, stack.rpartition("/")[2]))
    api.settles(stack, "CREATE_COMPLETE")


def test_a_job_whose_credentials_have_expired_fails_and_says_so(service, api):
    service.start(dispatcher=Idle)
    stack = api.begin(simple())
    trust = service.objects("trust")[0]["id"]
    service.sandbox.call("identity", "DELETE", f"/v3/OS-TRUST/trusts/{trust}")
    service.revoke(api)
    api = service.start().client()
    assert "no longer act" in api.settles(stack, "CREATE_FAILED")["stack_status_reason"]
    api.update(stack, simple())
    assert len(service.objects("trust")) == 1


def test_suspend_resume_and_check(service, api):
    stack = api.create(hot({"server": server()}))
    api.act(stack, "suspend", "SUSPEND_COMPLETE")
    assert api.attributes(stack, "server")["status"] == "SUSPENDED"
    assert "when it is suspended" in api("PUT", stack, {"template": simple()}, 400).message
    api.act(stack, "resume", "RESUME_COMPLETE")
    assert api.attributes(stack, "server")["status"] == "ACTIVE"
    api.act(stack, "check", "CHECK_COMPLETE")
    old = api.ids(stack)["server"]
    service.sandbox.call("compute", "DELETE", f"/v2.1/servers/{old}")
    eventually(lambda: not service.objects("server"))
    assert "missing" in api.act(stack, "check", "CHECK_FAILED")["stack_status_reason"]
    api.update(stack, hot({"server": server()}))
    assert api.ids(stack)["server"] != old


def test_an_update_with_converge_repairs_drift(service, api):
    template = hot({"net": resource("OS::Neutron::Net", name="ours")})
    stack = api.create(template)
    path = f"/v2.0/networks/{api.ids(stack)['net']}"
    service.sandbox.call("network", "PUT", path, {"network": {"name": "theirs"}})
    api.update(stack, template, converge=True)
    assert api.attributes(stack, "net")["name"] == "ours"


def test_a_hook_pauses_until_it_is_cleared(api):
    hooks = {"resource_registry": {"resources": {"it": {"hooks": "pre-create"}}}}
    stack = api.begin(simple(), environment=hooks)
    eventually(lambda: "paused" in api.resources(stack)["it"]["resource_status_reason"])
    signal = f"{stack}/resources/it/signal"
    for wrong in ("pre-update", "nonsense", ["pre-create"]):
        assert api("POST", signal, {"unset_hook": wrong}).error == (400, "InvalidBreakPointHook")
    api("POST", signal, {"unset_hook": "pre-create"}, 200)
    api.settles(stack, "CREATE_COMPLETE")
    assert api("POST", signal).error == (400, "ResourceActionNotSupported")


@pytest.mark.parametrize("unmarked", [False, True])
def test_an_unhealthy_member_is_replaced_by_the_next_update(api, unmarked):
    stack = api.create(NESTED, files={"inner.yaml": json.dumps(INNER)})
    group = api.nested(stack, "group")

    def leaves():
        return [api.ids(api.nested(group, name))["leaf"] for name in "01"]

    before = leaves()
    api("PATCH", f"{group}/resources/{api.ids(group)['1']}", {"mark_unhealthy": True}, 200)
    assert api.resources(group)["1"]["resource_status"] == "CHECK_FAILED"
    if unmarked:
        api("PATCH", f"{group}/resources/1", {"mark_unhealthy": False}, 200)
    api("PATCH", stack, {}, 202)
    api.settles(stack, "UPDATE_COMPLETE")
    assert [old == new for old, new in zip(before, leaves(), strict=True)] == [True, unmarked]


def test_a_replacement_that_loses_data_goes_ahead_as_in_heat(service, api):
    stack = api.create(hot({"server": server(user_data="one")}))
    old = api.ids(stack)["server"]
    api.update(stack, hot({"server": server(user_data="two")}))
    assert [each["id"] != old for each in service.objects("server")] == [True]


def test_a_restricted_change_is_accepted_and_then_fails(api):
    rules = {"resource_registry": {"resources": {"it": {"restricted_actions": "update"}}}}
    stack = api.create(simple())
    shown = api.update(stack, simple("two"), "UPDATE_FAILED", environment=rules)
    assert "update is restricted for resource." in shown["stack_status_reason"]
    assert api.outputs(stack) == {"said": "one"}


def test_a_volume_is_never_deleted_only_to_resolve_a_conflict(service):
    def template(name):
        disk = resource("OS::Cinder::Volume", size=1, volume_type=ref(name))
        return hot({name: resource("OS::Cinder::VolumeType", name="fast"), "disk": disk})

    admin = service.client("lab-admin")
    stack = admin.create(template("kind"))
    inventory = service.sandbox.inventory()
    reason = admin.update(stack, template("renamed"), "UPDATE_FAILED")["stack_status_reason"]
    assert reason.startswith("disk would be deleted and made again, losing its data")
    assert service.sandbox.inventory() == inventory
