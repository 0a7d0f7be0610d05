description: Joins subnets to each other and to an external network.
properties:
  name: {description: Its name. One is generated if none is given., type: string, update: true}
  external_gateway_info:
    description: Its gateway.
    type: map
    update: true
    keys:
      network: {description: The external network., type: string, required: true, update: true, lookup: network}
      enable_snat: {description: Whether it translates the source of outgoing traffic. Most clouds let
          only an administrator say., type: boolean, update: true}
      external_fixed_ips:
        description: Its addresses on the external network.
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
  admin_state_up: {description: Whether it is switched on., type: boolean, default: true, update: true}
  l3_agent_id: {description: One L3 agent to host it., type: string, update: true, deprecated: true}
  l3_agent_ids:
    description: The L3 agents to host it. For administrators.
    type: list
    update: true
    items: {type: string}
  distributed: {description: Whether it runs on every compute host., type: boolean}
  ha: {description: Whether it has standby copies., type: boolean}
  availability_zone_hints: {description: The availability zones to schedule it in., type: list}
  tags:
    description: Its tags.
    type: list
    update: true
    items: {type: string}
  tenant_id: {description: The project that owns it. Only an administrator can name another., type: string}
attributes:
  status: {description: Its status in Neutron., type: string}
  external_gateway_info: {description: 'Its gateway, with its external addresses.', type: map, volatile: true}
  name: {description: Its name., type: string}
  admin_state_up: {description: Whether it is switched on., type: string}
  tenant_id: {description: The project that owns it., type: string}
