properties:
  object_type:
    type: string
    required: true
    constraints:
    - allowed_values: [network, qos_policy, security_group, address_scope, subnetpool]
  target_tenant: {type: string, required: true, update: true}
  action:
    type: string
    required: true
    constraints:
    - allowed_values: [access_as_shared, access_as_external]
  object_id: {type: string, required: true, lookup: resourceid}
  tenant_id: {type: string}
