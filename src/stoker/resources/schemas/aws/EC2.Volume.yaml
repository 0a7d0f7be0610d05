properties:
  AvailabilityZone: {type: string, required: true, immutable: true}
  Size:
    type: integer
    immutable: true
    constraints:
    - range: {min: 1}
  SnapshotId:
    type: string
    immutable: true
    constraints:
    - {custom_constraint: cinder.backup}
  Tags:
    type: list
    immutable: true
    items:
      type: map
      keys:
        Key: {type: string, required: true}
        Value: {type: string, required: true}
