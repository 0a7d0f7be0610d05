properties:
  availability_zone: {type: string}
  size:
    type: integer
    update: true
    constraints:
    - range: {min: 1}
  snapshot_id:
    type: string
    constraints:
    - {custom_constraint: cinder.snapshot}
  backup_id:
    type: string
    update: true
    constraints:
    - {custom_constraint: cinder.backup}
  name: {type: string, update: true}
  description: {type: string, update: true}
  volume_type:
    type: string
    update: true
    constraints:
    - {custom_constraint: cinder.vtype}
  metadata:
    type: map
    default: {}
    update: true
  imageRef: {type: string, deprecated: true, renamed_to: image}
  image:
    type: string
    constraints:
    - {custom_constraint: glance.image}
  source_volid:
    type: string
    constraints:
    - {custom_constraint: cinder.volume}
  scheduler_hints: {type: map}
  read_only: {type: boolean, update: true}
  multiattach: {type: boolean, default: false, deprecated: true}
attributes:
  availability_zone: {type: string}
  size: {type: string}
  snapshot_id: {type: string}
  display_name: {type: string}
  display_description: {type: string}
  volume_type: {type: string}
  metadata: {type: string}
  source_volid: {type: string}
  status: {type: string}
  created_at: {type: string}
  bootable: {type: string}
  metadata_values: {type: map}
  encrypted: {type: string}
  attachments: {type: string}
  attachments_list: {type: list}
  multiattach: {type: boolean}
