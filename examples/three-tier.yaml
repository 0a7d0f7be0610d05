heat_template_version: wallaby
description: >
  A load balancer in front of a group of application servers, and a database whose data is on a
  volume that outlives its server. Change `size` to scale, and `image` to rebuild the servers.

parameters:
  size:
    type: number
    default: 2
    description: How many application servers.
    constraints: [{range: {min: 1, max: 50}}]
  image: {type: string, default: cirros, description: The application servers' image.}
  database_image: {type: string, default: cirros}
  flavor: {type: string, default: m1.small}
  key_name: {type: string, default: default}
  public_network: {type: string, default: public}

resources:
  network:
    type: three-tier/network.yaml
    properties:
      cidr: 10.20.0.0/24
      public_network: {get_param: public_network}

  application_firewall:
    type: OS::Neutron::SecurityGroup
    properties:
      rules:
        - {protocol: tcp, port_range_min: 8080, port_range_max: 8080, remote_ip_prefix: 10.20.0.0/24}

  database:
    type: three-tier/database.yaml
    properties:
      image: {get_param: database_image}
      flavor: {get_param: flavor}
      key_name: {get_param: key_name}
      network: {get_attr: [network, network]}
      clients: {get_resource: application_firewall}

  balancer:
    type: three-tier/balancer.yaml
    properties:
      subnet: {get_attr: [network, subnet]}
      public_network: {get_param: public_network}

  application:
    type: OS::Heat::ResourceGroup
    update_policy:
      rolling_update: {max_batch_size: 1}
    properties:
      count: {get_param: size}
      resource_def:
        type: three-tier/application.yaml
        properties:
          image: {get_param: image}
          flavor: {get_param: flavor}
          key_name: {get_param: key_name}
          network: {get_attr: [network, network]}
          firewall: {get_resource: application_firewall}
          pool: {get_attr: [balancer, pool]}
          database_url: {get_attr: [database, url]}

outputs:
  url:
    description: The application's URL.
    value: {get_attr: [balancer, url]}
  servers:
    description: The addresses of the application servers.
    value: {get_attr: [application, address]}
