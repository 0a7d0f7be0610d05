properties:
  name: {type: string, default: '', update: true}
  description: {type: string, default: '', update: true}
  port:
    type: string
    required: true
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
  tap_service:
    type: string
    required: true
    lookup: tap_service
    constraints:
    - {custom_constraint: neutron.taas.tap_service}
  direction:
    type: string
    default: BOTH
    constraints:
    - allowed_values: [IN, OUT, BOTH]
  vlan_filter:
    type: string
    constraints:
    - {allowed_pattern: '^([0-9]+(-[0-9]+)?)(,([0-9]+(-[0-9]+)?))*$'}
