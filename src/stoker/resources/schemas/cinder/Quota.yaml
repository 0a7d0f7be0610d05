description: A project's limits in Cinder, where -1 means no limit. Deleting it restores the defaults. Needs the admin role.
properties:
  project:
    description: The project, by name or ID.
    type: string
    required: true
    lookup: project
    constraints:
    - {custom_constraint: keystone.project}
  gigabytes:
    description: The maximum total size of volumes and snapshots, in GB.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  volumes:
    description: The maximum number of volumes.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  backups:
    description: The maximum number of backups.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  backup_gigabytes:
    description: The maximum total size of backups, in GB.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
  snapshots:
    description: The maximum number of snapshots.
    type: integer
    update: true
    constraints:
    - range: {min: -1}
