"""The requests that a server sends, and what it keeps when its template changes."""

import base64

import pytest

from stoker.model.errors import TemplateError
from stoker.sandbox import Fault
from tests.support.compute import network, server
from tests.support.world import attr, hot, ref, resource, source_of

NET, SUBNET = {"network": ref("net")}, {"subnet": ref("subnet")}


def plugged(networks, **more):
    outputs = {"held": attr("server", "addresses", ref("net"))}
    return hot(network() | {"server": server(networks=networks, **more)}, outputs)


def ports(outputs):
    return [each["port"] for each in outputs["held"]]


def writes_beside_the_mark(runner):
    return [write for write in runner.wire.writes if "/v2/images" not in write[1]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ([NET], [SUBNET]),
        ([SUBNET], [NET]),
        ([NET], [NET | SUBNET]),
        ([NET], lambda held: [{"port": held["port"]}]),
        ([NET], lambda held: [NET | {"fixed_ip": held["addr"]}]),
        ([NET, NET | {"fixed_ip": "10.1.0.250"}, SUBNET], [SUBNET, NET, NET | SUBNET]),
    ],
)
def test_a_port_that_still_fits_is_kept(runner, old, new):
    before = runner.world.up(plugged(old))
    written = len(runner.wire.writes)
    after = runner.world.up(plugged(new(before["held"][0]) if callable(new) else new))
    assert ports(after) == ports(before)
    assert runner.wire.writes[written:] == []
    runner.finish()


def test_ports_come_and_go_and_one_attached_by_hand_stays(runner):
    kept, _ = ports(runner.world.up(plugged([NET, NET | {"fixed_ip": "10.1.0.250"}])))
    runner.world.sleep(5)
    path = f"/servers/{runner.world.ids()['server']}/os-interface"
    body = {"interfaceAttachment": {"net_id": runner.world.ids()["net"]}}
    foreign = runner.send("compute", "POST", path, body)["interfaceAttachment"]["port_id"]
    template = plugged([NET, SUBNET | {"fixed_ip": "10.1.0.99"}])
    held = {each["port"]: each["addr"] for each in runner.world.up(template)["held"]}
    assert {kept, foreign} < held.keys()
    assert "10.1.0.99" in held.values() and len(held) == 3

    (drift,) = runner.world.drift()
    assert [each.name for each in drift.properties] == ["networks"]
    runner.world.up(template, repair=True)
    assert runner.get_object("network", "port", foreign) is None
    runner.finish()


def test_a_server_with_no_networks_gets_the_only_one(runner):
    for networks in (None, [{"allocate_network": "none"}], [{"allocate_network": "auto"}]):
        outputs = {"address": attr("server", "first_address")}
        address = runner.world.up(hot({"server": server(networks=networks)}, outputs))["address"]
        assert address.startswith("10.0.") == (networks != [{"allocate_network": "none"}])
    runner.finish()


def test_a_plain_server_takes_one_write_each_way(runner):
    runner.world.up(hot({"server": server(networks=[{"network": "private"}], tags=["a"])}))
    runner.finish()
    assert [method for method, *_ in writes_beside_the_mark(runner)] == ["POST", "DELETE"]


def test_raw_user_data_reaches_nova_as_it_is(runner):
    runner.world.up(hot({"server": server(user_data="#!/bin/sh\necho é", user_data_format="RAW")}))
    (row,) = runner.sandbox.inventory()["server"]
    assert base64.b64decode(row["user_data"]).decode() == "#!/bin/sh\necho é"


def test_user_data_that_is_too_long_once_wrapped_is_never_sent(runner):
    (failure,) = runner.world.try_up(hot({"server": server(user_data="x" * 49_000)})).failures
    assert "Nova takes 49,149" in failure.message
    assert writes_beside_the_mark(runner) == []


def test_an_image_that_is_retired_or_uploaded_again_changes_nothing(runner):
    def upload():
        fields = {"name": "base", "disk_format": "raw", "container_format": "bare"}
        id = runner.sandbox.call("image", "POST", "/v2/images", fields)["id"]
        runner.sandbox.call("image", "PUT", f"/v2/images/{id}/file", b"disk")
        return id

    first = upload()
    runner.world.up(hot({"server": server(image="base")}))
    runner.send("image", "DELETE", f"/images/{first}")
    upload()
    assert runner.world.drift() == []
    runner.world.up(hot({"server": server(image="base", flavor="m1.tiny")}), repair=True)
    assert (runner.server()["image"]["id"], runner.server()["flavor"]["id"]) == (first, "1")


@pytest.mark.parametrize(
    ("change", "harms", "rebuild"),
    [
        ({"metadata": {"a": "b"}}, [], False),
        ({"flavor": "m1.tiny"}, ["downtime"], False),
        ({"image": "U12-i386-cfntools"}, ["data_loss", "downtime"], True),
        ({"user_data": "x", "user_data_update_policy": "REBUILD"}, ["data_loss", "downtime"], True),
        ({"networks": [NET, SUBNET]}, [], False),
        ({"networks": [SUBNET | {"fixed_ip": "10.1.0.250"}]}, ["downtime", "new_address"], False),
    ],
)
def test_the_plan_says_what_a_change_in_place_costs(runner, change, harms, rebuild):
    runner.world.up(plugged([NET]))
    (planned,) = runner.world.plan(plugged(**{"networks": [NET]} | change)).changes
    assert (planned.action, sorted(planned.harms), planned.rebuild) == ("update", harms, rebuild)


@pytest.mark.parametrize("change", [{"user_data": "new"}, {"image": "U12-i386-cfntools"}])
def test_a_rollback_does_not_wipe_a_server_that_was_never_rebuilt(runner, change):
    def template(**more):
        return hot({"server": server(user_data_update_policy="REBUILD", **more)})

    runner.world.up(template())
    runner.act("server", lock=None)
    assert not runner.world.try_up(template(**change), allow_data_loss=True).ok
    runner.act("server", unlock=None)
    written = len(runner.wire.writes)
    assert runner.world.rollback(allow_data_loss=True).ok
    assert runner.wire.writes[written:] == []


@pytest.mark.parametrize("skip", [0, 1])
@pytest.mark.parametrize("fault", [Fault.LOST_REPLY, Fault.ERROR_BEFORE])
def test_a_resize_is_finished_whichever_reply_is_lost(runner, fault, skip):
    runner.world.up(hot({"server": server()}))
    runner.sandbox.faults.inject(fault, path="/action$", skip=skip)
    runner.world.up(hot({"server": server(flavor="m1.tiny")}))
    assert (runner.server()["status"], runner.server()["flavor"]["id"]) == ("ACTIVE", "1")
    runner.finish()


def test_the_second_server_of_an_anti_affinity_group_fails_in_novas_words(runner):
    member = server(scheduler_hints={"group": ref("group")})
    resources = {"group": resource("OS::Nova::ServerGroup"), "a": member, "b": member}
    (failure,) = runner.world.try_up(hot(resources)).failures
    assert "No valid host was found" in failure.message
    runner.finish()


def test_the_plan_checks_the_quota_and_the_image(runner):
    limits = {"quota_set": {"cores": 3}}
    path = f"/v2.1/os-quota-sets/{runner.cloud.project_id}"
    runner.sandbox.call("compute", "PUT", path, limits, cloud="lab-admin")
    with pytest.raises(TemplateError, match="quota for cores is too small: this needs 4"):
        runner.world.plan(hot({"server": server(flavor="m1.large")}))
    runner.send("image", "POST", "/images", {"name": "big", "min_ram": 4096})
    with pytest.raises(TemplateError, match=r"(?s)is queued.*needs 4096 MB"):
        runner.world.plan(hot({"server": server(image="big")}))


def test_an_image_name_may_have_a_colon(runner):
    runner.send("image", "POST", "/images", {"name": "ubuntu:22.04"})
    with pytest.raises(TemplateError, match="is queued"):
        runner.world.plan(hot({"server": server(image="ubuntu:22.04")}))


def test_console_urls(runner):
    runner.sandbox.assume("trait", "consoles")
    urls = runner.world.up(hot({"server": server()}, {"urls": attr("server", "console_urls")}))[
        "urls"
    ]
    assert "vnc_auto.html" in urls["novnc"]
    assert urls["serial"] == "Unavailable console type serial."


def test_a_key_pair_of_someone_elses_is_neither_taken_nor_deleted(runner):
    template = hot({"key": resource("OS::Nova::KeyPair", name="default", save_private_key=True)})
    (failure,) = runner.world.try_up(template).failures
    assert "exists already" in failure.message
    runner.finish()
    assert writes_beside_the_mark(runner) == []


def test_a_key_pair_that_a_server_names_comes_first(runner):
    key = resource("OS::Nova::KeyPair", name="mine", save_private_key=True)
    runner.world.up(hot({"server": server(key_name="mine"), "key": key}))
    assert runner.server()["key_name"] == "mine"
    runner.finish()


def test_a_server_group_is_told_from_another_of_the_same_name_after_a_lost_reply(runner):
    body = {"server_group": {"name": "web", "policies": ["anti-affinity"]}}
    foreign = runner.send("compute", "POST", "/os-server-groups", body)["server_group"]["id"]
    runner.sandbox.faults.inject(Fault.LOST_REPLY, method="POST", path="groups$")
    runner.world.up(hot({"group": resource("OS::Nova::ServerGroup", name="web")}))
    assert len(runner.leftovers()["server_group"]) == 2
    runner.world.down()
    assert [each["id"] for each in runner.leftovers()["server_group"]] == [foreign]


@pytest.mark.parametrize(
    ("definition", "severity", "words"),
    [
        (server(image=None), "error", "needs an image or a volume"),
        (server(block_device_mapping_v2=[{"volume_id": "v"}]), "error", "only one image or volume"),
        (server(block_device_mapping_v2=[{"boot_index": 1}]), "error", "exactly one of"),
        (server(image=None, block_device_mapping_v2=[{"snapshot_id": "s"}]), "warning", "stays"),
        (server(networks=[{"fixed_ip": "10.0.0.5"}]), "error", "needs a network"),
        (server(networks=[{"port": "p", "fixed_ip": "10.0.0.5"}]), "error", "both port and"),
        (server(networks=[{"port": "p"}], security_groups=["g"]), "error", "does not put"),
        (server(networks=[{"allocate_network": "auto"}, {"port": "p"}]), "error", "only thing"),
        (server(user_data="#!" + "x" * 49_998), "error", "50,000 bytes"),
        (server(tags=["a,b"]), "error", "no comma"),
        (server(reservation_id="r"), "warning", "no effect"),
        (
            resource("AWS::EC2::Instance", ImageId="i", InstanceType="f", KernelId="k"),
            "error",
            "nothing like",
        ),
        (resource("OS::Cinder::Volume", image="i"), "error", "needs a size"),
        (resource("OS::Cinder::Volume", size=1, image="i", snapshot_id="s"), "error", "from both"),
        (resource("OS::Nova::KeyPair", name="k"), "warning", "opens nothing"),
        (resource("OS::Nova::Quota", project="p"), "error", "at least one limit"),
    ],
)
def test_property_issues_are_found_offline(world, definition, severity, words):
    (found,) = world.stacks.check(source_of(hot({"it": definition})))
    assert found.severity == severity
    assert words in found.message
