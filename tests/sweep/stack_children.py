"""Stacks whose only resource is a child of objects that belong to no stack."""

from tests.support.world import hot, resource, unique_name


def _listener(create):
    id = create.balancer(create.subnet())["id"]
    return resource("OS::Octavia::Listener", loadbalancer=id, protocol="TCP", protocol_port=22), id


def _member(create):
    balancer = create.balancer(create.subnet())
    where = {"pool": balancer["pools"][0]["id"], "address": "192.0.2.7", "protocol_port": 80}
    return resource("OS::Octavia::PoolMember", **where), balancer["id"]


def _monitor(create):
    balancer = create.balancer(create.subnet())
    settings = {"type": "TCP", "delay": 5, "timeout": 3, "max_retries": 2}
    pool = balancer["pools"][0]["id"]
    return resource("OS::Octavia::HealthMonitor", pool=pool, **settings), balancer["id"]


def _policy(create):
    balancer = create.balancer(create.subnet())
    listener = balancer["listeners"][0]["id"]
    return resource("OS::Octavia::L7Policy", listener=listener, action="REJECT"), balancer["id"]


def _record_set(create):
    zone = create.zone(f"{unique_name()}.example.")
    record = {"name": f"www.{zone['name']}", "type": "A", "records": ["192.0.2.7"]}
    return resource("OS::Designate::RecordSet", zone=zone["id"], **record), zone["id"]


def _record(create):
    id = create.zone("example.org.")["id"]
    record = {"name": "www.example.org.", "type": "A", "data": "192.0.2.7"}
    return resource("OS::Designate::Record", domain=id, **record), id


def _rule(create):
    own, remote = (create.neutron("security_group", name=name)["id"] for name in "ab")
    rule = resource("OS::Neutron::SecurityGroupRule", security_group=own, remote_group=remote)
    return rule, own, remote


def _sharing(create):
    id = create.neutron("network")["id"]
    policy = {"object_type": "network", "action": "access_as_shared", "target_tenant": "0" * 32}
    return resource("OS::Neutron::RBACPolicy", object_id=id, **policy), id


def _attachment(create):
    server, volume = create.server("a")["id"], create.volume()["id"]
    link = resource("OS::Cinder::VolumeAttachment", instance_uuid=server, volume_id=volume)
    return link, server, volume


def _routed_port(create):
    create.router(subnet := create.subnet())
    return create.port(subnet)


def _association(create):
    port, address = _routed_port(create)["id"], create.floating_ip()["id"]
    link = resource("OS::Neutron::FloatingIPAssociation", floatingip_id=address, port_id=port)
    return link, port, address


def _floating_ip(create):
    port = _routed_port(create)["id"]
    return resource("OS::Neutron::FloatingIP", floating_network="public", port_id=port), port


def _forwarding(create):
    port, address = _routed_port(create), create.floating_ip()["id"]
    inside = {
        "internal_port": port["id"],
        "internal_ip_address": port["fixed_ips"][0]["ip_address"],
    }
    outside = {"floating_ip": address, "external_port": 22, "protocol": "tcp"}
    return resource("OS::Neutron::FloatingIPPortForward", **inside, **outside), port["id"], address


def _routes(create):
    id = create.router(create.subnet())["id"]
    routes = [{"destination": "192.0.2.0/24", "nexthop": "10.1.0.9"}]
    return resource("OS::Neutron::ExtraRouteSet", router=id, routes=routes), id


_MAKERS = {
    case.__name__[1:].replace("_", " "): case
    for case in (
        *(_listener, _member, _monitor, _policy, _record_set, _record, _rule, _sharing),
        *(_attachment, _association, _floating_ip, _forwarding, _routes),
    )
}
NAMES = list(_MAKERS)


def inside_others(create, name):
    """The template, and the IDs of the objects that were created to host its resource."""
    lodger, *hosts = _MAKERS[name](create)
    return hot({"lodger": lodger}), set(hosts)
