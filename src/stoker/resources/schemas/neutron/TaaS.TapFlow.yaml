description: Mirrors a port's traffic to a tap service.
properties:
  name: {description: Its name. One is generated if none is given., type: string, default: '', update: true}
  description: {description: Free text about it., type: string, default: '', update: true}
  port:
    description: The port to mirror.
    type: string
    required: true
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
  tap_service:
    description: Where the copies go.
    type: string
    required: true
    lookup: tap_service
    constraints:
    - {custom_constraint: neutron.taas.tap_service}
  direction:
    description: The direction of the traffic that it applies to.
    type: string
    default: BOTH
    constraints:
    - {allowed_values: [IN, OUT, BOTH]}
  vlan_filter:
    description: The VLANs to mirror, such as 10,20-29.
    type: string
    constraints:
    - {allowed_pattern: '^([0-9]+(-[0-9]+)?)(,([0-9]+(-[0-9]+)?))*$'}
