description: A project's limits in Nova, where -1 means no limit. Deleting it restores the defaults. Needs the admin role.
properties:
  project:
    description: The project, by name or ID.
    type: string
    required: true
    lookup: project
    constraints:
    - {custom_constraint: keystone.project}
  cores:
    description: The number of virtual CPUs.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  fixed_ips:
    description: Fixed addresses. Only the retired nova-network counts them.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  floating_ips:
    description: Floating IPs. Only the retired nova-network counts them.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  instances:
    description: The maximum number of servers.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  injected_files:
    description: Personality files for one server.
    type: integer
    update: true
    deprecated: true
    constraints:
    - range: {min: -1}
  injected_file_content_bytes:
    description: The size of a personality file.
    type: integer
    update: true
    deprecated: true
    constraints:
    - range: {min: -1}
  injected_file_path_bytes:
    description: The length of a personality file's path.
    type: integer
    update: true
    deprecated: true
    constraints:
    - range: {min: -1}
  key_pairs:
    description: Key pairs for one user.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  metadata_items:
    description: Metadata keys on one server.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  ram:
    description: Memory, in MB.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  security_groups:
    description: Security groups. Only the retired nova-network counts them.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  security_group_rules:
    description: Rules in a group. Only the retired nova-network counts them.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  server_groups:
    description: The maximum number of server groups.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  server_group_members:
    description: Servers in one group.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
