description: A project's load balancer quotas. Deleting it restores the cloud's defaults.
properties:
  project:
    type: string
    description: The project.
    required: true
    lookup: project
    constraints:
    - {custom_constraint: keystone.project}
  healthmonitor:
    type: integer
    description: The maximum number of health monitors, or -1 for no limit.
    update: true
    constraints:
    - {range: {min: -1}}
  listener:
    type: integer
    description: The maximum number of listeners, or -1 for no limit.
    update: true
    constraints:
    - {range: {min: -1}}
  loadbalancer:
    type: integer
    description: The maximum number of load balancers, or -1 for no limit.
    update: true
    constraints:
    - {range: {min: -1}}
  pool:
    type: integer
    description: The maximum number of pools, or -1 for no limit.
    update: true
    constraints:
    - {range: {min: -1}}
  member:
    type: integer
    description: The maximum number of pool members, or -1 for no limit.
    update: true
    constraints:
    - {range: {min: -1}}
