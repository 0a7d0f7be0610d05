"""One story for each field of `operations.policy.Policy`, named after that field."""

from dataclasses import fields

from stoker.operations.policy import Policy
from tests.api.service import Service, eventually
from tests.operations.stories.templates import DISK, NET, network, subnet_on, with_policy
from tests.support.world import attr, hot, ref, resource, unknown_value


def test_every_difference_has_a_story():
    for field in fields(Policy):
        assert any(name.startswith(f"test_{field.name}_") for name in globals()), field.name


def test_consent_to_lose_data_is_explicit_only_on_the_command_line(users, cli_user, api_user):
    for user in users:
        user.up(hot(NET | DISK))
    assert "would lose the data of disk" in cli_user.up(hot(NET)).message
    assert cli_user.labels == {"network:demo-net", "volume:demo-disk"}
    assert api_user.up(hot(NET)).state == "UPDATE_COMPLETE"
    assert api_user.labels == {"network:demo-net"}

    cli_user.up(hot(NET), allow_data_loss=True)
    assert cli_user.cloud == api_user.cloud


def test_limits_run_to_plan_only_on_the_command_line(users, cli_user, api_user):
    def template(digit):
        """The plan cannot know the count, so it shows no deletion."""
        member = resource("OS::Neutron::Net", name="net%index%")
        group = resource("OS::Heat::ResourceGroup", count=attr("n", "value"), resource_def=member)
        return hot({"n": unknown_value(digit), "group": group})

    for user in users:
        user.up(template("2"))
    assert "the plan did not show" in cli_user.up(template("1")).message
    assert cli_user.labels == {"network:net0", "network:net1"}
    assert api_user.up(template("1")).state == "UPDATE_COMPLETE"
    assert api_user.labels == {"network:net0"}

    cli_user.up(template("1"))
    assert cli_user.cloud == api_user.cloud


def test_refreshes_only_on_the_command_line(users, cli_user, api_user):
    for user in users:
        user.up(hot(NET))
        user.sandbox.call("network", "DELETE", f"/v2.0/networks/{user.id_of('net')}")
        assert user.up(hot(NET)).state == "UPDATE_COMPLETE"
    assert (len(cli_user.labels), len(api_user.labels)) == (1, 0)

    api_user.up(hot(NET), repair=True)
    assert cli_user.cloud == api_user.cloud


def test_restores_defaults_only_on_the_command_line(users, cli_user, api_user):
    def template(**given):
        plain = {"name": "inner", "network": ref("net"), "cidr": "10.7.0.0/24"}
        return hot(NET | {"subnet": resource("OS::Neutron::Subnet", **plain, **given)})

    def addressing(user):
        subnet = user.cloud["subnet:inner"]
        return subnet["gateway_ip"], subnet["allocation_pools"]

    pools = [{"start": "10.7.0.10", "end": "10.7.0.20"}]
    for user in users:
        user.up(template(gateway_ip="10.7.0.5", allocation_pools=pools))
        assert user.up(template()).state == "UPDATE_COMPLETE"
    assert addressing(cli_user) == ("10.7.0.1", [{"start": "10.7.0.2", "end": "10.7.0.254"}])
    assert addressing(api_user) == (None, [])


def test_reports_absent_inputs_only_on_the_command_line(users, cli_user, api_user):
    template = hot(
        {"net": resource("OS::Neutron::Net", name={"get_param": "label"})},
        parameters={"label": {"type": "string", "default": "default"}},
    )
    for user in users:
        user.up(template, parameters={"label": "given"})
    assert "-P label" in cli_user.up(template).message
    assert cli_user.cloud["network:given"]["name"] == "given"
    assert api_user.up(template).state == "UPDATE_COMPLETE"
    assert api_user.cloud["network:given"]["name"] == "default"


def test_reports_exposure_only_on_the_command_line(stoker, users, api_user):
    """Heat's API has no place for it, so the service does not read the way to the internet."""

    def template(*rules):
        port = resource("OS::Neutron::Port", network="private", security_groups=[ref("group")])
        address = resource("OS::Neutron::FloatingIP", floating_network="public", port_id=ref("web"))
        group = resource("OS::Neutron::SecurityGroup", rules=list(rules))
        return hot({"group": group, "web": port, "address": address})

    for user in users:
        user.up(template())
    api_user.sandbox.requests.clear()
    opened = template({"protocol": "tcp", "port_range_min": 22, "port_range_max": 22})
    stoker.write(opened)
    plan = stoker.json("plan demo -t main.yaml --sandbox")
    assert plan["exposure"] == ["opens tcp/22 on web to 0.0.0.0/0"]
    assert api_user.up(opened).state == "UPDATE_COMPLETE"
    paths = [request.path for request in api_user.sandbox.requests]
    assert paths and not any("/routers" in path for path in paths)


def test_upholds_retention_only_on_the_command_line(users, cli_user, api_user):
    group = {"group": resource("OS::Neutron::SecurityGroup")}
    rule = resource("OS::Neutron::SecurityGroupRule", security_group=ref("group"))
    for user in users:
        user.up(hot(group | with_policy("Retain", {"rule": rule})))
    before = cli_user.cloud
    assert "it is retained, but needs group" in cli_user.up(hot({})).message
    assert cli_user.cloud == before
    assert api_user.up(hot({})).state == "UPDATE_COMPLETE"
    assert api_user.labels == set()


def test_refuses_suspended_in_the_plan_or_when_the_request_arrives(cli_user):
    """Only the API can suspend, so the service uses the command line's state and cloud."""
    cli_user.up(hot(NET))
    service = Service(None)
    service.sandbox = cli_user.sandbox
    try:
        api = service.start().client()
        stack = f"/stacks/demo/{api.get('/stacks')['stacks'][0]['id']}"
        api.act(stack, "suspend", "SUSPEND_COMPLETE")
        assert "suspended" in api("PUT", stack, {"template": hot(network())}, 400).message
    finally:
        service.stop()
    result = cli_user.up(hot(network()))
    assert result.state == "SUSPEND_COMPLETE" and "Stack demo is suspended" in result.message
    assert cli_user.labels == {"network:demo-net"}


def test_protects_retained_objects_only_in_the_api(users, cli_user, api_user):
    for user in users:
        user.up(hot(NET | with_policy("Retain", DISK)))
        user.protect("disk")
    assert cli_user.down().state == "DELETE_COMPLETE"
    assert cli_user.labels == {"volume:demo-disk"}
    assert "protected" in api_user.down().message
    assert api_user.labels == {"network:demo-net", "volume:demo-disk"}


def test_waits_for_other_stacks_only_in_the_api(users, cli_user, api_user):
    hook = ("user", "pre-delete")
    for user in users:
        user.up(hot(NET), "shared")
        user.up(hot(subnet_on(user.id_of("net", "shared"))), pause=hook)
        user.begin_down()
    assert "used by stack demo" in cli_user.down("shared").message
    cli_user.clear_hook(*hook)
    assert cli_user.labels == {"network:shared-net"}

    assert api_user.send_down("shared").status == 204
    eventually(lambda: api_user.state("shared") == "DELETE_IN_PROGRESS")
    api_user.clear_hook(*hook)
    assert (api_user.state("shared"), api_user.cloud) == ("DELETE_COMPLETE", {})
