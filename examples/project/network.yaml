heat_template_version: wallaby
description: The network that dev and prod share, with a router to the external network.

parameters:
  cidr: {type: string, default: 10.30.0.0/24, constraints: [{custom_constraint: net_cidr}]}
  public_network: {type: string, default: public}

resources:
  network:
    type: OS::Neutron::Net
  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: network}
      cidr: {get_param: cidr}
  router:
    type: OS::Neutron::Router
    properties:
      external_gateway_info: {network: {get_param: public_network}}
  interface:
    type: OS::Neutron::RouterInterface
    properties:
      router: {get_resource: router}
      subnet: {get_resource: subnet}

outputs:
  network: {value: {get_resource: network}}
