description: Static routes on a router. Its other routes are left alone.
properties:
  router:
    description: The router.
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.router}
    lookup: router
  routes:
    description: The routes.
    type: list
    default: []
    update: true
    items:
      type: map
      keys:
        destination:
          description: The range that the route is for.
          type: string
          required: true
          constraints:
          - {custom_constraint: net_cidr}
        nexthop:
          description: The address to send that traffic to.
          type: string
          required: true
          constraints:
          - {custom_constraint: ip_addr}
