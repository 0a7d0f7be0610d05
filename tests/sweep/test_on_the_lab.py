"""The real services' refusals. Each test has a project of its own."""

from contextlib import AsyncExitStack

import pytest
import yaml

from stoker.stacks import Refused, TemplateError
from tests.support.world import World, hot, ref, resource, unique_name
from tests.sweep import lodgers
from tests.sweep.builder import CLUSTER_KEY, own_project
from tests.sweep.shared_objects import ROUTED
from tests.sweep.stacks import WHOLE, named, server

pytestmark = pytest.mark.lab

NO_SERVER = "11111111-1111-4111-8111-111111111111"


@pytest.fixture
def admin_entry(lab_clouds):
    return yaml.safe_load(lab_clouds.read_text())["clouds"]["lab-admin"]


@pytest.fixture
def site(new_site, admin_entry, request):
    host, held = World(cloud=admin_entry), AsyncExitStack()
    entry = host.run(held.enter_async_context(own_project(admin_entry)))
    try:
        site = new_site(cloud=entry)
        site.project = entry["name"]
        # Other tests point the catalog's orchestration service elsewhere.
        site.skip_services = [] if request.node.get_closest_marker("heat") else ["orchestration"]
        yield site
        for each in site.make.get("/servers"):
            site.make.call("POST", f"/servers/{each['id']}/action", {"unlock": None})
        site.sweep(project=site.project, stacks=True)
    finally:
        host.run(held.aclose())
        host.close()


def watch_refusals(site):
    transport, refused = site.run(site.stacks._workspace.connect()).transport, []
    send = transport.send

    async def watched(method, url, headers, body):
        reply = await send(method, url, headers, body)
        if method not in ("GET", "HEAD") and reply[0] >= 400:
            refused.append((method, url, reply))
        return reply

    transport.send = watched
    return refused


def test_a_cluster_goes_with_no_refusal_and_what_is_the_users_stays(site, make):
    id = "demo-1"
    subnet = make.cluster(id, servers=1, objects=3)
    make.route(make.get("/routers")[0]["id"], "10.128.0.200")
    make.server("nova-made-port", subnet, metadata={CLUSTER_KEY: id})
    tags = [f"{CLUSTER_KEY}={id}"]
    make.port(subnet, tags, device_owner="compute:nova", device_id=NO_SERVER)
    reserved = make.floating_ip(make.port(subnet, tags)["id"])
    make.forwarding(make.floating_ip(tags=tags), make.port(subnet, tags))
    trunk = make.trunk(make.port(subnet, tags))
    make.call("PUT", f"/trunks/{trunk['id']}", {"trunk": {"admin_state_up": False}})
    printer = make.port(subnet, name="printer")
    make.copy("snapshot", make.volume("demo-10-data")["id"])
    make.zone(f"{unique_name()}.example.")
    make.secret("key")
    refused = watch_refusals(site)

    sweep = site.sweep(cluster=id, ok=False)
    assert {each.id for blocked in sweep.objects for each in blocked.blockers} == {printer["id"]}
    site.sweep(cluster=id, remove_blockers=[printer["id"]])
    assert make.get(f"/floatingips/{reserved['id']}")["port_id"] is None
    rest = site.sweep(project=site.project).objects
    assert sorted(each.kind for each in rest) == [
        "floating IP",
        "secret",
        "snapshot",
        "volume",
        "zone",
    ]
    assert refused == []


def test_down_names_its_blockers_first_and_copes_with_the_rest(site, make, admin_entry):
    stuck = {name: resource("OS::Cinder::Volume", size=1) for name in ("attaching", "undeletable")}
    site.up(hot(WHOLE["resources"] | stuck))
    assert site.foresee().blockers == {}
    ids, admin = site.ids(), site.hands(admin_entry)

    def set_status(status):
        admin.call(
            "POST", f"/volumes/{ids['undeletable']}/action", {"os-reset_status": {"status": status}}
        )

    make.call("POST", f"/volumes/{ids['attaching']}/action", {"os-reserve": {}})
    make.call("DELETE", f"/floatingips/{ids['address']}")
    make.route(ids["router"], "10.5.0.200")
    failed_boot = {"device_owner": "compute:nova", "device_id": NO_SERVER}
    admin.call("PUT", f"/ports/{ids['spare']}", {"port": failed_boot})
    make.call("POST", f"/servers/{ids['plain']}/action", {"lock": None})
    printer = make.port({"network_id": ids["net"]}, name="printer")["id"]
    snapshot = make.copy("snapshot", ids["disk"])["id"]
    set_status("error_deleting")
    try:
        foreseen = {each.id for found in site.foresee().blockers.values() for each in found}
        assert foreseen == {printer, snapshot, ids["plain"], ids["undeletable"]}
        make.call(
            "PUT", f"/lbaas/loadbalancers/{ids['balancer']}", {"loadbalancer": {"name": "busy"}}
        )
        assert named(site.try_down(remove_blockers=[ids["plain"]])) == foreseen - {ids["plain"]}
    finally:
        set_status("error")
    assert site.ids().keys() == {"net", "subnet", "router", "link", "disk", "undeletable"}
    site.down(remove_blockers=[printer, snapshot])
    assert site.dry_run(project=site.project).objects == []


def test_a_shared_subnet_keeps_its_route(site, make):
    site.up(hot(ROUTED))
    ids = site.ids()
    site.up(hot({"user": resource("OS::Neutron::Port", network=ids["net"])}), name="app")
    subnet = resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.6.0.0/24")
    moved, before = hot(ROUTED | {"subnet": subnet}), site.states()
    with pytest.raises(TemplateError, match="used by stack app"):
        site.up(moved)
    with pytest.raises(Refused, match="used by stack app"):
        site.down()
    assert (site.states(), site.drift()) == (before, [])

    site.down(name="app")
    printer = make.port({"network_id": ids["net"]}, name="printer")["id"]
    with pytest.raises(TemplateError, match=f"blocked by port {printer}"):
        site.up(moved)
    assert named(site.try_down()) == {printer}
    assert make.get(f"/ports?device_id={ids['router']}&network_id={ids['net']}")
    assert make.get(f"/routers/{ids['router']}")["external_gateway_info"]

    unused = make.neutron("subnet", network_id=ids["net"], cidr="10.9.0.0/24", ip_version=4)["id"]
    assert named(site.try_down(remove_blockers=[printer])) == {unused}
    site.down(remove_blockers=[unused])


def test_a_shared_zone_keeps_its_records(site, make):
    name = f"{unique_name()}.example."
    site.up(hot({"zone": resource("OS::Designate::Zone", name=name, email="a@example.org")}))
    record = {"name": f"www.{name}", "type": "A", "records": ["192.0.2.7"]}
    site.up(hot({"user": resource("OS::Designate::RecordSet", zone=name, **record)}), name="app")
    with pytest.raises(TemplateError, match="used by stack app"):
        site.up(hot({}), allow_data_loss=True)
    with pytest.raises(Refused, match="used by stack app"):
        site.down()
    assert site.drift("app") == []

    site.down(name="app")
    path = f"/zones/{site.ids()['zone']}/recordsets"
    by_hand = make.call("POST", path, record | {"name": f"mail.{name}"})["id"]
    assert named(site.try_down()) == {by_hand}
    site.down(remove_blockers=[by_hand])


def create_in_heat(site, template):
    body = {"stack_name": "theirs", "template": template}
    path = f"/stacks/theirs/{site.make.call('POST', '/stacks', body, 'orchestration')['id']}"
    while (stack := site.make.get(path, "orchestration"))["stack_status"] != "CREATE_COMPLETE":
        assert stack["stack_status"] == "CREATE_IN_PROGRESS", stack["stack_status_reason"]
        site.sleep(0.5)
    return path


@pytest.mark.heat
def test_what_heats_stacks_have_inside_other_objects_spares_those(site, make):
    resources, hosts = {"signals": resource("OS::Heat::SwiftSignalHandle")}, set()
    resources["agent"] = resource(
        "OS::Heat::DeployedServer", software_config_transport="POLL_TEMP_URL"
    )
    for name in ("member", "record set", "rule", "attachment"):
        template, ids = lodgers.inside_others(make, name)
        resources[name.replace(" ", "_")] = template["resources"]["lodger"]
        hosts |= ids
    create_in_heat(site, hot(resources))
    plan = site.dry_run(project=site.project)
    assert plan.having("planned", "blocked") == []
    assert hosts <= {each.id for each in plan.objects}
    assert sum(each.kind == "container" for each in plan.objects) == 2


@pytest.mark.heat
def test_heats_stacks_are_spared_unless_they_are_to_be_deleted(site, make):
    group = {"count": 1, "resource_def": resource("OS::Neutron::Net", tags=["ci"])}
    create_in_heat(site, hot({"nested": resource("OS::Heat::ResourceGroup", **group)}))
    assert [each.reason for each in site.sweep(tag="ci").objects] == [
        "it belongs to Heat stack theirs"
    ]
    gone = site.sweep(tag="ci", stacks=True).having("deleted")
    assert [each.kind for each in gone] == ["Heat stack", "network"]
    assert make.get("/stacks", "orchestration") == []


@pytest.mark.heat
def test_a_heat_stack_keeps_its_snapshot_and_the_port_of_its_floating_ip(site, make):
    subnet = make.subnet()
    make.router(subnet)
    port = make.port(subnet)["id"]
    address = resource("OS::Neutron::FloatingIP", floating_network="public", port_id=port)
    web = server([{"network": subnet["network_id"]}])
    path = create_in_heat(site, hot({"web": web, "address": address}))
    make.call("POST", f"{path}/snapshots", {"name": "before"}, "orchestration")
    while not (images := make.get("/images?status=queued")["images"]):
        site.sleep(0.5)
    # The lab's Nova uploads nothing, and Heat waits for the image.
    image = f"/images/{images[0]['id']}"
    formats = [
        {"op": "add", "path": "/disk_format", "value": "raw"},
        {"op": "add", "path": "/container_format", "value": "bare"},
    ]
    json_patch = {"content-type": "application/openstack-images-v2.1-json-patch"}
    make.call("PATCH", image, formats, headers=json_patch)
    binary = {"content-type": "application/octet-stream"}
    make.call("PUT", f"{image}/file", data=b"disk", headers=binary)
    while "IN_PROGRESS" in make.get(path, "orchestration")["stack_status"]:
        site.sleep(0.5)
    plan = site.dry_run(project=site.project)
    assert plan.having("planned", "blocked") == []
    assert [each.reason for each in plan.objects if each.kind == "image"] == [
        "it belongs to Heat stack theirs"
    ]
    assert port in {each.id for each in plan.objects}
