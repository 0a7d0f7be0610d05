"""A small routed stack that the reachability tests vary: web has a floating IP, app and db none."""

from tests.support.world import ref, resource

PRIVATE = "10.1.0.0/24"


def tcp(first, last=None, **more):
    return {"protocol": "tcp", "port_range_min": first, "port_range_max": last or first, **more}


def from_group(name, rule):
    return rule | {"remote_mode": "remote_group_id", "remote_group_id": ref(name)}


def group(*rules, **more):
    return resource("OS::Neutron::SecurityGroup", rules=list(rules), **more)


def server(*nics, **more):
    return resource("OS::Nova::Server", image="cirros", flavor="m1.tiny", networks=nics, **more)


def port(network, groups, **more):
    groups = [ref(name) for name in groups]
    return resource("OS::Neutron::Port", network=ref(network), security_groups=groups, **more)


def network(name, cidr, router="router", **more):
    """A network, its subnet, and the subnet's interface on a router."""
    subnet = f"{name}_subnet"
    link = resource("OS::Neutron::RouterInterface", router=ref(router), subnet=ref(subnet))
    return {
        name: resource("OS::Neutron::Net"),
        subnet: resource("OS::Neutron::Subnet", network=ref(name), cidr=cidr, **more),
    } | ({f"{name}_link": link} if router else {})


def router(**gateway):
    return resource("OS::Neutron::Router", external_gateway_info={"network": "public", **gateway})


def floating(port_id=None):
    return resource("OS::Neutron::FloatingIP", floating_network="public", port_id=port_id)


def shop(*without, **changed):
    resources = {
        "router": router(),
        **network("front", PRIVATE),
        **network("back", "10.2.0.0/24"),
        "web_group": group(tcp(443)),
        "app_group": group(from_group("web_group", tcp(8080))),
        "db_group": group(from_group("app_group", tcp(5432))),
        "web_port": port("front", ["web_group"]),
        "web": server({"port": ref("web_port")}),
        "address": floating(ref("web_port")),
        "app": server({"network": ref("front")}, security_groups=[ref("app_group")]),
        "db": server({"subnet": ref("back_subnet")}, security_groups=[ref("db_group")]),
    }
    return {name: body for name, body in (resources | changed).items() if name not in without}


def balanced(allowed=(), member_port=8080, family="OS::Octavia", **listener):
    """A load balancer with a floating IP, in front of app."""
    return {
        "app_group": group(tcp(8080, remote_ip_prefix=PRIVATE)),
        "lb": resource(f"{family}::LoadBalancer", vip_subnet=ref("front_subnet")),
        "listener": resource(
            f"{family}::Listener",
            loadbalancer=ref("lb"),
            protocol="HTTP",
            protocol_port=80,
            allowed_cidrs=list(allowed),
            **listener,
        ),
        "pool": resource(
            f"{family}::Pool", listener=ref("listener"), protocol="HTTP", lb_algorithm="ROUND_ROBIN"
        ),
        "member": resource(
            f"{family}::PoolMember",
            pool=ref("pool"),
            address={"get_attr": ["app", "first_address"]},
            protocol_port=member_port,
            subnet=ref("front_subnet"),
        ),
        "lb_address": floating({"get_attr": ["lb", "vip_port_id"]}),
    }


def forwarded(external=2222, internal=22):
    """A port forwarding to a port of its own."""
    return {
        "bastion_group": group(tcp(22)),
        "bastion": port("front", ["bastion_group"], fixed_ips=[{"ip_address": "10.1.0.9"}]),
        "shared": floating(),
        "forward": resource(
            "OS::Neutron::FloatingIPPortForward",
            depends_on="front_link",
            floating_ip=ref("shared"),
            protocol="tcp",
            external_port=external,
            internal_port=ref("bastion"),
            internal_port_number=internal,
            internal_ip_address="10.1.0.9",
        ),
    }
