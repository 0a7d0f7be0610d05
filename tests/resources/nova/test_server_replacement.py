"""A replacement takes over a server's ports and volumes, and a rollback returns them."""

import pytest

from stoker.model.errors import Refused
from stoker.sandbox import Fault
from tests.support.compute import attached_volume, network, server
from tests.support.world import attr, hot, ref, resource


def holder(user_data, name="server", failing=False):
    resources = network() | {
        "router": resource("OS::Neutron::Router", external_gateway_info={"network": "public"}),
        "interface": resource(
            "OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")
        ),
        "fip": resource("OS::Neutron::FloatingIP", floating_network="public"),
        "port": resource(
            "OS::Neutron::Port", network=ref("net"), fixed_ips=[{"ip_address": "10.1.0.5"}]
        ),
        "data": resource("OS::Cinder::Volume", size=1),
        "volume": resource("OS::Cinder::Volume", size=1),
        "attachment": resource(
            "OS::Cinder::VolumeAttachment", instance_uuid=ref(name), volume_id=ref("volume")
        ),
        name: server(
            user_data=user_data,
            networks=[
                {"port": ref("port")},
                {"subnet": ref("subnet"), "fixed_ip": "10.1.0.250", "floating_ip": ref("fip")},
            ],
            block_device_mapping_v2=[{"volume_id": ref("data"), "boot_index": -1}],
        ),
    }
    if failing:
        resources["trap"] = resource("OS::Heat::TestResource", [name, "attachment"], fail=True)
    return hot(resources, {"addresses": attr(name, "networks", ref("net"))})


def assert_holds_all(runner, name="server"):
    id = runner.world.ids()[name]
    assert runner.get_object("network", "port", "port")["device_id"] == id
    floating = runner.get_object("network", "floatingip", "fip")
    assert floating["fixed_ip_address"] == "10.1.0.250"
    assert runner.get_object("network", "port", floating["port_id"])["device_id"] == id
    for volume in ("data", "volume"):
        assert [each["server_id"] for each in runner.volume(volume)["attachments"]] == [id]
    assert runner.world.drift() == []


@pytest.mark.parametrize(
    "anywhere",
    ["sandbox", pytest.param("lab", marks=[pytest.mark.lab, pytest.mark.full])],
    indirect=True,
)
def test_a_replacement_takes_everything_over_and_a_rollback_gives_it_back(anywhere):
    world = anywhere.world
    addresses = world.up(holder("one"))["addresses"]
    assert addresses[:2] == ["10.1.0.5", "10.1.0.250"]
    before = world.ids()

    assert not world.try_up(holder("two", failing=True), allow_data_loss=True).ok
    assert world.ids()["server"] != before["server"]
    assert_holds_all(anywhere)
    assert anywhere.server(before["server"])["status"] == "ACTIVE"

    assert world.rollback(allow_data_loss=True).ok
    assert world.ids() == before
    assert_holds_all(anywhere)
    assert world.stacks.outputs(world.name)["addresses"] == addresses
    anywhere.finish()


def test_the_plan_of_a_replacement_says_what_it_costs(runner):
    runner.world.up(holder("one"))
    changes = {each.resource: each for each in runner.world.plan(holder("two")).changes}
    assert {path: each.action for path, each in changes.items()} == {
        "server": "replace",
        "attachment": "update",
    }
    assert changes["server"].replacement == "hand-over"
    assert "data_loss" in changes["server"].harms
    with pytest.raises(Refused):
        runner.world.up(holder("two"))


def test_a_renamed_server_takes_everything_over(runner):
    runner.world.up(holder("one"))
    runner.world.up(holder("one", name="renamed"), allow_data_loss=True)
    assert_holds_all(runner, "renamed")
    runner.finish()


@pytest.mark.parametrize("action", [{"suspend": None}, {"os-stop": None}])
def test_a_server_that_is_not_running_hands_over_too(runner, action):
    runner.world.up(holder("one"))
    runner.act("server", **action)
    runner.world.up(holder("two"), allow_data_loss=True)
    assert_holds_all(runner)
    runner.finish()


def test_a_server_in_error_hands_over_too(runner):
    runner.world.up(holder("one"))
    path = f"/v2.1/servers/{runner.world.ids()['server']}/action"
    runner.sandbox.call(
        "compute", "POST", path, {"os-resetState": {"state": "error"}}, cloud="lab-admin"
    )
    assert [(each.resource, each.state) for each in runner.world.drift()] == [("server", "broken")]
    runner.world.up(holder("one"), repair=True, allow_data_loss=True)
    assert_holds_all(runner)
    runner.finish()


def test_the_next_run_replaces_a_server_that_failed_to_boot(runner):
    runner.sandbox.faults.inject(Fault.ERROR_STATE, method="POST", path="/servers$")
    (failure,) = runner.world.try_up(holder("one")).failures
    assert "went to ERROR: Build of instance" in failure.message
    volumes = {name: runner.world.ids()[name] for name in ("data", "volume")}
    runner.world.up(holder("one"))
    assert volumes.items() <= runner.world.ids().items()
    assert_holds_all(runner)
    runner.finish()


def test_the_volume_that_a_server_boots_from_outlives_it(anywhere):
    def template(user_data):
        root = {"volume_id": ref("volume"), "delete_on_termination": True}
        return hot(
            {
                "volume": resource("OS::Cinder::Volume", size=1, image="cirros"),
                "server": server(image=None, block_device_mapping_v2=[root], user_data=user_data),
            }
        )

    world = anywhere.world
    world.up(template("one"))
    volume = world.ids()["volume"]
    assert [each.replacement for each in world.plan(template("two")).changes] == ["delete-first"]
    world.up(template("two"), allow_data_loss=True)
    assert anywhere.volume(volume)["attachments"][0]["server_id"] == world.ids()["server"]
    anywhere.finish()


def test_a_server_stays_while_its_port_and_subnet_are_replaced(runner):
    def template(cidr):
        port = resource(
            "OS::Neutron::Port", network=ref("net"), fixed_ips=[{"subnet": ref("subnet")}]
        )
        resources = network() | {"port": port}
        resources["subnet"]["properties"]["cidr"] = cidr
        nics = [{"port": ref("port")}, {"network": ref("net")}]
        return hot(
            resources | {"server": server(networks=nics)},
            {"at": attr("server", "networks", ref("net"))},
        )

    runner.world.up(template("10.1.0.0/24"))
    before = runner.world.ids()
    assert len(runner.world.up(template("10.1.0.0/23"))["at"]) == 2
    assert runner.world.ids()["server"] == before["server"]
    assert runner.world.ids()["subnet"] != before["subnet"]
    runner.finish()


@pytest.mark.parametrize("nic", [{"network": ref("net")}, {"subnet": ref("subnet")}])
def test_a_replacement_can_ask_for_the_address_that_the_old_server_was_given(runner, nic):
    def template(user_data, nic):
        resources = network() | {"server": server(user_data=user_data, networks=[nic])}
        return hot(resources, {"address": attr("server", "first_address")})

    address = runner.world.up(template("one", nic))["address"]
    pinned = template("two", nic | {"fixed_ip": address})
    assert runner.world.up(pinned, allow_data_loss=True)["address"] == address
    runner.finish()


def test_a_volume_moves_on_a_suspended_server_which_stays_so(runner):
    resources = attached_volume()
    runner.world.up(hot(resources))
    runner.act("server", suspend=None)
    resources["attachment"]["properties"]["mountpoint"] = "/dev/vdd"
    resources["volume"]["properties"]["read_only"] = True
    runner.world.up(hot(resources))
    assert runner.volume()["attachments"][0]["device"] == "/dev/sdd"
    assert runner.server()["status"] == "SUSPENDED"
    runner.finish()


def test_two_attachments_swap_their_volumes(runner):
    def template(first, second):
        resources = attached_volume() | {"other": resource("OS::Cinder::Volume", size=1)}
        resources["attachment"]["properties"] |= {"volume_id": ref(first), "mountpoint": "/dev/vdb"}
        link = {"instance_uuid": ref("server"), "volume_id": ref(second), "mountpoint": "/dev/vdc"}
        return hot(resources | {"second": resource("OS::Cinder::VolumeAttachment", **link)})

    runner.world.up(template("volume", "other"))
    runner.world.up(template("other", "volume"))
    devices = [runner.volume(name)["attachments"][0]["device"] for name in ("other", "volume")]
    assert devices == ["/dev/sdb", "/dev/sdc"]
    runner.finish()
