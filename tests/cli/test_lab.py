"""Losing a state and recovering from it, on real OpenStack."""

import pytest

from tests.cli.templates import NET, SUBNET
from tests.support.world import hot, resource, unique_name


@pytest.mark.lab
def test_a_stack_is_noticed_adopted_moved_and_deleted(stoker, lab_clouds, monkeypatch):
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(lab_clouds))
    monkeypatch.setenv("OS_CLOUD", "lab")
    name, disk = unique_name(), resource("OS::Cinder::Volume", size=1)
    stoker.write(hot({"net": NET, "subnet": SUBNET, "disk": disk}))
    try:
        stoker(f"plan {name} -t main.yaml --out saved --strict")
        stoker(f"up {name} --plan saved")
        ids = {r["path"]: r["physical_resource_id"] for r in stoker.json(f"resources {name}")}
        with monkeypatch.context() as lost:
            lost.setenv("STOKER_STATE", "sqlite:///new.db")
            refusal = stoker(f"plan {name} -t main.yaml", status=1).stderr
            assert f"already holds a stack named {name}" in refusal
            for path, id in ids.items():
                stoker(f"state adopt {name} {path} {id} -t main.yaml")
            stoker(f"state move {name} disk data")
            stoker.write(hot({"net": NET, "subnet": SUBNET, "data": disk}))
            stoker(f"plan {name} -t main.yaml --exit-code")
            stoker(f"down {name} --yes")
        assert [each["state"] for each in stoker.json(f"drift {name}")["drift"]] == ["missing"] * 3
    finally:
        stoker(f"down {name} --yes")
