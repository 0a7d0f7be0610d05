status: hidden
properties:
  router_id:
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.router}
  network_id:
    type: string
    deprecated: true
    renamed_to: network
    constraints:
    - {custom_constraint: neutron.network}
  network:
    type: string
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
