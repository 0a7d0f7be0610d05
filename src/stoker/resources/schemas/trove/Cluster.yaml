description: A cluster of database instances.
properties:
  name:
    type: string
    description: Its name.
    constraints:
    - {length: {max: 255}}
  datastore_type:
    type: string
    description: The kind of database, such as mysql.
    required: true
    constraints:
    - {length: {max: 255}}
  datastore_version:
    type: string
    description: The datastore's version.
    required: true
    constraints:
    - {length: {max: 255}}
  instances:
    type: list
    description: Its instances.
    required: true
    items:
      type: map
      keys:
        flavor:
          type: string
          description: The flavor.
          required: true
          lookup: flavor
          constraints:
          - {custom_constraint: trove.flavor}
        volume_size:
          type: integer
          description: The size of the volume, in GB.
          required: true
          constraints:
          - {range: {min: 1, max: 150}}
        networks:
          type: list
          description: The networks that it is on.
          default: []
          items:
            type: map
            keys:
              network:
                type: string
                description: A network.
                lookup: network
                constraints:
                - {custom_constraint: neutron.network}
              port:
                type: string
                description: A port to use.
                lookup: port
                constraints:
                - {custom_constraint: neutron.port}
              fixed_ip:
                type: string
                description: Its IPv4 address there.
                constraints:
                - {custom_constraint: ip_addr}
        availability_zone: {type: string, description: The zone to run in.}
attributes:
  instances: {type: list, description: Its instances.}
  ip: {type: list, description: Its addresses.}
