description: Points a floating IP at a port.
properties:
  floatingip_id: {description: 'The floating IP, by ID or address.', type: string, required: true, update: true}
  port_id:
    description: The port that it leads to.
    type: string
    required: true
    update: true
    constraints:
    - {custom_constraint: neutron.port}
    lookup: port
  fixed_ip_address:
    description: The port's address that it leads to, if the port has several.
    type: string
    update: true
    constraints:
    - {custom_constraint: ip_addr}
