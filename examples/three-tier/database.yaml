heat_template_version: wallaby
description: PostgreSQL, with its data on a volume and a generated password.

parameters:
  image: {type: string}
  flavor: {type: string}
  key_name: {type: string}
  network: {type: string}
  clients: {type: string, description: The security group that may connect.}
  gigabytes: {type: number, default: 10}

resources:
  password:
    type: OS::Heat::RandomString
  firewall:
    type: OS::Neutron::SecurityGroup
    properties:
      rules:
        - protocol: tcp
          port_range_min: 5432
          port_range_max: 5432
          remote_mode: remote_group_id
          remote_group_id: {get_param: clients}
  port:
    type: OS::Neutron::Port
    properties:
      network: {get_param: network}
      security_groups: [{get_resource: firewall}]
  data:
    type: OS::Cinder::Volume
    properties:
      size: {get_param: gigabytes}
  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      key_name: {get_param: key_name}
      networks: [{port: {get_resource: port}}]
      block_device_mapping_v2:
        - {volume_id: {get_resource: data}, boot_index: -1}
      user_data_format: RAW
      user_data:
        str_replace:
          params:
            $PASSWORD: {get_attr: [password, value]}
          template: |
            #cloud-config
            fs_setup: [{device: /dev/vdb, filesystem: ext4, overwrite: false}]
            mounts: [[/dev/vdb, /var/lib/postgresql]]
            packages: [postgresql]
            runcmd:
              - sudo -u postgres psql -c "CREATE USER app PASSWORD '$PASSWORD'"
              - sudo -u postgres createdb --owner app app
              - pg_conftool set listen_addresses '*'
              - echo 'host app app samenet scram-sha-256' | tee -a /etc/postgresql/*/main/pg_hba.conf
              - systemctl restart postgresql

outputs:
  url:
    value:
      make_url:
        scheme: postgresql
        username: app
        password: {get_attr: [password, value]}
        host: {get_attr: [port, fixed_ips, 0, ip_address]}
        path: app
