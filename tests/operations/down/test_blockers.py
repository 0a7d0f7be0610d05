"""`down` deletes every resource that it can, and names the blockers of the others."""

import pytest

from stoker.model.clock import now
from stoker.sandbox import Fault
from stoker.stacks import Observer, Refused
from tests.support.teardown_stacks import NETWORK, WHOLE, named, server
from tests.support.world import hot, ref, resource


def test_a_stack_with_nothing_foreign_plans_only_its_data_loss(world):
    world.up(WHOLE)
    world.sandbox.requests.clear()
    plan = world.plan_down()
    assert plan.blockers == {}
    assert {change.resource for change in plan.changes if change.loses_data} == {
        "web",
        "plain",
        "disk",
    }
    assert world.sandbox.requests.writes == []
    world.down()
    assert (world.left(), world.sandbox.requests.refused_writes) == ({}, [])


def test_a_foreign_port_is_named_first_and_within_seconds_and_all_else_goes(world, create):
    world.up(WHOLE)
    port = create.port({"network_id": world.ids()["net"]}, name="printer")
    plan = world.plan_down()
    assert plan.blockers.keys() == {"subnet", "net"}

    outcome = world.try_down()
    ((blocker,),) = [failure.blockers for failure in outcome.failures]
    assert [blocker] == plan.blockers["subnet"]
    assert (blocker.kind, blocker.id, blocker.name) == ("port", port["id"], "printer")
    assert blocker.owner == f"project {port['project_id']}"
    assert blocker.command == f"openstack port delete {port['id']}"
    assert outcome.seconds < 5
    assert world.left().keys() == {"network", "subnet", "port", "router"}

    create.call("DELETE", f"/ports/{port['id']}")
    world.down()
    assert world.left() == {}


def foreign_port(create, ids):
    return create.port({"network_id": ids["net"]})["id"], set()


def foreign_server(create, ids):
    theirs = create.server("theirs", {"network_id": ids["net"], "cidr": ""})
    return create.get(f"/ports?device_id={theirs['id']}")[0]["id"], {"server"}


def foreign_balancer(create, ids):
    return create.balancer({"id": ids["subnet"]})["id"], set()


def foreign_router(create, ids):
    port = create.port({"network_id": ids["net"]})
    create.join(create.neutron("router")["id"], port_id=port["id"])
    return port["id"], {"router"}


def foreign_interface(create, ids):
    return create.join(ids["router"], subnet_id=create.subnet()["id"])["port_id"], {
        "subnet",
        "network",
    }


def foreign_trunk(create, ids):
    return create.trunk({"id": ids["spare"]})["id"], set()


def foreign_trunk_with_our_subport(create, ids):
    trunk = create.trunk(create.port(create.subnet()), {"id": ids["spare"]})
    return trunk["id"], {"trunk", "port", "subnet", "network"}


def foreign_user_of_the_group(create, ids):
    port = create.port(create.subnet(), security_groups=[ids["group"]])
    return port["id"], {"port", "subnet", "network"}


def foreign_snapshot(create, ids):
    return create.copy("snapshot", ids["disk"])["id"], set()


def foreign_attachment(create, ids):
    theirs = create.server("theirs")
    create.call("DELETE", f"/servers/{ids['web']}/os-volume_attachments/{ids['disk']}")
    create.until(f"/volumes/{ids['disk']}", "available")
    create.attach(ids["disk"], theirs["id"])
    return f"{theirs['id']}/{ids['disk']}", {"server"}


def foreign_listener(create, ids):
    listener = {"loadbalancer_id": ids["balancer"], "protocol": "TCP", "protocol_port": 22}
    return create.call("POST", "/lbaas/listeners", {"listener": listener})["id"], set()


def foreign_port_on_our_server(create, ids):
    port = create.port({"network_id": ids["net"]}, name="theirs")
    body = {"interfaceAttachment": {"port_id": port["id"]}}
    create.call("POST", f"/servers/{ids['plain']}/os-interface", body)
    return port["id"], set()


def foreign_vpn(create, ids):
    return create.vpn(ids["router"], ids["subnet"])["id"], set()


def foreign_port_pair(create, ids):
    create.call("PUT", f"/ports/{ids['spare']}", {"port": {"device_id": "appliance"}})
    body = {"port_pair": {"ingress": ids["spare"], "egress": ids["spare"]}}
    return create.call("POST", "/sfc/port_pairs", body)["id"], set()


def locked_server(create, ids):
    create.call("POST", f"/servers/{ids['plain']}/action", {"lock": None})
    return ids["plain"], set()


@pytest.mark.parametrize(
    "obstruct",
    [
        *(foreign_port, foreign_server, foreign_balancer, foreign_router, foreign_interface),
        *(foreign_trunk, foreign_trunk_with_our_subport, foreign_user_of_the_group),
        *(foreign_snapshot, foreign_attachment, foreign_listener, locked_server),
        *(foreign_port_on_our_server, foreign_vpn, foreign_port_pair),
    ],
)
@pytest.mark.parametrize("tried_first", [False, True])
def test_each_blocker_is_planned_named_and_removed_on_request(world, create, obstruct, tried_first):
    world.up(WHOLE)
    id, survivors = obstruct(create, world.ids())
    assert {
        blocker.id for blockers in world.plan_down().blockers.values() for blocker in blockers
    } == {id}
    if tried_first:
        outcome = world.try_down()
        assert named(outcome) == {id}
        assert outcome.seconds < 10
    plan = world.plan_down(remove_blockers=[id])
    assert (plan.blockers, bool(plan.removals)) == ({}, True)
    world.sandbox.requests.clear()
    world.down(remove_blockers=[id])
    assert world.left().keys() == survivors
    assert world.sandbox.requests.refused_writes == []


def test_with_no_prior_check_a_blocker_is_reported_long_before_the_run_meets_it(new_sweep_world):
    world, told = new_sweep_world(delays="realistic"), []
    world.up(WHOLE)
    port = world.create.port({"network_id": world.ids()["net"]})["id"]
    began = world.run(the_time())

    class Listener(Observer):
        def warning(self, diagnostic):
            told.append((now() - began, diagnostic))

    outcome = world.try_down(observer=Listener())
    ((after, warning),) = told
    assert after < 5 < outcome.seconds
    assert f"blocked by port {port}" in warning.message
    assert f"openstack port delete {port}" in warning.suggestion
    assert named(outcome) == {port}


async def the_time():
    return now()


def test_a_port_forwarding_that_holds_an_interface(world, create):
    subnet = create.subnet()
    router = resource("OS::Neutron::Router", external_gateway_info={"network": "public"})
    link = resource("OS::Neutron::RouterInterface", router=ref("router"), subnet=subnet["id"])
    world.up(hot({"router": router, "link": link}))
    forwarding = create.forwarding(create.floating_ip(), create.port(subnet))["id"]
    outcome = world.try_down()
    assert (named(outcome), outcome.seconds < 5) == ({forwarding}, True)
    world.down(remove_blockers=[forwarding])
    assert world.left().keys() == {"network", "subnet", "port", "floatingip"}


def test_a_blocker_is_removed_though_the_stacks_own_floating_ip_leads_to_it(world, create):
    routed = {name: WHOLE["resources"][name] for name in ("net", "subnet", "router", "link")}
    world.up(hot(routed))
    port = create.port({"network_id": world.ids()["net"]})["id"]
    address = resource("OS::Neutron::FloatingIP", floating_network="public", port_id=port)
    world.up(hot(routed | {"address": address}))
    world.down(remove_blockers=[port])
    assert world.left() == {}


def test_a_share_on_the_stacks_share_network(world, create):
    world.up(hot({"shares": resource("OS::Manila::ShareNetwork")}))
    share = create.share(share_network_id=world.ids()["shares"])["id"]
    assert named(world.try_down()) == {share}
    world.down(remove_blockers=[share])
    assert world.left() == {}


def test_objects_in_a_container_block_it_and_their_removal_is_data_loss(world, create):
    world.up(hot({"box": resource("OS::Swift::Container", name="box")}))
    create.container("box", 1)
    assert named(world.try_down()) == {"box/blobs/0"}
    assert world.plan_down(remove_blockers=["box/blobs/0"]).removals[0].loses_data
    world.down(remove_blockers=["box/blobs/0"])
    assert world.left() == {}


def test_what_is_no_blocker_is_not_removed_and_a_rerun_still_continues(world, create):
    world.up(hot(NETWORK))
    bystander = create.port(create.subnet())["id"]
    first, second = (create.port({"network_id": world.ids()["net"]})["id"] for _ in range(2))
    world.sandbox.requests.clear()
    with pytest.raises(Refused, match="does not block"):
        world.down(remove_blockers=[first, bystander])
    assert world.sandbox.requests.writes == []
    assert named(world.try_down(remove_blockers=[first])) == {second}
    world.down(remove_blockers=[first, second, bystander])
    assert world.left()["port"] == {bystander}


def test_another_stacks_resource_is_named_as_such_and_never_removed(world):
    world.up(hot(NETWORK))
    world.up(hot({"tap": resource("OS::Neutron::Port", network=world.ids()["net"])}), name="app")
    with pytest.raises(Refused, match=r"stack app \(resource tap\)"):
        world.down(remove_blockers=[world.ids("app")["tap"]])


def test_an_order_that_is_only_advisable_holds_nothing_back(world, create):
    world.up(WHOLE)
    locked_server(create, world.ids())
    world.try_down()
    assert world.left().keys() == {"server", "port", "subnet", "network", "router"}


def test_a_retained_floating_ip_volume_or_server_blocks_nothing_that_it_can_outlive(world):
    world.up(WHOLE)
    assert world.plan_down(retain=["address", "disk"]).blockers == {}
    world.down(retain=["address", "disk"])
    assert world.left().keys() == {"floatingip", "port", "volume"}  # The port is the address's own.
    keys = resource("OS::Nova::KeyPair", name="mine")
    world.up(hot({"keys": keys, "vm": server([{"network": "private"}], key_name=ref("keys"))}))
    world.down(retain=["vm"])
    assert "keypair" not in world.left()


@pytest.mark.parametrize("kept", ["subnet", "spare", "plain"])
def test_a_retained_resource_that_blocks_others_is_named_as_such(world, kept):
    world.up(WHOLE)
    id = world.ids()[kept]
    foreseen = {
        blocker.owner
        for found in world.plan_down(retain=[kept]).blockers.values()
        for blocker in found
    }
    assert foreseen == {f"this stack's retained resource {kept}"}
    for _ in range(2):
        outcome = world.try_down(retain=[kept])
        assert {
            blocker.owner for failure in outcome.failures for blocker in failure.blockers
        } == foreseen
    world.down(retain={kept, "subnet", "net"})
    assert id in set().union(*world.left().values())


def test_a_retained_resource_in_a_nested_stack_stays_on_record_while_it_blocks(world):
    subnet = resource("OS::Neutron::Subnet", network={"get_param": "net"}, cidr="10.5.0.0/24")
    inner = hot({"subnet": subnet}, parameters={"net": {"type": "string"}})
    outer = {"net": NETWORK["net"], "inner": resource("inner.yaml", net=ref("net"))}
    world.up(hot(outer), files={"inner.yaml": inner})
    assert not world.try_down(retain=["inner/subnet"]).ok
    assert world.ids().keys() == {"net", "inner", "inner/subnet"}
    world.down()
    assert world.left() == {}


def test_objects_deleted_by_hand(world, create):
    world.up(WHOLE)
    ids = world.ids()
    create.call("DELETE", f"/floatingips/{ids['address']}")
    create.call("DELETE", f"/servers/{ids['web']}")
    create.call("DELETE", f"/lbaas/loadbalancers/{ids['balancer']}?cascade=true")
    world.sleep(5)
    for path in (f"/volumes/{ids['disk']}", f"/trunks/{ids['trunk']}", f"/ports/{ids['spare']}"):
        create.call("DELETE", path)
    assert world.plan_down().blockers == {}
    world.down()
    assert world.left() == {}


def test_a_static_route_that_holds_an_interface(world, create):
    world.up(WHOLE)
    create.route(world.ids()["router"], "10.5.0.99")
    assert world.plan_down().blockers == {}
    world.down()
    assert (world.left(), world.sandbox.requests.refused_writes) == ({}, [])


def test_a_static_route_of_a_router_that_is_not_the_stacks_is_a_blocker(world, create):
    router = create.router()["id"]
    link = resource("OS::Neutron::RouterInterface", router=router, subnet=ref("subnet"))
    world.up(hot(NETWORK | {"link": link}))
    create.route(router, "10.5.0.99")
    (route,) = named(world.try_down())
    world.down(remove_blockers=[route])
    assert create.get(f"/routers/{router}")["routes"] == []


@pytest.mark.parametrize("state", ["PENDING_UPDATE", "ERROR"])
def test_a_load_balancer_that_is_pending_or_in_error(new_sweep_world, state):
    world = new_sweep_world(delays="realistic")
    world.up(WHOLE)
    path = f"/lbaas/loadbalancers/{world.ids()['balancer']}"
    if state == "ERROR":
        world.sandbox.faults.inject(Fault.ERROR_STATE, method="PUT", path=path)
    world.create.call("PUT", path, {"loadbalancer": {"name": "renamed"}})
    world.create.until(path, state)
    assert world.plan_down().blockers == {}
    world.down()
    assert (world.left(), world.sandbox.requests.refused_writes) == ({}, [])


def test_a_load_balancer_that_stays_pending_is_a_blocker_for_down_and_sweep(
    world, create, monkeypatch
):
    world.up(WHOLE)
    id = world.ids()["balancer"]
    monkeypatch.setattr("stoker.sandbox.octavia.balancers.LoadBalancer.seconds", 1e9)
    create.call("PUT", f"/lbaas/loadbalancers/{id}", {"loadbalancer": {"name": "renamed"}})
    assert named(world.try_down()) == {id}
    assert world.plan_down().blockers["balancer"][0].kind == "load balancer stuck in PENDING_UPDATE"
    assert world.try_down().seconds < 5
    world.down(retain=list(world.ids()))
    sweep = world.sweep(project="demo", keep=["private"], ok=False)
    assert {blocker.id for blocked in sweep.objects for blocker in blocked.blockers} == {id}


def test_soft_deleted_servers(world, create):
    world.sandbox.assume("trait", "soft_delete")
    world.up(WHOLE)
    create.call("DELETE", f"/servers/{world.ids()['plain']}")
    assert world.plan_down().blockers == {}
    world.down()
    assert world.left() == {}


def test_a_volume_stuck_attaching(world, create):
    world.up(hot({"disk": resource("OS::Cinder::Volume", size=1)}))
    create.call("POST", f"/volumes/{world.ids()['disk']}/action", {"os-reserve": {}})
    world.down()
    assert world.left() == {}


@pytest.mark.parametrize("admin", [False, True])
def test_a_volume_in_error_deleting_takes_an_admin(new_sweep_world, admin):
    world = new_sweep_world(admin=admin)
    world.up(hot({"disk": resource("OS::Cinder::Volume", size=1)}))
    id = world.ids()["disk"]
    world.sandbox.faults.inject(Fault.ERROR_STATE, method="DELETE", path=id)
    assert named(world.try_down()) == (set() if admin else {id})
    if not admin:
        assert world.plan_down().blockers["disk"][0].kind == "error_deleting volume"
        with pytest.raises(Refused, match="cannot remove"):
            world.down(remove_blockers=[id])
        world.builder_for("lab-admin").call(
            "POST", f"/volumes/{id}/action", {"os-reset_status": {"status": "error"}}
        )
        world.down()
    assert world.left() == {}


def test_a_port_that_a_failed_boot_left_owned_by_compute(world):
    port = resource("OS::Neutron::Port", network=ref("net"), depends_on="subnet")
    world.up(hot(NETWORK | {"port": port}))
    owner = {"device_owner": "compute:nova", "device_id": "11111111-1111-4111-8111-111111111111"}
    world.builder_for("lab-admin").call("PUT", f"/ports/{world.ids()['port']}", {"port": owner})
    assert world.plan_down().blockers == {}
    world.down()
    assert world.left() == {}
