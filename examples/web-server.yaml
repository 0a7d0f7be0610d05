heat_template_version: wallaby
description: >
  A web server on its own network, reachable at a floating IP. There is no depends_on:
  Stoker knows that the floating IP needs the router.

parameters:
  image: {type: string, default: cirros}
  flavor: {type: string, default: m1.small}
  key_name: {type: string, default: default, description: The key pair for SSH.}
  public_network: {type: string, default: public}
  admin_range:
    type: string
    default: 192.0.2.0/24
    description: The address range that may connect over SSH.
    constraints: [{custom_constraint: net_cidr}]

resources:
  network:
    type: OS::Neutron::Net

  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: network}
      cidr: 10.10.0.0/24

  router:
    type: OS::Neutron::Router
    properties:
      external_gateway_info: {network: {get_param: public_network}}

  interface:
    type: OS::Neutron::RouterInterface
    properties:
      router: {get_resource: router}
      subnet: {get_resource: subnet}

  firewall:
    type: OS::Neutron::SecurityGroup
    properties:
      rules:
        - {protocol: tcp, port_range_min: 80, port_range_max: 80}
        - protocol: tcp
          port_range_min: 22
          port_range_max: 22
          remote_ip_prefix: {get_param: admin_range}

  port:
    type: OS::Neutron::Port
    properties:
      network: {get_resource: network}
      security_groups: [{get_resource: firewall}]

  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      key_name: {get_param: key_name}
      networks: [{port: {get_resource: port}}]
      user_data_format: RAW
      user_data: |
        #cloud-config
        packages: [nginx]

  address:
    type: OS::Neutron::FloatingIP
    properties:
      floating_network: {get_param: public_network}
      port_id: {get_resource: port}

outputs:
  url:
    description: The site's URL.
    value:
      make_url: {scheme: http, host: {get_attr: [address, floating_ip_address]}}
