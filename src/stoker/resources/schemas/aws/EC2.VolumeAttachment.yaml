description: Attaches a volume to a server, with CloudFormation's properties.
properties:
  InstanceId:
    description: The server.
    type: string
    required: true
    constraints:
    - {custom_constraint: nova.server}
    lookup: server
  VolumeId:
    description: The volume.
    type: string
    required: true
    constraints:
    - {custom_constraint: cinder.volume}
    lookup: volume
  Device:
    description: The device name, from /dev/vdb to /dev/vdz.
    type: string
    required: true
    constraints:
    - {allowed_pattern: '/dev/vd[b-z]'}
