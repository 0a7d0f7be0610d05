"""Nova servers as guests: their user data must point back to Stoker."""

import asyncio
import base64
import email
import json
import re

import pytest

from stoker.stacks import TemplateError
from tests.support.guests import Agent
from tests.support.world import World, attr, hot, ref, resource


def server(**properties):
    basics = {"image": "cirros", "flavor": "m1.small", "networks": [{"network": "private"}]}
    return resource("OS::Nova::Server", **basics, **properties)


async def user_data(world):
    """The user data of the only server, once it exists."""
    while not (servers := world.sandbox.inventory().get("server")):
        await asyncio.sleep(1)
    return base64.b64decode(servers[0]["user_data"]).decode()


def test_a_server_reports_back_with_its_curl_cli(world, guests):
    script = {"template": "#!/bin/sh\nnotify", "params": {"notify": attr("handle", "curl_cli")}}
    resources = {
        "handle": resource("OS::Heat::WaitConditionHandle"),
        "wait": resource("OS::Heat::WaitCondition", handle=ref("handle"), timeout=60),
        "server": server(user_data_format="RAW", user_data={"str_replace": script}),
    }

    async def boot():
        await guests.curl(re.search("curl.*", await user_data(world))[0])

    assert guests.during(world.up_coroutine(hot(resources)), boot).ok
    assert world.changes(hot(resources)) == {}


def deploying(format):
    return hot(
        {
            "init": resource("OS::Heat::CloudConfig", cloud_config={"runcmd": ["ls"]}),
            "server": server(user_data_format=format, user_data=ref("init")),
            "step": resource(
                "OS::Heat::SoftwareDeployment", server=ref("server"), actions=["CREATE", "DELETE"]
            ),
        }
    )


def test_an_agent_starts_from_the_user_data(world, guests):
    agent = Agent(guests, None)

    async def boot():
        message = email.message_from_string(await user_data(world))
        parts = {each.get_filename(): each.get_payload() for each in message.get_payload()}
        assert parts[None].startswith("#cloud-config\nruncmd:")
        agent.settings = json.loads(parts["cfn-init-data"])["os-collect-config"]
        await asyncio.sleep(30)
        await agent()

    assert guests.during(world.up_coroutine(deploying("SOFTWARE_CONFIG")), boot).ok
    assert agent.settings["collectors"][::2] == ["ec2", "local"]
    assert guests.during(world.stacks.down("demo"), agent).ok
    assert agent.actions == ["CREATE", "DELETE"]
    assert guests.documents() == []
    assert "container" not in world.sandbox.inventory()


def test_a_deployment_to_a_server_with_no_agent_fails_at_once(world):
    [failure] = world.try_up(deploying("RAW")).failures
    assert "SOFTWARE_CONFIG" in failure.hint


def test_with_no_way_back_a_server_is_made_but_a_deployment_is_refused():
    world, template = World(without=["object-store"]), deploying("SOFTWARE_CONFIG")
    with pytest.raises(TemplateError, match="step: guests have no way"):
        world.plan(template)
    del template["resources"]["step"]
    assert "no way to reach" in str(world.plan(template).diagnostics[0])
    assert world.try_up(template).ok
    world.close()
