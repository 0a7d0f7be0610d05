properties:
  project:
    type: string
    required: true
    lookup: project
    constraints:
    - {custom_constraint: keystone.project}
  healthmonitor:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  listener:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  loadbalancer:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  pool:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  member:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
