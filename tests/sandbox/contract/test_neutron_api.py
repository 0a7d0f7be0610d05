"""Behaviour shared by Neutron's collections: parsing, listings, tags, quotas and visibility."""

import pytest

from tests.support.neutron import MISSING, Neutron, refusal


@pytest.fixture
def net(cloud):
    return Neutron(cloud)


def test_discovery_and_unknown_routes(net, cloud):
    anonymous = {"X-Auth-Token": None}
    assert cloud.request("network", "GET", "/", None, anonymous).json["versions"][0]["id"] == "v2.0"
    assert net.request("GET", "networks", None, anonymous).status == 401
    assert net.request("GET", "extensions/trunk").json["extension"]["alias"] == "trunk"
    assert net.request("GET", "extensions/nonsense").status == 404
    assert refusal(net.request("GET", "nonsense")) == (404, "HTTPNotFound")
    assert refusal(net.request("GET", f"networks/{MISSING}")) == (404, "NetworkNotFound")


def test_the_seed(net):
    (subnet,) = net.find("subnets", "name=private-subnet")
    assert subnet["cidr"] == "10.0.0.0/22"
    (router,) = net.find("routers", "name=router")
    assert router["external_gateway_info"]["network_id"] == net.public["id"]
    (interface,) = net.find("ports", f"device_id={router['id']}&network_id={subnet['network_id']}")
    assert interface["fixed_ips"] == [{"subnet_id": subnet["id"], "ip_address": "10.0.0.1"}]


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({"tags": ["a"]}, (400, "HTTPBadRequest")),
        ({"id": MISSING}, (400, "HTTPBadRequest")),
        ({"colour": "red"}, (400, "HTTPBadRequest")),
        ({"name": "x" * 256}, (400, "HTTPBadRequest")),
        ({"description": None}, (400, "HTTPBadRequest")),
        ({"project_id": "another"}, (400, "HTTPBadRequest")),
        ({"admin_state_up": "perhaps"}, (400, "InvalidInput")),
        ({"mtu": 9000}, (400, "InvalidInput")),
        ({"shared": True}, (403, "PolicyNotAuthorized")),
        ({"provider:network_type": "vlan"}, (403, "PolicyNotAuthorized")),
        ({"qos_policy_id": MISSING}, (404, "QosPolicyNotFound")),
        ({"availability_zone_hints": ["nova"]}, (404, "AvailabilityZoneNotFound")),
    ],
)
def test_a_bad_network_is_refused(net, attributes, expected):
    assert refusal(net.post("networks", **attributes)) == expected


def test_an_admin_attribute_may_have_its_default_only_at_creation(net):
    network = net.create("networks", shared=False)
    assert refusal(net.put("networks", network, shared=False)) == (403, "PolicyNotAuthorized")


def test_a_project_sees_only_its_own_and_an_admin_sees_more(net, alt, admin):
    network = net.create("networks")
    assert refusal(Neutron(alt).delete("networks", network)) == (404, "NetworkNotFound")
    assert Neutron(alt).find("networks", f"id={network['id']}") == []
    assert "provider:network_type" not in network
    assert Neutron(admin).show("networks", network)["provider:network_type"] == "vxlan"


def test_a_stale_revision_is_refused(net):
    network = net.create("networks")
    assert net.update("networks", network, name="a")["revision_number"] > network["revision_number"]
    stale = {"If-Match": f"revision_number={network['revision_number']}"}
    reply = net.request("PUT", f"networks/{network['id']}", {"network": {"name": "b"}}, stale)
    assert refusal(reply) == (412, "RevisionNumberConstraintFailed")


def test_listings_page_sort_and_select(net, cloud):
    mark = cloud.unique()
    created = [net.create("networks", name=name, description=mark) for name in "bca"]
    seen, url = [], f"/v2.0/networks?description={mark}&limit=2&fields=id"
    while url:
        page = cloud.get("network", url)
        seen += page["networks"]
        url = next(
            (li["href"] for li in page.get("networks_links", ()) if li["rel"] == "next"), None
        )
    assert seen == [{"id": id} for id in sorted(network["id"] for network in created)]
    by_name = net.find("networks", f"description={mark}&sort_key=name&sort_dir=desc")
    assert [network["name"] for network in by_name] == ["c", "b", "a"]
    assert len(net.find("networks", f"description={mark}&name=a&name=b")) == 2
    assert refusal(net.request("GET", "networks?colour=red")) == (400, "HTTPBadRequest")
    assert refusal(net.request("GET", f"networks?limit=1&marker={MISSING}"))[0] == 404


def test_tags_are_set_and_filter_listings(net, cloud):
    mark = cloud.unique()
    both, one = (net.create("networks", name=name, description=mark) for name in ("both", "one"))
    assert net.act("networks", both, "tags", tags=["a", "b"]).status == 200
    assert net.request("PUT", f"networks/{one['id']}/tags/a").status == 201
    for query, names in {
        "tags=a,b": {"both"},
        "tags-any=a,z": {"both", "one"},
        "not-tags=a,b": {"one"},
        "not-tags-any=a,z": set(),
    }.items():
        assert {n["name"] for n in net.find("networks", f"description={mark}&{query}")} == names
    assert refusal(net.request("DELETE", f"networks/{one['id']}/tags/b")) == (404, "TagNotFound")
    assert refusal(net.act("networks", one, "tags", tags=["a", "a"])) == (400, "InvalidInput")


def test_a_bulk_create_is_all_or_nothing(net, cloud):
    network_id = net.subnet()["network_id"]
    port = {"network_id": network_id, "fixed_ips": [{"ip_address": "10.1.0.9"}]}
    assert net.request("POST", "ports", {"ports": [port, port]}).status == 409
    assert net.find("ports", f"network_id={network_id}") == []
    created = net.request("POST", "ports", {"ports": [{"network_id": network_id}] * 2}).json[
        "ports"
    ]
    assert [net.delete("ports", port).status for port in created] == [204, 204]


def test_quotas(net, admin, cloud):
    boss, project = Neutron(admin), {"id": cloud.unique()}
    assert refusal(net.put("quotas", project, network=1)) == (403, "PolicyNotAuthorized")
    assert refusal(net.request("GET", f"quotas/{project['id']}")) == (403, "PolicyNotAuthorized")
    assert net.show("quotas", {"id": net.project_id})["port"] == -1
    cloud.defer(boss.delete, "quotas", project)
    assert boss.update("quotas", project, router=1)["network"] == 100
    boss.create("routers", project_id=project["id"])
    assert refusal(boss.post("routers", project_id=project["id"])) == (409, "OverQuota")
    details = boss.request("GET", f"quotas/{project['id']}/details").json["quota"]
    assert details["router"] == {"limit": 1, "used": 1, "reserved": 0}
    assert boss.put("quotas", project, router=0).status == 400
