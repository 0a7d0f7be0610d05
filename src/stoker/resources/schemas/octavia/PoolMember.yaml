properties:
  pool:
    type: string
    required: true
    lookup: pool
    constraints:
    - {custom_constraint: octavia.pool}
  address:
    type: string
    required: true
    constraints:
    - {custom_constraint: ip_addr}
  protocol_port:
    type: integer
    required: true
    constraints:
    - range: {min: 1, max: 65535}
  monitor_address:
    type: string
    constraints:
    - {custom_constraint: ip_addr}
  monitor_port:
    type: integer
    constraints:
    - range: {min: 1, max: 65535}
  weight:
    type: integer
    default: 1
    update: true
    constraints:
    - range: {min: 0, max: 256}
  admin_state_up: {type: boolean, default: true, update: true}
  subnet:
    type: string
    lookup: subnet
    constraints:
    - {custom_constraint: neutron.subnet}
  tags: {type: list, update: true}
