description: A cluster of database instances.
properties:
  name:
    type: string
    description: The cluster's name.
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
    description: The cluster's instances.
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
          description: The networks that the instance is on.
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
                description: The instance's IPv4 address on that network.
                constraints:
                - {custom_constraint: ip_addr}
        availability_zone: {type: string, description: The availability zone.}
attributes:
  instances: {type: list, description: The cluster's instances.}
  ip: {type: list, description: The cluster's addresses.}
