"""Scaling groups that keep their instances in load balancers, or copy a server."""

import pytest

from stoker.sandbox import Fault
from tests.support.world import hot, ref, resource

LAUNCH = resource("AWS::AutoScaling::LaunchConfiguration", ImageId="cirros", InstanceType="m1.tiny")


def elastic(port=8080):
    listener = {"LoadBalancerPort": 80, "InstancePort": port, "Protocol": "HTTP"}
    kind = "AWS::ElasticLoadBalancing::LoadBalancer"
    return {"front": resource(kind, AvailabilityZones=[], Listeners=[listener])}


def retired(port=8080):
    pool = {"protocol": "HTTP", "lb_method": "ROUND_ROBIN", "vip": {"protocol_port": 80}}
    return {
        "pool": resource("OS::Neutron::Pool", subnet="private-subnet", **pool),
        "front": resource("OS::Neutron::LoadBalancer", pool_id=ref("pool"), protocol_port=port),
    }


def group(size, **properties):
    sizes = {"MinSize": size, "MaxSize": size, "AvailabilityZones": ["nova"]}
    return resource("AWS::AutoScaling::AutoScalingGroup", **sizes, **properties)


def balanced(front, size, names=None):
    names = [ref("front")] if names is None else names
    scaled = group(size, LaunchConfigurationName=ref("launch"), LoadBalancerNames=names)
    return hot(front | {"launch": LAUNCH, "group": scaled})


def members(world):
    found = world.sandbox.inventory().get("member", ())
    return sorted((each["name"], each["protocol_port"]) for each in found)


def servers(world, port):
    return sorted((each["id"], port) for each in world.sandbox.inventory()["server"])


@pytest.mark.parametrize("front", [elastic, retired])
def test_members_follow_the_group_and_the_load_balancer(world, front):
    for size, port in [(2, 8080), (3, 8080), (1, 8080), (1, 9090)]:
        world.up(balanced(front(port), size))
        assert members(world) == servers(world, port)
        assert len(members(world)) == size
        assert world.changes(balanced(front(port), size)) == {}
    kept = servers(world, 0)
    world.up(balanced(front(9090), 1, names=[]))
    assert (members(world), servers(world, 0)) == ([], kept)
    world.up(balanced(front(9090), 1))
    assert members(world) == servers(world, 9090)
    world.down()
    assert world.sandbox.inventory() == {}


@pytest.mark.parametrize("fault", [Fault.LOST_REPLY, Fault.LATE])
def test_an_unanswered_request_makes_one_member(world, fault):
    world.sandbox.faults.inject(
        fault, when=lambda sent: sent.is_write and sent.path.endswith("/members"), times=2
    )
    world.up(balanced(elastic(), 2))
    world.sandbox.land_late_requests()
    assert members(world) == servers(world, 8080)


@pytest.mark.parametrize("through_launch", [False, True])
def test_a_server_of_the_stack_is_copied(world, through_launch):
    model = resource(
        "OS::Nova::Server", image="cirros", flavor="m1.small", networks=[{"network": "private"}]
    )
    resources = {"model": model, "group": group(2, InstanceId=ref("model"))}
    if through_launch:
        resources["launch"] = resource(LAUNCH["type"], InstanceId=ref("model"))
        resources["group"] = group(2, LaunchConfigurationName=ref("launch"))
    world.up(hot(resources))
    cloud = world.sandbox.call("compute", "GET", "/v2.1/servers/detail")["servers"]
    assert len(cloud) == 3
    assert len({(each["image"]["id"], each["flavor"]["id"]) for each in cloud}) == 1
    assert world.changes(hot(resources)) == {}
