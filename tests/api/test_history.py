"""Requests to the service are revisions too."""

from stoker.stacks import Stacks
from tests.api.service import eventually
from tests.api.test_export_and_snapshots import restore, snapshot
from tests.api.test_guests import SCALING
from tests.support.world import hot, resource


def history(service):
    eventually(lambda: not service.app.jobs.unfinished())
    return Stacks(service.state).history("demo")


def template(value, **properties):
    parameters = {"password": {"type": "string", "hidden": True}}
    it = resource("OS::Heat::TestResource", value=value, **properties)
    return hot({"it": it}, parameters=parameters)


def test_each_request_that_changes_a_stack_records_its_caller(service, api):
    stack = api.create(template("one"), environment={"parameters": {"password": "first-secret"}})
    saved = snapshot(api, stack)
    other = service.user_with("member", "bob")
    environment = {"parameters": {"password": "second-secret"}}
    other.update(stack, template("two", fail=True), "UPDATE_FAILED", environment=environment)
    restore(api, stack, saved)
    other("PATCH", f"{stack}/resources/it", {"mark_unhealthy": True}, 200)
    api.delete(stack)

    assert [(r.operation, r.result, r.user_id == other.user_id) for r in history(service)] == [
        ("create", "COMPLETE", False),
        ("update", "FAILED", True),
        ("restore", "COMPLETE", False),
        ("mark unhealthy", "COMPLETE", True),
        ("delete", "COMPLETE", False),
    ]
    assert history(service)[1].user == "bob"
    diff = Stacks(service.state).diff("demo", 1, 2)
    assert [parameter.name for parameter in diff.parameters] == ["password"]
    assert "-secret" not in repr(diff)
    assert any(line.startswith("+") and '"two"' in line for f in diff.files for line in f.lines)
    assert not Stacks(service.state).diff("demo", 1, 3).has_changes


def test_scaling_is_a_revision(service, api):
    stack = api.create(SCALING)
    api("POST", f"{stack}/resources/grow/signal", status=200)
    scaled = history(service)[-1]
    assert (scaled.revision, scaled.operation, scaled.user_id) == (2, "scale", api.user_id)
    assert scaled.changes["create"] >= 1
