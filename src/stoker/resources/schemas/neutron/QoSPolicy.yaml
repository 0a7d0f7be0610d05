description: A set of quality of service rules for networks and ports.
properties:
  name: {description: "The policy's name. By default, a name is generated.", type: string, update: true}
  description: {description: A description of the policy., type: string, update: true}
  shared: {description: Whether every project can use the policy., type: boolean, default: false, update: true}
  tenant_id: {description: The project that owns the policy. Only an admin can name another project., type: string}
attributes:
  rules:
    description: The policy's rules.
    type: list
    volatile: true
    linked_by:
    - OS::Neutron::QoSBandwidthLimitRule.policy
    - OS::Neutron::QoSDscpMarkingRule.policy
    - OS::Neutron::QoSMinimumBandwidthRule.policy
    - OS::Neutron::QoSMinimumPacketRateRule.policy
