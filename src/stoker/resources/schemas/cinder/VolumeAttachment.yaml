properties:
  instance_uuid: {type: string, required: true, update: true}
  volume_id:
    type: string
    required: true
    update: true
    constraints:
    - {custom_constraint: cinder.volume}
  mountpoint: {type: string, update: true}
