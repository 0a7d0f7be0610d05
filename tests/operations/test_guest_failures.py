"""A failed wait condition or deployment names its servers, and says what may be wrong with them."""

import asyncio

import pytest

from stoker.sandbox import Fault
from tests.support.guests import Agent, Guests
from tests.support.signalling import script, server, signalled
from tests.support.world import attr, hot, ref, resource

CUT_OFF = {
    "net": resource("OS::Neutron::Net"),
    "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24"),
}
ONLY_DNS = resource(
    "OS::Neutron::SecurityGroup",
    rules=[{"direction": "egress", "protocol": "udp", "port_range_min": 53, "port_range_max": 53}],
)


@pytest.fixture(autouse=True)
def guests(world):
    return Guests(world)


def calling(**properties):
    member = server(user_data=script("curl_cli"))
    return member | {"properties": member["properties"] | properties}


def waiting(**others):
    return signalled("curl_cli", 1, **others)


def fail(world, template, consoles=None, **options):
    """Write to the servers' consoles while the stack waits, and return its only failure."""

    async def write():
        await asyncio.sleep(50)
        for path, text in (consoles or {}).items():
            world.sandbox.write_console(world.ids()[path], text)

    [failure] = Guests(world).during(world.up_coroutine(template, **options), write).failures
    return failure


def test_a_timeout_names_the_server_and_shows_its_console(world):
    template = waiting(web=calling(name="front"), other=server())
    [report] = fail(world, template, {"web": "booting\ncurl: not found\n"}).servers
    assert (report.resource, report.name, report.id) == ("web", "front", world.ids()["web"])
    assert report.console == ["booting", "curl: not found"]
    assert report.findings == [
        "Its subnet has a route out to stoker.example:8004.",
        "Its security groups let it reach stoker.example:8004.",
    ]


@pytest.mark.parametrize("routed", [True, False])
@pytest.mark.parametrize("allowed", [True, False])
def test_the_route_and_the_security_groups_are_judged_apart(world, routed, allowed):
    properties = {} if routed else {"networks": [{"subnet": ref("subnet")}]}
    properties |= {} if allowed else {"security_groups": [ref("firewall")]}
    template = waiting(web=calling(**properties), firewall=ONLY_DNS, **CUT_OFF)
    route, groups, _ = fail(world, template).servers[0].findings
    assert route.startswith(f"Its subnet has {'a' if routed else 'no'} route out")
    assert groups.startswith(f"Its security groups {'let' if allowed else 'do not let'} it reach")


def test_a_loopback_url_is_pointed_out(world, guests):
    guests.listen("http://127.0.0.1:8004")
    [report] = world.try_up(waiting(web=calling())).failures[0].servers
    assert "127.0.0.1:8004, a loopback address" in report.findings[0]
    assert report.findings[1] == "Its subnet has a route out to port 8004 outside the cloud."


def test_a_url_is_followed_through_configs_and_deployments(world):
    config = resource("OS::Heat::SoftwareConfig", config=script("curl_cli"))
    step = {"server": ref("deployed"), "config": ref("config"), "signal_transport": "NO_SIGNAL"}
    template = waiting(
        config=config,
        parts=resource("OS::Heat::MultipartMime", parts=[{"config": ref("config")}]),
        booted=server(user_data=ref("parts")),
        deployed=server(user_data_format="SOFTWARE_CONFIG"),
        step=resource("OS::Heat::SoftwareDeployment", **step),
    )
    assert [report.resource for report in fail(world, template).servers] == ["booted", "deployed"]


def test_a_handle_whose_name_starts_with_anothers_is_not_mistaken_for_it(world):
    other = server(user_data=ref("handle2"))
    handle = resource("AWS::CloudFormation::WaitConditionHandle")
    template = signalled("aws", 1, handle2=handle, other=other, web=server(user_data=ref("handle")))
    assert [report.resource for report in fail(world, template).servers] == ["web"]


def test_the_servers_with_a_problem_come_first(world):
    failure = fail(world, signalled("curl_cli", 5, servers=5), {"group/3": "No space left\n"})
    assert [report.resource for report in failure.servers] == ["group/3", "group/0", "group/1"]
    assert "Only 3 of the 5 servers" in failure.servers[-1].findings[-1]


def test_the_stacks_secrets_are_masked(world):
    web = calling(metadata={"word": attr("word", "value")})
    template = waiting(web=web, word=resource("OS::Heat::RandomString"))
    template["parameters"] = {"pin": {"type": "string", "hidden": True, "default": "canary-4711"}}

    async def write():
        await asyncio.sleep(50)
        word = world.sandbox.inventory()["server"][0]["metadata"]["word"]
        [key] = Guests(world).document_store.list("guest_key")
        text = f"a canary-4711 b {word} c {key.body['secret']}"
        world.sandbox.write_console(world.ids()["web"], text)

    [failure] = Guests(world).during(world.up_coroutine(template), write).failures
    assert failure.servers[0].console == ["a ****** b ****** c ******"]


def deploying():
    config = resource("OS::Heat::SoftwareConfig", group="script", config="#!/bin/sh")
    step = resource("OS::Heat::SoftwareDeployment", server=ref("web"), config=ref("config"))
    return {"web": server(user_data_format="SOFTWARE_CONFIG"), "config": config, "step": step}


def test_a_deployment_that_the_run_gives_up_on(world):
    failure = fail(world, hot(deploying()), {"web": "no agent\n"}, timeout=90)
    assert (failure.resource, failure.error) == ("step", "TimedOut")
    assert (failure.servers[0].resource, failure.servers[0].console) == ("web", ["no agent"])


def test_a_deployment_that_fails_on_another_stacks_server(world, guests):
    resources = deploying()
    outputs = {"id": ref("web"), "settings": attr("web", "os_collect_config")}
    base = world.up(hot({"web": resources.pop("web")}, outputs), name="base")
    resources["step"]["properties"]["server"] = base["id"]
    agent = Agent(guests, base["settings"], lambda config, inputs: {"deploy_status_code": 3})
    [failure] = guests.during(world.up_coroutine(hot(resources)), agent).failures
    [report] = failure.servers
    assert (report.resource, report.id) == ("", base["id"])
    assert report.findings[0].startswith("Its subnet has a route out")


@pytest.mark.parametrize("status", [403, 503])
def test_the_real_error_is_neither_hidden_nor_held_up(world, status):
    async def break_the_cloud():
        await asyncio.sleep(50)
        for service in ("compute", "network"):
            world.sandbox.faults.inject(
                Fault.ERROR_BEFORE, service=service, status=status, times=1000
            )

    outcome = Guests(world).during(world.up_coroutine(waiting(web=calling())), break_the_cloud)
    [failure] = outcome.failures
    assert "0 of 1 received" in failure.message
    assert "console log" in failure.servers[0].findings[-1]
    assert outcome.seconds < 120


def test_the_facts_are_read_before_a_rollback_deletes_the_server(world):
    failure = fail(world, waiting(web=calling()), {"web": "last words"}, rollback=True)
    assert failure.servers[0].console == ["last words"]
    assert "server" not in world.sandbox.inventory()


def test_a_report_names_the_server_but_has_no_console_log(world):
    fail(world, waiting(web=calling()), {"web": "last words"})
    report = repr(world.run(world.stacks.reports.of_stack(world.name)))
    assert "Its subnet has a route out" in report and "last words" not in report
