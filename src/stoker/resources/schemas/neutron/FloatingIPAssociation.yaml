description: Associates a floating IP with a port.
properties:
  floatingip_id: {description: 'The floating IP, by ID or address.', type: string, required: true, update: true}
  port_id:
    description: The port to associate the floating IP with.
    type: string
    required: true
    update: true
    constraints:
    - {custom_constraint: neutron.port}
    lookup: port
  fixed_ip_address:
    description: The fixed address to use, if the port has several.
    type: string
    update: true
    constraints:
    - {custom_constraint: ip_addr}
