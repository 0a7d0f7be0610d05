"""Neither the API nor the command line adopts an object that a stack in the state owns."""

import json

import pytest

from stoker.model.errors import Refused
from stoker.sandbox import Fault
from tests.api.service import eventually
from tests.api.templates import NETWORK, server
from tests.support.world import hot, ref, resource, source_of

DISK = resource("OS::Cinder::Volume", size=1)
SECRET = resource("OS::Barbican::Secret", payload="x", payload_content_type="text/plain")
KEY = resource("OS::Nova::KeyPair", name="deploy")


def begin_adopt(api, data, name="adopter"):
    body = {"stack_name": name, "adopt_stack_data": json.dumps(data)}
    return f"/stacks/{name}/{api('POST', '/stacks', body, 201).json['stack']['id']}"


def refusal_of(service, api, data):
    """Also deletes the stack that failed, which must delete no object."""
    before = service.sandbox.inventory() | {"trust": None}
    reason = api.settles(adopter := begin_adopt(api, data), "ADOPT_FAILED")["stack_status_reason"]
    api.delete(adopter)
    assert service.sandbox.inventory() | {"trust": None} == before
    return reason


@pytest.fixture(params=["api", "command line"])
def refusal(request, service, api):
    """Gives the reason why `id` is not adopted as a resource with this definition."""

    def refusal(definition, id):
        template = hot({"it": definition})
        if request.param == "api":
            data = {"template": template, "resources": {"it": {"resource_id": id}}}
            return refusal_of(service, api, data)
        with pytest.raises(Refused) as caught:
            service.use_stacks(lambda s: s.state.adopt("adopter", "it", id, source_of(template)))
        assert api.names() == ["demo"]
        return caught.value.message

    return refusal


@pytest.mark.parametrize(
    ("owned", "wanted"),
    [(DISK, DISK), (KEY, KEY), (resource("OS::Neutron::Net"), resource("AWS::EC2::VPC"))],
    ids=["by ID", "by name", "as another type"],
)
def test_another_stacks_object_is_refused(api, refusal, owned, wanted):
    id = api.ids(api.create(hot({"own": owned})))["own"]
    assert "is already own of the stack demo" in refusal(wanted, id)


def test_an_object_of_a_nested_stack_is_refused(service, api, refusal):
    api.create(hot({"disks": resource("OS::Heat::ResourceGroup", count=1, resource_def=DISK)}))
    [volume] = service.objects("volume")
    assert "is already disks/0 of the stack demo" in refusal(DISK, volume["id"])


def test_a_part_of_a_resource_is_refused(service, api, refusal):
    api.create(hot({"vpc": resource("AWS::EC2::VPC")}))
    [router] = service.objects("router")
    assert "already part of vpc of" in refusal(resource("OS::Neutron::Router"), router["id"])


def test_the_port_and_the_boot_volume_that_nova_made_are_refused(service, api, refusal):
    booting = server(block_device_mapping_v2=[{"image": "cirros", "volume_size": 1}])
    del booting["properties"]["image"]
    api.create(hot({"server": booting}))
    [port], [volume] = service.objects("port"), service.objects("volume")
    wanted = resource("OS::Neutron::Port", network="private")
    assert "already part of server of the stack demo" in refusal(wanted, port["id"])
    assert "already part of server of the stack demo" in refusal(DISK, volume["id"])


def test_a_port_is_adopted_although_another_stacks_server_uses_it(api):
    stack = api.create(hot({"port": resource("OS::Neutron::Port", network="private")}))
    api.create(hot({"server": server(networks=[{"port": api.ids(stack)["port"]}])}), "user")
    exported = api("DELETE", f"{stack}/abandon", status=200).json
    api.settles(begin_adopt(api, exported), "ADOPT_COMPLETE")


@pytest.mark.parametrize("prefix", ["", "https://alias.invalid/v1/secrets/"])
def test_another_spelling_of_an_id_is_refused(api, refusal, prefix):
    url = api.ids(api.create(hot({"own": SECRET})))["own"]
    assert "is already own of the stack demo" in refusal(SECRET, prefix + url.rpartition("/")[2])


def test_the_export_of_a_live_stack_is_refused(service, api):
    group = resource("OS::Heat::ResourceGroup", count=1, resource_def=DISK)
    exported = api.get(f"{api.create(hot({'disks': group}))}/export")
    assert "is already disks/0 of the stack demo" in refusal_of(service, api, exported)


def test_another_stacks_object_is_refused_as_a_part(service, api):
    stack = api.create(hot({"vpc": resource("AWS::EC2::VPC")}))
    exported = api("DELETE", f"{stack}/abandon", status=200).json
    api.settles(stack, "DELETE_COMPLETE")
    router = api.ids(api.create(hot({"router": resource("OS::Neutron::Router")})))["router"]
    exported["resources"]["vpc"]["parts"]["router"][0] = router.upper()
    assert "is already router of the stack demo" in refusal_of(service, api, exported)


def test_one_object_is_not_adopted_as_two_resources(service, api):
    made = service.sandbox.call("network", "POST", "/v2.0/networks", {"network": {}})["network"]
    template = hot({name: resource("OS::Neutron::Net") for name in "ab"})
    data = {"template": template, "resources": {name: {"resource_id": made["id"]} for name in "ab"}}
    assert "of the stack adopter" in refusal_of(service, api, data)


def test_only_one_of_two_simultaneous_adoptions_gets_the_object(service, api):
    stack = api.create(hot(NETWORK))
    exported = api("DELETE", f"{stack}/abandon", status=200).json
    service.sandbox.faults.inject(Fault.THROTTLED, method="GET", path="/subnets/", times=2)
    heirs = [begin_adopt(api, exported, name) for name in ("first", "second")]
    eventually(lambda: not service.app.jobs.unfinished())
    assert sorted(api.show(each)["stack_status"] for each in heirs) == [
        "ADOPT_COMPLETE",
        "ADOPT_FAILED",
    ]


def test_an_attachment_is_adopted_although_another_stack_owns_its_volume(service, api):
    volume = api.ids(api.create(hot({"disk": DISK})))["disk"]
    link = resource("OS::Cinder::VolumeAttachment", instance_uuid=ref("server"), volume_id=volume)
    machine = server(networks=[{"subnet": ref("subnet")}])
    stack = api.create(hot({**NETWORK, "server": machine, "link": link}), "user")
    exported = api("DELETE", f"{stack}/abandon", status=200).json
    api.settles(begin_adopt(api, exported), "ADOPT_COMPLETE")
