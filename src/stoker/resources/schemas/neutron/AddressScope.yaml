description: A space in which subnet pools may not overlap.
properties:
  name: {description: "The address scope's name, which no other scope of the project may have.", type: string, update: true}
  shared: {description: Whether every project can use the address scope., type: boolean, default: false, update: true}
  tenant_id:
    description: The project that owns the address scope. Only an admin can name another project.
    type: string
    constraints:
    - {custom_constraint: keystone.project}
  ip_version:
    description: The IP version.
    type: integer
    default: 4
    constraints:
    - {allowed_values: [4, 6]}
