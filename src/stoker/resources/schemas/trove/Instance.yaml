description: A database server.
properties:
  name:
    type: string
    description: The instance's name.
    update: true
    constraints:
    - {length: {max: 255}}
  flavor:
    type: string
    description: The flavor.
    required: true
    update: true
    lookup: flavor
    constraints:
    - {custom_constraint: trove.flavor}
  datastore_type:
    type: string
    description: The kind of database, such as mysql.
    constraints:
    - {length: {max: 255}}
  datastore_version:
    type: string
    description: The datastore's version.
    constraints:
    - {length: {max: 255}}
  size:
    type: integer
    description: The size of the instance's volume, in GB. It can only grow.
    required: true
    update: true
    constraints:
    - {range: {min: 1, max: 150}}
  networks:
    type: list
    description: The networks that the instance is on.
    default: []
    items:
      type: map
      keys:
        network:
          type: string
          description: A network.
          constraints:
          - {custom_constraint: neutron.network}
          lookup: network
        port:
          type: string
          description: A port to use.
          constraints:
          - {custom_constraint: neutron.port}
          lookup: port
        fixed_ip:
          type: string
          description: The instance's IPv4 address on that network.
          constraints:
          - {custom_constraint: ip_addr}
  databases:
    type: list
    description: The databases.
    default: []
    update: true
    items:
      type: map
      keys:
        character_set: {type: string, description: The database's character set., default: utf8}
        collate: {type: string, description: The database's collation., default: utf8_general_ci}
        name:
          type: string
          description: The database's name.
          required: true
          constraints:
          - {length: {max: 64}}
          - {allowed_pattern: '[a-zA-Z0-9_\-]+[a-zA-Z0-9_@?#\s\-]*[a-zA-Z0-9_\-]+'}
  users:
    type: list
    description: The instance's users.
    default: []
    update: true
    items:
      type: map
      keys:
        name:
          type: string
          description: The user's name.
          required: true
          update: true
          constraints:
          - {length: {max: 16}}
          - {allowed_pattern: '[a-zA-Z0-9_]+[a-zA-Z0-9_@?#\s]*[a-zA-Z0-9_]+'}
        password:
          type: string
          description: The password.
          required: true
          update: true
          constraints:
          - {allowed_pattern: '[a-zA-Z0-9_]+[a-zA-Z0-9_@?#\s]*[a-zA-Z0-9_]+'}
          secret: true
        host:
          type: string
          description: The host that the user may connect from.
          default: '%'
          update: true
        databases:
          type: list
          description: The databases.
          required: true
          update: true
          constraints:
          - {length: {min: 1}}
          items: {type: string}
  availability_zone: {type: string, description: The availability zone.}
  restore_point: {type: string, description: The ID of a backup to start from.}
  replica_of:
    type: string
    description: The source instance of this replica.
    lookup: database_instance
  replica_count: {type: integer, description: 'The number of replicas, which can only be 1.'}
attributes:
  hostname: {type: string, description: "The instance's host name, or else its address."}
  href: {type: string, description: The instance's URL in Trove.}
