"""Load balancers: Octavia's types, the retired ones, and the one from AWS."""

from tests.resources.lifecycle.case import Case, Change, OutsideChange


def outside_change(noticed, method, path, body=None):
    return OutsideChange(noticed, "load-balancer", method, f"/lbaas/{path}", body)


def count(number):
    return lambda items: len(items) == number


NETWORK = """
        net: {type: OS::Neutron::Net}
        subnet:
          type: OS::Neutron::Subnet
          properties: {network: {get_resource: net}, cidr: 10.30.0.0/24}
"""
SERVERS = """
        one: &server
          type: OS::Nova::Server
          properties:
            {image: cirros, flavor: m1.micro, networks: [{subnet: {get_resource: subnet}}]}
        two: *server
"""
TREE = """
        lb: {type: FAMILY::LoadBalancer, properties: {vip_subnet: {get_resource: subnet}}}
        listener:
          type: FAMILY::Listener
          properties: {loadbalancer: {get_resource: lb}, protocol: HTTP, protocol_port: 80}
        pool:
          type: FAMILY::Pool
          properties:
            {listener: {get_resource: listener}, protocol: HTTP, lb_algorithm: ROUND_ROBIN}
        member:
          type: FAMILY::PoolMember
          properties: {pool: {get_resource: pool}, address: 10.30.0.11, protocol_port: 8080}
        monitor:
          type: FAMILY::HealthMonitor
          properties: {pool: {get_resource: pool}, type: HTTP, delay: 5, max_retries: 3, timeout: 3}
        policy:
          type: FAMILY::L7Policy
          properties: {listener: {get_resource: listener}, action: REJECT}
        rule:
          type: FAMILY::L7Rule
          properties:
            {l7policy: {get_resource: policy}, type: PATH, compare_type: STARTS_WITH, value: /a}
"""

OCTAVIA = Case(
    "octavia",
    minimal=NETWORK + TREE.replace("FAMILY", "OS::Octavia"),
    full="""
        lb: {name: UNIQUE, description: ours, vip_address: 10.30.0.5, provider: amphora}
        listener: {name: UNIQUE, connection_limit: 100, allowed_cidrs: [192.0.2.0/24]}
        pool: {name: UNIQUE, session_persistence: {type: APP_COOKIE, cookie_name: visit}}
        member:
          subnet: {get_resource: subnet}
          weight: 5
          monitor_address: 10.30.0.12
          monitor_port: 81
          tags: [a]
        monitor: {http_method: HEAD, url_path: /health, expected_codes: 200-204}
        policy:
          {name: UNIQUE, action: REDIRECT_TO_URL, redirect_url: "http://a.example", position: 4}
        rule: {type: HEADER, key: X-Colour, value: red, invert: true}
    """,
    expect={
        "lb.vip_address": "10.30.0.5",
        "lb.show.description": "ours",
        "lb.pools": count(1),
        "listener.show.allowed_cidrs": ["192.0.2.0/24"],
        "pool.members": count(1),
        "pool.show.session_persistence.cookie_name": "visit",
        "member.show.tags": ["a"],
        "monitor.show.url_path": "/health",
        "policy.rules": count(1),
        "rule.show.key": "X-Colour",
    },
    changes=[
        Change(
            "in place",
            """
            lb: {name: null, description: null}
            listener: {connection_limit: null, allowed_cidrs: null}
            pool: {lb_algorithm: SOURCE_IP, session_persistence: {type: SOURCE_IP}}
            member: {weight: 0, tags: null, admin_state_up: false}
            monitor: {delay: 9, url_path: null, http_method: null}
            policy:
              {action: REDIRECT_TO_POOL, redirect_url: null, redirect_pool: {get_resource: pool}}
            rule: {type: PATH, key: null, value: /b}
            """,
            expect={
                "listener.show.connection_limit": -1,
                "listener.show.allowed_cidrs": lambda cidrs: not cidrs,
                "pool.show.session_persistence.cookie_name": None,
                "member.show.weight": 0,
                "monitor.show.url_path": "/",
                "policy.show.redirect_url": None,
                "rule.show.key": None,
            },
        ),
        Change(
            "the member and the monitor keep their natural keys",
            "{member: {monitor_port: 82}, monitor: {type: TCP}}",
            replaces="member monitor",
            expect={"pool.members": count(1), "monitor.show.url_path": None},
            on_lab=False,
        ),
        Change(
            "the listener keeps its port",
            "{listener: {protocol: TCP}, policy: null, rule: null}",
            replaces="listener pool member monitor",
            on_lab=False,
        ),
        Change(
            "the pool keeps its listener",
            "pool: {protocol: PROXY}",
            replaces="pool member monitor",
            on_lab=False,
        ),
        Change(
            "the load balancer keeps its address",
            "lb: {provider: octavia}",
            replaces="lb listener pool member monitor policy rule",
            keeps=["lb.vip_address"],
            on_lab=False,
        ),
    ],
    outside_changes=[
        outside_change("member", "PUT", "pools/<pool>/members/<member>", {"member": {"weight": 9}})
    ],
)

LBAAS_V2 = Case(
    "LBaaS v2",
    minimal=NETWORK + TREE.replace("FAMILY", "OS::Neutron::LBaaS"),
    full="""
        lb: {provider: haproxy, colour: unknown to every release}
        monitor: {type: TCP, url_path: /ignored}
    """,
    expect={"lb.show.provider": "amphora", "pool.healthmonitor_id": bool},
    optional=True,
)

LBAAS_V1 = Case(
    "LBaaS v1",
    minimal=NETWORK
    + SERVERS
    + """
        monitor:
          type: OS::Neutron::HealthMonitor
          properties: {type: HTTP, delay: 5, max_retries: 5, timeout: 5}
        pool:
          type: OS::Neutron::Pool
          properties:
            protocol: HTTP
            subnet_id: {get_resource: subnet}
            lb_method: ROUND_ROBIN
            vip: {protocol_port: 80}
        member:
          type: OS::Neutron::PoolMember
          properties: {pool_id: {get_resource: pool}, address: 10.30.0.250, protocol_port: 8080}
        servers:
          type: OS::Neutron::LoadBalancer
          properties: {pool_id: {get_resource: pool}, protocol_port: 80}
    """,
    full="""
        monitor: {url_path: /health}
        pool:
          name: UNIQUE
          description: ours
          provider: haproxy
          monitors: [{get_resource: monitor}]
          vip: {name: front, protocol_port: 80, session_persistence: {type: SOURCE_IP}}
        member: {weight: 3}
        servers: {members: [{get_resource: one}]}
    """,
    expect={
        "pool.vip.address": lambda address: address.startswith("10.30.0."),
        "pool.vip.port_id": bool,
        "pool.lb_method": "ROUND_ROBIN",
        "pool.show.healthmonitor_id": bool,
        "pool.show.members": count(2),
        "member.weight": 3,
        "monitor.url_path": "/health",
    },
    changes=[
        Change(
            "in place",
            """
            monitor: {type: TCP, url_path: null}
            pool: {lb_method: SOURCE_IP, vip: {protocol_port: 8000, connection_limit: 9}}
            servers: {members: [{get_resource: two}]}
            """,
            replaces="monitor",
            keeps=["pool.vip.address"],
            expect={
                "pool.show.session_persistence": None,
                "pool.show.listeners": count(1),
                "pool.show.members": count(2),
            },
            on_lab=False,
        ),
        Change(
            "no monitor and no servers",
            "{pool: {monitors: null}, servers: {members: null}}",
            expect={
                "pool.show": lambda pool: not pool.get("healthmonitor_id"),
                "pool.show.members": count(1),
            },
            on_lab=False,
        ),
        Change(
            "another protocol",
            "pool: {protocol: TCP}",
            replaces="pool member servers",
            expect={"pool.show.members": count(2)},
            on_lab=False,
        ),
    ],
    outside_changes=[
        outside_change("pool", "PUT", "pools/<pool>", {"pool": {"lb_algorithm": "SOURCE_IP"}})
    ],
)

ELASTIC = Case(
    "elastic",
    minimal=NETWORK
    + SERVERS
    + """
        lb:
          type: AWS::ElasticLoadBalancing::LoadBalancer
          properties:
            AvailabilityZones: [nova]
            Listeners: [{LoadBalancerPort: "80", InstancePort: "8080", Protocol: HTTP}]
            Instances: [{get_resource: one}]
    """,
    full="""
        lb:
          Subnets: [{get_resource: subnet}]
          Listeners:
          - {LoadBalancerPort: 80, InstancePort: 8080, Protocol: HTTP}
          - {LoadBalancerPort: 22, InstancePort: 22, Protocol: TCP}
          HealthCheck:
            Target: HTTP:81/up
            HealthyThreshold: 3
            UnhealthyThreshold: 5
            Interval: 9
            Timeout: 5
    """,
    expect={"lb.DNSName": lambda name: name.startswith("10.30.0."), "lb.show.pools": count(2)},
    changes=[
        Change(
            "other servers",
            "lb: {Instances: [{get_resource: two}]}",
            keeps=["lb.DNSName"],
            on_lab=False,
        )
    ],
)

SETTINGS = Case(
    "settings",
    user="lab-admin",
    minimal="""
        flavor_profile:
          type: OS::Octavia::FlavorProfile
          properties: {provider_name: amphora, flavor_data: "{}"}
        flavor:
          type: OS::Octavia::Flavor
          properties: {flavor_profile: {get_resource: flavor_profile}}
        zone_profile:
          type: OS::Octavia::AvailabilityZoneProfile
          properties: {provider_name: amphora, availability_zone_data: "{}"}
        zone:
          type: OS::Octavia::AvailabilityZone
          properties: {availability_zone_profile: {get_resource: zone_profile}}
        project: {type: OS::Keystone::Project}
        quota:
          type: OS::Octavia::Quota
          properties: {project: {get_resource: project}, loadbalancer: 1}
    """,
    full="""
        flavor_profile: {name: UNIQUE}
        flavor: {name: UNIQUE, description: ours, enabled: false}
        zone_profile: {name: UNIQUE}
        zone: {name: UNIQUE, description: ours, enabled: false}
        quota: {healthmonitor: 2, listener: 3, pool: 4, member: 5}
    """,
    expect={
        "flavor.flavor_profile_id": bool,
        "zone.show.name": "UNIQUE",
        "quota.show.healthmonitor": 2,
    },
    changes=[
        Change(
            "in place",
            "{flavor: {name: null, enabled: true}, zone: {description: new}, quota: {pool: null}}",
            expect={"flavor.show.enabled": True, "quota.show.pool": -1, "quota.show.member": 5},
        )
    ],
    outside_changes=[
        outside_change("flavor", "PUT", "flavors/<flavor>", {"flavor": {"enabled": True}}),
        outside_change("quota", "PUT", "quotas/<project>", {"quota": {"member": 50}}),
    ],
)

CASES = [OCTAVIA, LBAAS_V2, LBAAS_V1, ELASTIC, SETTINGS]
