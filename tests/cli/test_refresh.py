"""What `plan` and `up` print about the cloud."""

from tests.support.world import hot, resource

PLAN = "plan demo -t main.yaml --sandbox --exit-code"


def network(name):
    return hot({"net": resource("OS::Neutron::Net", name=name)})


def test_a_missing_object_is_a_change_unless_the_refresh_is_skipped(stoker, cloud):
    stoker.up(network("ours"))
    cloud.call("network", "DELETE", f"/v2.0/networks/{stoker.ids()['net']}")
    assert "it no longer exists" in stoker(PLAN, 3).stdout
    assert "The cloud was not read" in stoker(f"{PLAN} --no-refresh").stdout
    assert stoker.json(f"{PLAN} --no-refresh")["refresh_skipped"]
    assert "The cloud was not read" in stoker.up(network("ours"), "--no-refresh").stderr
    assert "Give only one" in stoker(f"{PLAN} --no-refresh --repair", 2).stderr


def test_a_hand_change_is_shown_as_left_alone_or_as_overwritten(stoker, cloud):
    stoker.up(network("ours"))
    path = f"/v2.0/networks/{stoker.ids()['net']}"
    cloud.call("network", "PUT", path, {"network": {"name": "theirs"}})
    for shown in (stoker(PLAN).stdout, stoker.up(network("ours")).stderr):
        assert "left alone without --repair" in shown and "theirs" in shown
    stoker.write(network("new"))
    shown = stoker(PLAN, 3).stdout
    assert "overwrites the change made by hand to name" in shown and "left alone" not in shown
    [drift] = stoker.json(PLAN, 3)["drift"]
    assert drift["properties"] == [{"name": "name", "expected": "ours", "actual": "theirs"}]
    assert drift["overwritten"] == ["name"]
