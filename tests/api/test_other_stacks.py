"""The API deletes and replaces nothing that another stack uses."""

import pytest

from tests.api.service import eventually
from tests.support.shared_objects import ROUTED, ZONE
from tests.support.world import hot, ref, resource


@pytest.fixture
def shared(api):
    return api.create(hot(ROUTED | {"zone": ZONE}), "shared")


def port_on(network, **more):
    return hot({"user": resource("OS::Neutron::Port", network=network), **more})


def test_a_delete_is_refused_at_once_and_the_stack_stays_as_it_is(service, api, shared):
    record = {"name": "www", "type": "A", "records": ["192.0.2.7"]}
    user = resource("OS::Designate::RecordSet", zone="shared.example.", **record)
    app = api.create(hot({"user": user}), "app")
    service.sandbox.requests.clear()
    reply = api("DELETE", shared)
    assert reply.error == (409, "StackInUse")
    assert "zone is used by stack app (resource user)" in reply.message
    assert api.show(shared)["stack_status"] == "CREATE_COMPLETE"
    assert service.sandbox.requests.writes == []
    api.delete(app)
    api.delete(shared)


@pytest.mark.parametrize("user", ["stack app", "port"])
def test_an_update_fails_before_any_write(service, api, shared, user):
    network = api.ids(shared)["net"]
    if user == "port":
        service.sandbox.call("network", "POST", "/v2.0/ports", {"port": {"network_id": network}})
    else:
        api.create(port_on(network), "app")
    moved = resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.6.0.0/24")
    service.sandbox.requests.clear()
    shown = api.update(shared, hot(ROUTED | {"zone": ZONE, "subnet": moved}), "UPDATE_FAILED")
    assert f"by {user}" in shown["stack_status_reason"]
    assert service.sandbox.requests.writes == []


def test_a_delete_waits_for_a_user_that_is_being_deleted(api, shared):
    hook = {"resource_registry": {"resources": {"user": {"hooks": "pre-delete"}}}}
    app = api.create(port_on(api.ids(shared)["net"]), "app", environment=hook)
    api("DELETE", app, status=204)
    api("DELETE", shared, status=204)
    eventually(lambda: any("pre-delete" in e["resource_status_reason"] for e in api.events(app)))
    assert {each["resource_status"] for each in api.resources(shared).values()} == {
        "CREATE_COMPLETE"
    }
    api("POST", f"{app}/resources/user/signal", {"unset_hook": "pre-delete"}, 200)
    api.settles(shared, "DELETE_COMPLETE")


def test_a_member_is_not_told_the_name_of_another_projects_stack(service, api, shared):
    admin = service.client("lab-admin")
    admin.create(port_on(api.ids(shared)["net"]), "private-matter")
    reply = api("DELETE", shared, status=409)
    assert "a stack of another project" in reply.message
    assert "private-matter" not in reply.message


def test_a_blocked_delete_keeps_the_route_and_the_foreign_record(service, api, shared):
    ids, call = api.ids(shared), service.sandbox.call
    call("network", "POST", "/v2.0/ports", {"port": {"network_id": ids["net"]}})
    record = {"name": "www.shared.example.", "type": "A", "records": ["192.0.2.7"]}
    call("dns", "POST", f"/v2/zones/{ids['zone']}/recordsets", record)
    service.sandbox.requests.clear()
    api("DELETE", shared, status=204)
    api.settles(shared, "DELETE_FAILED")
    assert service.sandbox.requests.writes == []
    assert api.ids(shared) == ids
