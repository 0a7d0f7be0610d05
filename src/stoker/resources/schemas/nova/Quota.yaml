properties:
  project:
    type: string
    required: true
    lookup: project
    constraints:
    - {custom_constraint: keystone.project}
  cores:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  fixed_ips:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  floating_ips:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  instances:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  injected_files:
    type: integer
    update: true
    deprecated: true
    constraints:
    - range: {min: -1}
  injected_file_content_bytes:
    type: integer
    update: true
    deprecated: true
    constraints:
    - range: {min: -1}
  injected_file_path_bytes:
    type: integer
    update: true
    deprecated: true
    constraints:
    - range: {min: -1}
  key_pairs:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  metadata_items:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  ram:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  security_groups:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  security_group_rules:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  server_groups:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  server_group_members:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
