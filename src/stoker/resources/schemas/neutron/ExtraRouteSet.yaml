properties:
  router:
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.router}
  routes:
    type: list
    default: []
    update: true
    items:
      type: map
      keys:
        destination:
          type: string
          required: true
          constraints:
          - {custom_constraint: net_cidr}
        nexthop:
          type: string
          required: true
          constraints:
          - {custom_constraint: ip_addr}
