"""Neutron's types for administrators, and those of its plug-ins."""

from tests.resources.lifecycle.case import Case, Change

QOS = Case(
    "quality of service",
    user="lab-admin",
    minimal="""
        policy: {type: OS::Neutron::QoSPolicy}
        limit:
          type: OS::Neutron::QoSBandwidthLimitRule
          properties: {policy: {get_resource: policy}, max_kbps: 1000}
        mark:
          type: OS::Neutron::QoSDscpMarkingRule
          properties: {policy: {get_resource: policy}, dscp_mark: 8}
        guarantees: {type: OS::Neutron::QoSPolicy}
        bandwidth:
          type: OS::Neutron::QoSMinimumBandwidthRule
          properties: {policy: {get_resource: guarantees}, min_kbps: 10}
        packets:
          type: OS::Neutron::QoSMinimumPacketRateRule
          properties: {policy: {get_resource: guarantees}, min_kpps: 10}
        net: {type: OS::Neutron::Net}
        label: {type: OS::Neutron::MeteringLabel}
        metered:
          type: OS::Neutron::MeteringRule
          properties: {metering_label_id: {get_resource: label}, remote_ip_prefix: 192.0.2.0/24}
    """,
    full="""
        policy: {name: UNIQUE, description: slow}
        limit: {max_burst_kbps: 100, direction: ingress}
        net: {qos_policy: UNIQUE}
        label: {name: UNIQUE, description: counts}
        metered: {direction: egress, excluded: true}
    """,
    expect={"net.qos_policy_id": bool, "limit.show.max_kbps": 1000, "metered.excluded": True},
    changes=[
        Change(
            "every rule",
            """
            limit: {max_kbps: 2000}
            mark: {dscp_mark: 10}
            bandwidth: {min_kbps: 20}
            packets: {min_kpps: 20}
            net: {qos_policy: null}
            metered: {remote_ip_prefix: 192.0.2.0/25}
            """,
            replaces="metered",
            expect={"limit.show.max_kbps": 2000, "net.qos_policy_id": None},
        )
    ],
)

PROVIDER = Case(
    "provider networks and pools",
    user="lab-admin",
    minimal="""
        provider: {type: OS::Neutron::ProviderNet, properties: {network_type: vxlan, shared: false}}
        segment:
          type: OS::Neutron::Segment
          properties:
            {network: {get_resource: provider}, network_type: flat, physical_network: UNIQUE}
        scope: {type: OS::Neutron::AddressScope}
        pool: {type: OS::Neutron::SubnetPool, properties: {prefixes: [10.8.0.0/16]}}
        subnet:
          type: OS::Neutron::Subnet
          properties:
            {network: {get_resource: provider}, subnetpool: {get_resource: pool}, prefixlen: 24,
             segment: {get_resource: segment}}
        access:
          type: OS::Neutron::RBACPolicy
          properties:
            object_type: network
            object_id: {get_resource: provider}
            action: access_as_shared
            target_tenant: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
    """,
    full="""
        provider: {name: UNIQUE, tags: [a], port_security_enabled: false}
        segment: {name: UNIQUE, description: a rack}
        scope: {name: UNIQUE}
        pool:
          {name: UNIQUE, address_scope: {get_resource: scope}, min_prefixlen: 20,
           default_prefixlen: 24, max_prefixlen: 28, default_quota: 4096, tags: [a]}
    """,
    expect={"subnet.cidr": "10.8.0.0/24", "provider.segments.1.description": "a rack"},
    changes=[
        Change(
            "in place",
            """
            pool: {prefixes: [10.8.0.0/16, 10.9.0.0/16]}
            access: {target_tenant: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb}
            segment: {description: null}
            scope: {name: UNIQUE-2}
            """,
            expect={"pool.show.prefixes": ["10.8.0.0/15"], "segment.show.description": ""},
        ),
        Change("shared with all", "access: {target_tenant: '*'}", on_lab=False),
        Change(
            "a pool shrinks",
            "pool: {prefixes: [10.8.0.0/17]}",
            replaces="pool subnet",
            on_lab=False,
        ),
    ],
)

QUOTA = Case(
    "network quotas",
    user="lab-admin",
    minimal="""
        project: {type: OS::Keystone::Project, properties: {name: UNIQUE}}
        quota: {type: OS::Neutron::Quota, properties: {project: {get_resource: project}, port: 5}}
    """,
    full="quota: {network: 2, router: -1}",
    expect={"quota.show.network": 2},
    changes=[
        Change(
            "one limit goes",
            "quota: {network: null, port: 6}",
            expect={"quota.show.network": 100, "quota.show.port": 6},
        )
    ],
)

_ROUTED = """
        net: {type: OS::Neutron::Net}
        subnet:
          type: OS::Neutron::Subnet
          properties: {network: {get_resource: net}, cidr: 10.1.0.0/24}
        router: {type: OS::Neutron::Router, properties: {external_gateway_info: {network: public}}}
        interface:
          type: OS::Neutron::RouterInterface
          properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}
"""

VPN_AND_FIREWALL = Case(
    "VPN and firewall",
    pending_reply=b"is in PENDING_UPDATE",
    optional=True,
    minimal=_ROUTED
    + """
        vpn:
          type: OS::Neutron::VPNService
          properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}
        ike: {type: OS::Neutron::IKEPolicy}
        ipsec: {type: OS::Neutron::IPsecPolicy}
        tunnel:
          type: OS::Neutron::IPsecSiteConnection
          properties:
            {vpnservice_id: {get_resource: vpn}, ikepolicy_id: {get_resource: ike},
             ipsecpolicy_id: {get_resource: ipsec}, peer_address: 192.0.2.1, peer_id: far,
             peer_cidrs: [10.2.0.0/24], psk: open-sesame}
        rule: {type: OS::Neutron::FirewallRule}
        policy: {type: OS::Neutron::FirewallPolicy}
        firewall:
          type: OS::Neutron::Firewall
          properties: {firewall_policy_id: {get_resource: policy}}
    """,
    full="""
        vpn: {name: UNIQUE, description: ours}
        ike: {name: UNIQUE, auth_algorithm: sha256, lifetime: {value: 600}, ike_version: v2}
        ipsec: {name: UNIQUE, encapsulation_mode: transport}
        tunnel: {name: UNIQUE, dpd: {actions: clear}, mtu: 1400}
        rule: {name: UNIQUE, protocol: tcp, destination_port: 22, action: allow}
        policy: {name: UNIQUE, firewall_rules: [{get_resource: rule}]}
        firewall: {name: UNIQUE, value_specs: {router_ids: [{get_resource: router}]}}
    """,
    expect={"tunnel.dpd.action": "clear", "firewall.status": "ACTIVE", "rule.position": 1},
    changes=[
        Change(
            "in place and replaced",
            """
            vpn: {description: null}
            ipsec: {pfs: group14}
            rule: {protocol: any, destination_port: null}
            firewall: {description: guards}
            """,
            replaces="ipsec tunnel",
            expect={"rule.protocol": None, "ipsec.pfs": "group14"},
        )
    ],
)

STEERING = Case(
    "chains, taps and bridges",
    optional=True,
    user="lab-admin",
    minimal="""
        net: {type: OS::Neutron::Net}
        subnet:
          type: OS::Neutron::Subnet
          properties: {network: {get_resource: net}, cidr: 10.1.0.0/24}
        a: {type: OS::Neutron::Port, properties: {network: {get_resource: net}, device_id: box}}
        b: {type: OS::Neutron::Port, properties: {network: {get_resource: net}, device_id: box}}
        classifier: {type: OS::Neutron::FlowClassifier}
        pair:
          type: OS::Neutron::PortPair
          properties: {ingress: {get_resource: a}, egress: {get_resource: b}}
        group: {type: OS::Neutron::PortPairGroup, properties: {port_pairs: [{get_resource: pair}]}}
        chain:
          type: OS::Neutron::PortChain
          properties: {port_pair_groups: [{get_resource: group}]}
        tap: {type: OS::Neutron::TaaS::TapService, properties: {port: {get_resource: a}}}
        flow:
          type: OS::Neutron::TaaS::TapFlow
          properties: {port: {get_resource: b}, tap_service: {get_resource: tap}}
        bridge:
          type: OS::Neutron::L2Gateway
          properties: {name: UNIQUE, devices: [{device_name: tor, interfaces: [{name: eth0}]}]}
        connection:
          type: OS::Neutron::L2GatewayConnection
          properties: {l2_gateway_id: {get_resource: bridge}, network_id: {get_resource: net}}
    """,
    full="""
        classifier: {name: UNIQUE, protocol: tcp, logical_source_port: {get_resource: a}}
        chain: {name: UNIQUE, flow_classifiers: [UNIQUE]}
        tap: {name: UNIQUE, description: listens}
        flow: {direction: IN, vlan_filter: '10,20-29'}
        connection: {segmentation_id: 7}
    """,
    expect={"flow.show.status": "ACTIVE", "tap.show.description": "listens"},
    changes=[
        Change(
            "in place and replaced",
            """
            chain: {flow_classifiers: null}
            flow: {direction: OUT}
            connection: {segmentation_id: 8}
            """,
            replaces="flow connection",
            expect={"chain.show.flow_classifiers": []},
        ),
        Change(
            "a pair waits for its server",
            """
            second:
              type: OS::Neutron::PortPair
              properties: {ingress: {get_resource: c}, egress: {get_resource: c}}
            c: {type: OS::Neutron::Port, properties: {network: {get_resource: net}}}
            appliance:
              type: OS::Nova::Server
              properties: {image: cirros, flavor: m1.tiny, networks: [{port: {get_resource: c}}]}
            """,
        ),
    ],
)

CASES = [QOS, PROVIDER, QUOTA, VPN_AND_FIREWALL, STEERING]
