"""A forgotten `-e` or `-P` changes nothing without consent."""

import asyncio
import shutil
from pathlib import Path

import pytest

from stoker.stacks import Options, Refused, Stacks
from tests.cli.test_process import Terminal
from tests.support.projects import own_project
from tests.support.world import hot, resource

UP = "up demo -t main.yaml --sandbox --yes"
PASSWORD = "Zq9-hidden-77"


def param(name):
    return {"get_param": name}


def value(content):
    return resource("OS::Heat::Value", value=content)


def rules(**inner):
    return {"resource_registry": {"resources": {"web": inner}}}


SSH = {"protocol": "tcp", "port_range_min": 22, "port_range_max": 22}
FILES = {
    "main.yaml": hot(
        {"web": resource("web.yaml"), "label": value(param("label")), "pw": value(param("pw"))},
        parameters={
            "label": {"type": "string", "default": "plain"},
            "pw": {"type": "string", "default": "changeme", "hidden": True},
            "unused": {"type": "string", "default": ""},
        },
    ),
    "web.yaml": hot(
        {
            "ssh": resource(
                "OS::Neutron::SecurityGroup", rules=[SSH | {"remote_ip_prefix": param("cidr")}]
            ),
            "group": resource(
                "OS::Heat::ResourceGroup", count=param("n"), resource_def={"type": "member.yaml"}
            ),
        },
        parameters={
            "n": {"type": "number", "default": 1},
            "cidr": {"type": "string", "default": "0.0.0.0/0"},
        },
    ),
    "member.yaml": hot(
        {"v": value(param("deep"))}, parameters={"deep": {"type": "string", "default": "a"}}
    ),
    "base.yaml": {"parameter_defaults": {"n": 2}, "parameters": {"label": "base"}},
    "prod.yaml": {"parameter_defaults": {"n": 3, "cidr": "192.0.2.0/24"}},
    "idle.yaml": {"parameters": {"unused": "x"}},
}


@pytest.fixture(autouse=True)
def files(stoker):
    for name, content in FILES.items():
        stoker.write(content, name)


def refusal(stoker, words):
    """The error, after a check that the stack is untouched."""
    before = stoker.json("events demo")
    error = stoker(words, 1).stderr.rpartition("error: ")[2]
    assert "--existing" in error and "--reset-inputs" in error
    assert stoker.json("events demo") == before
    return error


def members(stoker):
    return sum(path.endswith("/v") for path in stoker.ids())


@pytest.mark.parametrize(
    "environment",
    [
        {"parameters": {"label": "x"}},
        {"parameter_defaults": {"label": "x"}},
        {"parameter_defaults": {"n": 3}},
        {"parameter_defaults": {"deep": "b"}},
        {"resource_registry": {"OS::Neutron::SecurityGroup": "OS::Heat::None"}},
        rules(restricted_actions=["update", "replace"]),
        rules(ssh={"restricted_actions": "replace"}),
        rules(group={"*": {"v": {"hooks": "pre-delete"}}}),
    ],
    ids=str,
)
def test_a_forgotten_environment_is_refused(stoker, environment):
    stoker.write(environment, "extra.yaml")
    stoker(f"{UP} -e idle.yaml -e extra.yaml")
    error = refusal(stoker, UP)
    assert "-e extra.yaml" in error and "idle.yaml" not in error


def test_existing_keeps_the_inputs_and_reset_inputs_drops_them(stoker):
    stoker(f"{UP} -e prod.yaml -P label=x")
    for options in ("", "--strict", "--allow-data-loss", "--only pw"):
        assert "-e prod.yaml and -P label" in refusal(stoker, f"{UP} {options}")
    stoker(f"{UP} --existing --reset-inputs", 2)
    stoker(f"{UP} --existing")
    assert members(stoker) == 3
    stoker(f"{UP} --reset-inputs --strict")
    assert members(stoker) == 1
    stoker(UP)


def test_an_absent_value_is_noticed_although_a_remaining_file_also_sets_it(stoker):
    stoker(f"{UP} -e base.yaml -e prod.yaml -P label=x")
    assert "had -P label," in refusal(stoker, f"{UP} -e base.yaml -e prod.yaml")
    stoker.write({"parameter_defaults": {"n": 3}}, "prod.yaml")
    stoker(f"{UP} --existing -e base.yaml -e prod.yaml")
    assert stoker.json("show demo")["parameters"]["label"] == "x"
    stoker.write({"parameter_defaults": {"n": 2}, "parameters": {"label": "new"}}, "renamed.yaml")
    assert "prod.yaml" in refusal(stoker, f"{UP} -e renamed.yaml -P label=x")


def test_a_new_value_in_a_given_file_replaces_a_kept_parameter(stoker):
    stoker(f"{UP} -e base.yaml -P label=x")
    stoker.write({"parameters": {"label": "edited"}}, "base.yaml")
    stoker(f"{UP} --existing -e base.yaml")
    assert stoker.json("show demo")["parameters"]["label"] == "edited"
    stoker(f"{UP} -e base.yaml")


def test_an_input_that_makes_no_difference_may_be_left_out(stoker):
    stoker(f"{UP} -e idle.yaml -e base.yaml -P pw=changeme")
    stoker.write(FILES["member.yaml"] | {"resources": {"v": value("edited")}}, "member.yaml")
    stoker(f"{UP} -e base.yaml")
    stoker.write(hot({"web": resource("web.yaml")}))
    stoker.write({"parameter_defaults": {"n": 2}}, "other.yaml")
    stoker(f"{UP} -e other.yaml")


def test_a_value_may_move_between_an_option_and_a_file(stoker):
    stoker(f"{UP} -P label=x")
    stoker.write({"parameters": {"label": "y"}}, "label.yaml")
    stoker(f"{UP} -e label.yaml")
    stoker(f"{UP} -P label=z")


@pytest.mark.parametrize("spelling", ["prod.yaml", "./prod.yaml", "{here}/prod.yaml"])
def test_a_file_that_is_still_given_may_be_edited(stoker, spelling):
    stoker(f"{UP} -e prod.yaml")
    stoker.write({}, "prod.yaml")
    stoker(f"{UP} -e {spelling.format(here=Path.cwd())}")
    assert members(stoker) == 1


def test_a_checkout_may_move_and_be_edited(stoker):
    stoker(f"{UP} -e base.yaml -e prod.yaml")
    Path("next").mkdir()
    for name in FILES:
        shutil.move(name, "next")
    moved = "up demo -t next/main.yaml --sandbox --yes -e next/base.yaml"
    assert "had -e prod.yaml," in refusal(stoker, moved)
    stoker.write({}, "next/prod.yaml")
    stoker(f"{moved} -e next/prod.yaml")
    assert members(stoker) == 2


def test_a_file_may_be_renamed_but_not_swapped_for_one_with_fewer_values(stoker):
    stoker(f"{UP} -e prod.yaml")
    Path("prod.yaml").rename("live.yaml")
    stoker(f"{UP} -e live.yaml")
    assert "-e live.yaml" in refusal(stoker, f"{UP} -e base.yaml")
    stoker.write({"parameter_defaults": {"n": 4, "cidr": "192.0.2.0/24"}}, "larger.yaml")
    stoker(f"{UP} -e larger.yaml")
    assert members(stoker) == 4


@pytest.mark.parametrize("suffix", ["edited", {"get_resource": "new"}], ids=str)
def test_an_absent_hidden_parameter_is_noticed_although_its_resource_changes_anyway(stoker, suffix):
    stoker(f"{UP} -P pw={PASSWORD}")
    joined = value({"list_join": ["-", [param("pw"), suffix]]})
    resources = {"pw": joined, "new": resource("OS::Neutron::Net")}
    stoker.write(FILES["main.yaml"] | {"resources": resources})
    assert "-P pw" in refusal(stoker, UP)
    assert PASSWORD not in stoker(UP, 1).output


def test_a_plan_that_fails_names_the_absent_input(stoker):
    stoker.write(hot({"web": resource("My::Web")}))
    stoker.write({"resource_registry": {"My::Web": "web.yaml"}}, "types.yaml")
    stoker(f"{UP} -e types.yaml")
    assert "-e types.yaml" in refusal(stoker, UP)


@pytest.mark.parametrize(("saving", "applying"), [("--reset-inputs", ""), ("", "--reset-inputs")])
def test_a_saved_plan_is_no_consent(stoker, saving, applying):
    stoker(f"{UP} -e prod.yaml")
    save, apply = "plan demo -t main.yaml --sandbox --out saved", "up demo --sandbox --plan saved"
    assert stoker.json(save)["absent_inputs"] == ["-e prod.yaml"]
    assert "-e prod.yaml" in refusal(stoker, apply)
    stoker(f"{save} {saving}")
    stoker(f"{apply} {applying}")
    assert members(stoker) == 1


def test_the_prompt_asks_even_if_only_a_restriction_is_lifted(stoker):
    stoker.write(rules(restricted_actions="update"), "locked.yaml")
    stoker(f"{UP} -e locked.yaml")
    asking = UP.removesuffix(" --yes")
    stoker(asking, 2)
    for answer, ending, status in (("n", "nothing was changed", 1), ("y", "UPDATE_COMPLETE", 0)):
        terminal = Terminal(stoker, asking)
        terminal.expect(r"Update the existing stack .*\[y/N\]")
        terminal.type("y\n")
        terminal.expect(r"Go on without -e locked\.yaml\?")
        terminal.type(f"{answer}\n")
        assert terminal.finish(ending) == status
    stoker(UP)


def test_the_python_api_refuses_too(stoker):
    async def leave_out():
        async with Stacks(sandbox=True) as stacks:
            source = stacks.gather("main.yaml")
            with pytest.raises(Refused, match=r"-e prod\.yaml"):
                await stacks.up("demo", source)
            assert (await stacks.up("demo", source, Options(reset_inputs=True))).ok

    stoker(f"{UP} -e prod.yaml")
    asyncio.run(leave_out())
    assert members(stoker) == 1


@pytest.mark.lab
def test_the_servers_stay_and_ssh_stays_closed_on_the_lab(stoker, lab_clouds, monkeypatch):
    networks = [{"allocate_network": "none"}]
    server = resource("OS::Nova::Server", image="cirros", flavor="m1.tiny", networks=networks)
    stoker.write(hot({"v": server}), "member.yaml")
    up = "up demo -t main.yaml --yes --allow-data-loss"
    with own_project(lab_clouds) as project:
        for name, setting in project.environment.items():
            monkeypatch.setenv(name, setting)
        try:
            stoker(f"{up} -e prod.yaml")
            assert "-e prod.yaml" in refusal(stoker, up)
            stoker("plan demo -t main.yaml -e prod.yaml --repair --exit-code")
            assert "0.0.0.0/0" in stoker(f"{up} --reset-inputs").stderr
            assert members(stoker) == 1
            stoker("drift demo --exit-code")
        finally:
            stoker("down demo --yes")
