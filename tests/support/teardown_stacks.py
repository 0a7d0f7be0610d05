"""The stacks that are torn down, on the sandbox and on the lab."""

from tests.support.world import hot, ref, resource


def server(networks, **properties):
    return resource(
        "OS::Nova::Server", image="cirros", flavor="m1.tiny", networks=networks, **properties
    )


def _port(**properties):
    return resource("OS::Neutron::Port", network=ref("net"), **properties)


NETWORK = {
    "net": resource("OS::Neutron::Net"),
    "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.5.0.0/24"),
}
_SUBPORT = {"port": ref("subport"), "segmentation_type": "vlan", "segmentation_id": 7}
WHOLE = hot(
    {
        **NETWORK,
        "router": resource("OS::Neutron::Router", external_gateway_info={"network": "public"}),
        "link": resource(
            "OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")
        ),
        "group": resource("OS::Neutron::SecurityGroup"),
        "port": _port(security_groups=[ref("group")]),
        "subport": _port(),
        "spare": _port(),
        "trunk": resource("OS::Neutron::Trunk", port=ref("port"), sub_ports=[_SUBPORT]),
        "address": resource(
            "OS::Neutron::FloatingIP", floating_network="public", port_id=ref("port")
        ),
        "web": server([{"port": ref("port")}]),
        "plain": server([{"network": ref("net")}]),
        "disk": resource("OS::Cinder::Volume", size=1),
        "mount": resource(
            "OS::Cinder::VolumeAttachment", instance_uuid=ref("web"), volume_id=ref("disk")
        ),
        "balancer": resource("OS::Octavia::LoadBalancer", vip_subnet=ref("subnet")),
        "listener": resource(
            "OS::Octavia::Listener", loadbalancer=ref("balancer"), protocol="HTTP", protocol_port=80
        ),
    }
)


def named(outcome):
    """The IDs of the blockers. Any other kind of failure fails the test."""
    assert all(failure.blockers for failure in outcome.failures), outcome.failures
    return {blocker.id for failure in outcome.failures for blocker in failure.blockers}
