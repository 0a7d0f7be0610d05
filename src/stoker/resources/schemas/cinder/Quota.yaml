properties:
  project:
    type: string
    required: true
    lookup: project
    constraints:
    - {custom_constraint: keystone.project}
  gigabytes:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  volumes:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  backups:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  backup_gigabytes:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  snapshots:
    type: integer
    update: true
    constraints:
    - range: {min: -1}
