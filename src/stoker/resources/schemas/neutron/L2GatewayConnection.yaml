description: Bridges a network through an L2 gateway.
properties:
  l2_gateway_id: {description: The gateway., type: string, required: true}
  network_id:
    description: The network.
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.network}
    lookup: network
  segmentation_id: {description: The VLAN on the physical side., type: string}
