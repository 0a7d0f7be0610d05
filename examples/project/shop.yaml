heat_template_version: wallaby
description: Web servers, and a database server whose data is on a volume.

parameters:
  network: {type: string}
  db_password: {type: string, hidden: true}
  size: {type: number, description: How many web servers.}
  gigabytes: {type: number, default: 1}
  image: {type: string, default: cirros}
  flavor: {type: string, default: m1.small}

resources:
  data:
    type: OS::Cinder::Volume
    properties:
      size: {get_param: gigabytes}

  database:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks: [{network: {get_param: network}}]
      block_device_mapping_v2:
        - {volume_id: {get_resource: data}, boot_index: -1}
      user_data_format: RAW
      user_data: &settings
        str_replace:
          params: {$PASSWORD: {get_param: db_password}}
          template: |
            #cloud-config
            write_files:
              - {path: /etc/shop.env, permissions: "0600", content: "DB_PASSWORD=$PASSWORD"}

  web:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: size}
      resource_def:
        type: OS::Nova::Server
        properties:
          image: {get_param: image}
          flavor: {get_param: flavor}
          networks: [{network: {get_param: network}}]
          metadata: {database: {get_attr: [database, first_address]}}
          user_data_format: RAW
          user_data: *settings

outputs:
  servers:
    description: The addresses of the web servers.
    value: {get_attr: [web, first_address]}
