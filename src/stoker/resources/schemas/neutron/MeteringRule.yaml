properties:
  metering_label_id: {type: string, required: true}
  remote_ip_prefix: {type: string, required: true}
  direction:
    type: string
    default: ingress
    constraints:
    - allowed_values: [ingress, egress]
  excluded: {type: boolean, default: 'False'}
attributes:
  direction: {type: string}
  excluded: {type: string}
  metering_label_id: {type: string}
  remote_ip_prefix: {type: string}
