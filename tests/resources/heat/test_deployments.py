"""Software deployments, with an agent that polls and answers as the real one does."""

import asyncio

import pytest

from stoker.guests import deployments
from stoker.model.errors import StokerError
from tests.support import signalling
from tests.support.guests import LISTENER, Agent, Guests
from tests.support.world import attr, hot, ref, resource

EVERY_ACTION = ["CREATE", "UPDATE", "DELETE"]
CONFIG = resource(
    "OS::Heat::SoftwareConfig",
    group="script",
    config="#!/bin/sh",
    inputs=[{"name": "a", "default": "A"}, {"name": "fixed", "replace_on_change": True}],
    outputs=[{"name": "result"}],
)


def server(**properties):
    return hot(
        {"server": resource("OS::Heat::DeployedServer", **properties)},
        {"id": ref("server"), "settings": attr("server", "os_collect_config")},
    )


def deploying(config=CONFIG, kind="OS::Heat::SoftwareDeployment", **properties):
    template = server()
    step = resource(kind, **{"server": ref("server"), "config": ref("config"), **properties})
    template["resources"] |= {"config": config, "step": step}
    template["outputs"]["result"] = {"value": attr("step", "result")}
    return template


@pytest.fixture
def agent(world, guests):
    settings = world.up(server())["settings"]
    return Agent(guests, settings, lambda config, inputs: {"result": inputs.get("a")})


def up(agent, template, **options):
    return agent.guests.during(agent.guests.world.up_coroutine(template, **options), agent)


def test_each_action_runs_once_and_nothing_is_left(world, guests, agent):
    assert up(agent, deploying(actions=EVERY_ACTION, input_values={"extra": 1})).ok
    [(config, inputs)] = agent.ran.values()
    assert (config["group"], config["config"]) == ("script", "#!/bin/sh")
    assert list(inputs.items())[:4] == [
        ("a", "A"),
        ("fixed", None),
        ("extra", 1),
        ("deploy_server_id", world.ids()["server"]),
    ]
    assert world.stacks.outputs("demo")["result"] == "A"

    changed = deploying(actions=EVERY_ACTION, input_values={"a": "B"})
    assert up(agent, changed).ok
    assert up(agent, changed).ok
    assert world.stacks.outputs("demo")["result"] == "B"

    assert guests.during(world.stacks.down("demo"), agent).ok
    assert agent.actions == EVERY_ACTION
    assert guests.documents() == []
    assert world.sandbox.inventory() == {}
    assert world.sandbox.requests.refused_writes == []


@pytest.mark.parametrize("transport", ["TEMP_URL_SIGNAL", "HEAT_SIGNAL", "ZAQAR_SIGNAL"])
def test_every_transport_carries_the_answer(world, agent, transport):
    assert up(agent, deploying(signal_transport=transport)).ok
    assert world.stacks.outputs("demo")["result"] == "A"


def test_no_signal_is_published_but_not_awaited(world, guests, agent):
    assert world.up(deploying(signal_transport="NO_SIGNAL"))["result"] is None
    assert len(world.run(guests.poll(agent.settings))["deployments"]) == 1


def test_a_failure_is_explained_and_the_next_up_runs_it_again(agent):
    agent.answer = lambda *_: {"deploy_status_code": 7, "deploy_stderr": "no such file"}
    [failure] = up(agent, deploying()).failures
    assert "non-zero status code: 7" in failure.message
    assert "no such file" in failure.hint
    agent.answer = lambda *_: {}
    assert up(agent, deploying()).ok
    assert agent.actions == ["CREATE", "CREATE"]


def test_a_restart_awaits_the_same_run(world, guests, agent):
    agent.answer = lambda *_: None
    assert not up(agent, deploying(), timeout=30).ok
    [(_, inputs)] = agent.ran.values()
    [step] = [each for each in world.stacks.resources("demo") if each.path == "step"]
    assert step.resource_status_reason.endswith(inputs["deploy_signal_id"].partition("?")[0])
    assert guests.document_store.list(deployments.KIND)[0].body["status"] == "FAILED"

    world.run(
        guests.send(inputs["deploy_signal_verb"], inputs["deploy_signal_id"], b'{"result": 1}')
    )
    assert up(agent, deploying()).ok
    assert agent.actions == ["CREATE"]
    assert world.stacks.outputs("demo")["result"] == 1


def test_a_cancel_is_noticed_at_once(world, guests, agent):
    async def cancel():
        await asyncio.sleep(10)
        world.stacks.cancel("demo")

    outcome = guests.during(world.up_coroutine(deploying()), cancel)
    assert outcome.cancelled
    assert outcome.seconds < 13


def test_a_fixed_input_undoes_and_redoes_it(agent):
    for value in ("old", "new"):
        assert up(agent, deploying(actions=EVERY_ACTION, input_values={"fixed": value})).ok
    ran = [(inputs["deploy_action"], inputs["fixed"]) for _, inputs in agent.ran.values()]
    assert ran == [("CREATE", "old"), ("DELETE", "old"), ("CREATE", "new")]


def test_a_component_names_its_own_actions(world, guests, agent):
    configs = [{"actions": ["DELETE"], "tool": "script", "config": "bye"}]
    assert up(agent, deploying(resource("OS::Heat::SoftwareComponent", configs=configs))).ok
    assert guests.during(world.stacks.down("demo"), agent).ok
    [(config, inputs)] = agent.ran.values()
    assert (config["group"], config["config"]) == ("component", {"configs": configs})
    assert inputs["deploy_action"] == "DELETE"


def test_a_structured_deployment_fills_in_its_inputs(agent):
    content = {"list": [{"get_input": "a"}], "missing": {"get_input": "b"}}
    config = resource("OS::Heat::StructuredConfig", config=content)
    structured = {"kind": "OS::Heat::StructuredDeployment", "input_values": {"a": [1]}}
    strict = up(agent, deploying(config, **structured, input_values_validate="STRICT"))
    assert "reads the input b" in strict.failures[0].message
    assert up(agent, deploying(config, **structured)).ok
    assert [each["config"] for each, _ in agent.ran.values()] == [{"list": [[1]], "missing": None}]


def test_another_stack_can_deploy_to_the_server(world, guests, agent):
    step = resource("OS::Heat::SoftwareDeployment", server=world.ids()["server"], config=ref("c"))
    assert up(agent, hot({"c": CONFIG, "step": step}), name="other").ok
    world.down(name="other")
    assert world.run(guests.poll(agent.settings))["deployments"] == []


def test_a_delete_action_does_not_wait_for_a_server_that_is_gone(world, guests):
    booted = resource(
        "OS::Nova::Server", image="cirros", flavor="m1.tiny", user_data_format="SOFTWARE_CONFIG"
    )
    id = world.up(hot({"server": booted}, {"id": ref("server")}))["id"]
    step = resource("OS::Heat::SoftwareDeployment", server=id, actions=["DELETE"])
    world.up(hot({"step": step}), name="other")
    world.sandbox.call("compute", "DELETE", f"/v2.1/servers/{id}")
    world.sleep(5)
    outcome = world.try_down(name="other")
    assert outcome.ok
    assert outcome.seconds < 5


def test_a_delete_action_does_not_wait_for_a_soft_deleted_server(world):
    world.sandbox.assume("trait", "soft_delete")
    booted = resource("OS::Nova::Server", image="cirros", flavor="m1.tiny")
    id = world.up(hot({"server": booted}, {"id": ref("server")}), name="other")["id"]
    world.up(hot({"step": resource("OS::Heat::SoftwareDeployment", server=id, actions=["DELETE"])}))
    world.sandbox.call("compute", "DELETE", f"/v2.1/servers/{id}")
    world.sleep(5)
    assert world.try_down().seconds < 5


def test_a_delete_action_for_no_server_does_not_block_down(world):
    world.up(hot({"step": resource("OS::Heat::SoftwareDeployment", server="", actions=["DELETE"])}))
    assert world.try_down().ok


def test_a_group_gives_each_servers_outputs(world, agent):
    template = deploying(kind="OS::Heat::SoftwareDeploymentGroup")
    properties = template["resources"]["step"]["properties"]
    properties["servers"] = dict.fromkeys(["one", "two"], properties.pop("server"))
    template["outputs"]["codes"] = {"value": attr("step", "deploy_status_codes")}
    assert up(agent, template).ok
    outputs = world.stacks.outputs("demo")
    assert (outputs["result"], outputs["codes"]) == ({"one": "A", "two": "A"}, {"one": 0, "two": 0})


def test_the_agent_learns_of_a_new_transport_by_the_old_one(world, listener):
    old = world.up(server())["settings"]
    changed = server(software_config_transport="POLL_TEMP_URL")
    changed["resources"]["server"]["metadata"] = {"role": "web"}
    world.up(changed)
    new = world.run(listener.poll(old))["os-collect-config"]
    assert new["collectors"] == ["request", "local"]
    assert new["cfn"] == dict.fromkeys(old["cfn"]) | {"metadata_url": old["cfn"]["metadata_url"]}
    assert world.run(listener.poll(new))["role"] == "web"
    world.down()
    assert world.sandbox.inventory() == {}


@pytest.mark.parametrize("users_own", [False, True])
def test_servers_share_a_named_container_and_only_ours_is_deleted(world, listener, users_own):
    if users_own:
        account = world.run(world.stacks.target()).project_id
        world.sandbox.call("object-store", "PUT", f"/v1/AUTH_{account}/shared")
    before = world.sandbox.inventory().keys()
    resources = {
        name: resource(
            "OS::Heat::DeployedServer",
            software_config_transport="POLL_TEMP_URL",
            deployment_swift_data={"container": "shared", "object": name},
        )
        for name in ("a", "b")
    }
    outputs = world.up(
        hot(resources, {name: attr(name, "os_collect_config") for name in resources})
    )
    for name, settings in outputs.items():
        assert f"/shared/{name}?" in settings["request"]["metadata_url"]
        assert world.run(listener.poll(settings))["deployments"] == []
    world.down()
    assert world.sandbox.inventory().keys() == before


def test_no_signal_is_awaited_while_only_the_command_can_hand_it_out(world, listener):
    listener.listen(LISTENER, temporary=True)
    agent = Agent(listener, world.up(server())["settings"])
    silent = deploying(signal_transport="NO_SIGNAL", actions=EVERY_ACTION)

    assert not world.try_up(silent, timeout=30).ok
    [step] = [each for each in world.stacks.resources("demo") if each.path == "step"]
    assert f"to fetch the deployment from {LISTENER}" in step.resource_status_reason

    assert up(agent, silent).ok
    silent["resources"]["step"]["properties"]["input_values"] = {"a": "B"}
    assert up(agent, silent).ok
    assert listener.during(world.stacks.down("demo"), agent).ok
    assert agent.actions == EVERY_ACTION


def test_an_action_that_the_agent_could_not_fetch_is_refused(world, listener):
    listener.listen(LISTENER, temporary=True)
    agent = Agent(listener, world.up(server())["settings"])
    assert up(agent, deploying(actions=EVERY_ACTION)).ok

    listener.listen(None)
    for template in (deploying(actions=EVERY_ACTION, input_values={"a": "B"}), server()):
        with pytest.raises(StokerError, match=f"polls {LISTENER}, and this run does not listen"):
            world.up(template)
    assert f"polls {LISTENER}" in world.try_down().reason
    assert "step" in world.ids()

    listener.listen(LISTENER, temporary=True)
    assert listener.during(world.stacks.down("demo"), agent).ok
    assert agent.actions == ["CREATE", "DELETE"]


def test_a_change_that_runs_no_action_needs_no_listener(world, listener):
    listener.listen(LISTENER, temporary=True)
    agent = Agent(listener, world.up(server())["settings"])
    assert up(agent, deploying(actions=["CREATE"])).ok
    listener.listen(None)
    world.up(deploying(actions=["CREATE"], input_values={"a": "B"}))
    world.down()


@pytest.mark.parametrize(
    ("temporary", "later"), [(False, None), (True, "http://other.example:8004")]
)
def test_the_plan_warns_if_a_service_may_answer_the_agent(world, listener, temporary, later):
    listener.listen(LISTENER, temporary=temporary)
    world.up(server())
    listener.listen(later, temporary=bool(later))
    [warning] = world.plan(deploying()).diagnostics
    assert warning.severity == "warning" and f"polls {LISTENER}" in warning.message


def test_an_agent_that_leaves_swift_is_not_given_an_empty_url(world, listener):
    old = world.up(server(software_config_transport="POLL_TEMP_URL"))["settings"]
    world.up(server(software_config_transport="POLL_SERVER_CFN"))
    new = world.run(listener.poll(old))["os-collect-config"]
    assert new["collectors"] == ["cfn", "local"]
    assert new["request"] == old["request"]


def test_no_signal_in_swift_is_newer_than_the_copy_that_the_agent_last_read(world):
    """The agent skips a copy whose Last-Modified, in whole seconds, has not changed."""
    swift = Guests(world, None)
    url = world.up(server())["settings"]["request"]["metadata_url"]

    def modified():
        return world.run(world.sandbox.send("GET", url, {}, b""))[1]["last-modified"]

    last_read = modified()
    settings = world.up(deploying(signal_transport="NO_SIGNAL"))["settings"]
    assert modified() != last_read
    assert len(world.run(swift.poll(settings))["deployments"]) == 1


@pytest.mark.parametrize("url", [LISTENER, None], ids=["listening", "swift"])
def test_no_signal_to_a_server_without_an_agent_does_not_complete(world, listener, url):
    listener.listen(url, temporary=bool(url))
    template = deploying(signal_transport="NO_SIGNAL")
    template["resources"]["server"] = signalling.server()
    assert not world.try_up(template).ok
    [step] = [each for each in world.stacks.resources("demo") if each.path == "step"]
    assert "not set up to take deployments" in step.resource_status_reason
