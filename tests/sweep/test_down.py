"""`down` ends with all gone, or with all gone that can go and each blocker named."""

import pytest

from stoker.model.clock import now
from stoker.sandbox import Fault
from stoker.stacks import Observer, Refused
from tests.support.world import hot, ref, resource
from tests.sweep.stacks import NETWORK, WHOLE, named, server


def test_a_stack_with_nothing_foreign_foresees_only_its_data_loss(site):
    site.up(WHOLE)
    site.sandbox.requests.clear()
    plan = site.foresee()
    assert plan.blockers == {}
    assert {each.resource for each in plan.changes if each.loses_data} == {"web", "plain", "disk"}
    assert site.sandbox.requests.writes == []
    site.down()
    assert (site.left(), site.sandbox.requests.refused_writes) == ({}, [])


def test_a_foreign_port_is_named_first_and_within_seconds_and_all_else_goes(site, make):
    site.up(WHOLE)
    port = make.port({"network_id": site.ids()["net"]}, name="printer")
    plan = site.foresee()
    assert plan.blockers.keys() == {"subnet", "net"}

    outcome = site.try_down()
    ((blocker,),) = [each.blockers for each in outcome.failures]
    assert [blocker] == plan.blockers["subnet"]
    assert (blocker.kind, blocker.id, blocker.name) == ("port", port["id"], "printer")
    assert blocker.owner == f"project {port['project_id']}"
    assert blocker.command == f"openstack port delete {port['id']}"
    assert outcome.seconds < 5
    assert site.left().keys() == {"network", "subnet", "port", "router"}

    make.call("DELETE", f"/ports/{port['id']}")
    site.down()
    assert site.left() == {}


def foreign_port(make, ids):
    return make.port({"network_id": ids["net"]})["id"], set()


def foreign_server(make, ids):
    theirs = make.server("theirs", {"network_id": ids["net"], "cidr": ""})
    return make.get(f"/ports?device_id={theirs['id']}")[0]["id"], {"server"}


def foreign_balancer(make, ids):
    return make.balancer({"id": ids["subnet"]})["id"], set()


def foreign_router(make, ids):
    port = make.port({"network_id": ids["net"]})
    make.join(make.neutron("router")["id"], port_id=port["id"])
    return port["id"], {"router"}


def foreign_interface(make, ids):
    return make.join(ids["router"], subnet_id=make.subnet()["id"])["port_id"], {"subnet", "network"}


def foreign_trunk(make, ids):
    return make.trunk({"id": ids["spare"]})["id"], set()


def foreign_trunk_with_our_subport(make, ids):
    trunk = make.trunk(make.port(make.subnet()), {"id": ids["spare"]})
    return trunk["id"], {"trunk", "port", "subnet", "network"}


def foreign_user_of_the_group(make, ids):
    port = make.port(make.subnet(), security_groups=[ids["group"]])
    return port["id"], {"port", "subnet", "network"}


def foreign_snapshot(make, ids):
    return make.copy("snapshot", ids["disk"])["id"], set()


def foreign_attachment(make, ids):
    theirs = make.server("theirs")
    make.call("DELETE", f"/servers/{ids['web']}/os-volume_attachments/{ids['disk']}")
    make.until(f"/volumes/{ids['disk']}", "available")
    make.attach(ids["disk"], theirs["id"])
    return f"{theirs['id']}/{ids['disk']}", {"server"}


def foreign_listener(make, ids):
    listener = {"loadbalancer_id": ids["balancer"], "protocol": "TCP", "protocol_port": 22}
    return make.call("POST", "/lbaas/listeners", {"listener": listener})["id"], set()


def foreign_port_on_our_server(make, ids):
    port = make.port({"network_id": ids["net"]}, name="theirs")
    body = {"interfaceAttachment": {"port_id": port["id"]}}
    make.call("POST", f"/servers/{ids['plain']}/os-interface", body)
    return port["id"], set()


def foreign_vpn(make, ids):
    return make.vpn(ids["router"], ids["subnet"])["id"], set()


def foreign_port_pair(make, ids):
    body = {"port_pair": {"ingress": ids["spare"], "egress": ids["spare"]}}
    return make.call("POST", "/sfc/port_pairs", body)["id"], set()


def locked_server(make, ids):
    make.call("POST", f"/servers/{ids['plain']}/action", {"lock": None})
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
def test_each_blocker_is_foreseen_named_and_removed_on_request(site, make, obstruct, tried_first):
    site.up(WHOLE)
    id, survivors = obstruct(make, site.ids())
    assert {each.id for blockers in site.foresee().blockers.values() for each in blockers} == {id}
    if tried_first:
        outcome = site.try_down()
        assert named(outcome) == {id}
        assert outcome.seconds < 10
    plan = site.foresee(remove_blockers=[id])
    assert (plan.blockers, bool(plan.removals)) == ({}, True)
    site.sandbox.requests.clear()
    site.down(remove_blockers=[id])
    assert site.left().keys() == survivors
    assert site.sandbox.requests.refused_writes == []


def test_with_no_look_beforehand_a_blocker_is_told_long_before_the_run_meets_it(new_site):
    site, told = new_site(delays="realistic"), []
    site.up(WHOLE)
    port = site.make.port({"network_id": site.ids()["net"]})["id"]
    began = site.run(the_time())

    class Listener(Observer):
        def warning(self, diagnostic):
            told.append((now() - began, diagnostic))

    outcome = site.try_down(observer=Listener())
    ((after, warning),) = told
    assert after < 5 < outcome.seconds
    assert f"blocked by port {port}" in warning.message
    assert f"openstack port delete {port}" in warning.suggestion
    assert named(outcome) == {port}


async def the_time():
    return now()


def test_a_port_forwarding_that_holds_an_interface(site, make):
    subnet = make.subnet()
    router = resource("OS::Neutron::Router", external_gateway_info={"network": "public"})
    link = resource("OS::Neutron::RouterInterface", router=ref("router"), subnet=subnet["id"])
    site.up(hot({"router": router, "link": link}))
    forwarding = make.forwarding(make.floating_ip(), make.port(subnet))["id"]
    outcome = site.try_down()
    assert (named(outcome), outcome.seconds < 5) == ({forwarding}, True)
    site.down(remove_blockers=[forwarding])
    assert site.left().keys() == {"network", "subnet", "port", "floatingip"}


def test_a_blocker_is_removed_though_the_stacks_own_floating_ip_leads_to_it(site, make):
    routed = {name: WHOLE["resources"][name] for name in ("net", "subnet", "router", "link")}
    site.up(hot(routed))
    port = make.port({"network_id": site.ids()["net"]})["id"]
    address = resource("OS::Neutron::FloatingIP", floating_network="public", port_id=port)
    site.up(hot(routed | {"address": address}))
    site.down(remove_blockers=[port])
    assert site.left() == {}


def test_a_share_on_the_stacks_share_network(site, make):
    site.up(hot({"shares": resource("OS::Manila::ShareNetwork")}))
    share = make.share(share_network_id=site.ids()["shares"])["id"]
    assert named(site.try_down()) == {share}
    site.down(remove_blockers=[share])
    assert site.left() == {}


def test_objects_in_a_container_block_it_and_their_removal_is_data_loss(site, make):
    site.up(hot({"box": resource("OS::Swift::Container", name="box")}))
    make.container("box", 1)
    assert named(site.try_down()) == {"box/blobs/0"}
    assert site.foresee(remove_blockers=["box/blobs/0"]).removals[0].loses_data
    site.down(remove_blockers=["box/blobs/0"])
    assert site.left() == {}


def test_what_is_no_blocker_is_not_removed_and_a_rerun_still_continues(site, make):
    site.up(hot(NETWORK))
    bystander = make.port(make.subnet())["id"]
    first, second = (make.port({"network_id": site.ids()["net"]})["id"] for _ in range(2))
    site.sandbox.requests.clear()
    with pytest.raises(Refused, match="does not block"):
        site.down(remove_blockers=[first, bystander])
    assert site.sandbox.requests.writes == []
    assert named(site.try_down(remove_blockers=[first])) == {second}
    site.down(remove_blockers=[first, second, bystander])
    assert site.left()["port"] == {bystander}


def test_another_stacks_resource_is_named_as_such_and_never_removed(site):
    site.up(hot(NETWORK))
    site.up(hot({"tap": resource("OS::Neutron::Port", network=site.ids()["net"])}), name="app")
    with pytest.raises(Refused, match=r"stack app \(resource tap\)"):
        site.down(remove_blockers=[site.ids("app")["tap"]])


def test_an_order_that_is_only_advisable_holds_nothing_back(site, make):
    site.up(WHOLE)
    locked_server(make, site.ids())
    site.try_down()
    assert site.left().keys() == {"server", "port", "subnet", "network", "router"}


def test_a_retained_floating_ip_volume_or_server_blocks_nothing_that_it_can_outlive(site):
    site.up(WHOLE)
    assert site.foresee(retain=["address", "disk"]).blockers == {}
    site.down(retain=["address", "disk"])
    assert site.left().keys() == {"floatingip", "port", "volume"}  # The port is the address's own.
    keys = resource("OS::Nova::KeyPair", name="mine")
    site.up(hot({"keys": keys, "vm": server([{"network": "private"}], key_name=ref("keys"))}))
    site.down(retain=["vm"])
    assert "keypair" not in site.left()


@pytest.mark.parametrize("kept", ["subnet", "spare", "plain"])
def test_a_retained_resource_that_blocks_others_is_named_as_such(site, kept):
    site.up(WHOLE)
    id = site.ids()[kept]
    foreseen = {
        each.owner for found in site.foresee(retain=[kept]).blockers.values() for each in found
    }
    assert foreseen == {f"this stack's retained resource {kept}"}
    for _ in range(2):
        outcome = site.try_down(retain=[kept])
        assert {each.owner for failure in outcome.failures for each in failure.blockers} == foreseen
    site.down(retain={kept, "subnet", "net"})
    assert id in set().union(*site.left().values())


def test_a_retained_resource_in_a_nested_stack_stays_on_record_while_it_blocks(site):
    subnet = resource("OS::Neutron::Subnet", network={"get_param": "net"}, cidr="10.5.0.0/24")
    inner = hot({"subnet": subnet}, parameters={"net": {"type": "string"}})
    outer = {"net": NETWORK["net"], "inner": resource("inner.yaml", net=ref("net"))}
    site.up(hot(outer), files={"inner.yaml": inner})
    assert not site.try_down(retain=["inner/subnet"]).ok
    assert site.ids().keys() == {"net", "inner", "inner/subnet"}
    site.down()
    assert site.left() == {}


def test_objects_deleted_by_hand(site, make):
    site.up(WHOLE)
    ids = site.ids()
    make.call("DELETE", f"/floatingips/{ids['address']}")
    make.call("DELETE", f"/servers/{ids['web']}")
    make.call("DELETE", f"/lbaas/loadbalancers/{ids['balancer']}?cascade=true")
    site.sleep(5)
    for path in (f"/volumes/{ids['disk']}", f"/trunks/{ids['trunk']}", f"/ports/{ids['spare']}"):
        make.call("DELETE", path)
    assert site.foresee().blockers == {}
    site.down()
    assert site.left() == {}


def test_a_static_route_that_holds_an_interface(site, make):
    site.up(WHOLE)
    make.route(site.ids()["router"], "10.5.0.99")
    assert site.foresee().blockers == {}
    site.down()
    assert (site.left(), site.sandbox.requests.refused_writes) == ({}, [])


def test_a_static_route_of_a_router_that_is_not_the_stacks_is_a_blocker(site, make):
    router = make.router()["id"]
    link = resource("OS::Neutron::RouterInterface", router=router, subnet=ref("subnet"))
    site.up(hot(NETWORK | {"link": link}))
    make.route(router, "10.5.0.99")
    (route,) = named(site.try_down())
    site.down(remove_blockers=[route])
    assert make.get(f"/routers/{router}")["routes"] == []


@pytest.mark.parametrize("state", ["PENDING_UPDATE", "ERROR"])
def test_a_load_balancer_that_is_pending_or_in_error(new_site, state):
    site = new_site(delays="realistic")
    site.up(WHOLE)
    path = f"/lbaas/loadbalancers/{site.ids()['balancer']}"
    if state == "ERROR":
        site.sandbox.faults.inject(Fault.ERROR_STATE, method="PUT", path=path)
    site.make.call("PUT", path, {"loadbalancer": {"name": "renamed"}})
    site.make.until(path, state)
    assert site.foresee().blockers == {}
    site.down()
    assert (site.left(), site.sandbox.requests.refused_writes) == ({}, [])


def test_a_load_balancer_that_stays_pending_is_a_blocker_for_down_and_sweep(
    site, make, monkeypatch
):
    site.up(WHOLE)
    id = site.ids()["balancer"]
    monkeypatch.setattr("stoker.sandbox.octavia.balancers.LoadBalancer.seconds", 1e9)
    make.call("PUT", f"/lbaas/loadbalancers/{id}", {"loadbalancer": {"name": "renamed"}})
    assert named(site.try_down()) == {id}
    assert site.foresee().blockers["balancer"][0].kind == "load balancer stuck in PENDING_UPDATE"
    assert site.try_down().seconds < 5
    site.down(retain=list(site.ids()))
    sweep = site.sweep(project="demo", keep=["private"], ok=False)
    assert {each.id for blocked in sweep.objects for each in blocked.blockers} == {id}


def test_soft_deleted_servers(site, make):
    site.sandbox.assume("trait", "soft_delete")
    site.up(WHOLE)
    make.call("DELETE", f"/servers/{site.ids()['plain']}")
    assert site.foresee().blockers == {}
    site.down()
    assert site.left() == {}


def test_a_volume_stuck_attaching(site, make):
    site.up(hot({"disk": resource("OS::Cinder::Volume", size=1)}))
    make.call("POST", f"/volumes/{site.ids()['disk']}/action", {"os-reserve": {}})
    site.down()
    assert site.left() == {}


@pytest.mark.parametrize("admin", [False, True])
def test_a_volume_in_error_deleting_takes_an_admin(new_site, admin):
    site = new_site(admin=admin)
    site.up(hot({"disk": resource("OS::Cinder::Volume", size=1)}))
    id = site.ids()["disk"]
    site.sandbox.faults.inject(Fault.ERROR_STATE, method="DELETE", path=id)
    assert named(site.try_down()) == (set() if admin else {id})
    if not admin:
        assert site.foresee().blockers["disk"][0].kind == "error_deleting volume"
        with pytest.raises(Refused, match="cannot remove"):
            site.down(remove_blockers=[id])
        site.hands("lab-admin").call(
            "POST", f"/volumes/{id}/action", {"os-reset_status": {"status": "error"}}
        )
        site.down()
    assert site.left() == {}


def test_a_port_that_a_failed_boot_left_owned_by_compute(site):
    port = resource("OS::Neutron::Port", network=ref("net"), depends_on="subnet")
    site.up(hot(NETWORK | {"port": port}))
    owner = {"device_owner": "compute:nova", "device_id": "11111111-1111-4111-8111-111111111111"}
    site.hands("lab-admin").call("PUT", f"/ports/{site.ids()['port']}", {"port": owner})
    assert site.foresee().blockers == {}
    site.down()
    assert site.left() == {}
