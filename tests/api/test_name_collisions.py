"""Two services with a state each, in one cloud."""

import pytest

from tests.api.service import Service
from tests.support.marks import marks_in
from tests.support.world import hot, resource

TEMPLATE = hot({"net": resource("OS::Neutron::Net", name="front")})


@pytest.fixture
def other_api(service, tmp_path):
    other = Service(f"sqlite:///{tmp_path}/other.db")
    other.sandbox = service.sandbox
    yield other.start().client()
    other.stop()


def test_a_stack_of_another_state_exists_until_it_is_abandoned(service, api, other_api):
    stack = api.create(TEMPLATE)
    exported = api.get(f"{stack}/export")
    for fields in ({"template": TEMPLATE}, {"adopt_stack_data": exported}):
        refusal = other_api("POST", "/stacks", {"stack_name": "demo", **fields})
        assert refusal.error == (409, "StackExists")
    assert other_api.names() == []

    api("DELETE", f"{stack}/abandon", status=200)
    api.settles(stack, "DELETE_COMPLETE")
    assert marks_in(service.sandbox) == []
    adopted = other_api.begin(TEMPLATE, adopt_stack_data=exported)
    other_api.settles(adopted, "ADOPT_COMPLETE")
    assert len(marks_in(service.sandbox)) == len(service.objects("network")) == 1
    other_api.delete(adopted)
    assert marks_in(service.sandbox) == []
