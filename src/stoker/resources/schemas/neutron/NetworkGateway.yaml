description: An NSX gateway between virtual and physical networks.
properties:
  name: {description: "The network gateway's name. By default, a name is generated.", type: string, update: true}
  devices:
    description: The gateway's devices.
    type: list
    required: true
    constraints:
    - {length: {min: 1}}
    items:
      type: map
      keys:
        id: {description: The device's ID., type: string, required: true}
        interface_name: {description: The device's interface to the physical network., type: string, required: true}
  connections:
    description: The networks that the network gateway bridges.
    type: list
    default: []
    update: true
    items:
      type: map
      keys:
        network_id:
          description: The old name of network.
          type: string
          deprecated: true
          renamed_to: network
          constraints:
          - {custom_constraint: neutron.network}
        network:
          description: The network.
          type: string
          required: true
          lookup: network
          constraints:
          - {custom_constraint: neutron.network}
        segmentation_type:
          description: The segmentation type.
          type: string
          default: flat
          constraints:
          - {allowed_values: [flat, vlan]}
        segmentation_id:
          description: The VLAN or tunnel number.
          type: integer
          constraints:
          - {range: {min: 0, max: 4094}}
attributes:
  default: {description: Whether the network gateway is the cloud's default gateway., type: string}
