description: Attaches a subnet to a router.
properties:
  router:
    description: The router.
    type: string
    required: true
    lookup: router
    constraints:
    - {custom_constraint: neutron.router}
  router_id:
    description: The old name of router.
    type: string
    deprecated: true
    renamed_to: router
    constraints:
    - {custom_constraint: neutron.router}
  subnet_id:
    description: The old name of subnet.
    type: string
    deprecated: true
    renamed_to: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  subnet:
    description: The subnet, whose gateway address the router takes.
    type: string
    lookup: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  port_id:
    description: The old name of port.
    type: string
    deprecated: true
    renamed_to: port
    constraints:
    - {custom_constraint: neutron.port}
  port:
    description: A port to attach instead of a subnet. Neutron deletes the port with the interface.
    type: string
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
