description: A project's limits in Cinder, where -1 is none. Deleting it restores the defaults. This
  takes an admin.
properties:
  project:
    description: The project, by name or ID.
    type: string
    required: true
    lookup: project
    constraints:
    - {custom_constraint: keystone.project}
  gigabytes:
    description: The size of its volumes and snapshots together.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  volumes:
    description: Volumes.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  backups:
    description: Backups.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  backup_gigabytes:
    description: The size of its backups together.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  snapshots:
    description: Snapshots.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
