"""A plan shows everything that `up` would do."""

import re

import pytest

from tests.cli.templates import NET, SECRET, SLOW, SUBNET, volume
from tests.support.world import hot, ref, resource

PLAN = "plan demo -t main.yaml --sandbox"
NETS = {"a": NET, "b": NET}


def server(**properties):
    return resource("OS::Nova::Server", image="cirros", flavor="m1.tiny", **properties)


def port(*addresses):
    fixed_ips = [{"ip_address": address} for address in addresses]
    return resource("OS::Neutron::Port", "subnet", network=ref("net"), fixed_ips=fixed_ips)


def harms(stoker, options=""):
    changes = stoker.json(f"{PLAN} {options}")["changes"]
    return {change["resource"]: change["harms"] for change in changes}


def test_a_changed_output_is_a_change_and_needs_approval(stoker):
    stoker.up(hot(NETS, {"network": ref("a"), "old": 1, "same": 2}))
    ids = stoker.ids()
    stoker.write(hot(NETS, {"network": ref("b"), "new": 3, "same": 2}))

    text = stoker(f"{PLAN} --exit-code", 3).stdout
    assert f'~ network: "{ids["a"]}" → "{ids["b"]}"' in text
    assert "+ new: 3" in text and "- old: 1" in text and "same" not in text
    stoker("up demo -t main.yaml --sandbox", 2)
    assert stoker.json("outputs demo")["network"] == ids["a"]

    stoker(f"{PLAN} --out saved")
    assert "~ network" in stoker("up demo --sandbox --plan saved").stderr
    assert stoker.json("outputs demo")["network"] == ids["b"]
    stoker(f"{PLAN} --exit-code")


def test_a_secret_output_is_masked_on_both_sides(stoker):
    parameters = {"password": {"type": "string", "hidden": True, "default": SECRET}}
    stoker.up(hot({}, {"token": {"get_param": "password"}}, parameters=parameters))
    assert "token: (a secret that changes)" in stoker(f"{PLAN} -P password=another-one").stdout
    stoker.write(hot({}, {"token": SECRET + "!"}))
    assert SECRET not in stoker(f"{PLAN} --json").output


def test_only_shows_just_the_outputs_that_the_run_would_change(stoker):
    stoker.up(hot(NETS, {"a": ref("a"), "b": ref("b")}))
    options = "--replace a --replace b --only a"
    assert [each["name"] for each in stoker.json(f"{PLAN} {options}")["outputs"]] == ["a"]


def test_a_deletion_policy_is_a_change_that_writes_nothing_to_the_cloud(stoker):
    template = volume(1)
    stoker.up(template)
    template["resources"]["disk"]["deletion_policy"] = "Retain"
    stoker.write(template)

    assert 'deletion_policy: "Delete" → "Retain"' in stoker(f"{PLAN} --exit-code", 3).stdout
    stoker("up demo -t main.yaml --sandbox", 2)
    stoker(f"{PLAN} --out saved")
    stoker("up demo --sandbox --plan saved")
    assert "UPDATE" not in stoker("events demo disk").stdout
    stoker(f"{PLAN} --exit-code")


def test_an_update_policy_is_a_change(stoker):
    def planned(**policy):
        group = resource("OS::Heat::ResourceGroup", resource_def=NET)
        stoker.write(hot({"group": group | {"update_policy": policy}}))
        changes = stoker.json(PLAN)["changes"]
        stoker("up demo -t main.yaml --sandbox --yes")
        stoker(f"{PLAN} --exit-code")
        return [(each["before"], each["after"]) for c in changes for each in c["settings"]]

    one, two = ({"batch_create": {"max_batch_size": n, "pause_time": 0}} for n in (1, 2))
    assert planned(batch_create={"max_batch_size": 1}) == [(None, one)]
    assert planned(**one) == []
    assert planned(**two) == [(one, two)]
    assert planned() == [(two, {})]


@pytest.mark.parametrize(
    ("name", "word"), [("hooks", "pre-delete"), ("restricted_actions", "update")]
)
def test_hooks_and_restrictions_are_changes_at_any_depth(stoker, name, word):
    def planned(words):
        rules = {"inner": {"net": {name: words}, "restricted_actions": "update"}}
        stoker.write({"resource_registry": {"resources": rules}}, "env.yaml")
        changes = stoker.json(f"{PLAN} -e env.yaml")["changes"]
        stoker("up demo -t main.yaml -e env.yaml --sandbox --yes")
        stoker(f"{PLAN} -e env.yaml --exit-code")
        return [
            (change["resource"], each["name"], each["before"], each["after"])
            for change in changes
            for each in change["settings"]
        ]

    stoker.write(hot({"net": NET}), "inner.yaml")
    stoker.write(hot({"inner": resource("inner.yaml")}))
    planned([])
    assert planned([word]) == [("inner/net", name, [], [word])]
    assert planned([]) == [("inner/net", name, [word], [])]


def test_new_resources_show_their_properties_before_the_prompt(stoker):
    stoker.write(hot({"net": NET, "subnet": SUBNET}))
    assert 'cidr: "10.9.0.0/24"' in stoker("up demo -t main.yaml --sandbox", 2).stderr


def test_a_list_shows_the_items_that_are_added_and_removed(stoker, cloud):
    def group(*ports):
        rules = [{"protocol": "tcp", "port_range_min": n, "port_range_max": n} for n in ports]
        return hot({"group": resource("OS::Neutron::SecurityGroup", rules=rules)})

    def edits(options=""):
        text = stoker(f"{PLAN} {options}").stdout.partition("update in place")[2]
        return re.findall(r'^ +([+-]) .*"port_range_min": (\d+)', text, re.MULTILINE)

    stoker.up(group(80, 443))
    stoker.write(group(443, 8080))
    assert edits() == [("-", "80"), ("+", "8080")]

    rule = {"security_group_id": stoker.ids()["group"], "direction": "ingress", "protocol": "tcp"}
    body = {"security_group_rule": rule | {"port_range_min": 22, "port_range_max": 22}}
    cloud.call("network", "POST", "/v2.0/security-group-rules", body)
    assert sorted(edits("--repair")) == [("+", "8080"), ("-", "22"), ("-", "80")]
    stoker.write(group(80, 443))
    assert edits("--repair") == [("-", "22")]


@pytest.mark.parametrize(
    ("nic", "is_new"),
    [
        ({"port": ref("port")}, False),
        ({"network": ref("net"), "fixed_ip": "10.9.0.9"}, False),
        ({"subnet": ref("subnet")}, True),
    ],
)
def test_a_replaced_server_has_a_new_address_only_if_nothing_keeps_it(stoker, nic, is_new):
    vm = server(networks=[nic]) | {"depends_on": "subnet"}
    stoker.up(hot({"net": NET, "subnet": SUBNET, "port": port(), "vm": vm}))
    assert ("new_address" in harms(stoker, "--replace vm")["vm"]) == is_new


def test_a_port_has_a_new_address_only_if_it_loses_one(stoker):
    def stack(*addresses):
        vm = server(networks=[{"port": ref("port")}])
        return hot({"net": NET, "subnet": SUBNET, "port": port(*addresses), "vm": vm})

    stoker.up(stack("10.9.0.5"))
    assert "New IP address" not in stoker(f"{PLAN} --replace port").stdout
    stoker.write(stack("10.9.0.5", "10.9.0.6"))
    assert harms(stoker)["port"] == []
    stoker.write(stack("10.9.0.6"))
    assert harms(stoker)["port"] == ["new_address"]


def test_changing_a_trunks_vlan_is_downtime_and_adding_one_is_not(stoker):
    def stack(**vlans):
        sub_ports = [
            {"port": ref(name), "segmentation_type": "vlan", "segmentation_id": id}
            for name, id in vlans.items()
        ]
        trunk = resource("OS::Neutron::Trunk", port=ref("parent"), sub_ports=sub_ports)
        ports = {name: port() for name in ("parent", "a", "b")}
        return hot({"net": NET, "subnet": SUBNET, "trunk": trunk, **ports})

    stoker.up(stack(a=10))
    stoker.write(stack(a=11))
    assert harms(stoker) == {"trunk": ["downtime"]}
    stoker.write(stack(a=10, b=20))
    assert harms(stoker) == {"trunk": []}


def test_unknown_values_are_marked_in_json_and_show_no_digest(stoker):
    joined = {"list_join": ["-", ["of", ref("a")]]}
    net = resource("OS::Neutron::Net", name=joined, tags=["(known after a)", ref("a")], shared=True)
    stoker.write(hot({"a": NET, "b": net}, {"name": joined}))

    plan = stoker.json(PLAN)
    marks = {each["name"]: each.get("after_unknown") for each in plan["changes"][1]["properties"]}
    assert marks == {"name": True, "tags": [False, True], "shared": None}
    assert plan["outputs"][0]["after_unknown"] is True
    assert "name: (known after a via list_join)\n" in stoker(PLAN).stdout


@pytest.mark.parametrize(
    ("type", "member", "size"),
    [
        ("OS::Heat::ResourceGroup", "resource_def", {"count": 2}),
        ("OS::Heat::AutoScalingGroup", "resource", {"min_size": 2, "max_size": 2}),
    ],
)
def test_renaming_a_group_suggests_one_move_that_keeps_its_members(stoker, type, member, size):
    group = resource(type, **size, **{member: server(networks=[{"allocate_network": "none"}])})
    stoker.up(hot({"web": group}))
    stoker.write(hot({"front": group}))
    assert stoker.json(PLAN)["renames"] == [{"from": "web", "to": "front"}]
    stoker("state move demo web front")
    stoker(f"{PLAN} --exit-code")


def test_a_plan_during_another_run_says_so(stoker):
    stoker.write(SLOW)
    assert "another run" not in stoker(PLAN).output
    process = stoker.start("up demo -t main.yaml --sandbox --yes")
    stoker.wait_for_event("slow", "CREATE_IN_PROGRESS")
    assert f"pid {process.pid}" in stoker(PLAN).stderr
    [warning] = stoker.json(f"{PLAN} --out saved")["warnings"]
    assert "another run is in progress" in warning["message"]


def test_a_nested_output_that_nothing_reads_is_a_change(stoker):
    stoker.write(hot({}, {"edited": 1, "old": 2, "same": 3}), "inner.yaml")
    stoker.up(hot({"inner": {"type": "inner.yaml"}}))
    stoker.write(hot({}, {"edited": 4, "new": 5, "same": 3}), "inner.yaml")
    outputs = stoker.json(f"{PLAN} --exit-code", 3)["outputs"]
    assert {each["name"]: each["action"] for each in outputs} == {
        "inner/edited": "update",
        "inner/new": "create",
        "inner/old": "delete",
    }
    stoker("up demo -t main.yaml --sandbox --yes")
    stoker(f"{PLAN} --exit-code")
