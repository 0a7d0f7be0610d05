"""Octavia: one change at a time, the VIP's port, natural keys and cascades."""

import pytest

LB = "load-balancer"
ABSENT = "11111111-1111-4111-8111-111111111111"
PLURALS = {"l7policy": "l7policies"}


class Balancer:
    def __init__(self, cloud, subnet):
        self.cloud = cloud
        self.created = self.post("loadbalancer", vip_subnet_id=subnet["id"]).json["loadbalancer"]
        self.id = self.created["id"]
        self.path = f"/v2/lbaas/loadbalancers/{self.id}"
        cloud.defer(cloud.remove, LB, self.path + "?cascade=true")

    def post(self, kind, below="", **fields):
        path = f"/v2/lbaas{below}/{PLURALS.get(kind, kind + 's')}"
        return self.cloud.request(LB, "POST", path, {kind: fields})

    def add(self, kind, below="", **fields):
        self.settle()
        reply = self.post(kind, below, **fields)
        assert reply.status == 201, reply
        self.settle()
        return reply.json[kind]["id"]

    def settle(self):
        self.cloud.wait(
            lambda: self.cloud.get(LB, self.path)["loadbalancer"]["provisioning_status"] == "ACTIVE"
        )


def refused(reply, status, words):
    return reply.status == status and words in reply.json["faultstring"]


@pytest.fixture
def subnet(cloud):
    network = cloud.create("network", "/v2.0/networks", {"network": {"name": cloud.unique()}})
    subnet = {"network_id": network["id"], "cidr": "10.77.0.0/24", "ip_version": 4}
    return cloud.create("network", "/v2.0/subnets", {"subnet": subnet})


def test_a_load_balancer_is_immutable_while_pending_and_owns_a_port(cloud, alt, subnet):
    lb = Balancer(cloud, subnet)
    listener = {"loadbalancer_id": lb.id, "protocol": "HTTP", "protocol_port": 80}
    assert lb.created["provisioning_status"] == "PENDING_CREATE"
    assert refused(lb.post("listener", **listener), 409, "is immutable")
    lb.add("listener", **listener)

    port_path = f"/v2.0/ports/{lb.created['vip_port_id']}"
    port = cloud.get("network", port_path)["port"]
    assert (port["device_owner"], port["device_id"]) == ("Octavia", f"lb-{lb.id}")
    for address, status in ((lb.created["vip_address"], 409), ("10.1.1.1", 500)):
        assert (
            lb.post("loadbalancer", vip_subnet_id=subnet["id"], vip_address=address).status
            == status
        )
    assert alt.request(LB, "GET", lb.path).status == 403

    assert refused(cloud.request(LB, "DELETE", lb.path), 400, "it has children")
    cloud.call(LB, "DELETE", lb.path + "?cascade=true")
    cloud.wait(lambda: cloud.request(LB, "GET", lb.path).status == 404)
    assert cloud.get(LB, f"/v2/lbaas/listeners?loadbalancer_id={lb.id}")["listeners"] == []
    assert cloud.request("network", "GET", port_path).status == 404


def test_parts_have_natural_keys_and_depend_on_one_another(cloud, subnet):
    lb = Balancer(cloud, subnet)
    listener = {"loadbalancer_id": lb.id, "protocol": "HTTP", "protocol_port": 80}
    listener_id = lb.add("listener", **listener)
    assert refused(lb.post("listener", **listener | {"protocol": "TCP"}), 409, "already using")

    pool = {"listener_id": listener_id, "protocol": "HTTP", "lb_algorithm": "ROUND_ROBIN"}
    assert refused(lb.post("pool", **pool | {"protocol": "TCP"}), 400, "is invalid while")
    pool_id = lb.add("pool", **pool)
    assert refused(lb.post("pool", **pool), 409, "already has a default pool")

    member = {"below": f"/pools/{pool_id}", "address": "10.77.0.5", "protocol_port": 80}
    lb.add("member", **member)
    assert refused(lb.post("member", **member), 409, "already using ip 10.77.0.5")

    monitor = {"pool_id": pool_id, "type": "TCP", "delay": 3, "timeout": 3, "max_retries": 3}
    assert refused(lb.post("healthmonitor", **monitor, url_path="/"), 400, "not a valid option")
    monitor_id = lb.add("healthmonitor", **monitor)
    assert refused(lb.post("healthmonitor", **monitor), 409, "already has a health monitor")

    redirect = {"action": "REDIRECT_TO_POOL", "redirect_pool_id": pool_id, "position": 9}
    policy_id = lb.add("l7policy", listener_id=listener_id, **redirect)
    assert cloud.get(LB, f"/v2/lbaas/l7policies/{policy_id}")["l7policy"]["position"] == 1
    assert refused(cloud.request(LB, "DELETE", f"/v2/lbaas/pools/{pool_id}"), 409, "in use by L7")

    page = cloud.get(LB, f"/v2/lbaas/pools?loadbalancer_id={lb.id}&limit=1")
    assert page["pools_links"][0]["href"].endswith(f"/pools?limit=1&marker={pool_id}")

    for path in (f"listeners/{listener_id}", f"pools/{pool_id}"):
        cloud.call(LB, "DELETE", f"/v2/lbaas/{path}")
        lb.settle()
    for path in (f"l7policies/{policy_id}", f"healthmonitors/{monitor_id}"):
        assert refused(cloud.request(LB, "GET", f"/v2/lbaas/{path}"), 404, "not found")


def test_a_missing_object_parent_and_route_are_told_apart(cloud):
    assert refused(cloud.request(LB, "GET", f"/v2/lbaas/pools/{ABSENT}"), 404, f"Pool {ABSENT}")
    parent = cloud.request(LB, "GET", f"/v2/lbaas/pools/{ABSENT}/members")
    assert (parent.status, parent.json["description"]) == (404, f"Pool {ABSENT} not found.")
    assert cloud.request(LB, "GET", "/v2/lbaas/nothing").json["description"] == ""
    assert cloud.request(LB, "GET", "/v2/lbaas/pools?colour=red").status == 400


def test_a_profile_in_use_cannot_change(cloud, admin):
    given = {"name": admin.unique(), "provider_name": "amphora", "flavor_data": "{}"}
    profile = admin.create(LB, "/v2/lbaas/flavorprofiles", {"flavorprofile": given})
    flavor = {"flavor": {"name": admin.unique(), "flavor_profile_id": profile["id"]}}
    admin.create(LB, "/v2/lbaas/flavors", flavor)
    path = f"/v2/lbaas/flavorprofiles/{profile['id']}"
    assert refused(admin.request(LB, "POST", "/v2/lbaas/flavors", flavor), 409, "already exists")
    assert refused(admin.request(LB, "DELETE", path), 409, "is in use")
    assert cloud.request(LB, "GET", path).status == 403
