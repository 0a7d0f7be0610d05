"""What Magnum, the Kubernetes cluster autoscaler, Tacker and python-heatclient rely on."""

import json
import re
from datetime import UTC, datetime

import pytest

from tests.api.service import eventually
from tests.support.canaries import CANARY, leaks


def hot(resources, outputs=None, **parameters):
    return {
        "heat_template_version": "wallaby",
        "parameters": {name: {"type": "json", "default": v} for name, v in parameters.items()},
        "resources": resources,
        "outputs": {name: {"value": value} for name, value in (outputs or {}).items()},
    }


def dummy(**properties):
    return {"type": "OS::Heat::TestResource", "properties": properties}


def given(name):
    return {"get_param": ["given", name]}


def group(member, count=1, **more):
    properties = {"count": count, "resource_def": member}
    return {"type": "OS::Heat::ResourceGroup", "properties": properties, **more}


NODE = hot(
    {
        "server": dummy(value="192.0.2.7"),
        "boot": dummy(fail=given("fails"), action_wait_secs={"create": given("wait")})
        | {"depends_on": "server"},
    },
    {
        "OS::stack_id": {"get_resource": "server"},
        "ip": {"get_attr": ["server", "output"]},
        "booted": {"get_attr": ["boot", "output"]},
    },
    given={},
)
FILES = {"node.yaml": json.dumps(NODE)}


def node(fails=False, wait=0):
    return {"type": "node.yaml", "properties": {"given": {"fails": fails, "wait": wait}}}


def test_a_groups_stack_has_each_members_server_while_it_boots(api):
    stack = api.create(hot({"nodes": group(node())}), files=FILES)
    nodes = api.nested(stack, "nodes")
    first = api.ids(api.nested(nodes, "0"))["server"]
    assert api.outputs(nodes) == {"refs_map": {"0": first}}
    api("PUT", stack, {"template": hot({"nodes": group(node(wait=600), 2)}), "files": FILES}, 202)
    api.reaches(nodes, "1", "CREATE_IN_PROGRESS")
    api.reaches(second := api.nested(nodes, "1"), "boot", "CREATE_IN_PROGRESS")
    assert api.outputs(nodes) == {"refs_map": {"0": first, "1": api.ids(second)["server"]}}
    api.delete(stack)


def test_a_groups_stack_has_the_attributes_that_its_parent_reads(service, api):
    member = dummy(value={"get_param": "secret"})
    resources = {
        "nodes": group(node()),
        "hidden": group(member),
        "user": dummy(value={"list_join": [",", {"get_attr": ["nodes", "ip"]}]}),
    }
    outputs = {
        "by_name": {"get_attr": ["nodes", "attributes", "ip"]},
        "first": {"get_attr": ["nodes", "resource.0"]},
        "secrets": {"get_attr": ["hidden", "output"]},
        "by_secret": {"get_attr": ["hidden", "output", {"get_param": "secret"}]},
    }
    template = hot(resources, outputs)
    template["parameters"]["secret"] = {"type": "string", "hidden": True}
    stack = api.create(template, files=FILES, parameters={"secret": CANARY})
    assert api.outputs(api.nested(stack, "nodes")) == {
        "refs_map": {"0": api.outputs(stack)["first"]},
        "ip": ["192.0.2.7"],
        "attributes, ip": {"0": "192.0.2.7"},
    }
    assert api.outputs(hidden := api.nested(stack, "hidden"))["output"] == [CANARY]
    assert not leaks(str(service.user_with("reader").get(hidden)))


def test_a_second_resize_does_not_keep_a_booting_node_waiting(api):
    def nodes(count):
        policy = {"rolling_update": {"max_batch_size": 1, "pause_time": 600}}
        template = hot({"nodes": group(node(wait=600), count, update_policy=policy)})
        return {"template": template, "files": FILES}

    stack = api.create(**nodes(0))
    api("PUT", stack, nodes(1), 202)
    api.reaches(members := api.nested(stack, "nodes"), "0", "CREATE_IN_PROGRESS")
    api("PUT", stack, nodes(2), 202)
    api.reaches(members, "1", "CREATE_IN_PROGRESS")
    api.reaches(members, "0", "CREATE_IN_PROGRESS")
    api.delete(stack)


def test_a_failed_stack_has_the_outputs_that_can_be_resolved(service, api):
    resources = {
        "balancer": dummy(value={"get_param": "address"}),
        "masters": group(node(fails=True), depends_on="balancer"),
        "later": dummy(value="never") | {"depends_on": "masters"},
    }
    outputs = {name: {"get_attr": [name, "output"]} for name in ("balancer", "later")}
    template = hot(resources, outputs | {"masters": {"get_attr": ["masters", "ip"]}})
    template["parameters"]["address"] = {"type": "string", "hidden": True}
    stack = api.begin(template, files=FILES, parameters={"address": CANARY})
    api.settles(stack, "CREATE_FAILED")
    assert api.outputs(stack) == {"balancer": CANARY, "masters": ["192.0.2.7"], "later": None}
    assert api.get(f"{stack}/outputs/masters")["output"]["output_value"] == ["192.0.2.7"]
    member = api.outputs(api.nested(api.nested(stack, "masters"), "0"))
    assert (member["ip"], member["booted"]) == ("192.0.2.7", None)
    assert not leaks(str(service.user_with("reader").get(stack)))


def test_a_failed_members_attributes_are_its_outputs(api):
    stack = api.begin(hot({"nodes": group(node(fails=True))}), files=FILES)
    api.settles(stack, "CREATE_FAILED")
    server = api.ids(api.nested(nodes := api.nested(stack, "nodes"), "0"))["server"]
    shown = api.attributes(stack, "nodes")
    assert (shown["refs_map"], shown["refs"]) == ({"0": server}, [server])
    assert api.attributes(nodes, "0") == {"OS::stack_id": server, "ip": "192.0.2.7", "booted": None}
    listed = api.resources(stack, "with_detail=true&nested_depth=1")
    assert listed["nodes"]["attributes"] == shown and listed["0"]["attributes"]["ip"] == "192.0.2.7"


TACKER = (
    r"Resource CREATE failed: ResourceInError: resources\.(.*)\.(.*): (.*)|"
    r"Resource UPDATE failed: resources\.(.*): Resource CREATE failed: ResourceInError: resources\."
)


def test_a_failure_is_worded_as_tacker_matches_it(api):
    stack = api.begin(hot({"vdu": node(fails=True)}), "created", files=FILES)
    reason = api.settles(stack, "CREATE_FAILED")["stack_status_reason"]
    assert re.match(TACKER, reason)[1] == "vdu.resources"
    stack = api.create(hot({"vdus": group(node(), 0)}), "scaled", files=FILES)
    shown = api.update(stack, hot({"vdus": group(node(fails=True))}), "UPDATE_FAILED", files=FILES)
    assert re.match(TACKER, shown["stack_status_reason"])[4] == "vdus"


def test_a_nested_stacks_first_event_has_its_name(api):
    stack = api.create(hot({"inner": node()}), files=FILES)
    inner = api.show(api.nested(stack, "inner"))
    events = api.events(stack, "sort_dir=asc&resource_name=inner")
    assert [e["physical_resource_id"] for e in events] == [inner["stack_name"], inner["id"]]


def scaled(value="one", **properties):
    member = dummy(value=value)
    sizes = {"min_size": 1, "max_size": 5, "desired_capacity": 2, "resource": member}
    step = {"adjustment_type": "change_in_capacity", "scaling_adjustment": 1}
    step["auto_scaling_group_id"] = {"get_resource": "group"}
    return hot(
        {
            "group": {"type": "OS::Heat::AutoScalingGroup", "properties": sizes | properties},
            "out": {"type": "OS::Heat::ScalingPolicy", "properties": step | {"cooldown": 500}},
        }
    )


def values(api, members):
    return {name: api.attributes(members, name)["output"] for name in api.resources(members)}


def test_a_groups_stack_takes_a_change_to_one_member_until_the_root_is_updated(api):
    members = api.nested(stack := api.create(scaled()), "group")
    first, second = sorted(api.resources(members))
    for name, expected in [(first, ["two", "one"]), (second, ["two", "two"]), (None, ["two"] * 2)]:
        template = api.get(f"{members}/template")
        if name:
            template["resources"][name]["properties"]["value"] = "two"
        api("PATCH", members, {"stack_id": members, "template": template}, 202)
        api.settles(members, "UPDATE_COMPLETE")
        assert values(api, members) == dict(zip([first, second], expected, strict=True))
    del template["resources"][first]
    assert api("PATCH", members, {"template": template}).error == (400, "NotSupported")
    api.update(stack, scaled())
    assert values(api, members) == {first: "one", second: "one"}


def test_a_nested_stack_takes_parameters_and_a_template(api):
    inner = hot({}, {"word": given("word")}, given={"word": "old"})
    root = hot({"inner": {"type": "inner.yaml"}}, {"word": {"get_attr": ["inner", "word"]}})
    stack = api.create(root, files={"inner.yaml": json.dumps(inner)})
    nested = api.nested(stack, "inner")
    api("PATCH", nested, {"parameters": {"given": {"word": "new"}}}, 202)
    api.settles(nested, "UPDATE_COMPLETE")
    assert api.outputs(stack) == api.outputs(nested) == {"word": "new"}
    inner["resources"]["added"] = dummy()
    api("PATCH", nested, {"template": inner}, 202)
    api.settles(nested, "UPDATE_COMPLETE")
    assert (
        list(api.resources(nested)) == list(api.get(f"{nested}/template")["resources"]) == ["added"]
    )
    assert api("PATCH", nested, {"parameters": {"other": 1}}).status == 400
    assert api("PATCH", nested, {"template": hot({"a": {"type": "No::Such"}})}).status == 400


def test_a_chains_stack_is_a_groups_stack(api):
    properties = {"resources": ["OS::Heat::TestResource"], "resource_properties": {"value": "one"}}
    chain = {"type": "OS::Heat::ResourceChain", "properties": properties}
    stack = api.create(hot({"chain": chain}, {"all": {"get_attr": ["chain", "output"]}}))
    template = api.get(f"{(members := api.nested(stack, 'chain'))}/template")
    template["resources"]["0"]["properties"]["value"] = "two"
    api.update(members, template)
    assert api.outputs(members) == {"output": ["two"]}
    template["resources"]["0"]["metadata"] = {"a": "b"}
    assert api("PUT", members, {"template": template}).error == (400, "NotSupported")


def test_a_nested_stacks_update_cannot_change_a_file_that_other_stacks_read(api):
    inner = hot({"server": dummy(value={"get_file": "boot.sh"})})
    files = {"inner.yaml": json.dumps(inner), "boot.sh": "old"}
    stack = api.create(hot({name: {"type": "inner.yaml"} for name in "ab"}), files=files)
    a, b = (api.nested(stack, name) for name in "ab")
    refused = api("PUT", a, {"template": inner, "files": {"boot.sh": "new"}}, 400)
    assert "shared file boot.sh" in refused.message
    inner = hot({"server": dummy(value={"get_file": "boot-2.sh"})})
    api.update(a, inner, files=files | {"boot-2.sh": "new"})
    assert [values(api, each)["server"] for each in (a, b)] == ["new", "old"]


def test_a_value_that_replaces_a_secret_in_a_nested_stack_is_secret(service, api):
    inner = hot({"user": dummy(value={"get_param": "word"})})
    inner["parameters"]["word"] = {"type": "string"}
    secret = {"get_param": "secret"}
    nested = {"type": "inner.yaml", "properties": {"word": secret}}
    root = hot({"inner": nested, "group": group(dummy(value=secret))})
    root["parameters"]["secret"] = {"type": "string", "hidden": True, "default": "first-secret"}
    stack = api.create(root, files={"inner.yaml": json.dumps(inner)})
    nested, members = api.nested(stack, "inner"), api.nested(stack, "group")
    api("PATCH", nested, {"parameters": {"word": CANARY}}, 202)
    api.settles(nested, "UPDATE_COMPLETE")
    template = api.get(f"{members}/template")
    template["resources"]["0"]["properties"]["value"] = CANARY
    api.update(members, template)
    assert [*values(api, nested).values(), *values(api, members).values()] == [CANARY] * 2
    reader = service.user_with("reader")
    for page in ("", "/template", "/environment", "/resources?with_detail=true"):
        assert not leaks(str([reader.get(each + page) for each in (nested, members)]))


@pytest.mark.parametrize(("marks", "size"), [(True, 2), (False, 3)])
def test_scaling_shows_its_cooldown_and_can_be_reversed(api, marks, size):
    members = api.nested(stack := api.create(scaled()), "group")
    before = set(api.resources(members))
    api("POST", f"{stack}/resources/out/signal", status=200)

    def metadata():
        return api.get(f"{stack}/resources/group/metadata")["metadata"]

    eventually(lambda: not metadata()["scaling_in_progress"])
    (last,) = api.get(f"{stack}/resources/out/events?limit=1&sort_dir=desc")["events"]
    assert last["resource_status"] == "SIGNAL_COMPLETE"
    (end,) = metadata()["cooldown_end"]
    began = datetime.fromisoformat(last["event_time"])
    assert 499 < (datetime.fromisoformat(end).replace(tzinfo=UTC) - began).total_seconds() < 502
    (added,) = set(api.resources(members)) - before
    assert set(api.outputs(members)["refs_map"]) == {*before, added}
    if marks:
        api("PATCH", f"{members}/resources/{added}", {"mark_unhealthy": True}, 200)
    api("PATCH", stack, {"parameters": {}}, 202)
    api.settles(stack, "UPDATE_COMPLETE")
    assert before <= set(api.resources(members)) and len(api.resources(members)) == size
