"""Wait conditions and their handles, at a listener and through Swift."""

import asyncio
import json
import re

import pytest

from stoker.cloud import connect
from stoker.guests import receive
from stoker.stacks import Stacks, TemplateError
from tests.support.guests import LISTENER, Guests
from tests.support.world import World, attr, hot, ref, resource

HANDLE = {"handle": resource("OS::Heat::WaitConditionHandle")}
CURL = {"curl": attr("handle", "curl_cli")}


def waiting(handle=HANDLE, kind="OS::Heat::WaitCondition", **properties):
    wait = resource(kind, **{"handle": ref("handle"), "timeout": 60, **properties})
    return hot({**handle, "wait": wait}, {**CURL, "data": attr("wait", "data")})


def sending(guests, curl, *bodies, after=5):
    async def play():
        await asyncio.sleep(after)
        for body in bodies:
            assert await guests.curl(curl, body) < 300

    return play


def test_a_repeated_id_counts_once_and_nothing_is_left(world, guests):
    curl = world.up(hot(HANDLE, CURL))["curl"]
    disk, app = {"id": "disk", "data": "formatted"}, {"id": "app", "data": "listening"}

    async def play():
        await sending(guests, curl, disk, disk)()
        await asyncio.sleep(20)
        assert world.states()["wait"] == "CREATE_IN_PROGRESS"
        await guests.curl(curl, app)

    assert guests.during(world.up_coroutine(waiting(count=2)), play).ok
    data = json.loads(world.stacks.outputs("demo")["data"])
    assert data == {"disk": "formatted", "app": "listening"}
    assert world.changes(waiting(count=2)) == {}
    world.down()
    assert guests.documents() == []
    assert world.sandbox.inventory() == {}
    assert world.sandbox.requests.refused_writes == []
    assert world.run(guests.curl(curl)) >= 400


def test_empty_signals_that_came_first_are_counted(world, guests):
    curl = world.up(hot(HANDLE, CURL))["curl"]
    world.run(sending(guests, curl, None, None)())
    assert json.loads(world.up(waiting(count=2))["data"]) == {"1": None, "2": None}


def test_curl_cli_has_heats_shape(world, listener):
    curl = world.up(hot(HANDLE, CURL))["curl"]
    stack = world.stacks.show("demo")
    assert re.fullmatch(
        r"curl -i -X POST -H 'X-Auth-Token: \w+' -H 'Content-Type: application/json' "
        rf"-H 'Accept: application/json' {LISTENER}/v1/{stack.project_id}/stacks/demo/{stack.id}"
        r"/resources/handle/signal",
        curl,
    )


def test_a_secret_is_good_for_one_handle(world, guests):
    other = {"other": resource("OS::Heat::WaitConditionHandle")}
    urls = {name: attr(name, "endpoint") for name in ("handle", "other")}
    outputs = world.up(hot(HANDLE | other, CURL | urls))
    own, others = (outputs[name].partition("?")[0] for name in urls)
    assert world.run(guests.curl(outputs["curl"].replace(own, others))) in (401, 403)


def test_a_failure_fails_it_and_the_next_up_waits_again(world, guests):
    curl = world.up(hot(HANDLE, CURL))["curl"]
    failing = sending(guests, curl, {"status": "FAILURE", "reason": "no disk"})
    assert guests.during(world.up_coroutine(waiting()), failing).failures[0].message == "no disk"
    assert guests.during(world.up_coroutine(waiting()), sending(guests, curl, {}, after=50)).ok


def test_a_timeout_says_what_was_given_and_what_came(world, guests):
    curl = world.up(hot(HANDLE, CURL))["curl"]

    async def play():
        await guests.curl(curl, {"reason": "halfway"})
        await guests.curl(curl, {"status": "DONE"})

    outcome = guests.during(world.up_coroutine(waiting(count=2)), play)
    [failure] = outcome.failures
    assert failure.message.startswith("1 of 2 received - halfway")
    assert re.search(r"http[^?']*", curl)[0] in failure.message
    assert not re.search("temp_url_sig|stoker_", failure.message)
    assert "status must be SUCCESS or FAILURE" in failure.hint
    assert 60 <= outcome.seconds < 65


def test_the_deadline_survives_a_restart(world, guests):
    assert not world.try_up(waiting(), timeout=40).ok
    outcome = world.try_up(waiting())
    assert outcome.failures[0].error == "TimedOut"
    assert 15 < outcome.seconds < 25


def test_a_larger_count_waits_for_more(world, guests):
    curl = world.up(hot(HANDLE, CURL))["curl"]
    assert guests.during(world.up_coroutine(waiting()), sending(guests, curl, {})).ok
    assert guests.during(world.up_coroutine(waiting(count=2)), sending(guests, curl, {})).ok
    assert len(json.loads(world.stacks.outputs("demo")["data"])) == 2


def test_a_replaced_condition_keeps_the_signals(world, guests):
    curl = world.up(hot(HANDLE, CURL))["curl"]
    world.run(sending(guests, curl, {"data": "x"})())
    world.up(waiting())
    world.up(waiting(timeout=61))
    assert json.loads(world.up(waiting(timeout=62))["data"]) == {"1": "x"}


@pytest.mark.parametrize("transport", ["CFN_SIGNAL", "TEMP_URL_SIGNAL", "HEAT_SIGNAL"])
def test_other_transports_give_a_url_that_needs_no_header(world, guests, transport):
    handle = {"handle": resource("OS::Heat::WaitConditionHandle", signal_transport=transport)}
    outputs = world.up(hot(handle, {**CURL, "signal": attr("handle", "signal")}))
    url = json.loads(outputs["signal"])["alarm_url"]
    assert outputs["curl"] is None
    world.run(guests.send("POST" if "/v1/signal/" in url else "PUT", url, b'{"data": 1}'))
    assert world.up(waiting(handle))["data"] == '{"1": 1}'


def test_no_signal_waits_for_nothing(world):
    handle = {"handle": resource("OS::Heat::WaitConditionHandle", signal_transport="NO_SIGNAL")}
    assert world.up(waiting(handle))["data"] == "{}"


def test_an_aws_handle_takes_what_cfn_signal_sends(world, guests):
    handle = {"handle": resource("AWS::CloudFormation::WaitConditionHandle")}
    url = world.up(hot(handle, {"url": ref("handle")}))["url"]
    world.run(guests.send("PUT", url, b'{"Status": "FAILURE"}'))
    signal = {"Status": "SUCCESS", "Reason": "done", "UniqueId": "host", "Data": "up"}
    world.run(guests.send("PUT", url, json.dumps(signal).encode()))
    wait = resource("AWS::CloudFormation::WaitCondition", Handle=ref("handle"), Timeout="60")
    template = hot({**handle, "wait": wait}, {"data": attr("wait", "Data")})
    assert url.partition("?")[2] not in str(world.plan(template))
    assert world.up(template)["data"] == '{"host": "up"}'


def test_an_update_handle_is_new_on_every_update(world, listener):
    template = hot(
        {"handle": resource("OS::Heat::UpdateWaitConditionHandle")}, {"url": ref("handle")}
    )
    first = world.up(template)["url"]
    assert world.changes(template) == {"handle": "replace"}
    assert world.up(template)["url"] != first


def test_a_swift_signal_uses_swift_even_beside_a_listener(world, listener):
    handle = {"handle": resource("OS::Heat::SwiftSignalHandle")}
    template = waiting(handle, "OS::Heat::SwiftSignal", count=2)
    curl = world.up(hot(handle, CURL))["curl"]
    assert re.fullmatch(r"curl -i -X PUT --data-binary '' '.*temp_url_sig.*'", curl)
    world.run(sending(listener, curl, "not a map")())
    assert "must be a JSON object" in world.try_up(template).failures[0].message
    world.run(sending(listener, curl, {"data": "a"}, {"data": "b", "own": 1})())
    assert world.up(template)["data"] == '{"1": "a", "2": "b"}'


def test_something_else_is_no_handle(world):
    outcome = world.try_up(waiting({"handle": resource("OS::Heat::None")}))
    assert "not a valid wait condition handle" in outcome.failures[0].message


def test_with_no_listener_and_no_swift_the_plan_refuses():
    world = World(without=["object-store"])
    with pytest.raises(TemplateError, match="no way to reach Stoker"):
        world.plan(waiting())
    Guests(world)
    assert world.plan(waiting()).diagnostics == []
    world.close()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::1]", "0.0.0.0"])
def test_the_plan_warns_of_loopback(world, host):
    Guests(world, f"http://{host}:8004")
    assert "loopback" in str(world.plan(waiting()).diagnostics[0])


def test_guests_get_the_public_url_while_stoker_uses_the_internal_one(world):
    account = world.sandbox.credentials() | {"interface": "internal"}
    cloud = world.run(connect(account, transport=world.sandbox))
    world.stacks = Stacks("sqlite://", cloud=cloud)
    internal, public = cloud.endpoint("object-store"), cloud.endpoint("object-store", "public")
    assert internal != public
    assert public in world.up(hot(HANDLE, CURL))["curl"]

    Guests(world, internal.partition("/v1")[0])
    assert "internal endpoint" in str(world.plan(hot(HANDLE), name="other").diagnostics[0])
    world.run(cloud.close())


def test_a_rehearsal_can_simulate_every_guest(world, guests):
    template = waiting(count=3)
    template["resources"] |= {
        "aws": resource("AWS::CloudFormation::WaitConditionHandle"),
        "aws_wait": resource(
            "AWS::CloudFormation::WaitCondition", Handle=ref("aws"), Timeout=9, Count=2
        ),
        "server": resource("OS::Heat::DeployedServer"),
        "config": resource("OS::Heat::SoftwareConfig", outputs=[{"name": "n", "type": "Number"}]),
        "step": resource(
            "OS::Heat::SoftwareDeployment", server=ref("server"), config=ref("config")
        ),
    }
    template["outputs"]["n"] = {"value": attr("step", "n")}

    async def play():
        while True:
            await asyncio.sleep(2)
            for each in receive.awaited(guests.document_store):
                receive.signal(guests.document_store, each.physical_id, each.success)

    assert guests.during(world.up_coroutine(template), play).ok
    assert world.stacks.outputs("demo")["n"] == 1
    assert receive.awaited(guests.document_store) == []


def test_a_restored_handle_has_the_signals_of_its_export(world, guests):
    world.up(hot(HANDLE))
    handle, state = world.ids()["handle"], world.stacks.state
    receive.signal(guests.document_store, handle, {"id": "before"})
    exported = state.export("demo")
    receive.signal(guests.document_store, handle, {"id": "after"})
    state.forget("demo")
    state.restore(exported)
    assert json.loads(world.up(waiting())["data"]) == {"before": None}


def test_the_plan_warns_of_a_handle_whose_listener_has_ended(world, listener):
    handle = {"handle": resource("OS::Heat::WaitConditionHandle")}
    world.up(hot(handle))
    listener.listen(None)
    wait = resource("OS::Heat::WaitCondition", handle=ref("handle"), timeout=60)
    [warning] = world.plan(hot(handle | {"wait": wait})).diagnostics
    assert "this run does not listen there" in warning.message


def test_the_plan_warns_of_an_access_key_with_no_listener(world):
    user, key = resource("AWS::IAM::User"), resource("AWS::IAM::AccessKey", UserName=ref("user"))
    [warning] = world.plan(hot({"user": user, "key": key})).diagnostics
    assert (warning.resource, warning.severity) == ("key", "warning")
