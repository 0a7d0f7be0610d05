"""Creating, inspecting, updating and deleting a stack through the command line."""

import json
from pathlib import Path

from tests.cli.templates import NET, NETWORK, SECRET, SLOW, volume
from tests.support.world import hot, resource

PLAN = "plan demo -t main.yaml --sandbox"


def test_up_inspect_and_down(stoker, cloud):
    up = stoker.up(NETWORK)
    assert "new stack demo in cloud sandbox, project demo, region RegionOne" in up.stderr
    assert "demo CREATE_COMPLETE" in up.stderr
    assert "\x1b" not in up.output
    [network] = cloud.inventory()["network"]

    [listed] = stoker.json("list")
    assert (listed["stack_name"], listed["stack_status"]) == ("demo", "CREATE_COMPLETE")
    assert stoker("list").stdout.splitlines()[1].split()[:2] == ["demo", "CREATE_COMPLETE"]
    assert stoker.json("list --os-cloud another") == []
    net = stoker.json("resources demo --sandbox")[0]
    assert (net["resource_name"], net["resource_status"]) == ("net", "CREATE_COMPLETE")
    assert net["physical_resource_id"] == network["id"]
    assert network["id"] in stoker("resources demo").stdout
    assert stoker.json("outputs demo") == {"net": network["id"], "dns": [], "token": SECRET}
    assert stoker("outputs demo net").stdout == network["id"] + "\n"
    assert stoker("outputs demo dns").stdout == "[]\n"
    assert "It has: net, dns, token" in stoker("outputs demo nett", 1).stderr
    assert stoker("show demo --template").stdout == Path("main.yaml").read_text()
    assert stoker.json("show demo")["parameters"]["label"] == "first"
    assert [each["resource_status"] for each in stoker.json("events demo net")] == [
        "CREATE_IN_PROGRESS",
        "CREATE_COMPLETE",
    ]

    assert stoker.json("down demo --sandbox --yes")["stack_status"] == "DELETE_COMPLETE"
    assert (cloud.inventory(), stoker.json("list")) == ({}, [])
    assert len(stoker.json("list --deleted")) == 1
    assert "DELETE_COMPLETE" in stoker("events demo --follow").stdout.splitlines()[-1]
    stoker("down demo --sandbox")


def test_only_outputs_shows_a_secret(stoker):
    stoker.write(NETWORK)
    shown = [stoker(f"{PLAN} --out saved"), stoker(f"{PLAN} --json"), stoker.up(NETWORK)]
    shown += [stoker.up(NETWORK, f"-P password={SECRET}2 --json"), stoker("state export demo")]
    shown += [
        stoker(f"{verb} demo {form}") for verb in ("show", "events") for form in ("", "--json")
    ]
    assert not [each.output for each in shown if SECRET in each.output]
    files = [path for path in Path().rglob("*") if path.is_file() and path.name != "main.yaml"]
    assert not [path for path in files if SECRET.encode() in path.read_bytes()]


def test_without_a_terminal_it_does_not_ask_or_act(stoker, cloud):
    stoker.write(NETWORK)
    assert "--yes" in stoker("up demo -t main.yaml --sandbox", 2, input="y\n").stderr
    assert (cloud.inventory(), stoker.json("list")) == ({}, [])
    stoker.up(NETWORK)
    for words in ("down demo --sandbox", "state forget demo", "sandbox reset"):
        stoker(words, 2)
    assert stoker.json("show demo")["stack_status"] == "CREATE_COMPLETE"


def test_plan_says_what_would_change(stoker):
    stoker.up(NETWORK, "-P label=kept")
    assert "No changes" in stoker("plan demo --existing --sandbox --exit-code").stdout
    [change] = stoker.json(f"{PLAN} -P label=a=b --exit-code", 3)["changes"]
    assert (change["resource"], change["action"]) == ("net", "update")
    assert change["properties"] == [
        {"name": "name", "before": "kept", "after": "a=b", "forces_replacement": False}
    ]
    assert "falls back" in stoker(PLAN).stderr
    stoker(f"{PLAN} --strict", 1)
    forced = stoker.json("plan demo --existing --sandbox --replace token --only token")["changes"]
    assert [(each["resource"], each["action"]) for each in forced] == [("token", "replace")]


def test_data_loss_needs_consent_and_protection_overrides_consent(stoker):
    stoker.up(volume(1))
    before = stoker.ids()
    refusal = stoker.up(volume(1), "--replace disk", status=1).stderr
    assert "DATA WILL BE LOST: disk" in refusal
    assert "--allow-data-loss" in refusal

    stoker("protect demo disk")
    assert "protected" in stoker.up(volume(1), "--replace disk --allow-data-loss", status=1).stderr
    stoker("down demo --sandbox --yes", 1)
    assert stoker.ids() == before
    stoker("unprotect demo")
    stoker.up(volume(1), "--replace disk --allow-data-loss")
    assert stoker.ids() != before


def test_drift_and_repair(stoker, cloud):
    stoker.up(NETWORK)
    cloud.call(
        "network", "PUT", f"/v2.0/networks/{stoker.ids()['net']}", {"network": {"name": "x"}}
    )
    assert 'name: "first" → "x"' in stoker("drift demo --sandbox").stdout
    [drift] = stoker.json("drift demo --sandbox --exit-code", 3)["drift"]
    assert drift["properties"] == [{"name": "name", "expected": "first", "actual": "x"}]
    stoker("up demo --existing --repair --sandbox --yes")
    stoker("drift demo --sandbox --exit-code")


def test_a_failure_shows_its_cause_first_and_can_be_rolled_back(stoker):
    broken = hot({"net": NET, "bad": resource("OS::Heat::TestResource", fail=True)})
    stoker.up(hot({"net": NET}))
    failed = stoker.up(broken, "--json", status=1)
    assert json.loads(failed.stdout)["failures"][0]["resource"] == "bad"
    assert "\nmain.yaml:1:" in failed.stderr
    assert "stoker rollback demo --sandbox" in failed.stderr
    stoker("rollback demo --sandbox --yes")
    assert list(stoker.ids()) == ["net"]

    assert "ROLLBACK_COMPLETE" in stoker.up(broken, "--rollback", status=1).stderr
    assert list(stoker.ids()) == ["net"]


def test_a_timeout_names_what_was_awaited(stoker):
    stoker.up(hot({"net": NET}))  # So that no request to the cloud uses up the timeout.
    assert "error: slow: " in stoker.up(SLOW, "--timeout 1.5s", status=1).stderr


def test_check(stoker):
    stoker.write("heat_template_version: wallaby\nresources:\n  a:\n    type: OS::Neutron::Nett\n")
    assert stoker("check main.yaml", 1).stdout.startswith("main.yaml:4:11: error: ")
    [mistake] = stoker.json("check main.yaml", 1)["diagnostics"]
    assert (mistake["file"], mistake["line"], mistake["column"]) == ("main.yaml", 4, 11)
    assert "OS::Neutron::Net" in mistake["suggestion"]
    assert stoker.json("check absent.yaml", 1)["valid"] is False

    stoker.write("heat_template_version: wallaby\ndescription: a\ndescription: b\n")
    assert "1 warning" in stoker("check main.yaml").stdout
    stoker("check main.yaml --strict", 1)
    assert not Path("data").exists()
