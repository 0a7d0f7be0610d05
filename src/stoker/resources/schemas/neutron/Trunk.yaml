description: Lets one port carry others on VLANs.
properties:
  name: {description: Its name. One is generated if none is given., type: string, update: true}
  port:
    description: The parent port.
    type: string
    required: true
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
  sub_ports:
    description: The ports that it carries.
    type: list
    update: true
    items:
      type: map
      keys:
        port:
          description: The subport.
          type: string
          required: true
          lookup: port
          constraints:
          - {custom_constraint: neutron.port}
        segmentation_type:
          description: How the traffic is told apart.
          type: string
          required: true
          constraints:
          - {allowed_values: [vlan]}
        segmentation_id:
          description: Its VLAN.
          type: integer
          required: true
          constraints:
          - {range: {min: 1, max: 4094}}
  description: {description: Free text about it., type: string, update: true}
  admin_state_up: {description: Whether it is switched on., type: boolean, update: true}
attributes:
  port_id: {description: The ID of the parent port., type: string}
