properties:
  name:
    type: string
    update: true
    constraints:
    - length: {max: 255}
  flavor:
    type: string
    required: true
    update: true
    lookup: flavor
    constraints:
    - {custom_constraint: trove.flavor}
  datastore_type:
    type: string
    constraints:
    - length: {max: 255}
  datastore_version:
    type: string
    constraints:
    - length: {max: 255}
  size:
    type: integer
    required: true
    update: true
    constraints:
    - range: {min: 1, max: 150}
  networks:
    type: list
    default: []
    items:
      type: map
      keys:
        network:
          type: string
          constraints:
          - {custom_constraint: neutron.network}
        port:
          type: string
          constraints:
          - {custom_constraint: neutron.port}
        fixed_ip:
          type: string
          constraints:
          - {custom_constraint: ip_addr}
  databases:
    type: list
    default: []
    update: true
    items:
      type: map
      keys:
        character_set: {type: string, default: utf8}
        collate: {type: string, default: utf8_general_ci}
        name:
          type: string
          required: true
          constraints:
          - length: {max: 64}
          - {allowed_pattern: '[a-zA-Z0-9_\-]+[a-zA-Z0-9_@?#\s\-]*[a-zA-Z0-9_\-]+'}
  users:
    type: list
    default: []
    update: true
    items:
      type: map
      keys:
        name:
          type: string
          required: true
          update: true
          constraints:
          - length: {max: 16}
          - {allowed_pattern: '[a-zA-Z0-9_]+[a-zA-Z0-9_@?#\s]*[a-zA-Z0-9_]+'}
        password:
          type: string
          required: true
          update: true
          constraints:
          - {allowed_pattern: '[a-zA-Z0-9_]+[a-zA-Z0-9_@?#\s]*[a-zA-Z0-9_]+'}
        host: {type: string, default: '%', update: true}
        databases:
          type: list
          required: true
          update: true
          constraints:
          - length: {min: 1}
          items: {type: string}
  availability_zone: {type: string}
  restore_point: {type: string}
  replica_of: {type: string}
  replica_count: {type: integer}
attributes:
  hostname: {type: string}
  href: {type: string}
