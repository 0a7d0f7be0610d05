description: Lets one port carry the traffic of other ports on VLANs.
properties:
  name: {description: "The trunk's name. By default, a name is generated.", type: string, update: true}
  port:
    description: The parent port.
    type: string
    required: true
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
  sub_ports:
    description: The ports that the trunk carries.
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
          description: The segmentation type.
          type: string
          required: true
          constraints:
          - {allowed_values: [vlan]}
        segmentation_id:
          description: The subport's VLAN.
          type: integer
          required: true
          constraints:
          - {range: {min: 1, max: 4094}}
  description: {description: A description of the trunk., type: string, update: true}
  admin_state_up: {description: Whether the trunk is administratively up., type: boolean, update: true}
attributes:
  port_id: {description: The ID of the parent port., type: string}
