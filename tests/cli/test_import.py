"""`stoker import --from-cloud` and `--from-tofu`."""

import json
import shlex
from pathlib import Path

import pytest


@pytest.fixture
def network(stoker, cloud):
    made = cloud.call("network", "POST", "/v2.0/networks", {"network": {"name": "shop"}})["network"]
    cloud.call("network", "PUT", f"/v2.0/networks/{made['id']}/tags", {"tags": ["t"]})
    return made


def test_an_import_from_the_cloud_asks_first_and_suggests_a_plan(stoker, network):
    command = "import shop --from-cloud --tag t -o out --sandbox"
    assert "--yes" in stoker(command, status=2).stderr
    assert not Path("out").exists()
    [resource] = stoker.json(f"{command} --dry-run")["resources"]
    assert resource == {"name": "shop", "type": "OS::Neutron::Net", "id": network["id"]}
    assert stoker.json("list") == []
    suggested = stoker(f"{command} --yes").stdout.partition("stoker plan")[2].splitlines()[0]
    stoker(f"plan {suggested} --exit-code")


def test_an_import_from_tofu_says_how_to_let_go(stoker, network):
    instance = {"index_key": "a b", "attributes": network}
    block = {"mode": "managed", "type": "openstack_networking_network_v2", "name": "net"}
    stoker.write(json.dumps({"version": 4, "resources": [block | {"instances": [instance]}]}), "s")
    last = stoker("import shop --from-tofu s -o out --sandbox").stdout.splitlines()[-1]
    assert shlex.split(last) == ["tofu", "state", "rm", f'{block["type"]}.net["a b"]']
    assert stoker.json("resources shop")[0]["physical_resource_id"] == network["id"]


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ("-o out", "exactly one of --from-heat"),
        ("--from-cloud --from-heat", "exactly one of --from-heat"),
        ("--from-cloud -o out", "exactly one of --project"),
        ("--from-cloud --tag t --server s -o out", "exactly one of --project"),
        ("--from-cloud --tag t", "add -o DIR"),
        ("--from-tofu s --tag t -o out", "--tag does not go with --from-tofu"),
        ("--from-heat --dry-run", "--dry-run does not go with --from-heat"),
    ],
)
def test_wrong_usage(stoker, words, problem):
    assert problem in stoker(f"import shop {words} --sandbox", status=2).stderr
