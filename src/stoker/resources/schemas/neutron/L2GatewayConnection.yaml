properties:
  l2_gateway_id: {type: string, required: true}
  network_id:
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.network}
  segmentation_id: {type: string}
