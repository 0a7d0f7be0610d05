"""With no listener, guests reach the lab's real Swift, or Ceph's gateway, with real curl."""

import asyncio
import json
import shlex

import pytest

from tests.support.guests import Agent, Guests
from tests.support.object_stores import on_each_object_store
from tests.support.signalling import KINDS, body, signalled, target
from tests.support.world import attr, hot, ref, resource

pytestmark = [pytest.mark.lab, on_each_object_store]


async def shell(command):
    process = await asyncio.create_subprocess_shell(f"{command} -sS --fail", stdout=-1)
    output, _ = await process.communicate()
    return process.returncode, output


class CurlGuests(Guests):
    async def send(self, method, url, body=b"", headers=None):
        data = ["-H", "Content-Type:", "--data-binary", body.decode()] if body else []
        # A busy Swift answers 503, and a real agent then polls again.
        retries = ["--retry", "4"] if method == "GET" else []
        status, output = await shell(shlex.join(["curl", "-X", method, *data, *retries, url]))
        return 400 if status else 200, output


@pytest.mark.parametrize(
    ("handle", "condition"),
    [("WaitConditionHandle", "WaitCondition"), ("SwiftSignalHandle", "SwiftSignal")],
)
def test_curl_cli_completes_a_condition(lab_world, handle, condition):
    resources = {"handle": resource(f"OS::Heat::{handle}")}
    curl = lab_world.up(hot(resources, {"curl": attr("handle", "curl_cli")}))["curl"]
    assert "//127.0.0.1" in curl
    resources["wait"] = resource(
        f"OS::Heat::{condition}", handle=ref("handle"), count=3, timeout=30
    )
    template = hot(resources, {"data": attr("wait", "data")})

    async def play():
        for id in ("disk", "disk", "app"):
            body = shlex.quote(json.dumps({"id": id, "data": "a&b"}))
            assert (await shell(f"{curl} --data-binary {body}"))[0] == 0
        await asyncio.sleep(1)
        assert (await shell(curl))[0] == 0

    assert Guests(lab_world, None).during(lab_world.up_coroutine(template), play).ok
    data = json.loads(lab_world.stacks.outputs(lab_world.name)["data"])
    assert data == {"disk": "a&b", "app": "a&b", "3": None}
    lab_world.down()
    assert lab_world.run(shell(curl))[0] != 0


def test_an_agent_is_deployed_to_and_undeployed(lab_world):
    guests = CurlGuests(lab_world, None)
    resources = {"sérver 1": resource("OS::Heat::DeployedServer")}
    outputs = lab_world.up(hot(resources, {"settings": attr("sérver 1", "os_collect_config")}))
    agent = Agent(guests, outputs["settings"], lambda *_: {"deploy_stdout": "grüß"})
    resources["step"] = resource(
        "OS::Heat::SoftwareDeployment", server=ref("sérver 1"), actions=["CREATE", "DELETE"]
    )
    template = hot(resources, {"out": attr("step", "deploy_stdout")})
    assert guests.during(lab_world.up_coroutine(template, timeout=30), agent).ok
    assert lab_world.stacks.outputs(lab_world.name) == {"out": "grüß"}

    down = lab_world.stacks.down(lab_world.name, timeout=30)
    assert guests.during(down, agent).ok
    assert agent.actions == ["CREATE", "DELETE"]
    assert lab_world.run(guests.send("GET", agent.settings["request"]["metadata_url"]))[0] == 400


@pytest.mark.parametrize("kind", ["curl_cli", "swift_curl_cli"])
def test_no_overlapping_run_of_curl_cli_is_lost(lab_world, kind):
    handle = {"handle": resource(KINDS[kind][0])}
    curl = lab_world.up(hot(handle, {"curl": target(kind)}))["curl"]

    async def together():
        bodies = (shlex.quote(json.dumps(body(kind, n))) for n in range(12))
        return await asyncio.gather(*(shell(f"{curl} --data-binary {each}") for each in bodies))

    assert {status for status, _ in lab_world.run(together())} == {0}
    assert len(json.loads(lab_world.up(signalled(kind, 12))["data"])) == 12
    lab_world.down()


def test_no_overlapping_put_to_a_handles_url_is_lost(lab_world):
    """Each guest sends what cfn-signal does, to the URL in its deployment."""
    guests = CurlGuests(lab_world, None)
    machine = {"machine": resource("OS::Heat::DeployedServer")}
    settings = lab_world.up(hot(machine, {"it": attr("machine", "os_collect_config")}))["it"]
    steps = resource(
        "OS::Heat::SoftwareDeploymentGroup",
        servers=dict.fromkeys("abcdef", ref("machine")),
        input_values={"url": ref("handle")},
        signal_transport="NO_SIGNAL",
    )

    async def play():
        while len(configs := (await guests.poll(settings))["deployments"]) < 6:
            await asyncio.sleep(0.5)
        await asyncio.gather(
            *(
                guests.send("PUT", each["inputs"][0]["value"], json.dumps(body("aws", n)).encode())
                for n, each in enumerate(configs)
            )
        )

    template = signalled("aws", 6, steps=steps, **machine)
    assert guests.during(lab_world.up_coroutine(template), play).ok
    assert len(json.loads(lab_world.stacks.outputs(lab_world.name)["data"])) == 6
    lab_world.down()
