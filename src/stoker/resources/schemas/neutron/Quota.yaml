properties:
  project:
    type: string
    required: true
    lookup: project
    constraints:
    - {custom_constraint: keystone.project}
  subnet:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  network:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  floatingip:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  security_group_rule:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  security_group:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  router:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  port:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  subnetpool:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  rbac_policy:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
