description: Mirrors a port's traffic to a tap service.
properties:
  name: {description: "The tap flow's name. By default, a name is generated.", type: string, default: '', update: true}
  description: {description: A description of the tap flow., type: string, default: '', update: true}
  port:
    description: The port to mirror.
    type: string
    required: true
    lookup: port
    constraints:
    - {custom_constraint: neutron.port}
  tap_service:
    description: The tap service that receives the mirrored traffic.
    type: string
    required: true
    lookup: tap_service
    constraints:
    - {custom_constraint: neutron.taas.tap_service}
  direction:
    description: The direction of the traffic that the tap flow applies to.
    type: string
    default: BOTH
    constraints:
    - {allowed_values: [IN, OUT, BOTH]}
  vlan_filter:
    description: The VLANs to mirror, such as 10,20-29.
    type: string
    constraints:
    - {allowed_pattern: '^([0-9]+(-[0-9]+)?)(,([0-9]+(-[0-9]+)?))*$'}
