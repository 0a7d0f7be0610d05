"""A delete and a rollback keep the same data, whether the API or the command line asks."""

import pytest

from stoker.sandbox import Fault
from tests.api.service import eventually
from tests.api.templates import server, value
from tests.support.world import hot, resource

DISK = {"disk": resource("OS::Cinder::Volume", size=1)}
BROKEN = {"broken": value(fail=True, depends_on="disk")}


def take_snapshot(api, stack):
    api("POST", f"{stack}/snapshots", {"name": "before"}, 200)
    api.settles(stack, "SNAPSHOT_COMPLETE")


def counts(service, *kinds):
    return [len(service.objects(kind)) for kind in kinds]


@pytest.fixture(params=["api", "command line"])
def delete(request, service, api):
    def delete(stack, ends):
        if request.param == "api":
            api("DELETE", stack, status=204)
        else:
            service.use_stacks(lambda stacks: stacks.down("demo"))
        api.settles(stack, ends)

    return delete


def test_a_failed_delete_keeps_the_snapshots(service, api, delete):
    stack = api.create(hot({**DISK, "server": server()}))
    take_snapshot(api, stack)
    service.sandbox.faults.inject(Fault.ERROR_STATE, method="DELETE", path="/volumes/")
    delete(stack, "DELETE_FAILED")
    assert counts(service, "volume", "backup", "image") == [1, 1, 1]
    assert len(api.get(f"{stack}/snapshots")["snapshots"]) == 1


def test_a_backup_that_is_not_deleted_fails_the_delete_and_stays_on_record(service, api, delete):
    stack = api.create(hot(DISK))
    take_snapshot(api, stack)
    service.sandbox.faults.inject(Fault.ERROR_STATE, method="DELETE", path="/backups/")
    delete(stack, "DELETE_FAILED")
    assert counts(service, "volume", "backup") == [0, 1]
    delete(stack, "DELETE_COMPLETE")
    eventually(lambda: service.sandbox.inventory() == {})


@pytest.mark.parametrize("was_complete", [False, True])
def test_a_rollback_keeps_the_data_of_an_earlier_request(service, api, was_complete):
    if was_complete:
        stack = api.create(hot({}))
        api.update(stack, hot(DISK | BROKEN), "UPDATE_FAILED")
    else:
        api.settles(stack := api.begin(hot(DISK | BROKEN)), "CREATE_FAILED")
    take_snapshot(api, stack)
    shown = api.update(stack, hot(DISK | BROKEN), "ROLLBACK_FAILED", disable_rollback=False)
    assert "would lose the data of disk" in shown["stack_status_reason"]
    assert counts(service, "volume", "backup") == [1, 1]
    api.delete(stack)
    eventually(lambda: service.sandbox.inventory() == {})


def test_a_rollback_deletes_its_own_requests_objects_and_no_snapshot(service, api):
    api.settles(stack := api.begin(hot({"broken": value(fail=True)})), "CREATE_FAILED")
    take_snapshot(api, stack)
    api.update(stack, hot(DISK | BROKEN), "ROLLBACK_COMPLETE", disable_rollback=False)
    assert service.objects("volume") == []
    assert len(api.get(f"{stack}/snapshots")["snapshots"]) == 1
