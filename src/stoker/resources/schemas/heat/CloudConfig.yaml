properties:
  cloud_config: {type: map}
attributes:
  config: {type: string}
