description: A volume, with CloudFormation's properties.
properties:
  AvailabilityZone: {description: The availability zone., type: string, required: true, immutable: true}
  Size:
    description: The volume's size, in GB.
    type: integer
    immutable: true
    constraints:
    - range: {min: 1}
  SnapshotId:
    description: A Cinder backup to restore.
    type: string
    immutable: true
    constraints:
    - {custom_constraint: cinder.backup}
    lookup: backup
  Tags:
    description: The volume's metadata.
    type: list
    immutable: true
    items:
      type: map
      keys:
        Key: {description: The key., type: string, required: true}
        Value: {description: The value., type: string, required: true}
