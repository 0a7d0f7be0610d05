"""Which objects an import takes, and which it leaves to their owners."""

from contextlib import closing

import pytest

from stoker.stacks import Ambiguous, NotFound, Refused, Stacks
from stoker.store import Store
from tests.support.world import hot, ref, resource, source_of

SERVER = {"image": "cirros", "flavor": "m1.tiny"}
OWNED = hot(
    {
        "net": resource("OS::Neutron::Net", name="theirs"),
        "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24"),
        "router": resource("OS::Neutron::Router"),
        "joint": resource(
            "OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")
        ),
        "server": resource("OS::Nova::Server", networks=[{"network": ref("net")}], **SERVER),
        "disk": resource("OS::Cinder::Volume", size=1),
        "attachment": resource(
            "OS::Cinder::VolumeAttachment", instance_uuid=ref("server"), volume_id=ref("disk")
        ),
        "rule": resource("OS::Neutron::SecurityGroupRule", security_group="default"),
    }
)
SEEDED = {"private", "private_subnet", "private_subnet_interface", "router"}


@pytest.mark.parametrize("state", ["this", "another"])
def test_the_objects_of_a_stack_are_left_out(project, state):
    world = project.world
    with closing(Store("sqlite://")) as store:
        stacks = world.stacks if state == "this" else Stacks(store, sandbox=world.sandbox)
        assert world.run(stacks.up("other", source_of(OWNED))).ok
    [network] = project.get("/networks?name=theirs")
    project.neutron("port", network_id=network["id"], name="mine")
    resources = project.take()
    assert resources.keys() == SEEDED | {"mine"}
    assert project.environment["parameters"]["network"] == "theirs"
    assert project.reasons()["theirs"].endswith("stack other")
    if state == "another":
        with pytest.raises(Refused, match="already holds a stack named other"):
            project.take(name="other")


def test_a_forgotten_stack_can_be_imported_under_its_name(project):
    project.world.up(OWNED)
    project.world.stacks.state.forget("demo")
    assert "theirs" in project.take()
    project.world.up(project.source)
    project.assert_round_trip()


def test_nothing_is_imported_while_heat_cannot_say_what_it_owns(project):
    sandbox = project.world.sandbox
    sandbox.advertise("orchestration", sandbox.credentials()["auth"]["auth_url"] + "/x")
    project.world.restart()
    with pytest.raises(Refused, match="stacks could not be listed"):
        project.take()


def test_an_admin_takes_only_its_own_project_and_refers_to_a_shared_network(admin_project):
    def as_other(path, body):
        return admin_project.world.sandbox.call("network", "POST", path, body, cloud="lab-alt")

    network = as_other("/v2.0/networks", {"network": {"name": "theirs"}})["network"]
    subnet = {"network_id": network["id"], "cidr": "10.8.0.0/24", "ip_version": 4}
    as_other("/v2.0/subnets", {"subnet": subnet})
    as_other("/v2.0/security-groups", {"security_group": {"name": "their group"}})
    admin_project.call("PUT", f"/networks/{network['id']}", {"network": {"shared": True}})
    admin_project.port(subnet, name="guest")
    own = admin_project.neutron("network", name="ours", shared=True)
    as_other("/v2.0/ports", {"port": {"network_id": own["id"], "name": "their port"}})
    resources = admin_project.take()
    assert not [name for name in resources if "their" in name]
    assert resources["guest"] == {"name": "guest", "network": {"get_param": "network"}}
    admin_project.assert_settled()
    with pytest.raises(Refused, match="not 'alt'"):
        admin_project.take(name="other", project="alt")


def test_a_tag_takes_the_parts_of_its_objects(project):
    subnet = project.subnet(name="shop", tags=["t"])
    project.router(subnet, name="edge")
    web = project.server("web", subnet, tags=["t"])
    project.volume("scratch", web["id"], delete_on_termination=True)
    project.volume("other")
    assert project.take(tag="t").keys() == {
        *("shop_network", "shop_subnet", "shop_subnet_interface"),
        *("web", "web_port", "scratch"),
    }
    project.world.down()
    assert [volume["name"] for volume in project.get("/volumes")] == ["other"]
    assert project.get("/routers?name=edge")


def test_a_server_takes_what_only_it_uses(project):
    shared, own = project.subnet(name="shared"), project.subnet("10.2.0.0/24", name="own")
    project.router(shared, name="edge")
    common, only = project.group("common"), project.group("only")
    twin = project.group("twin", {"remote_group_id": only["id"]})
    project.rule(only, remote_group_id=twin["id"])
    port = project.port(
        shared, name="front", security_groups=[g["id"] for g in (common, only, twin)]
    )
    web = project.server("web", port, own, group=project.server_group("spread"))
    project.server("other", project.port(shared, security_groups=[common["id"]]))
    project.floating_ip(port["id"])
    project.volume("data", web["id"])
    assert project.take(server="web").keys() == {
        *("web", "front", "web_port", "front_floating_ip", "only", "spread"),
        *("own_network", "own_subnet", "data", "data_attachment", "twin", "twin_rule"),
    }
    project.assert_settled()
    with pytest.raises(Refused, match="belongs to the stack demo"):
        project.take(name="again", server=web["id"])
    project.world.down()
    assert [server["name"] for server in project.get("/servers")] == ["other"]


def test_a_selection_that_finds_nothing_or_too_much_is_refused(project):
    project.server("twin"), project.server("twin")
    with pytest.raises(Ambiguous, match="2 servers are named 'twin'"):
        project.take(server="twin")
    with pytest.raises(NotFound, match="no server 'web'"):
        project.take(server="web")
    with pytest.raises(Refused, match="nothing to import"):
        project.take(tag="unused")
    assert project.world.stacks.list() == [] and not [*project.folder.glob("out*")]


def test_a_server_leaves_a_volume_that_another_server_has_too(admin_project):
    project = admin_project
    shareable = {"name": "shareable", "extra_specs": {"multiattach": "<is> True"}}
    project.call("POST", "/types", {"volume_type": shareable}, "block-storage")
    volume = project.volume("data", volume_type="shareable")
    project.attach(volume["id"], project.server("web")["id"], delete_on_termination=True)
    project.attach(volume["id"], project.server("other")["id"])
    project.world.sleep(20)
    assert project.take(server="web").keys() == {"web", "data_attachment"}
    project.world.down()
    assert len(project.get(f"/volumes/{volume['id']}")["attachments"]) == 1


def test_a_port_takes_the_forwardings_that_neutron_would_delete_with_it(project):
    project.router(subnet := project.subnet())
    address = project.floating_ip()
    project.forwarding(address, project.port(subnet, name="ssh", tags=["t"]))
    assert len(project.take(tag="t")) == 2
    assert project.environment["parameters"]["floating_ip"] == address["floating_ip_address"]
    project.assert_settled()
    project.world.down()
    assert project.get(f"/floatingips/{address['id']}")["port_forwardings"] == []


def test_a_service_may_be_forbidden_but_not_out_of_order(project):
    faults = project.world.sandbox.faults
    faults.inject("error_before", status=403, method="GET", path="/zones")
    project.take(dry_run=True)
    assert "no zone is imported" in project.lacks(None)
    faults.inject("error_before", status=503, method="GET", path="/zones", times=999)
    with pytest.raises(Refused, match="zone could not be listed"):
        project.take()
