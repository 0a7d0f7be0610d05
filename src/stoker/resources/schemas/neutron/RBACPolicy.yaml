description: Lets another project use an object.
properties:
  object_type:
    description: The kind of object.
    type: string
    required: true
    constraints:
    - {allowed_values: [network, qos_policy, security_group, address_scope, subnetpool]}
  target_tenant: {description: 'The ID of the project, or * for all.', type: string, required: true, update: true}
  action:
    description: The kind of access to grant.
    type: string
    required: true
    constraints:
    - {allowed_values: [access_as_shared, access_as_external]}
  object_id: {description: 'The object, by name or ID.', type: string, required: true}
  tenant_id: {description: The project that owns the policy. Only an admin can name another project., type: string}
