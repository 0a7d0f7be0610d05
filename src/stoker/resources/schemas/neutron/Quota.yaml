description: A project's limits in Neutron. Deleting it restores all of the defaults.
properties:
  project:
    description: The project.
    type: string
    required: true
    lookup: project
    constraints:
    - {custom_constraint: keystone.project}
  subnet:
    description: The maximum number of subnets. -1 means no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
  network:
    description: The maximum number of networks. -1 means no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
  floatingip:
    description: The maximum number of floating IPs. -1 means no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
  security_group_rule:
    description: The maximum number of security group rules. -1 means no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
  security_group:
    description: The maximum number of security groups. -1 means no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
  router:
    description: The maximum number of routers. -1 means no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
  port:
    description: The maximum number of ports. -1 means no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
  subnetpool:
    description: The maximum number of subnet pools. -1 means no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
  rbac_policy:
    description: The maximum number of access policies. -1 means no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
