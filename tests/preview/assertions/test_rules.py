"""Rules in the project file refuse a plan, or stop its run before the write."""

import re
from pathlib import Path

import pytest
import yaml

from stoker.sandbox import Fault
from tests.support.canaries import CANARY, leaks
from tests.support.world import ref, resource

ROOT = Path(__file__).parents[3]
(DOCUMENTED,) = re.findall(r"```yaml\n(rules:.*?)```", (ROOT / "docs/testing.md").read_text(), re.S)
SSH, LARGE_VOLUMES, _ = yaml.safe_load(DOCUMENTED)["rules"]
WEB_SERVER = (ROOT / "examples/web-server.yaml").read_text()

IS_VOLUME = "$.type = 'OS::Cinder::Volume'"
SMALL = {"each": "resource", "where": IS_VOLUME, "assert": "$.properties.size <= 100"}
ALL_SMALL = f"$.resources.where({IS_VOLUME}).all($.properties.size <= 100)"
NONE_LARGE = f"$.resources.where({IS_VOLUME} and $.properties.size > 100).len() = 0"
FORMS = pytest.mark.parametrize("rule", [SMALL, ALL_SMALL, NONE_LARGE], ids=["each", "all", "len"])


def rules(stoker, *listed, **stacks):
    stoker.write(yaml.safe_dump({"rules": list(listed), "stacks": stacks}), "stoker.yaml")


def template(outputs=None, **resources):
    whole = {"heat_template_version": "wallaby", "resources": resources, "outputs": outputs or {}}
    return yaml.safe_dump(whole, sort_keys=False)


def volume(size):
    return {"type": "OS::Cinder::Volume", "properties": {"size": size}}


def late(value):
    """Resources with a value that no plan can know, and the function that reads it."""
    chosen = {"expression": "$.data[0]", "data": [value, {"get_attr": ["seed", "status"]}]}
    net = {"type": "OS::Neutron::Net"}
    return {"seed": net}, {"yaql": chosen}


def sizes(cloud):
    return sorted(each["size"] for each in cloud.inventory().get("volume", ()))


def errors(stoker, words="plan demo -t main.yaml --sandbox"):
    return stoker(words, 1).stderr


@FORMS
def test_a_broken_rule_refuses_the_plan_at_the_templates_line(stoker, cloud, rule):
    rules(stoker, rule)
    said = stoker.up(template(small=volume(1), large=volume(101)), status=1).stderr
    assert re.search(r"main.yaml:7:3: error: large: it breaks the rule", said)
    assert "small" not in said
    assert re.search(r"the rule is on line \d of stoker.yaml", said)
    assert sizes(cloud) == []
    stoker.up(template(small=volume(1), large=volume(100)))


@FORMS
@pytest.mark.parametrize("size", [100, 101])
def test_an_unknown_value_is_checked_before_the_write(stoker, cloud, rule, size):
    seed, value = late(size)
    rules(stoker, rule)
    result = stoker.up(template(**seed, data=volume(value)), status=int(size > 100))
    assert "not known yet" in result.output
    assert sizes(cloud) == ([] if size > 100 else [100])
    assert ("breaks the rule" in result.output) == (size > 100)


@FORMS
def test_an_unknown_value_does_not_hide_a_known_one(stoker, rule):
    seed, value = late(1)
    rules(stoker, rule)
    stoker.write(template(**seed, first=volume(value), large=volume(101)))
    assert "large: it breaks the rule" in errors(stoker)


def test_a_nested_stack_that_the_plan_cannot_open_is_checked_when_it_opens(stoker, cloud):
    seed, text = late(template(inner=volume(101)))
    nested = {"type": "OS::Heat::Stack", "properties": {"template": text}}
    rules(stoker, SMALL)
    said = stoker.up(template(**seed, nested=nested), status=1).output
    assert "nested/inner: it breaks the rule" in said
    assert sizes(cloud) == []


def test_members_beyond_those_that_the_plan_saw_are_checked(stoker, cloud):
    seed, count = late(3)
    group = {"count": count, "resource_def": volume(1)}
    rules(stoker, f"$.resources.where({IS_VOLUME}).len() <= 2")
    said = stoker.up(
        template(**seed, group={"type": "OS::Heat::ResourceGroup", "properties": group}), status=1
    ).output
    assert "breaks the rule" in said
    assert len(sizes(cloud)) <= 2


def test_another_name_for_a_type_does_not_avoid_a_rule(stoker):
    rules(stoker, SMALL)
    stoker.write({"resource_registry": {"My::Disk": "OS::Cinder::Volume"}}, "env.yaml")
    stoker.up(template(data={**volume(101), "type": "My::Disk"}), "-e env.yaml", status=1)


def test_a_protection_in_the_project_file_counts_for_a_new_stack(stoker):
    stoker.write(template(data=volume(101)))
    rules(stoker, LARGE_VOLUMES, demo={"template": "main.yaml"})
    assert "every volume over 100 GB is protected" in errors(stoker, "plan --all --sandbox")
    rules(stoker, LARGE_VOLUMES, demo={"template": "main.yaml", "protect": ["data"]})
    stoker("plan demo --sandbox")


def test_an_opening_is_refused_at_the_resource_that_opens_it(stoker):
    rules(stoker, SSH)
    stoker.write(WEB_SERVER)
    stoker("plan demo -t main.yaml --sandbox")
    said = errors(stoker, "plan demo -t main.yaml --sandbox -P admin_range=0.0.0.0/0")
    assert 'main.yaml:38:3: error: firewall: it breaks the rule "no SSH' in said


@pytest.mark.parametrize("rule", [SSH, "not reach('internet', 'server:22')"], ids=["each", "reach"])
@pytest.mark.parametrize("cidr", ["0.0.0.0/0", "10.0.0.0/8"])
def test_an_opening_with_an_unknown_source_is_checked_before_the_write(stoker, cloud, rule, cidr):
    seed, value = late(cidr)
    whole = yaml.safe_load(WEB_SERVER)
    whole["resources"] |= seed
    whole["resources"]["firewall"]["properties"]["rules"][1]["remote_ip_prefix"] = value
    rules(stoker, rule)
    is_open = cidr == "0.0.0.0/0"
    said = stoker.up(whole, status=int(is_open)).output
    assert "not known yet" in said
    made = cloud.call("network", "GET", "/v2.0/security-group-rules")["security_group_rules"]
    assert any(each["port_range_min"] == 22 for each in made) != is_open


def test_a_slow_check_is_not_confused_by_what_the_run_creates_meanwhile(world, tmp_path):
    """The check begins while the subnet is being created, and waits 30 s for an attribute."""
    seed, value = late("10.0.0.0/8")
    whole = yaml.safe_load(WEB_SERVER) | {"heat_template_version": "wallaby"}
    whole["resources"] |= seed | {
        "pause": resource("OS::Heat::Delay", min_wait=0.5),
        "slow": resource("OS::Heat::TestResource", attr_wait_secs=30),
        "reader": resource("OS::Heat::Value", "server", value={"get_attr": ["slow", "output"]}),
    }
    whole["resources"]["firewall"]["depends_on"] = "pause"
    whole["resources"]["firewall"]["properties"]["rules"][1]["remote_ip_prefix"] = value
    rule = "not reach('internet', 'server:22')"
    (tmp_path / "stoker.yaml").write_text(yaml.safe_dump({"rules": [rule], "stacks": {}}))
    world.stacks.project(tmp_path / "stoker.yaml")
    world.sandbox.faults.inject(Fault.REFUSED, method="POST", path="/subnets", times=4)
    assert world.try_up(whole).failures == []


def test_references_to_new_resources_can_be_compared_in_the_plan(stoker):
    net = {"type": "OS::Neutron::Net"}
    subnet = {"network": {"get_resource": "used"}, "cidr": "10.9.0.0/24"}
    subnets = "$stack.resources.where($.type = 'OS::Neutron::Subnet')"
    rule = {"each": "resource", "where": "$.type = 'OS::Neutron::Net'"}
    rules(stoker, rule | {"assert": f"$.id in {subnets}.select($.properties.network)"})
    stoker.write(
        template(used=net, bare=net, subnet={"type": "OS::Neutron::Subnet", "properties": subnet})
    )
    said = errors(stoker)
    assert "bare: it breaks" in said and "used: " not in said


def test_a_rule_about_changes_also_applies_to_down(stoker, cloud):
    stoker.up(template(data=volume(1)))
    rules(stoker, {"each": "change", "assert": "not 'data_loss' in $.harms"}, "$.resources.any()")
    assert "data: it breaks the rule" in errors(stoker, "down demo --sandbox --yes")
    assert sizes(cloud) == [1]
    rules(stoker, "$.resources.any()")
    stoker("down demo --sandbox --yes")


def test_a_limited_run_answers_only_for_its_own_resources(stoker):
    stoker.up(template(old=volume(101)))
    rules(stoker, SMALL)
    stoker.up(template(old=volume(101), new=volume(1)), status=1)
    stoker.up(template(old=volume(101), new=volume(1)), "--only new")
    stoker.up(template(old=volume(101), new=volume(102)), "--only new", status=1)


def web_server(admin_range):
    return yaml.safe_load(WEB_SERVER.replace("192.0.2.0/24", admin_range)) | {"outputs": {}}


def test_a_limited_run_answers_for_the_openings_that_it_adds(stoker):
    web = web_server("192.0.2.0/24")
    resources, address = web["resources"], web["resources"].pop("address")
    resources["ssh"] = resource("OS::Neutron::SecurityGroupRule", security_group=ref("firewall"))
    stoker.up(web)
    resources |= {"address": address, "disk": volume(1)}
    rules(stoker, SSH)
    assert "ssh: it breaks the rule" in stoker.up(web, "--only address", status=1).stderr
    rules(stoker)
    stoker.up(web, "--only address")
    rules(stoker, SSH)
    stoker.up(web, "--only disk")


def test_a_floating_ip_that_value_specs_bind_is_an_opening(stoker):
    web = web_server("0.0.0.0/0")
    properties = web["resources"]["address"]["properties"]
    properties["value_specs"] = {"port_id": properties.pop("port_id")}
    rules(stoker, SSH)
    assert "firewall: it breaks the rule" in stoker.up(web, status=1).stderr


def test_openings_in_another_region_are_checked(stoker, cloud):
    cloud.assume("region", "RegionTwo")
    rules(stoker, SSH)
    context, file = {"region_name": "RegionTwo"}, {"get_file": "web.yaml"}
    stoker.write(template(far=resource("OS::Heat::Stack", context=context, template=file)))
    stoker.write(web_server("0.0.0.0/0"), "web.yaml")
    assert "far/firewall: it breaks the rule" in errors(stoker)
    stoker.write(web_server("192.0.2.0/24"), "web.yaml")
    assert stoker.json("plan demo -t main.yaml --sandbox")["exposure"] == [
        "opens tcp/22 on far/server to 192.0.2.0/24",
        "opens tcp/80 on far/server to 0.0.0.0/0",
    ]


def test_a_group_of_unknown_size_is_counted_when_its_size_is_known(stoker, cloud):
    seed, value = late(2)
    group = resource("OS::Heat::ResourceGroup", count=value, resource_def=volume(1))
    member = "resource('group/1').properties.size = 1"
    rules(stoker, f"$.resources.where({IS_VOLUME}).len() >= 2", SSH, member)
    stoker.up(template(**seed, group=group))
    assert sizes(cloud) == [1, 1]
    seed, group["properties"]["count"] = late(1)
    rules(stoker, {"each": "change", "where": IS_VOLUME, "assert": "$.action != 'delete'"})
    said = stoker.up(
        template(**seed, group=group), "--replace seed --allow-data-loss", status=1
    ).output
    assert "breaks the rule" in said and sizes(cloud) == [1, 1]


def test_a_count_that_unknown_values_may_yet_meet_is_not_refused(stoker):
    (seed, small), (_, large) = late(1), late(101)
    rules(stoker, NONE_LARGE.replace("= 0", "= 1"))
    stoker.up(template(**seed, small=volume(small), large=volume(large)))


def test_a_rule_about_an_unknown_output_fails_the_run(stoker):
    seed, value = late("http://example.com")
    rules(stoker, "$.outputs.url.startsWith('https:')")
    assert (
        "breaks the rule" in stoker.up(template({"url": {"value": value}}, **seed), status=1).output
    )
    assert stoker.json("show demo")["stack_status"].endswith("FAILED")


def test_a_rule_that_cannot_be_evaluated_refuses_the_plan(stoker):
    rules(stoker, {**SMALL, "assert": "$.properties.sise < 5"})
    stoker.write(template(data=volume(1)))
    assert "cannot be checked: there is no key 'sise'" in errors(stoker)


@pytest.mark.parametrize(
    "expression", ["$.parameters.key.toUpper() = 'X'", "int($.parameters.key.toUpper()) = 1"]
)
def test_a_value_that_is_computed_from_a_secret_is_not_shown(stoker, expression):
    parameters = {"key": {"type": "string", "hidden": True}}
    stoker.write({"heat_template_version": "wallaby", "parameters": parameters})
    rules(stoker, expression)
    said = errors(stoker, f"plan demo -t main.yaml --sandbox -P key={CANARY}")
    assert "the rule" in said
    assert not leaks(said) and CANARY.upper() not in said


def test_every_mistake_in_the_rules_is_reported_with_its_line(stoker):
    stoker.write(
        "rules:\n- assert: $.a ==== 1\n- each: resources\n  assert: 'true'\n- asert: x\n- {}\n",
        "stoker.yaml",
    )
    stoker.write(template())
    said = errors(stoker)
    assert re.findall(r"stoker.yaml:(\d+)", said) == ["2", "3", "5", "6"]
    assert 'did you mean "resource"?' in said and 'did you mean "assert"?' in said


SECURED = [
    {
        "each": "resource",
        "where": "$.type = 'OS::Neutron::Net'",
        "assert": "$.properties.port_security_enabled != false",
    },
    {
        "each": "resource",
        "where": "$.type = 'OS::Nova::Server'",
        "assert": "$.properties.networks[0].port_extra_properties.port_security_enabled != false",
    },
]


@pytest.mark.parametrize("off", [False, "False", 0])
def test_a_rule_sees_the_value_specs_that_override_a_property(stoker, off):
    rules(stoker, *SECURED)

    def stack(value):
        specs = {"value_specs": {"port_security_enabled": value}}
        nic = {"network": "private", "port_extra_properties": specs}
        return template(
            net=resource("OS::Neutron::Net", port_security_enabled=True, **specs),
            web=resource("OS::Nova::Server", flavor="m1.tiny", image="cirros", networks=[nic]),
        )

    said = stoker.up(stack(off), status=1).stderr
    assert "net: it breaks the rule" in said and "web: it breaks the rule" in said
    stoker.write(stack(True), "main.yaml")
    stoker("plan demo -t main.yaml --sandbox")


def test_value_specs_that_only_the_run_knows_are_checked_before_the_write(stoker, cloud):
    rules(stoker, SECURED[0])
    seed, specs = late({"port_security_enabled": False})
    net = resource("OS::Neutron::Net", name="open", value_specs=specs)
    assert "breaks the rule" in stoker.up(template(**seed, net=net), status=1).stderr
    assert "open" not in [each["name"] for each in cloud.inventory()["network"]]
