properties:
  floatingip_id: {type: string, required: true, update: true}
  port_id:
    type: string
    required: true
    update: true
    constraints:
    - {custom_constraint: neutron.port}
  fixed_ip_address:
    type: string
    update: true
    constraints:
    - {custom_constraint: ip_addr}
