description: One more layer 2 part of a routed network. Needs the admin role.
properties:
  network:
    description: The network that the segment is on.
    type: string
    required: true
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
  network_type:
    description: The type of the physical network.
    type: string
    required: true
    constraints:
    - {allowed_values: [local, vlan, vxlan, gre, geneve, flat]}
  physical_network: {description: The name of the physical network., type: string}
  segmentation_id:
    description: The VLAN or tunnel number.
    type: integer
    constraints:
    - {range: {min: 1}}
  name: {description: "The segment's name. By default, a name is generated.", type: string, update: true}
  description: {description: A description of the segment., type: string, update: true}
