heat_template_version: wallaby
description: One web server, as a member of the load balancer's pool.

parameters:
  image: {type: string}
  flavor: {type: string}
  subnet: {type: string}
  firewall: {type: string}
  pool: {type: string}

resources:
  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks: [{subnet: {get_param: subnet}}]
      security_groups: [{get_param: firewall}]
      user_data_format: RAW
      user_data: |
        #cloud-config
        packages: [nginx]

  member:
    type: OS::Octavia::PoolMember
    properties:
      pool: {get_param: pool}
      subnet: {get_param: subnet}
      address: {get_attr: [server, first_address]}
      protocol_port: 80
