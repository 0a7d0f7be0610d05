heat_template_version: wallaby
parameters:
  network: {type: string}
resources:
  port: {type: OS::Neutron::Port, properties: {network: {get_param: network}}}
  address: {type: OS::Neutron::FloatingIP, properties: {floating_network: public}}
  binding:
    type: OS::Neutron::FloatingIPAssociation
    properties: {floatingip_id: {get_resource: address}, port_id: {get_resource: port}}
outputs:
  address: {value: {get_attr: [address, floating_ip_address]}}
  stack: {value: {get_param: OS::stack_name}}
