description: Says which traffic a metering label counts.
properties:
  metering_label_id: {description: The label., type: string, required: true}
  remote_ip_prefix: {description: The remote address range., type: string, required: true}
  direction:
    description: The direction of the traffic that the rule applies to.
    type: string
    default: ingress
    constraints:
    - {allowed_values: [ingress, egress]}
  excluded: {description: Whether this traffic is left out of the count., type: boolean, default: false}
attributes:
  direction: {description: The direction of the traffic that the rule applies to., type: string}
  excluded: {description: Whether this traffic is left out of the count., type: string}
  metering_label_id: {description: The label., type: string}
  remote_ip_prefix: {description: The remote address range., type: string}
