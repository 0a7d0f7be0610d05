heat_template_version: wallaby
description: >
  Web servers behind a load balancer. Aodh adds a server while they are busy, and removes one
  while they are idle. Create this stack through `stoker serve`, which answers the alarms.

parameters:
  image: {type: string, default: debian-12}
  flavor: {type: string, default: m1.small}
  public_network: {type: string, default: public}
  max_servers: {type: number, default: 4, constraints: [{range: {min: 1}}]}
  cooldown: {type: number, default: 600, description: The seconds between two changes of size.}
  metric:
    type: string
    default: cpu
    description: The CPU time in nanoseconds, as Ceilometer stores it in Gnocchi every 300 s.

resources:
  network: {type: OS::Neutron::Net}
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: network}, cidr: 10.40.0.0/24}
  router:
    type: OS::Neutron::Router
    properties:
      external_gateway_info: {network: {get_param: public_network}}
  interface:
    type: OS::Neutron::RouterInterface
    properties: {router: {get_resource: router}, subnet: {get_resource: subnet}}
  firewall:
    type: OS::Neutron::SecurityGroup
    properties:
      rules:
        - {protocol: tcp, port_range_min: 80, port_range_max: 80, remote_ip_prefix: 10.40.0.0/24}

  balancer:
    type: OS::Octavia::LoadBalancer
    properties: {vip_subnet: {get_resource: subnet}}
  listener:
    type: OS::Octavia::Listener
    properties: {loadbalancer: {get_resource: balancer}, protocol: HTTP, protocol_port: 80}
  pool:
    type: OS::Octavia::Pool
    properties: {listener: {get_resource: listener}, protocol: HTTP, lb_algorithm: ROUND_ROBIN}
  address:
    type: OS::Neutron::FloatingIP
    properties:
      floating_network: {get_param: public_network}
      port_id: {get_attr: [balancer, vip_port_id]}

  web:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 1
      max_size: {get_param: max_servers}
      cooldown: {get_param: cooldown}
      resource:
        type: member.yaml
        properties:
          image: {get_param: image}
          flavor: {get_param: flavor}
          subnet: {get_resource: subnet}
          firewall: {get_resource: firewall}
          pool: {get_resource: pool}
          server_group: {get_param: OS::stack_id}

  grow:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: 1
  shrink:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: -1

  busy:
    type: OS::Aodh::GnocchiAggregationByResourcesAlarm
    properties:
      metric: {get_param: metric}
      resource_type: instance
      query: &servers
        str_replace:
          template: '{"=": {"server_group": "STACK_ID"}}'
          params: {STACK_ID: {get_param: OS::stack_id}}
      aggregation_method: rate:mean
      granularity: 300
      comparison_operator: gt
      threshold: 240000000000  # 80% of one core.
      alarm_actions:
        - list_join: ["", [trust+, {get_attr: [grow, signal_url]}]]
  idle:
    type: OS::Aodh::GnocchiAggregationByResourcesAlarm
    properties:
      metric: {get_param: metric}
      resource_type: instance
      query: *servers
      aggregation_method: rate:mean
      granularity: 300
      comparison_operator: lt
      threshold: 60000000000  # 20% of one core.
      alarm_actions:
        - list_join: ["", [trust+, {get_attr: [shrink, signal_url]}]]

outputs:
  url:
    description: The site's URL.
    value:
      make_url: {scheme: http, host: {get_attr: [address, floating_ip_address]}}
  servers:
    value: {get_attr: [web, current_size]}
