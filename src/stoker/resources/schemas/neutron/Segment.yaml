properties:
  network:
    type: string
    required: true
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
  network_type:
    type: string
    required: true
    constraints:
    - allowed_values: [local, vlan, vxlan, gre, geneve, flat]
  physical_network: {type: string}
  segmentation_id:
    type: integer
    constraints:
    - range: {min: 1}
  name: {type: string, update: true}
  description: {type: string, update: true}
