"""Every way to read a group or a nested stack. The lab's Heat must give the same values."""

import json
import time

import pytest

from tests.support.world import attr, hot, ref, resource, unique_name

MEMBER = hot(
    {"inner": resource("OS::Heat::Value", value={"list": ["x", {"get_param": "name"}]})},
    {"map": attr("inner", "value"), "OS::stack_id": {"get_param": "name"}},
    parameters={"name": {"type": "string", "default": "plain"}},
)
FILES = {"member.yaml": json.dumps(MEMBER)}
RESOURCES = {
    "group": resource(
        "OS::Heat::ResourceGroup",
        count=2,
        resource_def=resource("member.yaml", name="m%index%"),
        removal_policies=[{"resource_list": [1]}],
    ),
    "chain": resource("OS::Heat::ResourceChain", resources=["member.yaml"] * 2),
    "scaled": resource(
        "OS::Heat::AutoScalingGroup", min_size=2, max_size=3, resource=resource("member.yaml")
    ),
    "provider": resource("member.yaml", name="p"),
    "stack": resource("OS::Heat::Stack", template=FILES["member.yaml"], parameters={"name": "s"}),
    "none": resource("OS::Heat::None", anything=1),
    "number": {"type": "OS::Heat::Value", "properties": {"type": "number", "value": "7"}},
    "cloud": resource("OS::Heat::CloudConfig", cloud_config={"b": ["c"], "a": {"d": 1}}),
}


def of(name):
    return {"list": ["x", name]}


FORMS = [
    (attr("group", "refs"), ["m0", "m2"]),
    (attr("group", "refs", 1), "m2"),
    (attr("group", "refs_map"), {"0": "m0", "2": "m2"}),
    (attr("group", "removed_rsrc_list"), ["1"]),
    (attr("group", "map"), [of("m0"), of("m2")]),
    (attr("group", "map", "list", 1), ["m0", "m2"]),
    (attr("group", "map", "absent"), [None, None]),
    (attr("group", "attributes", "map"), {"0": of("m0"), "2": of("m2")}),
    (attr("group", "attributes", "map", "list", 1), {"0": "m0", "2": "m2"}),
    (attr("group", "resource.2"), "m2"),
    (attr("group", "resource.2", "map"), of("m2")),
    (attr("group", "resource.2.map", "list", 0), "x"),
    (attr("group", "resource.0.resource.inner.value"), of("m0")),
    (attr("chain", "refs"), ["plain", "plain"]),
    (attr("chain", "map", "list", 0), ["x", "x"]),
    (attr("chain", "attributes", "map"), {"0": of("plain"), "1": of("plain")}),
    (attr("chain", "resource.1.map"), of("plain")),
    (attr("scaled", "current_size"), 2),
    (attr("scaled", "refs"), ["plain", "plain"]),
    (attr("scaled", "outputs_list", "map", "list", 0), ["x", "x"]),
    (attr("scaled", "resource.1"), "plain"),
    (attr("scaled", "resource.0.map"), of("plain")),
    (ref("provider"), "p"),
    (attr("provider", "map", "list", 1), "p"),
    (attr("provider", "resource.inner.value"), of("p")),
    (attr("stack", "outputs", "map"), of("s")),
    (attr("none", "whatever", "deeper"), None),
    (attr("number", "value"), "7"),
    (attr("cloud", "config"), "#cloud-config\na:\n  d: 1\nb:\n- c\n"),
]
TEMPLATE = hot(RESOURCES, {str(index): form for index, (form, _) in enumerate(FORMS)})


def paired(outputs):
    return [(form, outputs[str(index)]) for index, (form, _) in enumerate(FORMS)]


def test_stoker_gives_these_values(world):
    assert paired(world.up(TEMPLATE, files=FILES)) == FORMS


@pytest.mark.heat
@pytest.mark.lab
def test_heat_gives_these_values(lab_clouds, monkeypatch):
    import openstack

    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(lab_clouds))
    with openstack.connect(cloud="lab") as cloud:
        heat, name = cloud.orchestration, unique_name()
        body = {"stack_name": name, "template": TEMPLATE, "files": FILES}
        created = heat.post("/stacks", json=body)
        assert created.ok, created.text
        url = f"/stacks/{name}/{created.json()['stack']['id']}"
        try:
            while (stack := heat.get(url).json()["stack"])["stack_status"].endswith("PROGRESS"):
                time.sleep(1)
        finally:
            heat.delete(url)
    assert stack["stack_status"] == "CREATE_COMPLETE", stack["stack_status_reason"]
    assert paired({each["output_key"]: each["output_value"] for each in stack["outputs"]}) == FORMS
