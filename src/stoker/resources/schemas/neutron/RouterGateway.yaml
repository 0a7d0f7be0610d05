description: Gives a router its gateway to an external network.
status: hidden
properties:
  router_id:
    description: The router.
    type: string
    required: true
    constraints:
    - {custom_constraint: neutron.router}
    lookup: router
  network_id:
    description: The old name of network.
    type: string
    deprecated: true
    renamed_to: network
    constraints:
    - {custom_constraint: neutron.network}
  network:
    description: The external network.
    type: string
    lookup: network
    constraints:
    - {custom_constraint: neutron.network}
successor: OS::Neutron::Router
