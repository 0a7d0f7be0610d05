description: A shared file system.
properties:
  share_protocol:
    type: string
    description: The protocol that it is served by.
    required: true
    constraints:
    - {allowed_values: [NFS, CIFS, GlusterFS, HDFS, CEPHFS]}
  size: {type: integer, description: 'Its size, in GB.', required: true}
  snapshot:
    type: string
    description: A snapshot to start from.
    constraints:
    - {custom_constraint: manila.share_snapshot}
    lookup: share_snapshot
  name: {type: string, description: Its name., update: true}
  metadata: {type: map, description: Its metadata., update: true}
  share_network:
    type: string
    description: The share network that it is served on.
    constraints:
    - {custom_constraint: manila.share_network}
    lookup: share_network
  description: {type: string, description: Free text about it., update: true}
  share_type:
    type: string
    description: Its share type.
    constraints:
    - {custom_constraint: manila.share_type}
    lookup: share_type
  is_public:
    type: boolean
    description: Whether every project can see it.
    default: false
    update: true
  access_rules:
    type: list
    description: Who may use it.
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
          description: What access_to is.
          required: true
          constraints:
          - {allowed_values: [ip, user, cert, cephx]}
        access_level:
          type: string
          description: Read-only, or by default also writing.
          constraints:
          - {allowed_values: [ro, rw]}
attributes:
  availability_zone: {type: string, description: Its zone.}
  host: {type: string, description: Its host.}
  export_locations: {type: list, description: The paths to mount it by.}
  share_server_id: {type: string, description: The ID of its share server.}
  created_at: {type: string, description: When it was made.}
  status: {type: string, description: Its status.}
  project_id: {type: string, description: The ID of its project.}
