"""Each story runs through the command line and through the API, on separate clouds.

The clouds must be equal after every operation. A story also asserts its own results, so that two
equally wrong results fail.
"""

import pytest

from tests.api.templates import server
from tests.operations.stories.templates import (
    DISK,
    NET,
    failure_after,
    network,
    port,
    subnet_on,
    with_policy,
)
from tests.support.world import hot, ref, resource

NETWORK = {"network:demo-net", "subnet:demo-subnet"}
VOLUME = {"volume:demo-disk"}
STORIES = []


def story(function):
    STORIES.append(function)
    return function


def run_and_compare(story, cli_user, api_user):
    story(cli_user)
    story(api_user)
    pairs = zip(cli_user.history.snapshots, api_user.history.snapshots, strict=True)
    for step, (by_command_line, by_api) in enumerate(pairs, 1):
        assert by_command_line == by_api, f"the clouds differ after operation {step}"


@story
def create_and_delete(user):
    machine = {"server": server(networks=[{"port": ref("port")}], user_data_format="RAW")}
    assert user.up(hot(network() | port() | DISK | machine)).state == "CREATE_COMPLETE"
    assert user.labels == NETWORK | VOLUME | {"port:demo-port", "server:demo-server"}
    assert user.cloud["port:demo-port"]["device_id"] == "server:demo-server"
    assert user.cloud["subnet:demo-subnet"]["network_id"] == "network:demo-net"
    assert user.down().state == "DELETE_COMPLETE"
    assert (user.cloud, user.sandbox.inventory()) == ({}, {})


@story
def update_in_place(user):
    user.up(hot(network() | DISK))
    larger = {"disk": resource("OS::Cinder::Volume", size=2)}
    assert user.up(hot(network(dns_nameservers=["192.0.2.1"]) | larger)).state == "UPDATE_COMPLETE"
    assert user.labels == NETWORK | VOLUME
    assert user.cloud["subnet:demo-subnet"]["dns_nameservers"] == ["192.0.2.1"]
    assert user.cloud["volume:demo-disk"]["size"] == 2


@story
def replacement(user):
    user.up(hot(network() | port()))
    assert user.up(hot(network("10.7.0.0/24") | port("10.7.0.5"))).state == "UPDATE_COMPLETE"
    assert user.labels == {"network:demo-net", "subnet:demo-subnet#2", "port:demo-port"}
    assert user.cloud["port:demo-port"]["fixed_ips"] == [
        {"subnet_id": "subnet:demo-subnet#2", "ip_address": "10.7.0.5"}
    ]


@story
def group_of_nested_stacks_grows_and_shrinks(user):
    named = resource("OS::Neutron::Net", name={"get_param": "name"})
    member = hot(network() | {"net": named}, parameters={"name": {"type": "string"}})
    definition = resource("member.yaml", name="net%index%")
    for count, state in [(2, "CREATE_COMPLETE"), (3, "UPDATE_COMPLETE"), (1, "UPDATE_COMPLETE")]:
        group = resource("OS::Heat::ResourceGroup", count=count, resource_def=definition)
        assert user.up(hot({"group": group}), files={"member.yaml": member}).state == state
        networks = [f"network:net{index}" for index in range(count)]
        subnets = [user.cloud[label] for label in user.labels - set(networks)]
        assert sorted(subnet["network_id"] for subnet in subnets) == networks


@story
def nested_stack_grows_and_shrinks(user):
    template = hot({"inner": resource("inner.yaml")})
    for resources, count in [(NET, 1), (network(), 2), (NET, 1)]:
        result = user.up(template, files={"inner.yaml": hot(resources)})
        assert result.state.endswith("_COMPLETE") and len(user.labels) == count
    assert user.labels == {"network:demo-inner-net"}


@story
def failed_create_is_kept_and_then_completed(user):
    resources = network() | DISK
    result = user.up(hot(resources | failure_after("subnet", "disk")))
    assert result.state == "CREATE_FAILED" and "broken" in result.message
    assert user.labels == NETWORK | VOLUME
    assert user.up(hot(resources)).state.endswith("_COMPLETE")
    assert user.labels == NETWORK | VOLUME


@story
def failed_create_is_rolled_back(user):
    template = hot(network() | DISK | failure_after("subnet", "disk"))
    assert user.up(template, rollback=True).state == "ROLLBACK_COMPLETE"
    assert user.labels == set()


@story
def failed_update_is_rolled_back(user):
    user.up(hot(network()))
    changed = network(dns_nameservers=["192.0.2.1"]) | DISK | failure_after("subnet", "disk")
    assert user.up(hot(changed), rollback=True).state == "ROLLBACK_COMPLETE"
    assert user.labels == NETWORK
    subnet = user.cloud["subnet:demo-subnet"]
    assert (subnet["dns_nameservers"], subnet["revision_number"]) == ([], 3)


@story
def failed_replacement_is_rolled_back_to_the_old_object(user):
    user.up(hot({"group": resource("OS::Nova::ServerGroup", name="old")}))
    before = user.cloud
    changed = {"group": resource("OS::Nova::ServerGroup", name="new")} | failure_after("group")
    assert user.up(hot(changed), rollback=True).state == "ROLLBACK_COMPLETE"
    assert (user.labels, user.cloud) == ({"server_group:old"}, before)


@story
def update_is_cancelled(user):
    user.up(hot(NET))
    user.begin_up(hot(network() | port()), pause=("port", "pre-create"))
    result = user.cancel(rollback=False)
    assert result.state == "UPDATE_FAILED" and "cancelled" in result.message
    assert user.labels == NETWORK


@story
def update_is_cancelled_and_rolled_back(user):
    user.up(hot(NET))
    user.begin_up(hot(network() | port()), pause=("port", "pre-create"))
    assert user.cancel(rollback=True).state == "ROLLBACK_COMPLETE"
    assert user.labels == {"network:demo-net"}


@story
def interrupted_create_is_continued(user):
    user.begin_up(hot(network() | port()), pause=("port", "pre-create"))
    user.interrupt_and_continue()
    assert user.labels == NETWORK
    assert user.clear_hook("port", "pre-create").state == "CREATE_COMPLETE"
    assert user.labels == NETWORK | {"port:demo-port"}


@story
def delete_with_retain_and_snapshot(user):
    kept = with_policy("Retain", {"kept": DISK["disk"]})
    user.up(hot(network() | kept | with_policy("Snapshot", DISK)))
    assert user.down().state == "DELETE_COMPLETE"
    [backup] = user.labels - {"volume:demo-kept"}
    assert set(user.cloud) == {"volume:demo-kept", backup} and backup.startswith("backup:")
    assert user.cloud[backup]["volume_id"] == "volume:demo-disk"
    assert user.cloud[backup]["status"] == "available"


@story
def blocked_delete_is_repeated(user):
    user.up(hot(network() | DISK))
    fixed_ips = [{"ip_address": "10.9.0.9"}]
    body = {"port": {"name": "foreign", "network_id": user.id_of("net"), "fixed_ips": fixed_ips}}
    foreign = user.sandbox.call("network", "POST", "/v2.0/ports", body)["port"]["id"]
    result = user.down()
    assert result.state == "DELETE_FAILED" and foreign in result.message
    assert user.labels == NETWORK | {"port:foreign"}
    user.sandbox.call("network", "DELETE", f"/v2.0/ports/{foreign}")
    assert user.down().state == "DELETE_COMPLETE"
    assert user.cloud == {}


@story
def stack_that_another_stack_uses(user):
    user.up(hot(NET | DISK))
    user.up(hot(subnet_on(user.id_of("net"))), "app")
    before = user.cloud
    result = user.down()
    assert result.state == "CREATE_COMPLETE" and "used by stack app" in result.message
    assert "used by stack app" in user.up(hot(DISK)).message
    assert user.cloud == before
    assert user.down("app").state == user.down().state == "DELETE_COMPLETE"
    assert user.cloud == {}


@story
def adopted_objects_are_updated_and_deleted(user):
    def create(kind, **fields):
        return user.sandbox.call("network", "POST", f"/v2.0/{kind}s", {kind: fields})[kind]["id"]

    net = create("network", name="old")
    subnet = create("subnet", name="old", network_id=net, cidr="10.9.0.0/24", ip_version=4)
    named = {"net": resource("OS::Neutron::Net", name="old")}
    before = user.history.record()
    user.adopt(hot(network(name="old") | named), {"net": net, "subnet": subnet})
    assert {label: user.cloud[label] for label in before} == before
    assert user.up(hot(network(name="new") | named)).state.endswith("_COMPLETE")
    assert user.labels == {"network:old", "subnet:old"}
    assert user.cloud["subnet:old"]["name"] == "new"
    assert user.down().state == "DELETE_COMPLETE"
    assert user.cloud == {}


@story
def drift_is_repaired_only_on_request(user):
    template = hot(network() | {"net": resource("OS::Neutron::Net", name="ours")})
    user.up(template)
    renamed = {"network": {"name": "theirs"}}
    user.sandbox.call("network", "PUT", f"/v2.0/networks/{user.id_of('net')}", renamed)
    user.up(template)
    assert user.cloud["network:ours"]["name"] == "theirs"
    user.sandbox.call("network", "DELETE", f"/v2.0/subnets/{user.id_of('subnet')}")
    assert user.up(template, repair=True).state == "UPDATE_COMPLETE"
    assert user.labels == {"network:ours", "subnet:demo-subnet#2"}
    assert user.cloud["network:ours"]["name"] == "ours"


@pytest.mark.parametrize("story", STORIES, ids=lambda story: story.__name__)
def test_the_command_line_and_the_api_leave_the_same_cloud(story, cli_user, api_user):
    run_and_compare(story, cli_user, api_user)


def _two_networks(subnet_network="net", **properties):
    return hot(
        subnet_on(ref(subnet_network)) | NET | {"other": resource("OS::Neutron::Net", **properties)}
    )


@pytest.mark.parametrize(
    "by_api",
    [_two_networks(admin_state_up=False), _two_networks("other"), hot(subnet_on(ref("net")) | NET)],
    ids=["a property", "a reference", "a missing object"],
)
def test_the_comparison_finds_a_difference(cli_user, api_user, by_api):
    def unequal(user):
        user.up(by_api if user is api_user else _two_networks())

    with pytest.raises(AssertionError, match="the clouds differ after operation 1"):
        run_and_compare(unequal, cli_user, api_user)
