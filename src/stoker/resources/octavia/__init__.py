"""Load balancers: Octavia's own types, and older types that are implemented on Octavia."""

from stoker.resources.family import Family

FAMILY = Family(
    types={
        "OS::Octavia::LoadBalancer": "balancer:LoadBalancer",
        "OS::Octavia::Listener": "listener:Listener",
        "OS::Octavia::Pool": "pool:Pool",
        "OS::Octavia::PoolMember": "pool:Member",
        "OS::Octavia::HealthMonitor": "pool:HealthMonitor",
        "OS::Octavia::L7Policy": "l7:Policy",
        "OS::Octavia::L7Rule": "l7:Rule",
        "OS::Octavia::Flavor": "flavors_and_zones:Flavor",
        "OS::Octavia::FlavorProfile": "flavors_and_zones:FlavorProfile",
        "OS::Octavia::AvailabilityZone": "flavors_and_zones:AvailabilityZone",
        "OS::Octavia::AvailabilityZoneProfile": "flavors_and_zones:AvailabilityZoneProfile",
        "OS::Octavia::Quota": "quota:Quota",
        "OS::Neutron::LBaaS::LoadBalancer": "lbaas_v2:LoadBalancerV2",
        "OS::Neutron::LBaaS::Listener": "lbaas_v2:ListenerV2",
        "OS::Neutron::LBaaS::Pool": "lbaas_v2:PoolV2",
        "OS::Neutron::LBaaS::PoolMember": "lbaas_v2:MemberV2",
        "OS::Neutron::LBaaS::HealthMonitor": "lbaas_v2:HealthMonitorV2",
        "OS::Neutron::LBaaS::L7Policy": "lbaas_v2:PolicyV2",
        "OS::Neutron::LBaaS::L7Rule": "lbaas_v2:RuleV2",
        "OS::Neutron::Pool": "lbaas_v1:PoolV1",
        "OS::Neutron::PoolMember": "lbaas_v1:MemberV1",
        "OS::Neutron::HealthMonitor": "lbaas_v1:HealthMonitorV1",
        "OS::Neutron::LoadBalancer": "lbaas_v1:LoadBalancerV1",
        "AWS::ElasticLoadBalancing::LoadBalancer": "elastic:ElasticLoadBalancer",
    },
    lookups={
        "loadbalancer": "lookups:balancer",
        "listener": "lookups:listener",
        "pool": "lookups:pool",
        "l7policy": "lookups:policy",
        "lb_flavor": "lookups:flavor",
        "lb_zone": "lookups:zone",
        "flavorprofile": "lookups:flavor_profile",
        "availabilityzoneprofile": "lookups:zone_profile",
    },
    quotas={"load-balancer": "quota:free_quota"},
)
