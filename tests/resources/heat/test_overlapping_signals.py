"""Signals through Swift never have to share an object, since Swift loses those that overlap."""

import asyncio
import base64
import email
import json
import re
import subprocess

import pytest

from stoker.guests import uploads
from stoker.resources.heat.handles import Handle
from stoker.stacks import TemplateError
from tests.support.guests import LISTENER, Agent, Guests
from tests.support.signalling import KINDS, body, script, server, signalled, target
from tests.support.world import attr, hot, ref, resource


@pytest.fixture
def swift(world):
    return Guests(world, None)


def url_in(text):
    """The URL as a program without a shell would see it."""
    return re.search(r"http\S*temp_url_sig[^\s\"]*", text)[0].replace("'", "")


async def booted(world, count):
    """Each server's user data, decoded as cloud-init does."""
    while len(servers := world.sandbox.inventory().get("server", ())) < count:
        await asyncio.sleep(1)
    messages = [email.message_from_bytes(base64.b64decode(each["user_data"])) for each in servers]
    return [
        "\n".join((part.get_payload(decode=True) or b"").decode() for part in message.walk())
        for message in messages
    ]


def each_server_signals(world, swift, template, kind, **given):
    urls = []

    async def play():
        urls.extend(map(url_in, await booted(world, 3)))
        for index, url in enumerate(urls):
            status, _ = await swift.send("PUT", url, json.dumps(body(kind, index)).encode())
            assert status == 201

    assert swift.during(world.up_coroutine(template, **given), play).ok
    assert len({url.partition("?")[0] for url in urls}) == 3
    assert json.loads(world.stacks.outputs("demo")["data"]).keys() == {"0", "1", "2"}
    assert world.changes(template, **given) == {}
    world.down()
    assert world.sandbox.inventory() == {}


@pytest.mark.parametrize("kind", KINDS)
def test_each_server_of_a_group_has_its_own_object(world, swift, kind):
    each_server_signals(world, swift, signalled(kind, 3, servers=3), kind)


@pytest.mark.parametrize("format", ["RAW", "SOFTWARE_CONFIG"])
def test_a_url_in_an_encoded_part_is_the_servers_own(world, swift, format):
    template = signalled(
        "aws",
        3,
        servers=3,
        member=server(user_data_format=format, user_data=ref("parts")),
        config=resource("OS::Heat::SoftwareConfig", config=script("aws", "# grüß\nTARGET")),
        parts=resource("OS::Heat::MultipartMime", parts=[{"config": ref("config")}]),
    )
    each_server_signals(world, swift, template, "aws")


def test_a_url_in_the_cfn_tools_metadata_is_the_servers_own(world, swift):
    member = server(user_data_format="HEAT_CFNTOOLS", user_data=script("aws"))
    member["metadata"] = {"url": ref("handle")}
    each_server_signals(world, swift, signalled("aws", 3, servers=3, member=member), "aws")


def test_a_url_is_followed_into_nested_stacks(world, swift):
    inner = server(user_data={"get_param": "text"})
    files = {"node.yaml": hot({"server": inner}, parameters={"text": {"type": "string"}})}
    member = resource("node.yaml", text=script("aws"))
    each_server_signals(world, swift, signalled("aws", 3, 3, member), "aws", files=files)


def test_each_deployment_has_its_own_object(world, swift):
    machine = {"machine": resource("OS::Heat::DeployedServer")}
    settings = world.up(hot(machine, {"it": attr("machine", "os_collect_config")}))["it"]
    agent = Agent(swift, settings)
    steps = resource(
        "OS::Heat::SoftwareDeploymentGroup",
        servers=dict.fromkeys("ab", ref("machine")),
        input_values={"url": ref("handle")},
    )

    async def play():
        running = asyncio.create_task(agent())
        await asyncio.sleep(20)
        running.cancel()
        for index, (_, inputs) in enumerate(agent.ran.values()):
            await swift.send("PUT", inputs["url"], json.dumps(body("aws", index)).encode())

    assert swift.during(world.up_coroutine(signalled("aws", 2, steps=steps, **machine)), play).ok
    assert len({inputs["url"] for _, inputs in agent.ran.values()}) == 2


@pytest.mark.parametrize("form", ["{} -s", 'sh -c "{} -s"', 'line="{}"; eval "$line -s"'])
@pytest.mark.parametrize("kind", ["curl_cli", "swift_curl_cli"])
def test_curl_cli_names_a_new_object_each_time(world, swift, tmp_path, kind, form):
    handle = {"handle": resource(KINDS[kind][0])}
    command = world.up(hot(handle, {"it": target(kind)}))["it"]
    (tmp_path / "curl").write_text("#!/bin/sh\nprintf '%s\\n' \"$@\" | grep ^http\n")
    (tmp_path / "curl").chmod(0o700)
    line = f"PATH={tmp_path}:$PATH; {form.format(command)}"
    urls = {subprocess.check_output(["sh", "-c", line], text=True).strip() for _ in range(3)}
    assert len(urls) == 3
    for url in urls:
        assert world.run(swift.send("PUT", url))[0] == 201
    assert len(json.loads(world.up(signalled(kind, 3))["data"])) == 3


SHARING = {
    "fewer servers than signals": signalled("aws", 3, servers=2),
    "a plain PUT": signalled("endpoint", 2, servers=1),
    "a Swift signal": signalled("swift_endpoint", 2, servers=1),
    "senders outside the stack": signalled("aws", 2, outputs={"url": ref("handle")}),
    "Nova's metadata": signalled("aws", 2, 2, server(metadata={"url": ref("handle")})),
    "a server that only follows": signalled(
        "aws", 2, servers=1, later=server(user_data="#!/bin/sh") | {"depends_on": "group"}
    ),
}


@pytest.mark.parametrize("case", SHARING)
def test_the_plan_refuses_signals_that_would_share_an_object(world, swift, case):
    with pytest.raises(TemplateError, match="Swift loses signals that overlap") as refusal:
        world.try_up(SHARING[case])
    assert "--listen" in refusal.value.diagnostics[0].suggestion
    assert world.sandbox.inventory() == {}
    swift.listen(LISTENER, temporary=True)
    assert world.plan(SHARING[case]).diagnostics == []


def test_the_service_refuses_to_share_the_object_of_an_existing_handle(world, swift):
    swift.listen(LISTENER)
    handle = {"handle": resource("OS::Heat::SwiftSignalHandle")}
    assert "temp_url_sig" in world.up(hot(handle, {"it": target("swift_endpoint")}))["it"]
    with pytest.raises(TemplateError, match="Swift loses signals that overlap") as refusal:
        world.try_up(SHARING["a Swift signal"])
    assert "rename the handle" in refusal.value.diagnostics[0].suggestion


def test_a_swift_signal_goes_to_the_listener_of_a_command(world, swift):
    swift.listen(LISTENER, temporary=True)
    handle = {"handle": resource("OS::Heat::SwiftSignalHandle")}
    curl = world.up(hot(handle, {"it": target("swift_curl_cli")}))["it"]
    assert LISTENER in curl
    for index in range(2):
        assert world.run(swift.curl(curl, {"id": index})) == 200
    assert len(json.loads(world.up(signalled("swift_endpoint", 2))["data"])) == 2


def test_a_handle_with_one_url_keeps_its_command_and_its_signals(world, swift, monkeypatch):
    """Handles in an older state have a single URL."""
    create = Handle.create

    async def with_one_url(self, ctx):
        await create(self, ctx)
        del ctx.data["prefix_url"]

    handle = {"handle": resource("OS::Heat::WaitConditionHandle")}
    outputs = {"curl": target("curl_cli"), "url": target("endpoint")}
    with monkeypatch.context() as patch:
        patch.setattr(Handle, "create", with_one_url)
        world.up(hot(handle))
    shown = world.up(hot(handle, outputs))
    assert shown["curl"].endswith(f"--data-binary '' '{shown['url']}'")
    assert f"/{uploads.OBJECT}?" in shown["url"]
    for _ in range(2):
        world.run(swift.curl(shown["curl"]))
    assert len(json.loads(world.up(signalled("curl_cli", 2, outputs=outputs))["data"])) == 2
