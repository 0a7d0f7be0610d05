properties:
  name: {type: string, update: true}
  port:
    type: string
    required: true
    immutable: true
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
  sub_ports:
    type: list
    update: true
    items:
      type: map
      keys:
        port:
          type: string
          required: true
          lookup: port
          constraints:
          - {custom_constraint: neutron.port}
        segmentation_type:
          type: string
          required: true
          constraints:
          - allowed_values: [vlan]
        segmentation_id:
          type: integer
          required: true
          constraints:
          - range: {min: 1, max: 4094}
  description: {type: string, update: true}
  admin_state_up: {type: boolean, update: true}
attributes:
  port_id: {type: string}
