status: unsupported
properties:
  router_id:
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.router}
  destination: {type: string, required: true}
  nexthop: {type: string, required: true}
