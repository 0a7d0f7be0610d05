properties:
  name: {type: string, update: true}
  description: {type: string, update: true}
  shared: {type: boolean, default: false, update: true}
  protocol:
    type: string
    default: any
    update: true
    constraints:
    - allowed_values: [tcp, udp, icmp, any]
  ip_version:
    type: string
    default: '4'
    update: true
    constraints:
    - allowed_values: ['4', '6']
  source_ip_address:
    type: string
    update: true
    constraints:
    - {custom_constraint: net_cidr}
  destination_ip_address:
    type: string
    update: true
    constraints:
    - {custom_constraint: net_cidr}
  source_port: {type: string, update: true}
  destination_port: {type: string, update: true}
  action:
    type: string
    default: deny
    update: true
    constraints:
    - allowed_values: [allow, deny]
  enabled: {type: boolean, default: true, update: true}
attributes:
  name: {type: string}
  description: {type: string}
  firewall_policy_id: {type: string}
  shared: {type: string}
  protocol: {type: string}
  ip_version: {type: string}
  source_ip_address: {type: string}
  destination_ip_address: {type: string}
  source_port: {type: string}
  destination_port: {type: string}
  action: {type: string}
  enabled: {type: string}
  position: {type: string}
  tenant_id: {type: string}
