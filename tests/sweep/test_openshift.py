"""The cases in which `openshift-install destroy` leaks, loops or deletes too much."""

import json

import pytest

from stoker.sandbox import Fault
from stoker.stacks import Refused
from tests.support.object_builder import CINDER_KEY, CLUSTER_KEY
from tests.support.world import hot, resource

ID = "demo-1"
TAGS = [f"{CLUSTER_KEY}={ID}"]


def blockers(sweep):
    return {(blocker.kind, blocker.id) for blocked in sweep.objects for blocker in blocked.blockers}


@pytest.mark.parametrize("identifier", [{}, {CLUSTER_KEY: ""}, {"": ID}, {CLUSTER_KEY: None}, ID])
def test_an_empty_identifier_is_refused(world, tmp_path, identifier):
    document = {"infraID": ID, "openstack": {"identifier": identifier}}
    (tmp_path / "metadata.json").write_text(json.dumps(document))
    with pytest.raises(Refused, match="empty or malformed identifier"):
        world.sweep(openshift=str(tmp_path))
    assert world.sandbox.requests == []


def test_an_identifier_with_a_second_value_is_refused(world, tmp_path):
    document = {"openstack": {"identifier": {CLUSTER_KEY: ID, "stage": "prod"}}}
    (tmp_path / "metadata.json").write_text(json.dumps(document))
    with pytest.raises(Refused, match="several values"):
        world.sweep(openshift=str(tmp_path))


@pytest.mark.parametrize(
    "selection",
    [
        {},
        {"tag": ""},
        {"tag": " "},
        {"tag": "run="},
        {"tag": "=7"},
        {"project": ""},
        {"openshift": ""},
        {"tag": "a", "project": "demo"},
        {"project": "alt_demo"},
    ],
)
def test_a_selector_that_is_empty_or_not_the_tokens_own_is_refused(world, create, selection):
    create.subnet()
    with pytest.raises(Refused):
        world.sweep(**selection)
    assert world.sandbox.requests.writes == []


@pytest.mark.parametrize("other", ["demo-10", "demo-1-x7k2p", "my-demo-1"])
def test_a_cluster_claims_nothing_of_one_with_a_longer_name(world, create, other):
    create.cluster(other, cidr="10.64.0.0/20")
    create.volume(f"{other}-dynamic-pvc-1")
    theirs = world.left()
    create.cluster(ID)
    create.volume(f"{ID}-dynamic-pvc-1")
    world.sweep(cluster=ID)
    assert world.left() == theirs


def test_mark_and_project_are_checked_when_an_admin_is_shown_everything(
    new_sweep_world, monkeypatch
):
    world = new_sweep_world(admin=True)
    world.builder_for("lab-alt").cluster(ID)
    world.create.subnet("10.9.0.0/24", ["other"])
    theirs = world.left()
    world.create.cluster(ID)
    send = world.sandbox.send

    def ignoring_filters(method, url, headers, body):
        path = url.partition("?")[0]
        if method == "GET" and any(part in url for part in ("project_id=", "owner=", "/detail")):
            url = f"{path}?all_tenants=1" if path.endswith("/detail") else path
        return send(method, url, headers, body)

    monkeypatch.setattr(world.sandbox, "send", ignoring_filters)
    world.sweep(cluster=ID)
    assert world.left() == theirs


def test_a_load_balancers_floating_ip_is_released_even_if_the_balancer_went_first(world, create):
    subnet = create.subnet()
    create.router(subnet)
    users = world.left()
    create.service_balancer(subnet, ID, "web")
    earlier = create.service_balancer(subnet, ID, "api")
    create.call("DELETE", f"/lbaas/loadbalancers/{earlier['id']}?cascade=true")
    world.sleep(60)
    world.sweep(cluster=ID)
    assert world.left() == users


def test_a_floating_ip_that_the_user_reserved_is_unbound_and_not_released(world, create):
    subnet = create.subnet(tags=TAGS)
    create.router(subnet, tags=TAGS)
    balancer = create.balancer(subnet, name=f"kube_service_{ID}_default_web")
    ports = [balancer["vip_port_id"], create.port(subnet, TAGS)["id"]]
    reserved = {create.floating_ip(port)["id"] for port in ports}
    sweep = world.sweep(cluster=ID)
    assert {
        address["id"]: address["port_id"] for address in create.get("/floatingips")
    } == dict.fromkeys(reserved)
    assert {swept.id for swept in sweep.objects if swept.kind == "floating IP binding"} == reserved
    assert "network" not in world.left()


def test_others_ports_and_balancers_on_the_network_are_named_and_go_only_if_asked(world, create):
    subnet = create.cluster(ID)
    port = create.port(subnet, name="printer")
    balancer = create.balancer(
        subnet, description="Kubernetes external service a/b from cluster two"
    )

    sweep = world.sweep(cluster=ID, ok=False)
    assert blockers(sweep) == {("port", port["id"]), ("load balancer", balancer["id"])}
    assert {swept.kind for swept in sweep.having("blocked")} == {"subnet", "network"}
    assert "server" not in world.left()
    assert world.left()["port"] == {port["id"], balancer["vip_port_id"]}

    world.sweep(cluster=ID, remove_blockers=[port["id"], balancer["id"]])
    assert world.left() == {}


def test_a_kubernetes_security_group_on_no_port_is_found_by_its_description(world, create):
    groups = {
        cluster: create.neutron(
            "security_group",
            name="lb-sg-0c6d3c0e-52a1-4f0c-9d5e-0123456789ab-default-web",
            description=f"Security Group for default/web Service LoadBalancer in cluster {cluster}",
        )
        for cluster in (ID, "demo-10")
    }
    world.sweep(cluster=ID)
    assert world.left() == {"security_group": {groups["demo-10"]["id"]}}


def test_every_interface_on_every_selected_subnet_goes_and_the_users_routers_stay(world, create):
    own = create.subnet("10.9.0.0/24")
    routers = [create.router(own), create.router()]
    users = world.left()
    first = create.subnet(tags=TAGS)
    network = first["network_id"]
    others = [create.subnet(c, TAGS, network) for c in ("10.2.0.0/24", "fd01::/64", "fd02::/64")]
    for subnet in [first, *others]:
        create.join(routers[0]["id"], subnet_id=subnet["id"])
    side_door = create.port(first, fixed_ips=[{"ip_address": "10.1.0.254"}])
    create.join(routers[1]["id"], port_id=side_door["id"])
    world.sweep(cluster=ID)
    assert world.left() == users


def test_only_the_static_routes_through_a_selected_subnet_are_cleared(world, create):
    router = create.router(create.subnet(tags=TAGS), create.subnet("10.9.0.0/24"))
    routes = [{"destination": f"192.0.{n}.0/24", "nexthop": f"10.{n}.0.7"} for n in (1, 9)]
    create.call("PUT", f"/routers/{router['id']}", {"router": {"routes": routes}})
    world.sweep(cluster=ID)
    assert create.get(f"/routers/{router['id']}")["routes"] == routes[1:]


def test_an_unmarked_snapshot_is_a_blocker(world, create):
    volume = create.volume(metadata={CINDER_KEY: ID})
    create.copy("snapshot", volume["id"], metadata={CINDER_KEY: ID})
    snapshot = create.copy("snapshot", volume["id"], name="before-upgrade")
    ((blocker,),) = [
        swept.blockers for swept in world.sweep(cluster=ID, ok=False).having("blocked")
    ]
    assert (blocker.kind, blocker.name) == ("snapshot", "before-upgrade")
    assert blocker.command == f"openstack volume snapshot delete {snapshot['id']}"
    assert world.left() == {"volume": {volume["id"]}, "snapshot": {snapshot["id"]}}


def test_acceptance_is_not_completion(world, create):
    volume = create.volume(f"{ID}-data")
    world.sandbox.faults.inject(Fault.ERROR_STATE, method="DELETE", path="/volumes/")

    def arrive_late(exchange):
        if exchange.method == "DELETE":
            body = {"server_group": {"name": f"{ID}-late", "policies": ["affinity"]}}
            world.sandbox.call("compute", "POST", "/v2.1/os-server-groups", body)
            world.sandbox.after_request.clear()

    world.sandbox.after_request.append(arrive_late)
    sweep = world.sweep(cluster=ID, ok=False)
    assert blockers(sweep) == {("error_deleting volume", volume["id"])}
    assert [swept.name for swept in sweep.having("deleted")] == [f"{ID}-late"]
    assert world.left() == {"volume": {volume["id"]}}


@pytest.mark.parametrize(("fault", "status"), [(Fault.ERROR_BEFORE, 403), (Fault.BARE_404, 404)])
def test_an_error_never_counts_as_a_deletion(world, create, fault, status):
    failing, vanishing = (create.server_group(f"{ID}-{role}") for role in ("master", "worker"))
    world.sandbox.faults.inject(
        fault, method="DELETE", path=failing["id"], status=status, times=1e9
    )

    def vanish(exchange):
        if exchange.method == "DELETE" and vanishing["id"] in exchange.path:
            world.sandbox.call("compute", "DELETE", exchange.path)

    world.sandbox.before_request.append(vanish)
    fates = {swept.id: swept.fate for swept in world.try_sweep(cluster=ID).objects}
    assert fates == {failing["id"]: "failed", vanishing["id"]: "already_gone"}


def test_what_the_installer_made_but_never_tagged_is_found_by_its_create_request(world, create):
    subnet = create.subnet(tags=TAGS)
    create.port(subnet, name=f"{ID}-api-port", description="Created By OpenShift Installer")
    create.floating_ip(description=f"{ID}-bootstrap-fip")
    theirs = create.floating_ip(description="demo-10-bootstrap-fip")
    world.sweep(cluster=ID)
    assert world.left()["floatingip"] == {theirs["id"]}
    assert "network" not in world.left()


def test_stokers_own_floating_ip_is_found_though_no_second_request_marked_it(world):
    def lose_contact(exchange):
        if exchange.method == "POST" and exchange.path.endswith("/floatingips"):
            world.sandbox.faults.start_late("network", 3600, Fault.REFUSED)

    world.sandbox.faults.inject(Fault.LOST_REPLY, method="POST", path="/floatingips")
    world.sandbox.after_request.append(lose_contact)
    assert not world.try_up(
        hot({"ip": resource("OS::Neutron::FloatingIP", floating_network="public")})
    ).ok
    world.sandbox.faults.stop()
    assert [swept.reason for swept in world.sweep(project="demo").having("skipped")] == [
        "it belongs to stack demo"
    ]
    world.down()
    assert world.left() == {}
