"""No command, report, graph or log shows a hidden value, except `outputs` when it is asked to."""

import asyncio
import logging
from pathlib import Path
from urllib.parse import quote

import pytest
from click.testing import CliRunner

from stoker.cli.app import stoker as root
from stoker.stacks import Stacks
from tests.support import canaries
from tests.support.canaries import CANARY, leaks, param
from tests.support.projects import own_project
from tests.support.world import hot, ref, resource

FILES = "-t main.yaml -e env.yaml"
READING = ["show demo", "resources demo --nested", "events demo", "graph demo", "drift demo"]


@pytest.fixture
def watched(stoker, caplog):
    """Runs a command with --debug, and searches its output, its log and any report."""
    caplog.set_level(logging.DEBUG, "stoker")
    for name, text in canaries.FILES.items():
        stoker.write(text, name)
    stoker.write(canaries.TEMPLATE)
    stoker.write(canaries.environment(), "env.yaml")

    def run(words, status=0):
        caplog.clear()
        result = stoker(f"{words} --debug", status)
        pages = [page.read_text() for page in Path().glob("*.html")]
        assert leaks("\n".join([result.output, caplog.text, *pages])) == [], words
        return result

    return run


def read_everything(watched, cloud_option):
    for words in READING:
        watched(f"{words} {cloud_option}")
        watched(f"{words} {cloud_option} --json")
    watched("outputs demo")
    watched("report demo -o stack.html")


def create_and_update(stoker, watched, cloud_option, caplog):
    watched(f"plan demo {FILES} {cloud_option} --report plan.html")
    watched(f"plan demo {FILES} {cloud_option} --json")
    watched(f"up demo {FILES} {cloud_option} --yes --report up.html")
    assert "/******" in caplog.text
    read_everything(watched, cloud_option)
    watched(f"plan demo {FILES} {cloud_option} --exit-code")

    stoker.write(canaries.environment("2"), "env.yaml")
    watched(f"plan demo {FILES} {cloud_option} --report plan.html")
    watched(f"up demo {FILES} {cloud_option} --yes --allow-data-loss --json --report up.html")
    watched(f"events demo {cloud_option} --json")
    watched(f"down demo {cloud_option} --dry-run --json")
    watched(f"down demo {cloud_option} --yes --report down.html")
    watched("events demo --json")


def test_no_hidden_value_is_shown_from_create_to_delete(stoker, watched, caplog):
    watched("check main.yaml -e env.yaml")
    watched(f"graph {FILES} -o graph.html")
    watched(f"rehearse {FILES} --report rehearsal.html")
    create_and_update(stoker, watched, "--sandbox", caplog)


@pytest.mark.lab
def test_no_hidden_value_is_shown_on_the_lab(stoker, watched, caplog, lab_clouds, monkeypatch):
    names = ["net", "subnet", "port", "box", "key", "ids"]
    resources = {name: canaries.RESOURCES[name] for name in names}
    stoker.write(hot(resources, {"box": ref("box")}, parameters=canaries.PARAMETERS))
    with own_project(lab_clouds) as project:
        for name, value in project.environment.items():
            monkeypatch.setenv(name, value)
        try:
            create_and_update(stoker, watched, "", caplog)
        finally:
            for stack in stoker.json("list"):
                stoker(f"down {stack['stack_name']} --yes")


def test_outputs_gives_a_secret_only_when_it_is_asked_for(stoker, watched):
    watched(f"up demo {FILES} --sandbox --yes")
    table, given = watched("outputs demo"), canaries.values()
    assert "10.9.0.0/24" in table.stdout and "stoker outputs demo password" in table.stderr
    assert stoker("outputs demo password").stdout == given["password"] + "\n"
    outputs = stoker.json("outputs demo")
    assert (outputs["box"], outputs["accounts"]) == (given["box_name"], given["accounts"])


def test_printing_a_source_or_an_output_shows_no_secret(stoker, watched):
    async def read():
        async with Stacks(sandbox=True) as stacks:
            source = stacks.gather(None, parameters={"password": CANARY}, existing="demo")
            return repr([source, stacks.output_details("demo")])

    stoker(f"up demo {FILES} --sandbox --yes")
    printed = asyncio.run(read())
    assert "10.9.0.0/24" in printed and leaks(printed) == []


def test_the_rest_of_an_unquoted_value_is_not_repeated(watched):
    assert "Quote a -P value" in watched(f"up demo {FILES} -P password=two {CANARY}", 2).stderr


@pytest.mark.parametrize("mistake", canaries.INVALID_RESOURCES)
def test_a_template_error_shows_no_hidden_value(stoker, watched, mistake):
    stoker(f"up demo {FILES} --sandbox --yes")
    stoker.write(canaries.with_resource(canaries.INVALID_RESOURCES[mistake]))
    for words in ("check main.yaml -e env.yaml", f"graph {FILES}"):
        assert leaks(CliRunner().invoke(root, words).output) == []
    status = 0 if mistake == "a path" else 1
    watched(f"up demo {FILES} --sandbox --yes --report up.html", status)
    for words in ("show demo --json", "resources demo --json", "events demo --json"):
        watched(words)
    watched("report demo -o stack.html")


def test_a_hint_does_not_name_an_object_that_resembles_a_secret(stoker, cloud, watched):
    cloud.call("network", "POST", "/v2.0/networks", {"network": {"name": f"key-{CANARY}-9"}})
    port = resource("OS::Neutron::Port", network=param("key_name"))
    stoker.write(hot({"port": port}, parameters=canaries.PARAMETERS))
    refused = watched(f"plan demo {FILES} --sandbox --report plan.html", 1)
    assert "Correct the hidden value" in refused.stderr


def test_a_command_about_another_stack_does_not_show_its_secret_names(stoker, watched):
    stoker(f"up demo {FILES} --sandbox --yes")
    stoker.write(hot({"port": resource("OS::Neutron::Port", network="typo")}), "other.yaml")
    assert "It can see: ******" in watched("plan other -t other.yaml --sandbox", 1).stderr
    sweep = "sweep --project demo --sandbox --report sweep.html"
    assert "******" in watched(f"{sweep} --dry-run --json").stdout
    watched(f"{sweep} --yes")
    watched(f"{sweep} --yes --stacks")


def test_an_external_id_that_is_secret_is_masked(stoker, cloud, watched):
    stoker.up(hot({"box": resource("OS::Swift::Container", name=canaries.values()["box_name"])}))
    box = resource("OS::Swift::Container") | {"external_id": param("box_name")}
    stoker.write(hot({"box": box}, {"box": ref("box")}, parameters=canaries.PARAMETERS))
    watched(f"up other {FILES} --sandbox --yes --report up.html")
    for words in ("resources other", "events other --json", "down other --sandbox --yes --json"):
        watched(words)


def test_a_blocker_in_a_secret_container_is_masked_and_can_be_removed(stoker, cloud, watched):
    stoker.write(hot({"box": canaries.RESOURCES["box"]}, parameters=canaries.PARAMETERS))
    stoker(f"up demo {FILES} --sandbox --yes")
    account = f"/v1/AUTH_{stoker.json('show demo')['project_id']}"
    cloud.call("object-store", "PUT", f"{account}/{quote(canaries.values()['box_name'])}/file")
    assert "******/file" in watched("down demo --sandbox --dry-run --report plan.html").output
    blocked = watched("down demo --sandbox --yes --json --report down.html", 1)
    assert "openstack container delete" not in blocked.output
    watched("down demo --sandbox --yes --remove-blocker '******/file' --report down.html")


@pytest.mark.parametrize(
    "text",
    [
        "pw: SECRET",
        "parameters: pw=SECRET",
        "parameters:\n  - pw: SECRET",
        "parameters: {pw:SECRET}",
        "parameters: {pw SECRET}",
        "parameters: {pww: SECRET}",
        "parameter: {pw: SECRET}",
        "parameters:\n  pw: first\n  size: big  # pw was SECRET",
        "parameters: {pw: SECRET, pw: other, size: big}",
        "parameters: {pw: 'two\n  SECRET', size: big}",
        "parameters: {pw: {SECRET: 1}, size: big}",
        "parameters:\n  pw: SECRET: x",
        "parameters:\n  pw: 'SECRET",
        '{"parameters": {"pw": "SECRET", "size": "big"}}',
        "parameter_defaults: [SECRET]",
    ],
)
@pytest.mark.parametrize("secret", [CANARY, "opensesame"])
def test_an_excerpt_of_an_environment_has_no_value_that_may_be_hidden(stoker, text, secret):
    parameters = {"pw": {"type": "string", "hidden": True}, "size": {"type": "number"}}
    stoker.write(hot({}, parameters=parameters))
    stoker.write(text.replace("SECRET", secret), "env.yaml")
    for words in (
        "check main.yaml -e env.yaml --json",
        f"plan demo {FILES} --sandbox --debug",
        "plan demo -t env.yaml --sandbox",
    ):
        assert secret not in stoker(words, 1).output


def test_an_excerpt_still_shows_a_public_value(stoker):
    stoker.write(hot({}, parameters={"size": {"type": "number"}}))
    stoker.write("parameters:\n  size: big", "env.yaml")
    assert "size: big" in stoker("check main.yaml -e env.yaml", 1).output


def test_a_hidden_default_in_a_broken_template_is_not_quoted(stoker):
    lines = ["heat_template_version: wallaby", "parameters:", "  pw:", "    hidden: true"]
    stoker.write("\n".join([*lines, "    default:", "      user: opensesame: x"]))
    assert "opensesame" not in stoker("check main.yaml", 1).output
