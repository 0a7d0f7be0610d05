description: One more layer 2 part of a routed network. For administrators.
properties:
  network:
    description: The network that it is on.
    type: string
    required: true
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
  network_type:
    description: How the traffic is carried.
    type: string
    required: true
    constraints:
    - {allowed_values: [local, vlan, vxlan, gre, geneve, flat]}
  physical_network: {description: The physical network that carries it., type: string}
  segmentation_id:
    description: The VLAN or tunnel number.
    type: integer
    constraints:
    - {range: {min: 1}}
  name: {description: Its name. One is generated if none is given., type: string, update: true}
  description: {description: Free text about it., type: string, update: true}
