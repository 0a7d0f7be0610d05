"""One test for each way in which the OpenShift installer's destroy leaks, loops or overreaches."""

import json

import pytest

from stoker.sandbox import Fault
from stoker.stacks import Refused
from tests.support.world import hot, resource
from tests.sweep.builder import CINDER_KEY, CLUSTER_KEY

ID = "demo-1"
TAGS = [f"{CLUSTER_KEY}={ID}"]


def blockers(sweep):
    return {(each.kind, each.id) for blocked in sweep.objects for each in blocked.blockers}


@pytest.mark.parametrize("identifier", [{}, {CLUSTER_KEY: ""}, {"": ID}, {CLUSTER_KEY: None}, ID])
def test_an_empty_identifier_is_refused(site, tmp_path, identifier):
    document = {"infraID": ID, "openstack": {"identifier": identifier}}
    (tmp_path / "metadata.json").write_text(json.dumps(document))
    with pytest.raises(Refused, match="empty or malformed identifier"):
        site.sweep(openshift=str(tmp_path))
    assert site.sandbox.requests == []


def test_an_identifier_with_a_second_value_is_refused(site, tmp_path):
    document = {"openstack": {"identifier": {CLUSTER_KEY: ID, "stage": "prod"}}}
    (tmp_path / "metadata.json").write_text(json.dumps(document))
    with pytest.raises(Refused, match="several values"):
        site.sweep(openshift=str(tmp_path))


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
def test_a_selector_that_is_empty_or_not_the_tokens_own_is_refused(site, make, selection):
    make.subnet()
    with pytest.raises(Refused):
        site.sweep(**selection)
    assert site.sandbox.requests.writes == []


@pytest.mark.parametrize("other", ["demo-10", "demo-1-x7k2p", "my-demo-1"])
def test_a_cluster_claims_nothing_of_one_with_a_longer_name(site, make, other):
    make.cluster(other, cidr="10.64.0.0/20")
    make.volume(f"{other}-dynamic-pvc-1")
    theirs = site.left()
    make.cluster(ID)
    make.volume(f"{ID}-dynamic-pvc-1")
    site.sweep(cluster=ID)
    assert site.left() == theirs


def test_mark_and_project_are_checked_when_an_admin_is_shown_everything(new_site, monkeypatch):
    site = new_site(admin=True)
    site.hands("lab-alt").cluster(ID)
    site.make.subnet("10.9.0.0/24", ["other"])
    theirs = site.left()
    site.make.cluster(ID)
    send = site.sandbox.send

    def ignoring_filters(method, url, headers, body):
        path = url.partition("?")[0]
        if method == "GET" and any(part in url for part in ("project_id=", "owner=", "/detail")):
            url = f"{path}?all_tenants=1" if path.endswith("/detail") else path
        return send(method, url, headers, body)

    monkeypatch.setattr(site.sandbox, "send", ignoring_filters)
    site.sweep(cluster=ID)
    assert site.left() == theirs


def test_a_load_balancers_floating_ip_is_released_even_if_the_balancer_went_first(site, make):
    subnet = make.subnet()
    make.router(subnet)
    users = site.left()
    make.service_balancer(subnet, ID, "web")
    earlier = make.service_balancer(subnet, ID, "api")
    make.call("DELETE", f"/lbaas/loadbalancers/{earlier['id']}?cascade=true")
    site.sleep(60)
    site.sweep(cluster=ID)
    assert site.left() == users


def test_a_floating_ip_that_the_user_reserved_is_unbound_and_not_released(site, make):
    subnet = make.subnet(tags=TAGS)
    make.router(subnet, tags=TAGS)
    balancer = make.balancer(subnet, name=f"kube_service_{ID}_default_web")
    ports = [balancer["vip_port_id"], make.port(subnet, TAGS)["id"]]
    reserved = {make.floating_ip(port)["id"] for port in ports}
    sweep = site.sweep(cluster=ID)
    assert {each["id"]: each["port_id"] for each in make.get("/floatingips")} == dict.fromkeys(
        reserved
    )
    assert {each.id for each in sweep.objects if each.kind == "floating IP binding"} == reserved
    assert "network" not in site.left()


def test_others_ports_and_balancers_on_the_network_are_named_and_go_only_if_asked(site, make):
    subnet = make.cluster(ID)
    port = make.port(subnet, name="printer")
    balancer = make.balancer(subnet, description="Kubernetes external service a/b from cluster two")

    sweep = site.sweep(cluster=ID, ok=False)
    assert blockers(sweep) == {("port", port["id"]), ("load balancer", balancer["id"])}
    assert {each.kind for each in sweep.having("blocked")} == {"subnet", "network"}
    assert "server" not in site.left()
    assert site.left()["port"] == {port["id"], balancer["vip_port_id"]}

    site.sweep(cluster=ID, remove_blockers=[port["id"], balancer["id"]])
    assert site.left() == {}


def test_a_kubernetes_security_group_on_no_port_is_found_by_its_description(site, make):
    groups = {
        cluster: make.neutron(
            "security_group",
            name="lb-sg-0c6d3c0e-52a1-4f0c-9d5e-0123456789ab-default-web",
            description=f"Security Group for default/web Service LoadBalancer in cluster {cluster}",
        )
        for cluster in (ID, "demo-10")
    }
    site.sweep(cluster=ID)
    assert site.left() == {"security_group": {groups["demo-10"]["id"]}}


def test_every_interface_on_every_selected_subnet_goes_and_the_users_routers_stay(site, make):
    own = make.subnet("10.9.0.0/24")
    routers = [make.router(own), make.router()]
    users = site.left()
    first = make.subnet(tags=TAGS)
    network = first["network_id"]
    others = [make.subnet(c, TAGS, network) for c in ("10.2.0.0/24", "fd01::/64", "fd02::/64")]
    for subnet in [first, *others]:
        make.join(routers[0]["id"], subnet_id=subnet["id"])
    side_door = make.port(first, fixed_ips=[{"ip_address": "10.1.0.254"}])
    make.join(routers[1]["id"], port_id=side_door["id"])
    site.sweep(cluster=ID)
    assert site.left() == users


def test_only_the_static_routes_through_a_selected_subnet_are_cleared(site, make):
    router = make.router(make.subnet(tags=TAGS), make.subnet("10.9.0.0/24"))
    routes = [{"destination": f"192.0.{n}.0/24", "nexthop": f"10.{n}.0.7"} for n in (1, 9)]
    make.call("PUT", f"/routers/{router['id']}", {"router": {"routes": routes}})
    site.sweep(cluster=ID)
    assert make.get(f"/routers/{router['id']}")["routes"] == routes[1:]


def test_an_unmarked_snapshot_is_a_blocker(site, make):
    volume = make.volume(metadata={CINDER_KEY: ID})
    make.copy("snapshot", volume["id"], metadata={CINDER_KEY: ID})
    snapshot = make.copy("snapshot", volume["id"], name="before-upgrade")
    ((blocker,),) = [each.blockers for each in site.sweep(cluster=ID, ok=False).having("blocked")]
    assert (blocker.kind, blocker.name) == ("snapshot", "before-upgrade")
    assert blocker.command == f"openstack volume snapshot delete {snapshot['id']}"
    assert site.left() == {"volume": {volume["id"]}, "snapshot": {snapshot["id"]}}


def test_acceptance_is_not_completion(site, make):
    volume = make.volume(f"{ID}-data")
    site.sandbox.faults.inject(Fault.ERROR_STATE, method="DELETE", path="/volumes/")

    def arrive_late(exchange):
        if exchange.method == "DELETE":
            body = {"server_group": {"name": f"{ID}-late", "policies": ["affinity"]}}
            site.sandbox.call("compute", "POST", "/v2.1/os-server-groups", body)
            site.sandbox.after_request.clear()

    site.sandbox.after_request.append(arrive_late)
    sweep = site.sweep(cluster=ID, ok=False)
    assert blockers(sweep) == {("error_deleting volume", volume["id"])}
    assert [each.name for each in sweep.having("deleted")] == [f"{ID}-late"]
    assert site.left() == {"volume": {volume["id"]}}


@pytest.mark.parametrize(("fault", "status"), [(Fault.ERROR_BEFORE, 403), (Fault.BARE_404, 404)])
def test_an_error_never_counts_as_a_deletion(site, make, fault, status):
    failing, vanishing = (make.server_group(f"{ID}-{role}") for role in ("master", "worker"))
    site.sandbox.faults.inject(fault, method="DELETE", path=failing["id"], status=status, times=1e9)

    def vanish(exchange):
        if exchange.method == "DELETE" and vanishing["id"] in exchange.path:
            site.sandbox.call("compute", "DELETE", exchange.path)

    site.sandbox.before_request.append(vanish)
    fates = {each.id: each.fate for each in site.try_sweep(cluster=ID).objects}
    assert fates == {failing["id"]: "failed", vanishing["id"]: "already_gone"}


def test_what_the_installer_made_but_never_tagged_is_found_by_its_create_request(site, make):
    subnet = make.subnet(tags=TAGS)
    make.port(subnet, name=f"{ID}-api-port", description="Created By OpenShift Installer")
    make.floating_ip(description=f"{ID}-bootstrap-fip")
    theirs = make.floating_ip(description="demo-10-bootstrap-fip")
    site.sweep(cluster=ID)
    assert site.left()["floatingip"] == {theirs["id"]}
    assert "network" not in site.left()


def test_stokers_own_floating_ip_is_found_though_no_second_request_marked_it(site):
    def lose_contact(exchange):
        if exchange.method == "POST" and exchange.path.endswith("/floatingips"):
            site.sandbox.faults.start_late("network", 3600, Fault.REFUSED)

    site.sandbox.faults.inject(Fault.LOST_REPLY, method="POST", path="/floatingips")
    site.sandbox.after_request.append(lose_contact)
    assert not site.try_up(
        hot({"ip": resource("OS::Neutron::FloatingIP", floating_network="public")})
    ).ok
    site.sandbox.faults.stop()
    assert [each.reason for each in site.sweep(project="demo").having("skipped")] == [
        "it belongs to stack demo"
    ]
    site.down()
    assert site.left() == {}
