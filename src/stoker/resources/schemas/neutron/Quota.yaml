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
    description: The most subnets. -1 is no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
  network:
    description: The most networks. -1 is no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
  floatingip:
    description: The most floating IPs. -1 is no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
  security_group_rule:
    description: The most security group rules. -1 is no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
  security_group:
    description: The most security groups. -1 is no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
  router:
    description: The most routers. -1 is no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
  port:
    description: The most ports. -1 is no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
  subnetpool:
    description: The most subnet pools. -1 is no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
  rbac_policy:
    description: The most access policies. -1 is no limit.
    type: integer
    update: true
    constraints:
    - {range: {min: -1}}
