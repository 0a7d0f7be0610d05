"""A job that cannot begin still closes the run that was interrupted before it."""

from tests.api.service import eventually
from tests.api.templates import simple


def test_a_job_that_cannot_continue_clears_the_pause_of_its_interrupted_run(service, api):
    hooks = {"resource_registry": {"resources": {"it": {"hooks": "pre-create"}}}}
    stack = api.begin(simple(), environment=hooks)
    stack_id = stack.rpartition("/")[2]
    eventually(lambda: any(i.paused_at for i in service.app.store.instances(stack_id)))
    service.stop()
    [trust] = service.objects("trust")
    service.sandbox.call("identity", "DELETE", f"/v3/OS-TRUST/trusts/{trust['id']}")
    service.revoke(api)

    service.start().client().settles(stack, "CREATE_FAILED")
    store = service.app.store
    assert [instance.paused_at for instance in store.instances(stack_id)] == [None]
    assert [operation.status for operation in store.operations(stack_id)] == ["FAILED", "FAILED"]
