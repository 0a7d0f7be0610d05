"""As in Heat, an API update needs no consent to lose data. Retained objects still stay."""

from tests.support.disks import BOOT_VOLUME, VOLUME, group, server, server_on
from tests.support.world import hot, ref, resource


def test_a_rename_with_an_edit_and_a_lower_count_go_ahead(api, service):
    member = server_on(BOOT_VOLUME)
    stack = api.create(hot({"db": server(metadata={"release": "v1"}), "web": group(2, member)}))
    api.update(stack, hot({"data": server(metadata={"release": "v2"}), "web": group(1, member)}))
    assert set(api.ids(stack)) == {"data", "web"}
    assert (len(service.objects("server")), len(service.objects("volume"))) == (2, 1)


def test_a_retained_subnet_does_not_go_with_its_network(api, service):
    subnet = resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24")
    retained = subnet | {"deletion_policy": "Retain"}
    stack = api.create(hot({"net": resource("OS::Neutron::Net"), "subnet": retained}))
    subnet_id = api.ids(stack)["subnet"]
    assert subnet_id in api.update(stack, hot({}), "UPDATE_FAILED")["stack_status_reason"]
    assert subnet_id in str(service.objects("subnet"))


def test_dropping_external_id_takes_no_volume_from_another_stack(api):
    volume_id = api.ids(api.create(hot({"disk": VOLUME}), name="owner"))["disk"]
    stack = api.create(hot({"disk": VOLUME | {"external_id": volume_id}}))
    shown = api.update(stack, hot({"disk": VOLUME}), "UPDATE_FAILED")
    assert "take over the object of" in shown["stack_status_reason"]
