description: Joins subnets to each other and to an external network.
properties:
  name: {description: "The router's name. By default, a name is generated.", type: string, update: true}
  external_gateway_info:
    description: The router's gateway.
    type: map
    update: true
    keys:
      network: {description: The external network., type: string, required: true, update: true, lookup: network}
      enable_snat: {description: Whether the router applies source NAT to outgoing traffic. Most clouds let only an admin set this., type: boolean, update: true}
      external_fixed_ips:
        description: The router's addresses on the external network.
        type: list
        update: true
        items:
          type: map
          keys:
            ip_address:
              description: The address. Neutron chooses one if none is given.
              type: string
              constraints:
              - {custom_constraint: ip_addr}
            subnet:
              description: The subnet.
              type: string
              lookup: subnet
              constraints:
              - {custom_constraint: neutron.subnet}
  value_specs:
    description: More fields for Neutron, passed on as they are.
    type: map
    default: {}
    update: true
  admin_state_up: {description: Whether the router is administratively up., type: boolean, default: true, update: true}
  l3_agent_id: {description: One L3 agent to host the router., type: string, update: true, deprecated: true}
  l3_agent_ids:
    description: The L3 agents to host the router. Needs the admin role.
    type: list
    update: true
    items: {type: string}
  distributed: {description: Whether the router runs on every compute host., type: boolean}
  ha: {description: Whether the router has standby copies., type: boolean}
  availability_zone_hints: {description: The availability zones to schedule the router in., type: list}
  tags:
    description: The router's tags.
    type: list
    update: true
    items: {type: string}
  tenant_id: {description: The project that owns the router. Only an admin can name another project., type: string}
attributes:
  status: {description: The router's status in Neutron., type: string}
  external_gateway_info:
    description: The router's gateway, with its external addresses.
    type: map
    volatile: true
    linked_by: ["OS::Neutron::RouterGateway.router_id"]
  name: {description: The router's name., type: string}
  admin_state_up: {description: Whether the router is administratively up., type: string}
  tenant_id: {description: The project that owns the router., type: string}
