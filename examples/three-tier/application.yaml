heat_template_version: wallaby
description: One application server, in the load balancer's pool.

parameters:
  image: {type: string}
  flavor: {type: string}
  key_name: {type: string}
  network: {type: string}
  firewall: {type: string}
  pool: {type: string}
  database_url: {type: string, hidden: true}

resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: {get_param: network}
      security_groups: [{get_param: firewall}]
  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      key_name: {get_param: key_name}
      networks: [{port: {get_resource: port}}]
      user_data_format: RAW
      user_data:
        str_replace:
          params:
            $URL: {get_param: database_url}
          template: |
            #cloud-config
            write_files:
              - {path: /etc/app.env, permissions: "0600", content: "DATABASE_URL=$URL"}
            runcmd:  # Start your own application here.
              - systemd-run -p EnvironmentFile=/etc/app.env python3 -m http.server -d /srv 8080
  member:
    type: OS::Octavia::PoolMember
    depends_on: server
    properties:
      pool: {get_param: pool}
      address: {get_attr: [port, fixed_ips, 0, ip_address]}
      protocol_port: 8080

outputs:
  address: {value: {get_attr: [port, fixed_ips, 0, ip_address]}}
