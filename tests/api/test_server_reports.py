"""The API shows a failed guest's console log only to those whom Nova would show it."""

import json

from tests.api.templates import server
from tests.support.signalling import script
from tests.support.world import hot, ref, resource

GUEST = {
    "handle": resource("OS::Heat::WaitConditionHandle"),
    "wait": resource("OS::Heat::WaitCondition", handle=ref("handle"), timeout=600),
    "web": server(user_data_format="RAW", user_data=script("curl_cli")),
}


def fail(service, api):
    stack = api.begin(
        hot({"inner": resource("inner.yaml")}), files={"inner.yaml": json.dumps(hot(GUEST))}
    )
    api.reaches(stack, "inner", "CREATE_IN_PROGRESS")
    inner = api.nested(stack, "inner")
    api.reaches(inner, "web", "CREATE_COMPLETE")
    service.sandbox.write_console(api.ids(inner)["web"], "the disk is full\n")
    api("POST", f"{inner}/resources/handle/signal", {"status": "FAILURE"}, 200)
    api.settles(stack, "CREATE_FAILED")
    return stack, inner


def reasons(client, stack, inner):
    return [
        client.show(stack)["stack_status_reason"],
        client.show(inner)["stack_status_reason"],
        client.resources(inner)["wait"]["resource_status_reason"],
        client.get(f"{inner}/resources/wait")["resource"]["resource_status_reason"],
    ]


def test_a_member_sees_the_console_log_and_a_reader_does_not(service, api):
    stack, inner = fail(service, api)
    for reason in reasons(api, stack, inner):
        assert reason.count("Its subnet has") == 1 and reason.endswith("\n| the disk is full")

    reader = service.user_with("reader")
    for reason in reasons(reader, stack, inner):
        assert "Server inner/web" in reason and "disk" not in reason
    assert "Server inner/web" in reader.events(stack)[-1]["resource_status_reason"]
    listings = ["/stacks", "/stacks/detail", f"{stack}/events?nested_depth=2"]
    assert "disk" not in json.dumps([reader.get(path) for path in listings])


def test_a_member_does_not_see_what_nova_showed_to_a_greater_role(service, api):
    stack, inner = fail(service, service.user_with("manager"))
    assert not [reason for reason in reasons(api, stack, inner) if "disk" in reason]
