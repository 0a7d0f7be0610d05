"""Networks, ports, routers, floating IPs and security groups."""

from tests.resources.lifecycle.case import Case, Change, OutsideChange

ADDRESS = "fip.floating_ip_address"


def outside_change(noticed, method, path, body=None):
    return OutsideChange(noticed, "network", method, f"/{path}", body)


ROUTED = Case(
    "routed",
    minimal="""
        association:
          type: OS::Neutron::FloatingIPAssociation
          properties: {floatingip_id: {get_resource: fip}, port_id: {get_resource: port}}
        fip: {type: OS::Neutron::FloatingIP, properties: {floating_network: public}}
        port: {type: OS::Neutron::Port, properties: {network: {get_resource: net}}}
        interface:
          type: OS::Neutron::RouterInterface
          properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}
        router: {type: OS::Neutron::Router, properties: {external_gateway_info: {network: public}}}
        subnet:
          type: OS::Neutron::Subnet
          properties: {network: {get_resource: net}, cidr: 10.1.0.0/24}
        net: {type: OS::Neutron::Net}
    """,
    full="""
        net: {name: UNIQUE, tags: [a, b], value_specs: {mtu: 1400, description: ours}}
        subnet:
          name: UNIQUE
          gateway_ip: 10.1.0.1
          allocation_pools: [{start: 10.1.0.100, end: 10.1.0.200}]
          dns_nameservers: [192.0.2.2, 192.0.2.1]
          host_routes: [{destination: 192.0.2.0/24, nexthop: 10.1.0.9}]
          tags: [a]
        port:
          name: UNIQUE
          fixed_ips: [{subnet: {get_resource: subnet}, ip_address: 10.1.0.5}]
          security_groups: [default]
          allowed_address_pairs: [{ip_address: 10.1.0.64/28}]
          tags: [a]
        router: {name: UNIQUE, tags: [a]}
    """,
    expect={
        "net.mtu": 1400,
        "net.show.description": "ours",
        "port.show.description": "",
        "port.fixed_ips.0.ip_address": "10.1.0.5",
        "port.subnets.0.gateway_ip": "10.1.0.1",
        "port.network.mtu": 1400,
        "fip.show.description": "",
        "fip.fixed_ip_address": "10.1.0.5",
    },
    changes=[
        Change(
            "in place",
            """
            net: {name: null, tags: null, value_specs: {mtu: 1300}}
            subnet: {dns_nameservers: null, host_routes: null, allocation_pools: null}
            port: {security_groups: null, allowed_address_pairs: null, port_security_enabled: false}
            router: {name: UNIQUE-2, tags: [c]}
            """,
            expect={
                "net.mtu": 1300,
                "net.show.description": "",
                "subnet.allocation_pools": [{"start": "10.1.0.2", "end": "10.1.0.254"}],
                "port.security_groups": [],
                "router.show.tags": ["c"],
            },
        ),
        Change(
            "a new address under a floating IP",
            "port: {fixed_ips: [{ip_address: 10.1.0.6}]}",
            expect={"fip.fixed_ip_address": "10.1.0.6"},
        ),
        Change(
            "any address keeps the present one",
            "port: {fixed_ips: [{subnet: {get_resource: subnet}}]}",
            expect={"fip.fixed_ip_address": "10.1.0.5"},
            on_lab=False,
        ),
        Change(
            "a port with a fixed address is replaced",
            "port: {mac_address: 02-00-00-00-BB-BB}",
            replaces="port",
            expect={"fip.fixed_ip_address": "10.1.0.5", "port.mac_address": "02:00:00:00:bb:bb"},
            keeps=[ADDRESS],
        ),
        Change(
            "a subnet grows under its port",
            "subnet: {cidr: 10.1.0.0/23}",
            replaces="subnet interface",
            expect={"fip.fixed_ip_address": "10.1.0.5", "port.subnets.0.cidr": "10.1.0.0/23"},
            keeps=[ADDRESS],
        ),
        Change(
            "a subnet moves with its port",
            """
            subnet: {cidr: 10.2.0.0/24, gateway_ip: null, allocation_pools: null}
            port: {fixed_ips: [{subnet: {get_resource: subnet}, ip_address: 10.2.0.5}]}
            """,
            replaces="subnet interface",
            expect={"fip.fixed_ip_address": "10.2.0.5"},
            keeps=[ADDRESS],
            on_lab=False,
        ),
        Change(
            "the network is replaced",
            "net: {availability_zone_hints: []}",
            replaces="net subnet interface port",
            expect={"fip.fixed_ip_address": "10.1.0.5"},
            keeps=[ADDRESS],
            on_lab=False,
        ),
        Change(
            "the router is replaced",
            "router: {availability_zone_hints: []}",
            replaces="router interface",
            expect={"fip.fixed_ip_address": "10.1.0.5"},
            keeps=[ADDRESS],
            on_lab=False,
        ),
        Change(
            "the gateway moves out of the router",
            """
            router: {external_gateway_info: null}
            gateway:
              type: OS::Neutron::RouterGateway
              properties: {router_id: {get_resource: router}, network: public}
            """,
            expect={"fip.fixed_ip_address": "10.1.0.5"},
            on_lab=False,
        ),
        Change(
            "links are renamed",
            """
            interface: null
            association: null
            uplink:
              type: OS::Neutron::RouterInterface
              properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}
            binding:
              type: OS::Neutron::FloatingIPAssociation
              properties: {floatingip_id: {get_resource: fip}, port_id: {get_resource: port}}
            """,
            expect={"fip.fixed_ip_address": "10.1.0.5"},
            on_lab=False,
        ),
        Change(
            "the floating IP takes over its binding",
            "{association: null, fip: {port_id: {get_resource: port}}}",
            expect={"fip.fixed_ip_address": "10.1.0.5"},
            on_lab=False,
        ),
    ],
    outside_changes=[
        outside_change("net", "PUT", "networks/<net>", {"network": {"name": "other", "mtu": 1350}}),
        outside_change("router", "PUT", "routers/<router>/tags/added"),
        outside_change("subnet", "PUT", "subnets/<subnet>", {"subnet": {"dns_nameservers": []}}),
        outside_change("port", "PUT", "ports/<port>", {"port": {"security_groups": []}}),
        outside_change(
            "association", "PUT", "floatingips/<fip>", {"floatingip": {"port_id": None}}
        ),
    ],
)

UNPLACED = Case(
    "a port that names only its network",
    minimal=ROUTED.minimal,
    changes=[
        Change(
            f"its subnet becomes {cidr}",
            f"subnet: {{cidr: {cidr}}}",
            replaces="subnet interface",
            expect={"port.subnets.0.cidr": cidr, "fip.fixed_ip_address": bool},
            keeps=[ADDRESS],
        )
        for cidr in ("10.1.0.0/23", "10.2.0.0/24")
    ],
    on_lab=False,
)

OLD_SPELLINGS = Case(
    "old spellings and routes",
    minimal="""
        fip:
          type: OS::Quantum::FloatingIP
          properties: {floating_network_id: public, port_id: {get_resource: port}}
        forward:
          type: OS::Neutron::FloatingIPPortForward
          properties:
            floating_ip: {get_resource: pooled}
            internal_port: {get_resource: inner}
            internal_ip_address: {get_attr: [inner, fixed_ips, 0, ip_address]}
            external_port: 80
            protocol: tcp
        pooled: {type: OS::Nova::FloatingIP, properties: {pool: public}}
        route:
          type: OS::Neutron::ExtraRoute
          properties:
            {router_id: {get_resource: router}, destination: 192.0.2.0/26, nexthop: 10.1.0.9}
        routes: {type: OS::Neutron::ExtraRouteSet, properties: {router: {get_resource: router}}}
        others: {type: OS::Neutron::ExtraRouteSet, properties: {router: {get_resource: router}}}
        gateway:
          type: OS::Quantum::RouterGateway
          properties: {router_id: {get_resource: router}, network_id: public}
        interface:
          type: OS::Quantum::RouterInterface
          properties: {router_id: {get_resource: router}, port_id: {get_resource: leg}}
        leg:
          type: OS::Quantum::Port
          properties: {network_id: {get_resource: net}, fixed_ips: [{ip_address: 10.1.0.1}]}
        port:
          type: OS::Quantum::Port
          properties:
            network_id: {get_resource: net}
            fixed_ips: [{subnet_id: {get_resource: subnet}}]
            qos_policy: ''
        inner: {type: OS::Quantum::Port, properties: {network_id: {get_resource: net}}}
        router: {type: OS::Quantum::Router}
        subnet:
          type: OS::Quantum::Subnet
          properties: {network_id: {get_resource: net}, cidr: 10.1.0.0/24}
        net: {type: OS::Quantum::Net}
    """,
    full="""
        forward: {internal_port_number: 8080}
        routes:
          routes:
          - {destination: 192.0.2.64/26, nexthop: 10.1.0.9}
          - {destination: 192.0.2.128/26, nexthop: 10.1.0.9}
    """,
    expect={
        "fip.router_id": bool,
        "pooled.ip": lambda address: address.startswith("198.18."),
        "forward.show.internal_port": 8080,
    },
    changes=[
        Change(
            "routes and bindings",
            """
            routes: {routes: [{destination: 192.0.2.128/26, nexthop: 10.1.0.10}]}
            route: {nexthop: 10.1.0.10}
            forward: {external_port: 81}
            fip: {port_id: null}
            """,
            replaces="route",
            expect={"fip.port_id": None, "forward.show.external_port": 81},
        ),
        Change(
            "one of two route sets goes",
            "routes: null",
            expect={"router.show.routes": lambda routes: len(routes) == 1},
            on_lab=False,
        ),
        Change(
            "the gateway moves into the router",
            "{gateway: null, router: {external_gateway_info: {network: public}}}",
            expect={"router.external_gateway_info": bool, "fip.router_id": bool},
            on_lab=False,
        ),
    ],
    outside_changes=[
        outside_change(noticed, "PUT", "routers/<router>", {"router": {"routes": []}})
        for noticed in ("route", "routes")
    ],
)


def count(number):
    return lambda items: len(items) == number


RULES = "group.show.security_group_rules"
SECURITY_GROUPS = Case(
    "security groups",
    minimal="""
        group: {type: OS::Neutron::SecurityGroup}
        rule:
          type: OS::Neutron::SecurityGroupRule
          properties: {security_group: {get_resource: group}}
        aws: {type: AWS::EC2::SecurityGroup, properties: {GroupDescription: web}}
    """,
    full="""
        group:
          name: UNIQUE
          description: for the web
          stateful: true
          rules:
          - {protocol: TCP, port_range_min: 80, port_range_max: 80, remote_ip_prefix: 0.0.0.0/0}
          - {protocol: 6, port_range_min: 80, port_range_max: 80}
          - {protocol: udp, port_range_min: 1, port_range_max: 65535, description: all}
          - {protocol: icmp, ethertype: IPv6, remote_ip_prefix: '2001:DB8:0::/48'}
          - {remote_mode: remote_group_id}
          - {remote_mode: remote_group_id, remote_group_id: {get_resource: aws}}
        rule:
          {protocol: UDP, port_range_min: 53, port_range_max: 53, remote_ip_prefix: 192.0.2.1/32,
           description: names}
        aws:
          SecurityGroupIngress:
          - {IpProtocol: icmp, FromPort: -1, ToPort: -1, CidrIp: 0.0.0.0/0}
          - {IpProtocol: tcp, FromPort: 0, ToPort: 65535, SourceSecurityGroupName: default}
          SecurityGroupEgress:
          - {IpProtocol: -1, CidrIp: 192.0.2.0/24}
    """,
    expect={
        "group.show.description": "for the web",
        "rule.show.description": "names",
        "aws.show.description": "web",
        "aws.show.security_group_rules": count(3),
    },
    changes=[
        Change(
            "rules come and go",
            """
            group:
              description: null
              rules:
              - {protocol: udp, description: reworded}
              - {direction: egress, protocol: tcp}
            rule: {protocol: udp}
            aws: {GroupDescription: other, SecurityGroupEgress: null}
            """,
            expect={RULES: count(3), "aws.show.security_group_rules": count(4)},
        ),
        Change("a rule is reworded", "rule: {description: other}", replaces="rule"),
        Change(
            "a rule moves into its group",
            """
            rule: null
            group:
              rules:
              - {protocol: udp, port_range_min: 53, port_range_max: 53, description: names,
                 remote_ip_prefix: 192.0.2.1/32}
            """,
            expect={RULES: count(3)},
            on_lab=False,
        ),
    ],
    outside_changes=[
        outside_change(
            group,
            "POST",
            "security-group-rules",
            {
                "security_group_rule": {
                    "security_group_id": f"<{group}>",
                    "direction": "ingress",
                    "protocol": "tcp",
                    "port_range_min": 22,
                    "port_range_max": 22,
                }
            },
        )
        for group in ("group", "aws")
    ],
)

TRUNK = Case(
    "trunks and dual stacks",
    minimal="""
        trunk: {type: OS::Neutron::Trunk, properties: {port: {get_resource: parent}}}
        parent: {type: OS::Neutron::Port, properties: {network: {get_resource: net}}}
        one: {type: OS::Neutron::Port, properties: {network: {get_resource: net}}}
        two: {type: OS::Neutron::Port, properties: {network: {get_resource: net}}}
        net: {type: OS::Neutron::Net}
        four:
          type: OS::Neutron::Subnet
          properties: {network: {get_resource: net}, cidr: 10.1.0.0/24}
        six:
          type: OS::Neutron::Subnet
          properties:
            {network: {get_resource: net}, cidr: '2001:db8::/64', ip_version: 6,
             ipv6_address_mode: slaac, ipv6_ra_mode: slaac}
    """,
    full="""
        trunk:
          name: UNIQUE
          description: carries
          admin_state_up: false
          sub_ports: [{port: {get_resource: one}, segmentation_type: vlan, segmentation_id: 1}]
        parent: {fixed_ips: [{subnet: {get_resource: four}}]}
        two: {no_fixed_ips: true}
        four: {gateway_ip: ''}
    """,
    expect={"one.fixed_ips": count(2), "two.fixed_ips": count(1), "four.gateway_ip": None},
    changes=[
        Change(
            "subports",
            """
            trunk:
              sub_ports:
              - {port: {get_resource: one}, segmentation_type: vlan, segmentation_id: 2}
              - {port: {get_resource: two}, segmentation_type: vlan, segmentation_id: 1}
            two: {no_fixed_ips: null}
            four: {gateway_ip: auto}
            """,
            expect={
                "trunk.show.sub_ports": count(2),
                "trunk.show.admin_state_up": False,
                "two.fixed_ips": count(2),
                "four.gateway_ip": "10.1.0.1",
            },
        ),
        Change(
            "the parent is replaced",
            "parent: {mac_address: '02:00:00:00:00:01'}",
            replaces="parent trunk",
            expect={"trunk.show.sub_ports": count(1)},
        ),
    ],
)

CASES = [ROUTED, UNPLACED, OLD_SPELLINGS, SECURITY_GROUPS, TRUNK]
