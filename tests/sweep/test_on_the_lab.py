"""The real services' refusals. Each test has a project of its own."""

from contextlib import AsyncExitStack

import pytest
import yaml

from stoker.stacks import Refused, TemplateError
from tests.support.object_builder import CLUSTER_KEY, own_project
from tests.support.object_stores import on_each_object_store
from tests.support.shared_objects import ROUTED
from tests.support.teardown_stacks import WHOLE, named, server
from tests.support.world import World, hot, ref, resource, unique_name
from tests.sweep import stack_children

pytestmark = pytest.mark.lab

NO_SERVER = "11111111-1111-4111-8111-111111111111"


@pytest.fixture
def admin_entry(lab_clouds):
    return yaml.safe_load(lab_clouds.read_text())["clouds"]["lab-admin"]


@pytest.fixture
def world(new_sweep_world, admin_entry, request):
    host, held = World(cloud=admin_entry), AsyncExitStack()
    entry = host.run(held.enter_async_context(own_project(admin_entry)))
    try:
        world = new_sweep_world(cloud=entry)
        world.project = entry["name"]
        # Other tests point the catalog's orchestration service elsewhere.
        world.skip_services = [] if request.node.get_closest_marker("heat") else ["orchestration"]
        yield world
        for vm in world.create.get("/servers"):
            world.create.call("POST", f"/servers/{vm['id']}/action", {"unlock": None})
        world.sweep(project=world.project, stacks=True)
    finally:
        host.run(held.aclose())
        host.close()


def watch_refusals(world):
    transport, refused = world.run(world.stacks._workspace.connect()).transport, []
    send = transport.send

    async def watched(method, url, headers, body):
        reply = await send(method, url, headers, body)
        if method not in ("GET", "HEAD") and reply[0] >= 400:
            refused.append((method, url, reply))
        return reply

    transport.send = watched
    return refused


@on_each_object_store
def test_a_cluster_goes_with_no_refusal_and_what_is_the_users_stays(world, create):
    id = "demo-1"
    subnet = create.cluster(id, servers=1, objects=3)
    create.route(create.get("/routers")[0]["id"], "10.128.0.200")
    create.server("nova-made-port", subnet, metadata={CLUSTER_KEY: id})
    tags = [f"{CLUSTER_KEY}={id}"]
    create.port(subnet, tags, device_owner="compute:nova", device_id=NO_SERVER)
    reserved = create.floating_ip(create.port(subnet, tags)["id"])
    create.forwarding(create.floating_ip(tags=tags), create.port(subnet, tags))
    trunk = create.trunk(create.port(subnet, tags))
    create.call("PUT", f"/trunks/{trunk['id']}", {"trunk": {"admin_state_up": False}})
    printer = create.port(subnet, name="printer")
    create.copy("snapshot", create.volume("demo-10-data")["id"])
    create.zone(f"{unique_name()}.example.")
    create.secret("key")
    refused = watch_refusals(world)

    sweep = world.sweep(cluster=id, ok=False)
    assert {blocker.id for blocked in sweep.objects for blocker in blocked.blockers} == {
        printer["id"]
    }
    world.sweep(cluster=id, remove_blockers=[printer["id"]])
    assert create.get(f"/floatingips/{reserved['id']}")["port_id"] is None
    rest = world.sweep(project=world.project).objects
    assert sorted(entry.kind for entry in rest) == [
        "floating IP",
        "secret",
        "snapshot",
        "volume",
        "zone",
    ]
    assert refused == []


@on_each_object_store
def test_containers_are_swept_by_their_metadata_and_emptied(world, create):
    ours, theirs = unique_name(), unique_name()
    create.container(ours, 30, run="7")
    create.container(theirs, 1, run="70")
    assert [swept.id for swept in world.sweep(tag="run=7").having("deleted")] == [ours]
    assert [swept.id for swept in world.sweep(project=world.project).having("deleted")] == [theirs]


@pytest.mark.full
def test_down_names_its_blockers_first_and_copes_with_the_rest(world, create, admin_entry):
    stuck = {name: resource("OS::Cinder::Volume", size=1) for name in ("attaching", "undeletable")}
    world.up(hot(WHOLE["resources"] | stuck))
    assert world.plan_down().blockers == {}
    ids, admin = world.ids(), world.builder_for(admin_entry)

    def set_status(status):
        admin.call(
            "POST", f"/volumes/{ids['undeletable']}/action", {"os-reset_status": {"status": status}}
        )

    create.call("POST", f"/volumes/{ids['attaching']}/action", {"os-reserve": {}})
    create.call("DELETE", f"/floatingips/{ids['address']}")
    create.route(ids["router"], "10.5.0.200")
    failed_boot = {"device_owner": "compute:nova", "device_id": NO_SERVER}
    admin.call("PUT", f"/ports/{ids['spare']}", {"port": failed_boot})
    create.call("POST", f"/servers/{ids['plain']}/action", {"lock": None})
    printer = create.port({"network_id": ids["net"]}, name="printer")["id"]
    snapshot = create.copy("snapshot", ids["disk"])["id"]
    set_status("error_deleting")
    try:
        foreseen = {entry.id for found in world.plan_down().blockers.values() for entry in found}
        assert foreseen == {printer, snapshot, ids["plain"], ids["undeletable"]}
        create.call(
            "PUT", f"/lbaas/loadbalancers/{ids['balancer']}", {"loadbalancer": {"name": "busy"}}
        )
        assert named(world.try_down(remove_blockers=[ids["plain"]])) == foreseen - {ids["plain"]}
    finally:
        set_status("error")
    assert world.ids().keys() == {"net", "subnet", "router", "link", "disk", "undeletable"}
    world.down(remove_blockers=[printer, snapshot])
    assert world.dry_run(project=world.project).objects == []


def test_a_shared_subnet_keeps_its_route(world, create):
    world.up(hot(ROUTED))
    ids = world.ids()
    world.up(hot({"user": resource("OS::Neutron::Port", network=ids["net"])}), name="app")
    subnet = resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.6.0.0/24")
    moved, before = hot(ROUTED | {"subnet": subnet}), world.states()
    with pytest.raises(TemplateError, match="used by stack app"):
        world.up(moved)
    with pytest.raises(Refused, match="used by stack app"):
        world.down()
    assert (world.states(), world.drift()) == (before, [])

    world.down(name="app")
    printer = create.port({"network_id": ids["net"]}, name="printer")["id"]
    with pytest.raises(TemplateError, match=f"blocked by port {printer}"):
        world.up(moved)
    assert named(world.try_down()) == {printer}
    assert create.get(f"/ports?device_id={ids['router']}&network_id={ids['net']}")
    assert create.get(f"/routers/{ids['router']}")["external_gateway_info"]

    unused = create.neutron("subnet", network_id=ids["net"], cidr="10.9.0.0/24", ip_version=4)["id"]
    assert named(world.try_down(remove_blockers=[printer])) == {unused}
    world.down(remove_blockers=[unused])


def test_a_shared_zone_keeps_its_records(world, create):
    name = f"{unique_name()}.example."
    world.up(hot({"zone": resource("OS::Designate::Zone", name=name, email="a@example.org")}))
    record = {"name": f"www.{name}", "type": "A", "records": ["192.0.2.7"]}
    world.up(hot({"user": resource("OS::Designate::RecordSet", zone=name, **record)}), name="app")
    with pytest.raises(TemplateError, match="used by stack app"):
        world.up(hot({}), allow_data_loss=True)
    with pytest.raises(Refused, match="used by stack app"):
        world.down()
    assert world.drift("app") == []

    world.down(name="app")
    path = f"/zones/{world.ids()['zone']}/recordsets"
    by_hand = create.call("POST", path, record | {"name": f"mail.{name}"})["id"]
    assert named(world.try_down()) == {by_hand}
    world.down(remove_blockers=[by_hand])


def create_in_heat(world, template):
    body = {"stack_name": "theirs", "template": template}
    path = f"/stacks/theirs/{world.create.call('POST', '/stacks', body, 'orchestration')['id']}"
    while (stack := world.create.get(path, "orchestration"))["stack_status"] != "CREATE_COMPLETE":
        assert stack["stack_status"] == "CREATE_IN_PROGRESS", stack["stack_status_reason"]
        world.sleep(0.5)
    return path


@pytest.mark.heat
def test_what_heats_stacks_have_inside_other_objects_keeps_the_hosts(world, create):
    resources, hosts = {"signals": resource("OS::Heat::SwiftSignalHandle")}, set()
    resources["agent"] = resource(
        "OS::Heat::DeployedServer", software_config_transport="POLL_TEMP_URL"
    )
    for name in ("member", "record set", "rule", "attachment"):
        template, ids = stack_children.inside_others(create, name)
        resources[name.replace(" ", "_")] = template["resources"]["lodger"]
        hosts |= ids
    create_in_heat(world, hot(resources))
    plan = world.dry_run(project=world.project)
    assert plan.having("planned", "blocked") == []
    assert hosts <= {swept.id for swept in plan.objects}
    assert sum(swept.kind == "container" for swept in plan.objects) == 2


@pytest.mark.heat
def test_heats_stacks_are_kept_unless_they_are_to_be_deleted(world, create):
    group = {"count": 1, "resource_def": resource("OS::Neutron::Net", tags=["ci"])}
    create_in_heat(world, hot({"nested": resource("OS::Heat::ResourceGroup", **group)}))
    assert [swept.reason for swept in world.sweep(tag="ci").objects] == [
        "it belongs to Heat stack theirs"
    ]
    gone = world.sweep(tag="ci", stacks=True).having("deleted")
    assert [swept.kind for swept in gone] == ["Heat stack", "network"]
    assert create.get("/stacks", "orchestration") == []


@pytest.mark.heat
def test_a_heat_stack_keeps_its_snapshot_and_the_port_of_its_floating_ip(world, create):
    subnet = create.subnet()
    create.router(subnet)
    port = create.port(subnet)["id"]
    address = resource("OS::Neutron::FloatingIP", floating_network="public", port_id=port)
    web = server([{"network": subnet["network_id"]}])
    path = create_in_heat(world, hot({"web": web, "address": address}))
    create.call("POST", f"{path}/snapshots", {"name": "before"}, "orchestration")
    while not (images := create.get("/images?status=queued")["images"]):
        world.sleep(0.5)
    # The lab's Nova uploads nothing, and Heat waits for the image.
    image = f"/images/{images[0]['id']}"
    formats = [
        {"op": "add", "path": "/disk_format", "value": "raw"},
        {"op": "add", "path": "/container_format", "value": "bare"},
    ]
    json_patch = {"content-type": "application/openstack-images-v2.1-json-patch"}
    create.call("PATCH", image, formats, headers=json_patch)
    binary = {"content-type": "application/octet-stream"}
    create.call("PUT", f"{image}/file", data=b"disk", headers=binary)
    while "IN_PROGRESS" in create.get(path, "orchestration")["stack_status"]:
        world.sleep(0.5)
    plan = world.dry_run(project=world.project)
    assert plan.having("planned", "blocked") == []
    assert [swept.reason for swept in plan.objects if swept.kind == "image"] == [
        "it belongs to Heat stack theirs"
    ]
    assert port in {swept.id for swept in plan.objects}
