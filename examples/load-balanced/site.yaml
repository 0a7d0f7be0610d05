heat_template_version: wallaby
description: Web servers behind a load balancer, and a database on a network of its own.

parameters:
  servers: {type: number, default: 3, constraints: [{range: {min: 1}}]}
  image: {type: string, default: cirros}
  flavor: {type: string, default: m1.small}
  public_network: {type: string, default: public}

resources:
  front: {type: OS::Neutron::Net}
  front_subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: front}, cidr: 10.20.0.0/24}

  back: {type: OS::Neutron::Net}
  back_subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: back}, cidr: 10.30.0.0/24}

  router:
    type: OS::Neutron::Router
    properties:
      external_gateway_info: {network: {get_param: public_network}}
  front_interface:
    type: OS::Neutron::RouterInterface
    properties: {router: {get_resource: router}, subnet: {get_resource: front_subnet}}
  back_interface:
    type: OS::Neutron::RouterInterface
    properties: {router: {get_resource: router}, subnet: {get_resource: back_subnet}}

  firewall:
    type: OS::Neutron::SecurityGroup
    properties:
      rules:
        - {protocol: tcp, port_range_min: 80, port_range_max: 80, remote_ip_prefix: 10.20.0.0/24}
        - {protocol: tcp, port_range_min: 5432, port_range_max: 5432, remote_mode: remote_group_id}

  balancer:
    type: OS::Octavia::LoadBalancer
    properties: {vip_subnet: {get_resource: front_subnet}}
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

  database:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks: [{subnet: {get_resource: back_subnet}}]
      security_groups: [{get_resource: firewall}]

  web:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: servers}
      resource_def:
        type: member.yaml
        properties:
          image: {get_param: image}
          flavor: {get_param: flavor}
          subnet: {get_resource: front_subnet}
          firewall: {get_resource: firewall}
          pool: {get_resource: pool}

outputs:
  url:
    description: The site's URL.
    value:
      make_url: {scheme: http, host: {get_attr: [address, floating_ip_address]}}
