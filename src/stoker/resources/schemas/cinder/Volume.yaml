description: A disk that exists independently of any server.
properties:
  availability_zone: {description: The availability zone., type: string}
  size:
    description: The volume's size in GB, which can only grow.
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
  name: {description: "The volume's name. By default, a name is generated.", type: string, update: true}
  description: {description: A description of the volume., type: string, update: true}
  volume_type:
    description: The volume's type, by name or ID.
    type: string
    update: true
    constraints:
    - {custom_constraint: cinder.vtype}
    lookup: volume_type
  metadata:
    description: Keys and values to store with the volume.
    type: map
    default: {}
    update: true
  imageRef: {description: The old name of image., type: string, deprecated: true, renamed_to: image}
  image:
    description: An image to copy, which makes the volume bootable.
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
  scheduler_hints: {description: Hints for Cinder's scheduler., type: map}
  read_only: {description: Whether servers may only read the volume. A change detaches it for a moment., type: boolean,
    update: true}
  multiattach: {description: 'Has no effect: the volume type decides.', type: boolean, default: false,
    deprecated: true}
attributes:
  availability_zone: {description: The volume's availability zone., type: string}
  size: {description: "The volume's size in GB, as text.", type: string}
  snapshot_id: {description: The source snapshot., type: string}
  display_name:
    description: The volume's name.
    type: string
    editable: true
  display_description:
    description: The volume's description.
    type: string
    editable: true
  volume_type: {description: The name of the volume's type., type: string}
  metadata:
    description: The volume's metadata, as JSON text.
    type: string
    volatile: true
  source_volid: {description: The source volume., type: string}
  status: {description: The volume's status., type: string, volatile: true}
  created_at: {description: When the volume was created., type: string}
  bootable: {description: "Whether a server can boot from the volume, as text.", type: string}
  metadata_values: {description: "The volume's metadata, as a map.", type: map}
  encrypted: {description: "Whether the volume is encrypted, as text.", type: string}
  attachments:
    description: The volume's attachments, as text.
    type: string
    volatile: true
    linked_by:
    - OS::Cinder::VolumeAttachment.volume_id
    - AWS::EC2::VolumeAttachment.VolumeId
    - OS::Nova::Server.block_device_mapping_v2
  attachments_list:
    description: The volume's attachments.
    type: list
    volatile: true
    linked_by:
    - OS::Cinder::VolumeAttachment.volume_id
    - AWS::EC2::VolumeAttachment.VolumeId
    - OS::Nova::Server.block_device_mapping_v2
  multiattach: {description: Whether the volume can be attached to several servers at once., type: boolean}
