description: Gives a volume to a server. Any change detaches it and attaches it again.
properties:
  instance_uuid: {description: The server., type: string, required: true, update: true, lookup: server}
  volume_id:
    description: The volume.
    type: string
    required: true
    update: true
    constraints:
    - {custom_constraint: cinder.volume}
    lookup: volume
  mountpoint: {description: 'Where the disk should appear, such as /dev/vdb. The hypervisor may differ.',
    type: string, update: true}
