description: A disk that lasts apart from any server.
properties:
  availability_zone: {description: The zone to keep it in., type: string}
  size:
    description: Its size in GB, which can only grow.
    type: integer
    update: true
    constraints:
    - range: {min: 1}
  snapshot_id:
    description: A snapshot to copy.
    type: string
    constraints:
    - {custom_constraint: cinder.snapshot}
    lookup: snapshot
  backup_id:
    description: A backup to restore. A change overwrites what is on the volume.
    type: string
    update: true
    constraints:
    - {custom_constraint: cinder.backup}
    lookup: backup
  name: {description: Its name. By default one is generated., type: string, update: true}
  description: {description: What it is for., type: string, update: true}
  volume_type:
    description: Its type, by name or ID.
    type: string
    update: true
    constraints:
    - {custom_constraint: cinder.vtype}
    lookup: volume_type
  metadata:
    description: Keys and values to store with it.
    type: map
    default: {}
    update: true
  imageRef: {description: The old spelling of image., type: string, deprecated: true, renamed_to: image}
  image:
    description: An image to copy, which makes it bootable.
    type: string
    constraints:
    - {custom_constraint: glance.image}
    lookup: image
  source_volid:
    description: A volume to copy.
    type: string
    constraints:
    - {custom_constraint: cinder.volume}
    lookup: volume
  scheduler_hints: {description: Advice on where to keep it., type: map}
  read_only: {description: Whether servers may only read it. A change detaches it for a moment., type: boolean,
    update: true}
  multiattach: {description: 'Has no effect: the volume type decides.', type: boolean, default: false,
    deprecated: true}
attributes:
  availability_zone: {description: Its zone., type: string}
  size: {description: 'Its size in GB, as text.', type: string}
  snapshot_id: {description: The snapshot that it copies., type: string}
  display_name: {description: Its name., type: string}
  display_description: {description: Its description., type: string}
  volume_type: {description: The name of its type., type: string}
  metadata: {description: 'Its metadata, as JSON text.', type: string}
  source_volid: {description: The volume that it copies., type: string}
  status: {description: Its status., type: string, volatile: true}
  created_at: {description: When it was made., type: string}
  bootable: {description: 'Whether a server can boot from it, as text.', type: string}
  metadata_values: {description: 'Its metadata, as a map.', type: map}
  encrypted: {description: 'Whether it is encrypted, as text.', type: string}
  attachments: {description: 'Its attachments, as text.', type: string, volatile: true}
  attachments_list: {description: Its attachments., type: list, volatile: true}
  multiattach: {description: Whether several servers can have it at once., type: boolean}
