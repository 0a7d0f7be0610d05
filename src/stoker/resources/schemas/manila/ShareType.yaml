properties:
  name: {type: string, required: true}
  is_public: {type: boolean, default: true}
  driver_handles_share_servers: {type: boolean, required: true}
  extra_specs: {type: map, update: true}
  snapshot_support: {type: boolean, default: true}
