heat_template_version: wallaby
description: An HTTP load balancer at a floating IP.

parameters:
  subnet: {type: string}
  public_network: {type: string}

resources:
  balancer:
    type: OS::Octavia::LoadBalancer
    properties:
      vip_subnet: {get_param: subnet}
  listener:
    type: OS::Octavia::Listener
    properties:
      loadbalancer: {get_resource: balancer}
      protocol: HTTP
      protocol_port: 80
  pool:
    type: OS::Octavia::Pool
    properties:
      listener: {get_resource: listener}
      protocol: HTTP
      lb_algorithm: ROUND_ROBIN
  monitor:
    type: OS::Octavia::HealthMonitor
    properties: {pool: {get_resource: pool}, type: HTTP, delay: 5, timeout: 3, max_retries: 3}
  address:
    type: OS::Neutron::FloatingIP
    properties:
      floating_network: {get_param: public_network}
      port_id: {get_attr: [balancer, vip_port_id]}

outputs:
  pool: {value: {get_resource: pool}}
  url:
    value:
      make_url: {scheme: http, host: {get_attr: [address, floating_ip_address]}}
