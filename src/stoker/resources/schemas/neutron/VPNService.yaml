description: The local end of VPN tunnels, on a router.
properties:
  name: {description: "The VPN service's name. By default, a name is generated.", type: string, update: true}
  description: {description: A description of the VPN service., type: string, update: true}
  admin_state_up: {description: Whether the VPN service is administratively up., type: boolean, default: true, update: true}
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
  admin_state_up: {description: Whether the VPN service is administratively up., type: string}
  description: {description: The VPN service's description., type: string}
  name: {description: The VPN service's name., type: string}
  router_id: {description: The ID of the VPN service's router., type: string}
  status: {description: The VPN service's status in Neutron., type: string}
  subnet_id: {description: The ID of the VPN service's subnet., type: string}
  tenant_id: {description: The project that owns the VPN service., type: string}
