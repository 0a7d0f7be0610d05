properties:
  description: {type: string, default: '', update: true}
  name: {type: string, update: true}
  provider: {type: string}
  vip_address:
    type: string
    constraints:
    - {custom_constraint: ip_addr}
  vip_subnet:
    type: string
    required: true
    lookup: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  admin_state_up: {type: boolean, default: true, update: true}
  tenant_id:
    type: string
    constraints:
    - {custom_constraint: keystone.project}
  flavor:
    type: string
    lookup: flavor
    constraints:
    - {custom_constraint: octavia.flavor}
  availability_zone:
    type: string
    constraints:
    - {custom_constraint: octavia.availabilityzone}
attributes:
  vip_address: {type: string}
  vip_port_id: {type: string}
  vip_subnet_id: {type: string}
  pools: {type: list}
  flavor_id: {type: string}
