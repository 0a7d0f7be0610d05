description: The local end of VPN tunnels, on a router.
properties:
  name: {description: Its name. One is generated if none is given., type: string, update: true}
  description: {description: Free text about it., type: string, update: true}
  admin_state_up: {description: Whether it is switched on., type: boolean, default: true, update: true}
  subnet_id:
    description: The old name of subnet.
    type: string
    deprecated: true
    renamed_to: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  subnet:
    description: The subnet that the tunnels reach.
    type: string
    required: true
    lookup: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  router_id:
    description: The old name of router.
    type: string
    deprecated: true
    renamed_to: router
    constraints:
    - {custom_constraint: neutron.router}
  router:
    description: The router.
    type: string
    required: true
    lookup: router
    constraints:
    - {custom_constraint: neutron.router}
attributes:
  admin_state_up: {description: Whether it is switched on., type: string}
  description: {description: Its description., type: string}
  name: {description: Its name., type: string}
  router_id: {description: The ID of its router., type: string}
  status: {description: Its status in Neutron., type: string}
  subnet_id: {description: The ID of its subnet., type: string}
  tenant_id: {description: The project that owns it., type: string}
