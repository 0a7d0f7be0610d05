description: One static route on a router.
properties:
  router_id:
    description: The router.
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.router}
    lookup: router
  destination: {description: The range that the route is for., type: string, required: true}
  nexthop: {description: The address to send that traffic to., type: string, required: true}
