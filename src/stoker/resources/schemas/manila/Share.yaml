description: A shared file system.
properties:
  share_protocol:
    type: string
    description: The protocol that the share is served by.
    required: true
    constraints:
    - {allowed_values: [NFS, CIFS, GlusterFS, HDFS, CEPHFS]}
  size: {type: integer, description: "The share's size, in GB.", required: true}
  snapshot:
    type: string
    description: A snapshot to start from.
    constraints:
    - {custom_constraint: manila.share_snapshot}
    lookup: share_snapshot
  name: {type: string, description: The share's name., update: true}
  metadata: {type: map, description: The share's metadata., update: true}
  share_network:
    type: string
    description: The share network that the share is served on.
    constraints:
    - {custom_constraint: manila.share_network}
    lookup: share_network
  description: {type: string, description: A description of the share., update: true}
  share_type:
    type: string
    description: The share type.
    constraints:
    - {custom_constraint: manila.share_type}
    lookup: share_type
  is_public:
    type: boolean
    description: Whether every project can see the share.
    default: false
    update: true
  access_rules:
    type: list
    description: Who may use the share.
    default: []
    update: true
    items:
      type: map
      keys:
        access_to:
          type: string
          description: An address or range, a user, or a certificate's name.
          required: true
        access_type:
          type: string
          description: The kind of value in access_to.
          required: true
          constraints:
          - {allowed_values: [ip, user, cert, cephx]}
        access_level:
          type: string
          description: Read-only, or read-write (the default).
          constraints:
          - {allowed_values: [ro, rw]}
attributes:
  availability_zone: {type: string, description: The share's availability zone.}
  host: {type: string, description: The share's host.}
  export_locations: {type: list, description: The paths to mount the share by.}
  share_server_id: {type: string, description: The ID of the share server.}
  created_at: {type: string, description: When the share was created.}
  status: {type: string, description: The share's status.}
  project_id: {type: string, description: The ID of the share's project.}
