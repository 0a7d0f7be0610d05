properties:
  name: {type: string, update: true}
  external_gateway_info:
    type: map
    update: true
    keys:
      network: {type: string, required: true, update: true, lookup: network}
      enable_snat: {type: boolean, update: true}
      external_fixed_ips:
        type: list
        update: true
        items:
          type: map
          keys:
            ip_address:
              type: string
              constraints:
              - {custom_constraint: ip_addr}
            subnet:
              type: string
              lookup: subnet
              constraints:
              - {custom_constraint: neutron.subnet}
  value_specs:
    type: map
    default: {}
    update: true
  admin_state_up: {type: boolean, default: true, update: true}
  l3_agent_id: {type: string, update: true, deprecated: true}
  l3_agent_ids:
    type: list
    update: true
    items: {type: string}
  distributed: {type: boolean}
  ha: {type: boolean}
  availability_zone_hints: {type: list, update: true}
  tags:
    type: list
    update: true
    items: {type: string}
  tenant_id: {type: string}
attributes:
  status: {type: string}
  external_gateway_info: {type: map}
  name: {type: string}
  admin_state_up: {type: string}
  tenant_id: {type: string}
