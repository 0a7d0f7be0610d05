"""An alarm's `trust+` action: Aodh gets a trust of its own, and the service accepts its token."""

import pytest

from stoker.sandbox import Fault
from tests.api.service import eventually
from tests.api.templates import SCALING, simple, waiting
from tests.support.world import attr, hot, resource

TRUSTED_URL = {"list_join": ["", ["trust+", attr("grow", "signal_url")]]}


def alarm(*actions):
    return resource("OS::Aodh::PrometheusAlarm", query="up", threshold=1, alarm_actions=[*actions])


def scaling(**others):
    resources = SCALING["resources"] | {"alarm": alarm(TRUSTED_URL)} | others
    return hot(resources, {"size": attr("group", "current_size")})


def as_aodh(service):
    """Sign in as Aodh's notifier does."""
    [aodh] = service.sandbox.call("identity", "GET", "/v3/users?name=aodh", cloud="lab-admin")[
        "users"
    ]
    [trust] = (t for t in service.objects("trust") if t["trustee_user_id"] == aodh["id"])
    user = {"id": aodh["id"], "password": service.sandbox.credentials()["auth"]["password"]}
    identity = {"methods": ["password"], "password": {"user": user}}
    scope = {"OS-TRUST:trust": {"id": trust["id"]}}
    return service.signed_in({"auth": {"identity": identity, "scope": scope}})


def fire(service):
    [url] = service.objects("alarm")[0]["alarm_actions"]
    return as_aodh(service)("POST", url.removeprefix("trust+"), {"current": "alarm"})


def test_an_alarm_scales_after_the_users_token_is_revoked(service, api):
    creator = service.client()
    stack = creator.create(scaling())
    service.revoke(creator)
    assert fire(service).status == 200
    api.settles(stack, "UPDATE_COMPLETE")
    assert api.outputs(stack) == {"size": 2}
    assert [trust["redelegation_count"] for trust in service.objects("trust")] == [0, 0]
    api.delete(stack)
    eventually(lambda: not service.objects("trust"))


def test_an_alarm_still_scales_after_another_user_updates_the_stack(service, api):
    stack, other = api.create(scaling()), service.user_with("member")
    other.update(stack, scaling(more=resource("OS::Heat::None")))
    eventually(lambda: len(service.objects("trust")) == 2)
    assert fire(service).status == 200
    eventually(lambda: api.outputs(stack) == {"size": 2})
    other.delete(stack)
    assert service.objects("alarm") == []


def test_a_trusts_token_can_run_an_operation(service, api):
    api.create(scaling())
    stack = as_aodh(service).create(simple(), "other")
    assert api.outputs(stack) == {"said": "one"}


def test_a_service_account_without_the_role_says_so(service, api):
    api.create(scaling())
    refusals = {"method": "GET", "path": "/auth/tokens", "status": 403, "times": 2}
    service.sandbox.faults.inject(Fault.ERROR_BEFORE, **refusals)
    reply = fire(service)
    assert reply.status == 403
    assert "give the role `service`" in reply.message


@pytest.mark.parametrize(
    ("action", "state"),
    [("http://example.com", "COMPLETE"), ("trust+http://example.com", "FAILED")],
)
def test_only_a_trust_action_needs_the_token_to_last(service, api, action, state):
    template, creator = waiting(alarm=alarm(action) | {"depends_on": "wait"}), service.client()
    stack = creator.begin(template)
    api.reaches(stack, "wait", "CREATE_IN_PROGRESS")
    service.revoke(creator)
    api("POST", f"{stack}/resources/handle/signal", {}, 200)
    reason = api.settles(stack, f"CREATE_{state}")["stack_status_reason"]
    assert ("needs a Keystone trust" in reason) == (state == "FAILED")
    api.update(stack, template)
