"""Export, abandon, adopt and snapshots."""

import json

from stoker.sandbox import Fault
from tests.api.templates import NETWORK, SCALING, server, simple
from tests.support.world import attr, hot, ref, resource, source_of

WHOLE = hot(
    {
        **NETWORK,
        "password": resource("OS::Heat::RandomString", length={"get_param": "length"}),
        "server": server(networks=[{"subnet": ref("subnet")}]),
        "ports": resource(
            "OS::Heat::ResourceGroup",
            count=2,
            resource_def=resource("OS::Neutron::Port", network=ref("net")),
        ),
        "group": SCALING["resources"]["group"],
    },
    {"password": attr("password", "value"), "ports": attr("ports", "refs")},
    parameters={"length": {"type": "number"}},
)


def cloud_objects(service):
    return {kind: rows for kind, rows in service.sandbox.inventory().items() if kind != "trust"}


def adopt(api, data, ends="ADOPT_COMPLETE", **fields):
    body = {"stack_name": "adopter", "adopt_stack_data": json.dumps(data), **fields}
    stack = f"/stacks/adopter/{api('POST', '/stacks', body, 201).json['stack']['id']}"
    return stack, api.settles(stack, ends)


def test_an_abandoned_stack_is_adopted_with_no_change_to_the_cloud(service, api):
    stack = api.create(WHOLE, parameters={"length": 9})
    outputs, objects = api.outputs(stack), cloud_objects(service)
    exported = api.get(f"{stack}/export")
    assert api("DELETE", f"{stack}/abandon", status=200).json == exported
    api.settles(stack, "DELETE_COMPLETE")

    adopter, _ = adopt(api, exported)
    assert api.outputs(adopter) == outputs
    api("PATCH", adopter, {}, 202)
    api.settles(adopter, "UPDATE_COMPLETE")
    assert cloud_objects(service) == objects
    api.delete(adopter)
    assert cloud_objects(service) == {}


def test_heats_own_abandon_data_is_enough(service, api):
    made = service.sandbox.call("network", "POST", "/v2.0/networks", {"network": {"name": "old"}})
    template = hot({"net": resource("OS::Neutron::Net", name="old")}, {"id": ref("net")})
    entry = {"name": "net", "resource_id": made["network"]["id"], "resource_data": {}}
    adopter, _ = adopt(api, {"template": template, "resources": {"net": entry}})
    assert api.outputs(adopter) == {"id": made["network"]["id"]}
    api.delete(adopter)
    assert service.objects("network") == []


def test_a_group_is_adopted_from_data_written_by_hand(api):
    member = resource("OS::Heat::RandomString")
    group = resource("OS::Heat::ResourceGroup", count=2, resource_def=member)
    members = {n: {"resource_id": f"ID-{n}", "resource_data": {"value": n * 3}} for n in "01"}
    template = hot({"group": group}, {"values": attr("group", "value")})
    adopter, _ = adopt(api, {"template": template, "resources": {"group": {"resources": members}}})
    assert api.outputs(adopter) == {"values": ["000", "111"]}


def test_an_adoption_that_fails_creates_and_deletes_nothing(service, api):
    exported = api("DELETE", f"{api.create(hot(NETWORK))}/abandon", status=200).json
    objects = cloud_objects(service)
    exported["resources"]["subnet"]["resource_id"] = None
    adopter, _ = adopt(api, exported, "ROLLBACK_COMPLETE", disable_rollback=False)
    assert "Resource ID was not provided" in api.events(adopter)[0]["resource_status_reason"]
    api.delete(adopter)
    assert cloud_objects(service) == objects


def test_another_projects_object_is_not_adopted(service, api):
    listed = service.sandbox.call("network", "GET", "/v2.0/networks?name=public")["networks"]
    resources = {"net": {"resource_id": listed[0]["id"]}}
    data = {"template": hot({"net": resource("OS::Neutron::Net")}), "resources": resources}
    adopter, _ = adopt(api, data, "ADOPT_FAILED")
    assert "belongs to another project" in api.get(adopter)["stack"]["stack_status_reason"]
    api.delete(adopter)
    assert {each.method for each in service.sandbox.requests if each.service == "network"} == {
        "GET"
    }


def snapshot(api, stack):
    taken = api("POST", f"{stack}/snapshots", {"name": "before"}, 200).json
    api.settles(stack, "SNAPSHOT_COMPLETE")
    return f"{stack}/snapshots/{taken['id']}"


def restore(api, stack, path):
    api("POST", f"{path}/restore", status=202)
    api.settles(stack, "RESTORE_COMPLETE")


def test_a_snapshot_restores_the_template(service, api):
    service.start(max_snapshots=1)
    stack, other = api.create(simple()), api.create(simple(), "other")
    path = snapshot(api, stack)
    shown = api.get(path)["snapshot"]
    assert (shown["name"], shown["status"]) == ("before", "COMPLETE")
    assert api.get(f"{stack}/snapshots") == {"snapshots": [shown]}
    assert api("GET", path.replace(stack, other)).status == 404
    assert api("POST", f"{stack}/snapshots", {}).error == (400, "RequestLimitExceeded")
    api.update(stack, simple("two"))
    restore(api, stack, path)
    assert api.outputs(stack) == {"said": "one"}
    api("DELETE", path, status=204)
    assert api.get(f"{stack}/snapshots") == {"snapshots": []}


def test_a_snapshot_copies_servers_and_volumes_and_restores_them_each_time(service, api):
    stack = api.create(hot({"server": server(), "disk": resource("OS::Cinder::Volume", size=1)}))
    ids, path = api.ids(stack), snapshot(api, stack)
    [image], [backup] = service.objects("image"), service.objects("backup")
    for times in (1, 2):
        restore(api, stack, path)
        sent = [each for each in service.sandbox.requests if each.method == "POST"]
        assert sum(b'"rebuild"' in each.body for each in sent) == times
        assert sum(each.path.endswith(f"{backup['id']}/restore") for each in sent) == times
    assert api.ids(stack) == ids
    assert api.attributes(stack, "server")["image"]["id"] == image["id"]
    api.delete(stack)
    assert cloud_objects(service) == {}


def overwrites(service):
    sent = [each for each in service.sandbox.requests if each.method == "POST"]
    return sum(b'"rebuild"' in each.body or each.path.endswith("/restore") for each in sent)


def test_an_update_keeps_restored_data_until_it_changes_the_image(service, api):
    disk = resource("OS::Cinder::Volume", size=1)
    group = resource("OS::Heat::ResourceGroup", count=1, resource_def=server())
    template = hot(
        {"server": server(image={"get_param": "image"}), "disk": disk, "group": group},
        parameters={"image": {"type": "string", "default": "cirros"}},
    )
    stack = api.create(template)
    restore(api, stack, path := snapshot(api, stack))
    ids, restored = api.ids(stack), api.attributes(stack, "server")["image"]["id"]
    api.update(stack, template)
    api.update(stack, template, converge=True)
    assert service.use_stacks(lambda stacks: stacks.plan("demo", source_of(template))).changes == []
    assert (api.ids(stack), overwrites(service)) == (ids, 3)

    restore(api, stack, path)
    assert overwrites(service) == 6
    [other] = [each["id"] for each in service.objects("image") if each["id"] != restored]
    api("PATCH", stack, {"parameters": {"image": other}}, 202)
    api.settles(stack, "UPDATE_COMPLETE")
    assert api.attributes(stack, "server")["image"]["id"] == other


def test_a_snapshot_that_would_miss_a_boot_disk_fails(api):
    booting = server(block_device_mapping_v2=[{"image": "cirros", "volume_size": 1}])
    del booting["properties"]["image"]
    stack = api.create(hot({"server": booting}))
    api("POST", f"{stack}/snapshots", {}, 200)
    assert "can keep no copy" in api.settles(stack, "SNAPSHOT_FAILED")["stack_status_reason"]


def test_a_snapshot_is_kept_if_its_copy_cannot_be_deleted(service, api):
    stack = api.create(hot({"disk": resource("OS::Cinder::Volume", size=1)}))
    path, [backup] = snapshot(api, stack), service.objects("backup")
    service.sandbox.faults.inject(Fault.ERROR_STATE, method="DELETE", path="/backups/")
    assert f"{backup['id']} was not deleted" in api("DELETE", path, status=400).message
    assert len(api.get(f"{stack}/snapshots")["snapshots"]) == 1
