"""Stacks that read each other's outputs, and `--all`."""

import asyncio
from pathlib import Path

import pytest
import yaml

from stoker.stacks import Stacks
from tests.cli.test_process import Terminal
from tests.project.files import YES, echo, ids, param, project, reads, statuses, write
from tests.support.world import hot, resource

APP = {"template": "main.yaml"}
READER = APP | {"parameters_from": {"word": reads("base")}}
BROKEN = hot({"net": resource("OS::Neutron::Net", value_specs={"mtu": "x"})}, {"word": "w"})


def chain(word="one", **more):
    last = APP | {"parameters_from": {"word": reads("app")}}
    project(**{"last": last, "app": READER, "base": APP | {"parameters": {"word": word}}} | more)


@pytest.fixture(autouse=True)
def template(stoker):
    write("main.yaml", echo("word"))
    chain()


def change_in(result, name):
    [plan] = [each["plan"] for each in result["stacks"] if each["stack"] == name]
    return plan["changes"][0]["properties"][0]


def test_an_output_is_unknown_until_it_is_final(stoker):
    assert "known after stack base" in stoker("plan app --sandbox --report plan.html").stdout
    for command in (f"up app {YES}", "plan app --sandbox --out saved"):
        assert "`stoker up base` first" in stoker(command, status=1).stderr
    assert [*statuses(stoker.json(f"up --all {YES}"))] == ["base", "app", "last"]
    stoker("plan --all --sandbox --exit-code")
    chain("two")
    stoker("plan app --sandbox --exit-code")
    planned = stoker.json("plan --all --sandbox --exit-code", status=3)
    assert (
        change_in(planned, "app")["after_unknown"] and change_in(planned, "last")["after_unknown"]
    )
    assert planned["stacks"][0]["plan"]["readers"] == {"word": ["app"]}
    stoker(f"up --all {YES}")
    assert stoker.json("outputs last") == {"word": "two"}


def test_an_unknown_output_may_decide_a_condition_or_a_size(stoker):
    member = {"type": "OS::Heat::None"}
    resources = {
        "group": resource("OS::Heat::ResourceGroup", count=param("word"), resource_def=member),
        "maybe": member | {"condition": {"equals": [param("word"), "2"]}},
    }
    write("sized.yaml", echo("word", resources=resources))
    chain("2", app=READER | {"template": "sized.yaml"})
    stoker("plan --all --sandbox --out saved")
    stoker("up --all --sandbox --plan saved")
    assert ids(stoker, "app").keys() == {"held_word", "group", "group/0", "group/1", "maybe"}
    chain("1", app=READER | {"template": "sized.yaml"})
    assert "maybe: it may be deleted" in stoker("plan --all --sandbox --exit-code", 3).stderr
    stoker(f"up --all {YES}")
    assert ids(stoker, "app").keys() == {"held_word", "group", "group/0"}


def test_links_hold_without_the_project_file(stoker):
    stoker(f"up --all {YES}")
    stoker(f"up app {YES} --existing")
    Path("stoker.yaml").unlink()
    assert "# read by app" in stoker("plan base --existing -P word=x --sandbox").stdout
    refusal = stoker(f"down base {YES}", status=1).stderr
    assert "the output word is used by stack app (parameter word)" in refusal
    stoker(f"up app {YES} --existing -P word=typed")
    stoker(f"down base {YES}")
    stoker(f"down app {YES}", status=1)
    stoker(f"down last {YES}")
    stoker(f"down app {YES}")


def test_a_link_survives_export_and_restore(stoker):
    stoker(f"up --all {YES}")
    stoker("state export last -o last.backup")
    stoker("state forget last --yes")
    assert "read by" not in stoker("plan app -P word=x --sandbox").stdout
    stoker("state restore last.backup")
    assert "stack last" in stoker(f"down app {YES}", status=1).stderr


def test_forgetting_a_stack_warns_of_its_readers_before_it_asks(stoker):
    stoker(f"up --all {YES}")
    assert "warning: last will keep" in stoker("state forget app", status=2).stderr
    assert "warning" not in stoker("state forget last --yes").stderr


def test_a_sweep_deletes_readers_first(stoker):
    stoker(f"up --all {YES}")
    stoker(f"sweep --project demo --stacks {YES}")
    assert stoker.json("list") == []


def test_a_saved_plan_is_refused_once_its_output_has_changed(stoker):
    stoker(f"up base {YES}")
    stoker("plan app --sandbox --out saved")
    stoker(f"up base {YES} -P word=two")
    assert "has changed since" in stoker("up app --sandbox --plan saved", status=1).stderr


def test_a_stack_of_another_project_file_can_be_read(stoker):
    project(app=READER)
    assert 'no stack "base"' in stoker(f"up app {YES}", status=1).stderr
    stoker(f"up base -t main.yaml -P word=shared {YES}")
    stoker(f"up --all {YES}")
    assert stoker.json("outputs app") == {"word": "shared"}
    stoker(f"down --all {YES}")
    assert [each["stack_name"] for each in stoker.json("list")] == ["base"]


def test_a_failure_stops_only_the_stacks_that_depend_on_it(stoker):
    write("broken.yaml", BROKEN)
    chain(base={"template": "broken.yaml"}, free=APP)
    expected = {"base": "failed", "free": "ok", "app": "skipped", "last": "skipped"}
    assert statuses(stoker.json(f"up --all {YES}", status=1)) == expected
    assert "no final value" in stoker(f"up app {YES}", status=1).stderr
    expected = {"base": "ok", "free": "ok", "app": "absent", "last": "absent"}
    assert statuses(stoker.json(f"down --all {YES}")) == expected


def test_independent_stacks_run_at_the_same_time(stoker):
    """Each stack stops at a hook, which is cleared only once both have reached theirs."""
    write("hook.yaml", {"resource_registry": {"resources": {"held_word": {"hooks": "pre-create"}}}})
    project(**dict.fromkeys("ab", APP | {"environments": ["hook.yaml"]}))

    async def run():
        async with Stacks(sandbox=True) as stacks, asyncio.timeout(60):
            running = asyncio.create_task(stacks.project().up_all())
            names = []
            while len(names) < 2:
                await asyncio.sleep(0.05)
                listed = [stack.stack_name for stack in stacks.list()]
                names = [name for name in listed if stacks.resources(name)[0].paused_at]
            for name in names:
                stacks.clear_hook(name, "held_word")
            return await running

    assert [result.ok for result in asyncio.run(run())] == [True, True]


def test_down_follows_links_that_the_file_has_dropped(stoker):
    stoker(f"up --all {YES}")
    project(last=APP, app=APP, base=APP)
    assert [*statuses(stoker.json("down --all --sandbox --dry-run"))] == ["last", "app", "base"]
    assert len(stoker.json("list")) == 3
    stoker("down --all --sandbox", status=2)
    stoker(f"down --all {YES}")
    assert stoker.json("list") == []


def test_drift_of_all(stoker, cloud):
    write("net.yaml", hot({"net": resource("OS::Neutron::Net")}))
    project(a={"template": "net.yaml"}, b=APP)
    stoker(f"up a {YES}")
    stoker("drift --all --sandbox --exit-code")
    cloud.call("network", "DELETE", f"/v2.0/networks/{ids(stoker, 'a')['net']}")
    found = stoker.json("drift --all --sandbox --exit-code", status=3)
    assert statuses(found) == {"a": "ok", "b": "absent"}
    assert found["stacks"][0]["drift"][0]["state"] == "missing"


@pytest.fixture
def disk(stoker):
    """A volume in `app` that is replaced when the output of `base` changes."""
    volume = resource("OS::Cinder::Volume", size=1, scheduler_hints={"word": param("word")})
    write("disk.yaml", echo("word", resources={"disk": volume}))
    project(base=APP, app=READER | {"template": "disk.yaml"})
    stoker(f"up --all {YES}")
    return ids(stoker, "app")["disk"]


def change_base():
    project(base=APP | {"parameters": {"word": "two"}}, app=READER | {"template": "disk.yaml"})


def test_yes_is_no_consent_to_lose_a_readers_data(stoker, disk):
    change_base()
    assert "lose the data of disk" in stoker(f"up --all {YES}", status=1).stderr
    assert ids(stoker, "app")["disk"] == disk


def test_one_answer_covers_the_harm_that_was_shown(stoker, disk):
    change_base()
    terminal = Terminal(stoker, "up --all --sandbox")
    terminal.expect(r"Apply base, app, and lose data in app\?")
    terminal.type("y\n")
    assert terminal.finish(r"app +UPDATE_COMPLETE") == 0
    assert ids(stoker, "app")["disk"] != disk


def test_harm_that_was_not_shown_is_refused(stoker, disk):
    async def run():
        async with Stacks(sandbox=True) as stacks:
            approved = await stacks.project().plan_all()
            change_base()
            return await stacks.project().up_all(approved=approved, allow_data_loss=True)

    assert "harm to disk that was not shown" in asyncio.run(run())[1].error.message
    assert ids(stoker, "app")["disk"] == disk


def test_saved_plans_create_and_update_every_stack_from_the_files_as_they_were(stoker):
    for word in ("one", "two"):
        chain(word)
        planned = stoker("plan --all --sandbox --out saved --format markdown").stdout
        chain("edited")
        assert stoker("show --plan saved --format markdown").stdout == planned
        stoker("up --all --sandbox --plan saved")
        assert stoker.json("outputs last") == {"word": word}
    assert stoker.json("show app --plan saved")["stack"] == "app"
    assert "used by stack app" in stoker(f"down base {YES}", status=1).stderr
    assert "Give --all" in stoker("up app --sandbox --plan saved", status=1).stderr


def test_saved_plans_change_nothing_if_any_stack_has_changed(stoker):
    stoker(f"up --all {YES}")
    chain("two")
    stoker("plan --all --sandbox --out saved")
    stoker(f"up last {YES} --tag newer")
    assert "last has changed" in stoker("up --all --sandbox --plan saved", status=1).stderr
    chain("two", more={"template": "missing.yaml"})
    assert "has stack more" in stoker("up --all --sandbox --plan saved", status=1).stderr
    assert stoker.json("outputs base") == {"word": "one"}
    stoker("plan --all --sandbox --out partial", status=1)
    assert not Path("partial").exists()


def test_a_readers_saved_plan_needs_consent_and_does_only_what_it_showed(stoker, cloud):
    volume = resource("OS::Cinder::Volume", size=1, scheduler_hints={"word": param("word")})
    resources = {"disk": volume, "net": resource("OS::Neutron::Net")}
    write("disk.yaml", echo("word", resources=resources))
    project(base=APP, app=READER | {"template": "disk.yaml"})
    stoker(f"up --all {YES}")
    before = ids(stoker, "app")
    change_base()
    stoker("plan --all --sandbox --out saved")
    cloud.call("network", "DELETE", f"/v2.0/networks/{before['net']}")
    refused = stoker("up --all --sandbox --plan saved --allow-data-loss", status=1).stderr
    assert "would change net in a way that the plan did not show" in refused
    stoker("plan --all --sandbox --out saved")
    assert "lose the data of disk" in stoker("up --all --sandbox --plan saved", status=1).stderr
    assert ids(stoker, "app") == before


def test_rules_hold_for_all_stacks_and_for_plans_saved_before_them(stoker):
    chain("two")
    stoker("plan --all --sandbox --out saved")
    rule = {"each": "resource", "where": "$stack.name = app", "assert": "$.properties.value != two"}
    with open("stoker.yaml", "a") as file:
        file.write(yaml.safe_dump({"rules": [rule]}))
    expected = {"base": "ok", "app": "failed", "last": "skipped"}
    for command in ("up --all --plan saved", "up --all --yes", "plan --all"):
        assert statuses(stoker.json(f"{command} --sandbox", status=1)) == expected


def test_down_deletes_nothing_if_any_stack_is_protected(stoker):
    chain(app=READER | {"protect": ["held_word"]})
    stoker(f"up --all {YES}")
    expected = {"last": "skipped", "app": "failed", "base": "skipped"}
    for consent in ("--yes", ""):
        assert statuses(stoker.json(f"down --all --sandbox {consent}", status=1)) == expected
    assert len(stoker.json("list")) == 3


def test_one_comment_has_every_plan_and_each_failure(stoker):
    stoker(f"up --all {YES}")
    chain("two", last={"template": "missing.yaml"})
    comment = stoker("plan --all --sandbox --format markdown", status=1).stdout
    assert comment.startswith("> [!CAUTION]\n> **Not planned** (1)\n> - `last`: ")
    assert comment.count("### Plan for") == 2 and "> - `word`: `app`" in comment
