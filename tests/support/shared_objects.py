"""Pairs of stacks: the first has a resource `shared`, and the second uses it."""

from tests.support.teardown_stacks import NETWORK, server
from tests.support.world import attr, hot, ref, resource

ROUTED = NETWORK | {
    "router": resource("OS::Neutron::Router", external_gateway_info={"network": "public"}),
    "link": resource("OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")),
}
ZONE = resource("OS::Designate::Zone", name="shared.example.", email="a@example.org")
_PRIVATE = [{"network": "private"}]
_BALANCER = resource("OS::Octavia::LoadBalancer", name="shared", vip_subnet="private-subnet")


def _record(zone):
    return resource(
        "OS::Designate::RecordSet", zone=zone, name="www", type="A", records=["192.0.2.7"]
    )


def _floating_ip(port):
    return resource("OS::Neutron::FloatingIP", floating_network="public", port_id=port)


# Each has the first stack's resources, its output, and the user of that output.
_PAIRS = {
    "network by name": (
        {"shared": resource("OS::Neutron::Net", name="shared")},
        "shared",
        lambda name: resource("OS::Neutron::Subnet", network=name, cidr="10.9.0.0/24"),
    ),
    "zone by name": ({"shared": ZONE}, "shared.example.", _record),
    "zone by ID": ({"shared": ZONE}, ref("shared"), _record),
    "parent zone": (
        {"shared": ZONE},
        "sub.shared.example.",
        lambda name: resource("OS::Designate::Zone", name=name, email="a@example.org"),
    ),
    "security group": (
        {"shared": resource("OS::Neutron::SecurityGroup", name="shared")},
        "shared",
        lambda name: resource("OS::Neutron::SecurityGroupRule", security_group=name),
    ),
    "remote group": (
        {"shared": resource("OS::Neutron::SecurityGroup")},
        ref("shared"),
        lambda id: resource(
            "OS::Neutron::SecurityGroup",
            rules=[{"remote_mode": "remote_group_id", "remote_group_id": id}],
        ),
    ),
    "key pair": (
        {"shared": resource("OS::Nova::KeyPair", name="deploy")},
        "deploy",
        lambda name: server(_PRIVATE, key_name=name),
    ),
    "server group": (
        {"shared": resource("OS::Nova::ServerGroup")},
        ref("shared"),
        lambda id: server(_PRIVATE, scheduler_hints={"group": id}),
    ),
    "volume": (
        {"shared": resource("OS::Cinder::Volume", size=1)},
        ref("shared"),
        lambda id: server(_PRIVATE, block_device_mapping_v2=[{"volume_id": id, "boot_index": -1}]),
    ),
    "load balancer": (
        {"shared": _BALANCER},
        "shared",
        lambda name: resource(
            "OS::Octavia::Listener", loadbalancer=name, protocol="TCP", protocol_port=22
        ),
    ),
    "VIP port": ({"shared": _BALANCER}, attr("shared", "vip_port_id"), _floating_ip),
    "port that Nova made": (
        {"shared": server(_PRIVATE)},
        attr("shared", "addresses", "private", 0, "port"),
        _floating_ip,
    ),
    "queue": (
        {"shared": resource("OS::Zaqar::Queue", name="jobs")},
        "jobs",
        lambda name: resource(
            "OS::Zaqar::Subscription", queue_name=name, subscriber="mailto:a@example.org"
        ),
    ),
    "software config": (
        {"shared": resource("OS::Heat::SoftwareConfig", config="#!/bin/sh\n")},
        ref("shared"),
        lambda id: server(_PRIVATE, user_data=id, user_data_format="RAW"),
    ),
    "external resource": (
        {"shared": resource("OS::Cinder::Volume", size=1)},
        ref("shared"),
        lambda id: {"type": "OS::Cinder::Volume", "external_id": id},
    ),
}
NAMES = list(_PAIRS)


def share(world, name):
    """Creates both stacks, the second as `app`. Returns the first stack's template."""
    resources, output, user = _PAIRS[name]
    template = hot(resources, {"shared": output})
    world.up(template)
    world.up(hot({"user": user(world.stacks.outputs(world.name)["shared"])}), name="app")
    return template
