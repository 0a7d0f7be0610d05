"""Load balancers under a late, slow, failing or shared Octavia."""

from contextlib import closing
from pathlib import Path

import pytest
import yaml

from stoker.cloud import connect, http_transport
from stoker.model.errors import TemplateError
from stoker.sandbox import Fault
from stoker.stacks import Stacks
from tests.resources.lifecycle.runner import Recorder
from tests.support.world import World, attr, hot, ref, resource

OCTAVIA = "load-balancer"
FOLDER = Path(__file__).with_name("scenarios")
SCENARIO, SCENARIO_V1 = FOLDER / "health-monitor.yaml", FOLDER / "health-monitor-v1.yaml"
NETWORK = {
    "net": resource("OS::Neutron::Net"),
    "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.20.0.0/24"),
}

each_scenario = pytest.mark.parametrize("scenario", [SCENARIO, SCENARIO_V1], ids=["octavia", "v1"])


def balancer(prefix="", members=0):
    pool = {"listener": ref(f"{prefix}listener"), "protocol": "HTTP", "lb_algorithm": "ROUND_ROBIN"}
    front = {"loadbalancer": ref(f"{prefix}lb"), "protocol": "HTTP", "protocol_port": 80}
    return {
        f"{prefix}lb": resource("OS::Octavia::LoadBalancer", vip_subnet=ref("subnet")),
        f"{prefix}listener": resource("OS::Octavia::Listener", **front),
        f"{prefix}pool": resource("OS::Octavia::Pool", **pool),
    } | {f"{prefix}member{n}": member(ref(f"{prefix}pool"), n) for n in range(members)}


def member(pool, number):
    return resource(
        "OS::Octavia::PoolMember", pool=pool, address=f"10.9.0.{number}", protocol_port=80
    )


def counts(world, *kinds):
    inventory = world.sandbox.inventory()
    return [len(inventory.get(kind, ())) for kind in kinds]


def is_empty(world):
    return world.sandbox.inventory().keys() <= {"security_group", "security_group_rule"}


@pytest.fixture
def slow_world():
    with closing(World(delays="realistic")) as world:
        yield world


@each_scenario
@pytest.mark.parametrize("fault", [Fault.BARE_404, Fault.ERROR_BEFORE, Fault.REFUSED])
def test_a_monitor_is_built_first_time_though_octavia_starts_late(slow_world, scenario, fault):
    world = slow_world
    world.sandbox.faults.start_late(OCTAVIA, 90, fault)
    outputs = world.up(scenario)
    inventory = world.sandbox.inventory()
    assert [each["vip_address"] for each in inventory["loadbalancer"]] == [outputs["vip"]]
    (monitor,), (pool,), (listener,) = (inventory[k] for k in ("healthmonitor", "pool", "listener"))
    assert monitor["pool_id"] == pool["id"] == listener["default_pool_id"]
    parts = [monitor, pool, listener, *inventory["member"]]
    assert {each["provisioning_status"] for each in parts} == {"ACTIVE"}

    world.sandbox.faults.start_late(OCTAVIA, 90, fault)
    world.down()
    assert is_empty(world)
    assert world.sandbox.requests.refused_writes == []


@pytest.mark.lab
@each_scenario
def test_the_scenarios_on_the_lab(lab_world, lab_clouds, scenario):
    world, wire = lab_world, Recorder(http_transport())
    account = yaml.safe_load(lab_clouds.read_text())["clouds"]["lab"]
    cloud = world.run(connect(account, transport=wire))
    own_stacks, world.stacks = world.stacks, Stacks(world.store, cloud=cloud)
    try:
        assert world.up(scenario)["vip"].startswith("10.2")
        path = f"/lbaas/pools/{world.ids()['pool']}"
        pool = world.run(cloud.request(OCTAVIA, "GET", path)).json["pool"]
        assert pool["healthmonitor_id"] and pool["members"] and pool["listeners"]
        world.down()
        assert wire.refused == []
    finally:
        world.stacks = own_stacks
        world.run(cloud.close())
        world.run(wire.inner.close())


def test_load_balancers_proceed_side_by_side_and_their_parts_in_turn(slow_world):
    alone = slow_world.try_up(hot(NETWORK | balancer(members=5)), name="alone")
    trio = NETWORK | balancer("a", 5) | balancer("b", 5) | balancer("c", 5)
    together = slow_world.try_up(hot(trio), name="together")
    assert alone.ok and together.ok
    assert together.seconds < alone.seconds * 1.3
    assert slow_world.sandbox.requests.refused_writes == []


def test_members_in_nested_stacks_and_in_another_stack_take_turns(slow_world):
    world = slow_world

    def group(pool, first_octets):
        one = member(pool, 0)
        one["properties"]["address"] = f"{first_octets}.%index%"
        return resource("OS::Heat::ResourceGroup", count=4, resource_def=one)

    world.up(hot(NETWORK | balancer() | {"group": group(ref("pool"), "10.9.0")}))
    world.up(hot({"group": group(world.ids()["pool"], "10.9.1")}), name="other")
    assert counts(world, "member") == [8]
    world.down(name="other")
    assert counts(world, "member") == [4]
    assert world.sandbox.requests.refused_writes == []


def test_a_change_from_outside_is_waited_out(slow_world):
    world = slow_world
    world.up(SCENARIO)
    path = f"/v2/lbaas/loadbalancers/{world.ids()['lb']}"
    world.sandbox.call(OCTAVIA, "PUT", path, {"loadbalancer": {"description": "busy"}})
    world.down()
    assert is_empty(world)
    assert world.sandbox.requests.refused_writes == []


@each_scenario
@pytest.mark.parametrize(
    "kind", ["loadbalancers", "listeners", "pools", "members", "healthmonitors"]
)
def test_an_object_that_goes_to_error_fails_the_stack_and_the_next_run_repairs_it(
    world, scenario, kind
):
    world.sandbox.faults.inject(Fault.ERROR_STATE, service=OCTAVIA, method="POST", path=f"{kind}$")
    (failure,) = world.try_up(scenario).failures
    assert "went to ERROR" in failure.message
    world.up(scenario)
    assert counts(world, "loadbalancer", "listener", "pool", "healthmonitor") == [1, 1, 1, 1]
    assert "ERROR" not in str(world.sandbox.inventory())
    world.down()
    assert is_empty(world)
    assert world.sandbox.requests.refused_writes == []


def break_balancer(world):
    (found,) = world.sandbox.inventory()["loadbalancer"]
    world.sandbox.faults.inject(Fault.ERROR_STATE, service=OCTAVIA, method="PUT")
    cloud = world.run(connect(world.sandbox.credentials(), transport=world.sandbox))
    body = {"loadbalancer": {"description": ""}}
    world.run(cloud.request(OCTAVIA, "PUT", f"/lbaas/loadbalancers/{found['id']}", json=body))
    world.run(cloud.close())
    world.sleep(5)
    return found["id"]


@each_scenario
def test_a_load_balancer_in_error_is_deleted_with_its_parts(world, scenario):
    world.up(scenario)
    break_balancer(world)
    assert "broken" in {each.state for each in world.drift()}
    world.down()
    assert is_empty(world)
    assert world.sandbox.requests.refused_writes == []


@each_scenario
def test_repair_replaces_a_load_balancer_in_error(world, scenario):
    world.up(scenario)
    broken = break_balancer(world)
    world.up(scenario, repair=True)
    assert broken not in str(world.sandbox.inventory())
    assert counts(world, "loadbalancer", "healthmonitor") == [1, 1]


def test_a_member_of_another_stacks_broken_load_balancer_names_it(world):
    world.up(hot(NETWORK | balancer()))
    world.up(hot({"member": member(world.ids()["pool"], 1)}), name="other")
    broken = break_balancer(world)
    (failure,) = world.try_down(name="other").failures
    assert [(each.kind, each.id) for each in failure.blockers] == [
        ("load balancer in ERROR", broken)
    ]


@each_scenario
def test_a_foreign_listener_is_named_and_kept(world, scenario):
    world.up(scenario)
    (found,) = world.sandbox.inventory()["loadbalancer"]
    body = {"listener": {"loadbalancer_id": found["id"], "protocol": "TCP", "protocol_port": 22}}
    foreign = world.sandbox.call(OCTAVIA, "POST", "/v2/lbaas/listeners", body)["listener"]["id"]
    (failure,) = world.try_down().failures
    assert [each.id for each in failure.blockers] == [foreign]
    world.sandbox.call(OCTAVIA, "DELETE", f"/v2/lbaas/listeners/{foreign}")
    world.down()
    assert is_empty(world)


@each_scenario
def test_a_foreign_listener_blocks_until_its_deletion_has_begun(slow_world, scenario):
    world = slow_world
    world.up(scenario)
    (found,) = world.sandbox.inventory()["loadbalancer"]
    body = {"listener": {"loadbalancer_id": found["id"], "protocol": "TCP", "protocol_port": 22}}
    foreign = world.sandbox.call(OCTAVIA, "POST", "/v2/lbaas/listeners", body)["listener"]["id"]
    with pytest.raises(TemplateError, match=f"blocked by listener {foreign}"):
        world.plan(hot({}))
    world.sleep(600)
    world.sandbox.call(OCTAVIA, "DELETE", f"/v2/lbaas/listeners/{foreign}")
    world.up(hot({}), allow_data_loss=True)
    assert is_empty(world)
    assert world.sandbox.requests.refused_writes == []


@pytest.mark.parametrize("kind", ["healthmonitor", "listener"])
def test_up_puts_back_what_was_deleted_inside_a_v1_pool(world, kind):
    world.up(SCENARIO_V1)
    (found,) = world.sandbox.inventory()[kind]
    world.sandbox.call(OCTAVIA, "DELETE", f"/v2/lbaas/{kind}s/{found['id']}")
    world.sleep(1)
    assert [each.resource for each in world.drift()] == ["pool"]
    world.up(SCENARIO_V1)
    assert world.drift() == []
    assert counts(world, kind) == [1]


def test_a_hand_change_to_a_v1_pool_is_shown_as_a_property_and_survives_an_update(world):
    def template(**more):
        given = {"subnet": ref("subnet"), "protocol": "HTTP", "vip": {"protocol_port": 80}}
        pool = resource("OS::Neutron::Pool", **given, **{"lb_method": "ROUND_ROBIN", **more})
        return hot(NETWORK | {"pool": pool})

    world.up(template())
    body = {"pool": {"lb_algorithm": "SOURCE_IP", "session_persistence": {"type": "SOURCE_IP"}}}
    world.sandbox.call(OCTAVIA, "PUT", f"/v2/lbaas/pools/{world.ids()['pool']}", body)
    world.sleep(1)
    world.up(template(description="new"))
    [drift] = world.drift()
    assert [each.name for each in drift.properties] == ["lb_method", "vip"]
    assert (drift.properties[0].before, drift.properties[0].after) == ("ROUND_ROBIN", "SOURCE_IP")
    world.up(template(description="new"), repair=True)
    assert world.drift() == []


def test_policies_end_up_in_the_order_of_their_positions(world):
    policies = {
        f"policy{position}": resource(
            "OS::Octavia::L7Policy", listener=ref("listener"), action="REJECT", position=position
        )
        for position in (30, 20, 10)
    }
    world.up(hot(NETWORK | balancer() | policies))
    found = sorted(world.sandbox.inventory()["l7policy"], key=lambda each: each["position"])
    assert [each["id"] for each in found] == [world.ids()[name] for name in sorted(policies)]
    assert world.drift() == []


def test_a_floating_ip_on_the_vip_waits_for_its_route_in_both_directions(slow_world):
    gateway = {"network": "public"}
    port = attr("lb", "vip_port_id")
    routed = {
        "fip": resource("OS::Neutron::FloatingIP", floating_network="public", port_id=port),
        "router": resource("OS::Neutron::Router", external_gateway_info=gateway),
        "link": resource(
            "OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")
        ),
    }
    slow_world.up(hot(NETWORK | balancer(members=1) | routed))
    slow_world.down()
    assert slow_world.sandbox.requests.refused_writes == []


def test_a_plan_counts_the_quota_that_a_v1_pool_takes(world):
    project = world.sandbox.call("network", "GET", "/v2.0/routers")["routers"][0]["project_id"]
    limit = {"quota": {"healthmonitor": 0}}
    world.sandbox.call(OCTAVIA, "PUT", f"/v2/lbaas/quotas/{project}", limit, cloud="lab-admin")
    with pytest.raises(TemplateError, match="healthmonitor"):
        world.plan(SCENARIO_V1)


def test_an_address_outside_the_subnet_fails_at_once(world):
    lb = resource("OS::Octavia::LoadBalancer", vip_subnet=ref("subnet"), vip_address="10.99.0.1")
    (failure,) = world.try_up(hot(NETWORK | {"lb": lb})).failures
    assert failure.error == "Invalid"
    assert len(world.sandbox.requests.refused_writes) == 1


def test_an_elastic_load_balancer_checks_and_serves_its_instances(world):
    check = {"HealthyThreshold": 3, "UnhealthyThreshold": 99, "Interval": 9, "Timeout": 5}
    resources = {
        "server": resource("OS::Nova::Server", image="cirros", flavor="m1.micro"),
        "lb": resource(
            "AWS::ElasticLoadBalancing::LoadBalancer",
            AvailabilityZones=["nova"],
            Listeners=[{"LoadBalancerPort": 80, "InstancePort": 8080, "Protocol": "HTTP"}],
            HealthCheck=check | {"Target": "HTTP:81/up"},
            Instances=[ref("server")],
        ),
    }
    outputs = world.up(
        hot(resources, {"name": ref("lb"), "address": attr("server", "first_address")})
    )
    (found,), (monitor,) = (world.sandbox.inventory()[k] for k in ("member", "healthmonitor"))
    assert outputs["name"] == "lb"
    assert [found[key] for key in ("address", "protocol_port", "monitor_port")] == [
        outputs["address"],
        8080,
        81,
    ]
    assert [monitor[key] for key in ("type", "url_path", "max_retries_down")] == ["HTTP", "/up", 10]
