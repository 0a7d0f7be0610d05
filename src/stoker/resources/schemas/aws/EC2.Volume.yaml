description: A volume, in CloudFormation's spelling.
properties:
  AvailabilityZone: {description: The zone to keep it in., type: string, required: true, immutable: true}
  Size:
    description: Its size, in GB.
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
    description: Its metadata.
    type: list
    immutable: true
    items:
      type: map
      keys:
        Key: {description: The key., type: string, required: true}
        Value: {description: The value., type: string, required: true}
