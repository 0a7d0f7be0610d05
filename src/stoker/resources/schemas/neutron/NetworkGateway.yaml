properties:
  name: {type: string, update: true}
  devices:
    type: list
    required: true
    update: true
    constraints:
    - length: {min: 1}
    items:
      type: map
      keys:
        id: {type: string, required: true}
        interface_name: {type: string, required: true}
  connections:
    type: list
    default: {}
    update: true
    items:
      type: map
      keys:
        network_id:
          type: string
          deprecated: true
          renamed_to: network
          constraints:
          - {custom_constraint: neutron.network}
        network:
          type: string
          required: true
          lookup: network
          constraints:
          - {custom_constraint: neutron.network}
        segmentation_type:
          type: string
          default: flat
          constraints:
          - allowed_values: [flat, vlan]
        segmentation_id:
          type: integer
          constraints:
          - range: {min: 0, max: 4094}
attributes:
  default: {type: string}
