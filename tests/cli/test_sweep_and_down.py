"""`sweep`, and how `down` reports blockers."""

import json
from contextlib import closing
from pathlib import Path

import yaml

from stoker.store import Store
from tests.support.world import hot, ref, resource

NETWORK = hot(
    {
        "net": resource("OS::Neutron::Net"),
        "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.5.0.0/24"),
        "disk": resource("OS::Cinder::Volume", size=1),
    }
)


def create(cloud, kind, *tags, **fields):
    id = cloud.call("network", "POST", f"/v2.0/{kind}s", {kind: fields})[kind]["id"]
    cloud.call("network", "PUT", f"/v2.0/{kind}s/{id}/tags", {"tags": tags})
    return id


def test_sweep_shows_asks_deletes_and_counts(stoker, cloud):
    network = create(cloud, "network", "ci", name="a/b\x1b[2J")
    create(cloud, "port", "ci", network_id=network)
    shown = stoker("sweep --tag ci --dry-run --sandbox").stdout
    assert (
        shown.index("Step 1") < shown.index("port") < shown.index("Step 2") < shown.index(network)
    )
    assert "tagged ci" in shown
    assert "\x1b" not in shown
    stoker("sweep --tag ci --sandbox", status=2)
    assert "network" in cloud.inventory()

    done = stoker("sweep --tag ci --sandbox --yes").stdout
    assert "2 deleted, 0 already gone, 0 skipped, 0 blocked" in done
    assert stoker.json("sweep --tag ci --sandbox")["objects"] == []


def test_a_blocked_sweep_exits_1_and_names_the_blocker(stoker, cloud):
    port = create(cloud, "port", network_id=create(cloud, "network", "ci"), name="printer")
    assert f"openstack port delete {port}" in stoker("sweep --tag ci --dry-run --sandbox").stdout
    report = stoker.json("sweep --tag ci --sandbox --yes", status=1)
    assert (report["ok"], report["summary"]["blocked"]) == (False, 1)
    assert report["objects"][0]["blockers"][0]["name"] == "printer"
    stoker(f"sweep --tag ci --sandbox --yes --remove-blocker {port}")
    assert "network" not in cloud.inventory()


def test_wrong_usage_of_sweep(stoker):
    stoker("sweep --sandbox --yes", status=2)
    stoker("sweep --sandbox --yes --tag a --project demo", status=2)
    stoker("sweep --sandbox --yes --project demo --older-than 7", status=2)
    assert "is empty" in stoker("sweep --sandbox --yes --tag ''", status=1).stderr
    assert "object-store" in stoker("sweep --sandbox --tag a --skip-service swift", 1).stderr


def test_the_installers_cloud_is_used_unless_one_is_chosen(stoker, monkeypatch):
    # Neither has an address, so the error shows which was tried.
    Path("clouds.yaml").write_text(yaml.safe_dump({"clouds": {"built": {}, "chosen": {}}}))
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", "clouds.yaml")
    monkeypatch.setenv("OS_CLOUD", "chosen")
    for cloud, options, tried in [
        ("built", "", "built"),
        ("built", "--os-cloud chosen", "chosen"),
        ("unknown", "", "chosen"),
    ]:
        platform = {"cloud": cloud, "identifier": {"openshiftClusterID": "demo-1"}}
        Path("metadata.json").write_text(json.dumps({"openstack": platform}))
        assert tried in stoker(f"sweep --openshift . {options}", status=1).stderr


def test_down_shows_blockers_and_data_loss_before_it_deletes(stoker, cloud):
    stoker.up(NETWORK)
    port = create(cloud, "port", network_id=stoker.ids()["net"], name="printer")
    dry_run, prompt = stoker("down demo --sandbox --dry-run"), stoker("down demo --sandbox", 2)
    for shown in (dry_run.stdout, prompt.stderr):
        assert f"blocked by port {port} (printer), owned by project " in shown
        assert f"openstack port delete {port}" in shown
        assert "DATA WILL BE LOST: disk" in shown
    plan = stoker.json("down demo --sandbox --dry-run")
    assert {(each["resource"], each["id"]) for each in plan["blockers"]} == {
        ("net", port),
        ("subnet", port),
    }
    assert (
        "2 to delete, 1 to retain" in stoker("down demo --sandbox --dry-run --retain disk").stdout
    )
    assert "volume" in cloud.inventory()

    assert f"openstack port delete {port}" in stoker("down demo --sandbox --yes", 1).stderr
    assert "volume" not in cloud.inventory()
    stoker(f"down demo --sandbox --yes --remove-blocker {port}")
    assert "network" not in cloud.inventory()


def test_a_blocked_down_ends_with_the_option_that_finishes_it(stoker, cloud):
    stoker.write(hot({"net": resource("OS::Neutron::Net")}), "inner.yaml")
    stoker.up(hot({"inner": resource("inner.yaml")}))
    cloud.call(
        "network", "POST", "/v2.0/ports", {"port": {"network_id": stoker.ids()["inner/net"]}}
    )
    said = stoker("down demo --sandbox --yes", 1).stderr
    assert "Not started" not in said
    stoker(f"down demo --sandbox --yes {said.splitlines()[-1]}")
    assert "network" not in cloud.inventory()


def test_down_asks_before_it_deletes_the_snapshots_of_a_stack_with_no_resources(stoker):
    stoker.up(hot({}))
    copied = {"disk": ["OS::Cinder::Volume", "replaced", None]}
    with closing(Store()) as store:
        (stack,) = store.stacks()
        store.documents(stack.project_id).put(
            "snapshot", "1", {"name": "", "copied": copied}, stack.id
        )
    assert "DATA WILL BE LOST: stack snapshot 1" in stoker("down demo --sandbox", 2).stderr
