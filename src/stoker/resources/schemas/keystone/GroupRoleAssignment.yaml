properties:
  group:
    type: string
    required: true
    update: true
    constraints:
    - {custom_constraint: keystone.group}
  roles:
    type: list
    update: true
    items:
      type: map
      keys:
        role:
          type: string
          required: true
          constraints:
          - {custom_constraint: keystone.role}
        project:
          type: string
          constraints:
          - {custom_constraint: keystone.project}
        domain:
          type: string
          constraints:
          - {custom_constraint: keystone.domain}
