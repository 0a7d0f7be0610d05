"""A request never acts on what it read before another request changed the stack."""

import threading

import pytest

from stoker.api.native import inputs
from stoker.engine.apply.converge import Convergence
from stoker.service import runner, trusts
from stoker.stacks import Stacks
from tests.api.job_control import jobs_held, trustors
from tests.api.service import eventually
from tests.api.templates import INNER, NESTED, simple, value
from tests.support.world import hot, resource, source_of

FILES = {"inner.yaml": INNER}


def with_volume(template):
    volume = resource("OS::Cinder::Volume", size=1)
    return template | {"resources": template["resources"] | {"volume": volume}}


@pytest.fixture
def overtake(service, api, monkeypatch):
    """Runs a colleague's update to its end each time that `api` is about to queue a job."""
    colleague, obtain = service.user_with("member"), trusts.obtain_credentials

    def overtake(stack, *templates):
        left = list(templates)

        def overtaken(app, cloud, caller, *args):
            if caller.user_id == api.user_id and left:
                colleague.update(stack, left.pop(0), files=FILES)
            return obtain(app, cloud, caller, *args)

        monkeypatch.setattr(trusts, "obtain_credentials", overtaken)
        return colleague

    return overtake


def test_a_patch_builds_on_an_update_that_overtakes_it(service, api, overtake):
    parameters = {"word": {"type": "string", "default": "one"}}
    template = hot({"it": value({"get_param": "word"})}, parameters=parameters)
    stack = api.create(template)
    overtake(stack, with_volume(template))
    api("PATCH", stack, {"parameters": {"word": "two"}}, 202)
    assert api.settles(stack, "UPDATE_COMPLETE")["parameters"]["word"] == "two"
    assert len(service.objects("volume")) == 1
    assert trustors(service) == [api.user_id]


def test_a_nested_update_builds_on_an_update_that_overtakes_it(service, api, overtake):
    stack = api.create(NESTED, files=FILES)
    member = api.nested(api.nested(stack, "group"), "0")
    overtake(stack, with_volume(NESTED))
    api("PATCH", member, {"parameters": {"word": "new"}}, 202)
    api.settles(stack, "UPDATE_COMPLETE")
    assert api.outputs(member) == {"word": "new"}
    assert len(service.objects("volume")) == 1


def test_a_patch_that_is_overtaken_every_time_is_refused(service, api, overtake):
    stack = api.create(simple())
    colleague = overtake(stack, *map(simple, "abcdef"))
    assert "Send it again" in api("PATCH", stack, {}, 409).message
    assert api.outputs(stack) == {"said": "c"}
    assert trustors(service) == [colleague.user_id]


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "snapshots", {}),
        ("DELETE", "abandon", None),
        ("POST", "actions", {"suspend": None}),
    ],
)
def test_a_request_for_an_idle_stack_is_refused_if_overtaken(api, overtake, method, path, body):
    stack = api.create(simple())
    overtake(stack, with_volume(simple()))
    api(method, f"{stack}/{path}", body, 409)
    api.settles(stack, "UPDATE_COMPLETE")
    assert api.get(f"{stack}/snapshots") == {"snapshots": []}


def test_a_patch_is_not_overtaken_by_the_job_that_it_builds_on(service, api, monkeypatch):
    stack, obtain, attempts = api.create(simple()), trusts.obtain_credentials, []

    def after_the_job(*args):
        attempts.append(args)
        release.set()
        eventually(lambda: not service.app.jobs.unfinished())
        return obtain(*args)

    with jobs_held(service, monkeypatch) as release:
        api("PUT", stack, {"template": simple("two")}, 202)
        monkeypatch.setattr(trusts, "obtain_credentials", after_the_job)
        api("PATCH", stack, {}, 202)
    api.settles(stack, "UPDATE_COMPLETE")
    assert (len(attempts), api.outputs(stack)) == (1, {"said": "two"})


@pytest.mark.parametrize("rolls_back_first", [False, True])
def test_a_patch_does_not_apply_an_update_that_is_cancelled_meanwhile(
    service, api, monkeypatch, rolls_back_first
):
    stack, obtain = api.create(with_volume(simple())), trusts.obtain_credentials
    volume = api.ids(stack)["volume"]

    def after_a_cancel(*args):
        monkeypatch.setattr(trusts, "obtain_credentials", obtain)
        act(api, stack, "cancel_update")
        if rolls_back_first:
            release.set()
            api.settles(stack, "ROLLBACK_COMPLETE")
        return obtain(*args)

    with jobs_held(service, monkeypatch) as release:
        api("PUT", stack, {"template": simple("two")}, 202)
        monkeypatch.setattr(trusts, "obtain_credentials", after_a_cancel)
        api("PATCH", stack, {}, 202 if rolls_back_first else 409)
    api.settles(stack, "UPDATE_COMPLETE" if rolls_back_first else "ROLLBACK_COMPLETE")
    assert (api.ids(stack)["volume"], api.outputs(stack)) == (volume, {"said": "one"})


def act(api, stack, action):
    api("POST", f"{stack}/actions", {action: None}, 200)


def test_a_patch_does_not_apply_an_update_that_is_cancelled_a_second_time(
    service, api, monkeypatch
):
    stack, obtain = api.create(with_volume(simple())), trusts.obtain_credentials

    def after_a_cancel(*args):
        act(api, stack, "cancel_update")
        return obtain(*args)

    with jobs_held(service, monkeypatch):
        api("PUT", stack, {"template": simple("two")}, 202)
        act(api, stack, "cancel_without_rollback")
        monkeypatch.setattr(trusts, "obtain_credentials", after_a_cancel)
        api("PATCH", stack, {}, 409)
    api.settles(stack, "ROLLBACK_COMPLETE")
    assert len(service.objects("volume")) == 1


@pytest.mark.parametrize("is_received", [False, True])
def test_a_patch_does_not_apply_an_update_that_the_command_line_cancels(
    service, api, monkeypatch, is_received
):
    stack, stopped, go_on = api.create(with_volume(simple())), threading.Event(), threading.Event()
    asks, run = runner.cancel_asks_for_rollback, Convergence.run

    async def run_and_commit(convergence, failure_log):
        await run(convergence, failure_log)
        await convergence.session.journal.flush()

    def after_a_pause(session):
        stopped.set()
        go_on.wait(100)
        return asks(session)

    service.wait_until_idle()
    monkeypatch.setattr(Convergence, "run", run_and_commit)
    monkeypatch.setattr(runner, "cancel_asks_for_rollback", after_a_pause)
    slow = hot({"pause": resource("OS::Heat::TestResource", action_wait_secs={"create": 600})})
    api("PUT", stack, {"template": slow}, 202)
    api.reaches(stack, "pause", "CREATE_IN_PROGRESS")
    Stacks(service.state).cancel("demo", rollback=True)
    assert not is_received or stopped.wait(100)
    status = api("PATCH", stack, {}).status
    go_on.set()
    assert status == 409
    service.wait_until_idle()
    assert api.show(stack)["stack_status"] == "ROLLBACK_COMPLETE"
    assert len(service.objects("volume")) == 1


def test_a_patch_does_not_apply_a_failed_update_that_is_about_to_be_rolled_back(service, api):
    stack, go_on = api.create(with_volume(simple())), threading.Event()
    service.wait_until_idle()
    service.app.on_outcome.append(lambda outcome: go_on.wait(100))
    api.update(stack, hot({"bad": value(fail=True)}), "UPDATE_FAILED", disable_rollback=False)
    status = api("PATCH", stack, {}).status
    go_on.set()
    assert status == 409
    service.wait_until_idle()
    assert api.show(stack)["stack_status"] == "ROLLBACK_COMPLETE"


def test_a_cancelled_template_is_neither_previewed_nor_shown(service, api, monkeypatch):
    stack = api.create(simple(), files={"note": "good"})
    with jobs_held(service, monkeypatch):
        api("PUT", stack, {"template": simple("two"), "files": {"note": "cancelled"}}, 202)
        act(api, stack, "cancel_update")
        api("PATCH", f"{stack}/preview", {}, 409)
        assert api.get(f"{stack}/files") == {"note": "good"}


@pytest.mark.parametrize("next_update", ["PUT", "command line"])
def test_a_patch_does_not_apply_a_cancelled_update_whose_rollback_was_refused(
    service, api, monkeypatch, next_update
):
    stack, failing = api.create(hot({})), with_volume(hot({"bad": value(fail=True)}))
    api.update(stack, failing, "UPDATE_FAILED")
    with jobs_held(service, monkeypatch):
        api("PUT", stack, {"template": simple("two")}, 202)
        act(api, stack, "cancel_update")
    service.wait_until_idle()
    assert "(PUT)" in api("PATCH", stack, {}, 400).message
    if next_update == "PUT":
        api("PUT", stack, {"template": failing, "disable_rollback": False}, 202)
        service.wait_until_idle()
        assert api.show(stack)["stack_status"] == "ROLLBACK_FAILED"
    else:
        assert not service.use_stacks(lambda stacks: stacks.up("demo", source_of(failing))).ok
    # An update that failed was not cancelled, so a PATCH may build on it.
    api("PATCH", stack, {}, 202)
    service.wait_until_idle()
    assert len(service.objects("volume")) == 1


def test_a_patch_is_refused_if_its_stack_is_suspended_while_its_body_is_read(api, monkeypatch):
    stack, options = api.create(simple()), inputs.options

    def after_a_suspend(call):
        api.act(stack, "suspend", "SUSPEND_COMPLETE")
        return options(call)

    monkeypatch.setattr(inputs, "options", after_a_suspend)
    assert "suspended" in api("PATCH", stack, {}, 400).message


def test_an_admins_patch_does_not_put_a_queued_template_on_anothers_trust(
    service, api, monkeypatch
):
    stack, colleague = api.create(simple()), service.user_with("member")
    with jobs_held(service, monkeypatch):
        colleague("PUT", stack, {"template": simple("two")}, 202)
        service.client("lab-admin")("PATCH", stack, {}, 409)
    api.settles(stack, "UPDATE_COMPLETE")
    assert trustors(service) == [colleague.user_id]
    service.client("lab-admin")("PATCH", stack, {}, 202)
