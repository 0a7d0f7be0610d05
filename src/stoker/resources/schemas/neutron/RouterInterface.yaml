properties:
  router:
    type: string
    required: true
    lookup: router
    constraints:
    - {custom_constraint: neutron.router}
  router_id:
    type: string
    deprecated: true
    renamed_to: router
    constraints:
    - {custom_constraint: neutron.router}
  subnet_id:
    type: string
    deprecated: true
    renamed_to: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  subnet:
    type: string
    lookup: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  port_id:
    type: string
    deprecated: true
    renamed_to: port
    constraints:
    - {custom_constraint: neutron.port}
  port:
    type: string
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
