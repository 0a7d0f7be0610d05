properties:
  share_protocol:
    type: string
    required: true
    constraints:
    - allowed_values: [NFS, CIFS, GlusterFS, HDFS, CEPHFS]
  size: {type: integer, required: true}
  snapshot:
    type: string
    constraints:
    - {custom_constraint: manila.share_snapshot}
  name: {type: string, update: true}
  metadata: {type: map, update: true}
  share_network:
    type: string
    constraints:
    - {custom_constraint: manila.share_network}
  description: {type: string, update: true}
  share_type:
    type: string
    constraints:
    - {custom_constraint: manila.share_type}
  is_public: {type: boolean, default: false, update: true}
  access_rules:
    type: list
    default: []
    update: true
    items:
      type: map
      keys:
        access_to: {type: string, required: true}
        access_type:
          type: string
          required: true
          constraints:
          - allowed_values: [ip, user, cert, cephx]
        access_level:
          type: string
          constraints:
          - allowed_values: [ro, rw]
attributes:
  availability_zone: {type: string}
  host: {type: string}
  export_locations: {type: list}
  share_server_id: {type: string}
  created_at: {type: string}
  status: {type: string}
  project_id: {type: string}
