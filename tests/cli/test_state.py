"""`stoker state`: moving resources, recovering a lost state, and maintenance."""

import pytest

from stoker.stacks import Stacks
from tests.cli.templates import NET, NETWORK, SECRET, SUBNET
from tests.support.world import attr, hot, ref, resource

PLAN = "plan demo -t main.yaml --sandbox"
FLAT = hot({"net": NET, "subnet": SUBNET})


def actions(stoker, template):
    stoker.write(template)
    return {each["resource"]: each["action"] for each in stoker.json(PLAN)["changes"]}


def test_the_plan_suggests_a_move_and_the_move_keeps_the_object(stoker):
    stoker.up(FLAT)
    before = stoker.ids()
    stoker("protect demo subnet")
    stoker("state move demo subnet lan")
    assert stoker.json("show demo")["protected"] == ["lan"]
    assert actions(stoker, hot({"net": NET, "lan": SUBNET})) == {}
    assert stoker.ids() == {"net": before["net"], "lan": before["subnet"]}

    stoker("unprotect demo")
    stoker.write(FLAT)
    assert "stoker state move demo lan subnet" in stoker(PLAN).stdout


def test_a_resource_moves_into_a_new_nested_stack_with_it_and_out_again(stoker, cloud):
    stoker.up(FLAT)
    before, made = stoker.ids(), cloud.inventory()
    stoker.write(hot({"net": NET}, {"id": ref("net")}), "inner.yaml")

    def nested(name):
        subnet = resource("OS::Neutron::Subnet", network=attr(name, "id"), cidr="10.9.0.0/24")
        return hot({name: {"type": "inner.yaml"}, "subnet": subnet})

    stoker("state move demo net inner/net")
    assert stoker.ids()["inner/net"] == before["net"]
    assert actions(stoker, nested("inner")) == {"inner": "create"}
    stoker.up(nested("inner"))
    stoker("state move demo inner renamed")
    assert actions(stoker, nested("renamed")) == {}
    stoker("state move demo renamed/net net")
    assert actions(stoker, FLAT) == {"renamed": "delete"}
    stoker.up(FLAT)
    assert (stoker.ids(), cloud.inventory()) == (before, made)

    stoker("state move demo net not/made/yet")
    stoker("down demo --sandbox --yes")
    assert cloud.inventory() == {}


def test_an_invalid_move_changes_nothing(stoker):
    stoker.up(FLAT)
    before = stoker.ids()
    for paths, complaint in {
        "absent x": "no resource",
        "net subnet": "already has",
        "net subnet/x": "not a nested stack",
        "net net/x": "itself",
        "net a//b": "empty part",
        "'' a": "empty part",
    }.items():
        assert complaint in stoker(f"state move demo {paths}", 1).stderr
    stoker("state forget demo '' --yes", 1)
    assert stoker.ids() == before


def test_a_lost_stack_is_noticed_and_adopted_piece_by_piece(stoker, cloud):
    stoker.up(FLAT)
    ids = stoker.ids()
    assert ids["net"] in stoker("state forget demo --yes").stderr
    assert "already holds a stack named demo" in stoker(PLAN, 1).stderr
    assert "another stack" not in stoker("plan dem -t main.yaml --sandbox").stderr

    adopt = "state adopt --sandbox -t main.yaml"
    assert "depends on net" in stoker(f"{adopt} demo subnet {ids['subnet']}", 1).stderr
    assert "no OS::Neutron::Net" in stoker(f"{adopt} demo net {ids['subnet']}", 1).stderr
    public = cloud.call("network", "GET", "/v2.0/networks?name=public")["networks"][0]["id"]
    assert "another project" in stoker(f"{adopt} demo net {public}", 1).stderr
    assert stoker.json("list") == []

    stoker(f"{adopt} demo net {ids['net']}")
    stoker(f"state adopt --sandbox demo subnet {ids['subnet']}")
    assert "already net of the stack demo" in stoker(f"{adopt} other net {ids['net']}", 1).stderr
    assert actions(stoker, FLAT) == {}
    stoker.up(FLAT)
    stoker("down demo --sandbox --yes")
    assert cloud.inventory() == {}


def test_an_object_that_cannot_be_updated_to_match_is_reported_and_kept(stoker, cloud):
    stoker.up(FLAT, "--only net")
    fields = {"network_id": stoker.ids()["net"], "cidr": "172.16.0.0/24", "ip_version": 4}
    id = cloud.call("network", "POST", "/v2.0/subnets", {"subnet": fields})["subnet"]["id"]
    assert "172.16.0.0/24" in stoker(f"state adopt demo subnet {id} --sandbox").stderr
    assert "--replace subnet" in stoker("up demo --existing -y --sandbox", 1).stderr
    assert stoker.ids()["subnet"] == id


def test_an_adopted_object_is_updated_and_a_forgotten_one_stays(stoker, cloud):
    stoker.write(NETWORK)
    made = cloud.call("network", "POST", "/v2.0/networks", {"network": {"name": "by hand"}})
    adopted = stoker(f"state adopt demo net {made['network']['id']} -t main.yaml --sandbox")
    assert '"by hand"' in adopted.stderr
    assert actions(stoker, NETWORK) == {"net": "update", "subnet": "create", "token": "create"}
    stoker.up(NETWORK)

    stoker("state forget demo net --yes")
    stoker("down demo --sandbox --yes")
    assert [each["name"] for each in cloud.inventory()["network"]] == ["first"]


@pytest.mark.parametrize("same_state", [True, False])
def test_an_exported_stack_works_after_it_is_restored(stoker, monkeypatch, same_state):
    config = resource("OS::Heat::SoftwareConfig", config="echo")
    template = NETWORK | {"resources": NETWORK["resources"] | {"config": config}}
    stoker.up(template)
    before = [stoker.json(f"{verb} demo") for verb in ("resources", "outputs")]
    stoker("state export demo -o backup")
    old = Stacks().state
    restore = f"state restore backup --key-file {old.key_file}"
    if same_state:
        assert "already has" in stoker(restore, 1).stderr
        stoker("state forget demo --yes")
    else:
        monkeypatch.setenv("STOKER_STATE", f"sqlite:///{old.sandbox_file.parent}/other.db")
        assert "--key-file" in stoker("state restore backup", 1).stderr
    stoker(restore)

    assert [stoker.json(f"{verb} demo") for verb in ("resources", "outputs")] == before
    assert len(stoker.json("events demo net")) == 2
    reader = template | {"outputs": {"config": {"value": attr("config", "config")}}}
    assert actions(stoker, reader) == {}
    stoker.up(reader)
    assert stoker.json("outputs demo") == {"config": "echo"}
    stoker("down demo --sandbox --yes")


def test_rotation_purge_and_reset(stoker):
    stoker.up(NETWORK)
    stoker("state rotate-key")
    assert stoker("outputs demo token").stdout.strip() == SECRET
    assert stoker.json("state purge") == {"stacks": 0, "events": 0, "revisions": 0}

    stoker("sandbox reset --yes")
    assert stoker.json("list") == []
    assert stoker.json("state purge --older-than 0")["stacks"] == 1
    stoker.write(FLAT)
    stoker(f"{PLAN} --strict")
