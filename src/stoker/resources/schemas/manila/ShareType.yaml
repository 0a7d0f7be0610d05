description: A class of shares.
properties:
  name: {type: string, description: The share type's name., required: true}
  is_public: {type: boolean, description: Whether every project can see the share type., default: true}
  driver_handles_share_servers: {type: boolean, description: Whether the driver makes share servers., required: true}
  extra_specs: {type: map, description: Settings for the scheduler and the driver., update: true}
  snapshot_support: {type: boolean, description: Whether shares of this type can have snapshots., default: true}
