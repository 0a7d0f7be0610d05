description: Attaches a volume to a server. Any change detaches the volume and attaches it again.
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
  mountpoint: {description: "The device name, such as /dev/vdb. The hypervisor may choose another.",
    type: string, update: true}
