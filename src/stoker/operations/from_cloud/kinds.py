"""The kinds of object that can be imported, and the resource type of each."""

from stoker.resources.designate.zone import RECORD_SET
from stoker.sweep.kinds import FORWARDING, INTERFACE, ROUTE, VOLUME_ATTACHMENT

RULE = "security group rule"

TYPES = {
    "network": "OS::Neutron::Net",
    "subnet": "OS::Neutron::Subnet",
    "router": "OS::Neutron::Router",
    INTERFACE: "OS::Neutron::RouterInterface",
    ROUTE: "OS::Neutron::ExtraRoute",
    "security group": "OS::Neutron::SecurityGroup",
    RULE: "OS::Neutron::SecurityGroupRule",
    "port": "OS::Neutron::Port",
    "trunk": "OS::Neutron::Trunk",
    "server group": "OS::Nova::ServerGroup",
    "volume": "OS::Cinder::Volume",
    "server": "OS::Nova::Server",
    VOLUME_ATTACHMENT: "OS::Cinder::VolumeAttachment",
    "load balancer": "OS::Octavia::LoadBalancer",
    "listener": "OS::Octavia::Listener",
    "pool": "OS::Octavia::Pool",
    "member": "OS::Octavia::PoolMember",
    "health monitor": "OS::Octavia::HealthMonitor",
    "L7 policy": "OS::Octavia::L7Policy",
    "L7 rule": "OS::Octavia::L7Rule",
    "floating IP": "OS::Neutron::FloatingIP",
    FORWARDING: "OS::Neutron::FloatingIPPortForward",
    "zone": "OS::Designate::Zone",
    RECORD_SET: "OS::Designate::RecordSet",
    "container": "OS::Swift::Container",
}
"""In the order in which a template lists them."""

POSITIONS = {kind: position for position, kind in enumerate(TYPES)}

PROVIDER_NETWORK = "OS::Neutron::ProviderNet"
"""For a network on a physical network, which only admins see."""

LINKS = frozenset({INTERFACE, ROUTE, VOLUME_ATTACHMENT})
"""These have no properties besides the objects that they join."""
