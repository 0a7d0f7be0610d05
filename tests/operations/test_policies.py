"""The same stories through the command line and the API leave the same cloud.

The last tests show the differences that `operations.policy` intends.
"""

from collections import Counter

import pytest

from stoker.stacks import Options, Refused, Stacks
from tests.api.service import eventually
from tests.api.templates import NETWORK, value
from tests.support.world import hot, resource, source_of

DISK = {"disk": resource("OS::Cinder::Volume", size=1)}
RETAINED_DISK = {"disk": {**DISK["disk"], "deletion_policy": "Retain"}}


def broken_after(*names):
    return {"broken": value(fail=True, depends_on=list(names))}


class CommandLine:
    """Each method returns the stack's state afterwards."""

    def __init__(self, service, api):
        self._service = service

    def up(self, resources, rollback=False):
        source, options = source_of(hot(resources)), Options(rollback=rollback)
        return self._service.use_stacks(lambda stacks: stacks.up("demo", source, options)).state

    def down(self):
        return self._service.use_stacks(lambda stacks: stacks.down("demo")).state


class Api:
    def __init__(self, service, api):
        self._service, self._api, self.path = service, api, None

    def up(self, resources, rollback=False):
        if self.path is None:
            self.path = self._api.begin(hot(resources), disable_rollback=not rollback)
        else:
            body = {"template": hot(resources), "disable_rollback": not rollback}
            self._api("PUT", self.path, body, 202)
        return self._final_state()

    def down(self):
        self._api("DELETE", self.path, status=204)
        return self._final_state()

    def _final_state(self):
        app = self._service.app
        eventually(lambda: not app.jobs.unfinished())
        eventually(lambda: not app.store.runner(self._api.project_id, app.region, "demo"))
        return self._api.show(self.path)["stack_status"]


@pytest.fixture(params=[CommandLine, Api])
def caller(request, service, api):
    return request.param(service, api)


def cloud(service):
    kinds = ("network", "subnet", "volume")
    return +Counter({kind: len(service.objects(kind)) for kind in kinds})


def test_create_update_and_delete(caller, service):
    assert caller.up(NETWORK) == "CREATE_COMPLETE"
    assert caller.up({"net": NETWORK["net"], **DISK}) == "UPDATE_COMPLETE"
    assert cloud(service) == {"network": 1, "volume": 1}
    assert caller.down() == "DELETE_COMPLETE"
    assert service.sandbox.inventory() == {}


def test_a_delete_leaves_a_retained_volume(caller, service):
    caller.up(NETWORK | RETAINED_DISK)
    assert caller.down() == "DELETE_COMPLETE"
    assert cloud(service) == {"volume": 1}


def test_a_rollback_of_a_failed_create_deletes_its_objects(caller, service):
    resources = NETWORK | DISK | broken_after("subnet", "disk")
    assert caller.up(resources, rollback=True) == "ROLLBACK_COMPLETE"
    assert cloud(service) == {}


def test_a_rollback_of_a_failed_update_deletes_only_its_own_objects(caller, service):
    caller.up(NETWORK)
    assert caller.up(NETWORK | DISK | broken_after("disk"), rollback=True) == "ROLLBACK_COMPLETE"
    assert cloud(service) == {"network": 1, "subnet": 1}


@pytest.mark.parametrize("was_complete", [False, True])
def test_a_rollback_keeps_the_volume_of_an_earlier_failed_run(caller, service, was_complete):
    if was_complete:
        caller.up({})
    resources = DISK | broken_after("disk")
    assert caller.up(resources).endswith("_FAILED")
    volumes = [volume["id"] for volume in service.objects("volume")]
    assert caller.up(resources, rollback=True).endswith("_FAILED")
    assert [volume["id"] for volume in service.objects("volume")] == volumes != []


def test_only_the_command_line_asks_for_consent_to_delete_a_volume(caller, service):
    caller.up(DISK)
    if isinstance(caller, CommandLine):
        with pytest.raises(Refused, match="would lose the data of disk"):
            caller.up({})
        assert cloud(service) == {"volume": 1}
    else:
        assert caller.up({}) == "UPDATE_COMPLETE"
        assert cloud(service) == {}


def test_protection_of_a_retained_volume_stops_only_the_services_delete(caller, service, api):
    caller.up(RETAINED_DISK)
    Stacks(service.state).protect("demo", "disk")
    if isinstance(caller, CommandLine):
        assert caller.down() == "DELETE_COMPLETE"
    else:
        assert api("DELETE", caller.path).error == (409, "StackProtected")
    assert cloud(service) == {"volume": 1}
