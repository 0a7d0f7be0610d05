"""Resources that the stories share."""

from tests.support.world import ref, resource

NET = {"net": resource("OS::Neutron::Net")}
DISK = {"disk": resource("OS::Cinder::Volume", size=1)}


def network(cidr="10.9.0.0/24", **properties):
    subnet = resource("OS::Neutron::Subnet", network=ref("net"), cidr=cidr, **properties)
    return NET | {"subnet": subnet}


def port(address="10.9.0.5"):
    fixed_ips = [{"subnet": ref("subnet"), "ip_address": address}]
    return {"port": resource("OS::Neutron::Port", network=ref("net"), fixed_ips=fixed_ips)}


def subnet_on(network_id):
    return {"user": resource("OS::Neutron::Subnet", network=network_id, cidr="10.8.0.0/24")}


def failure_after(*names):
    return {"broken": resource("OS::Heat::TestResource", list(names), fail=True)}


def with_policy(policy, resources):
    return {name: {**body, "deletion_policy": policy} for name, body in resources.items()}
