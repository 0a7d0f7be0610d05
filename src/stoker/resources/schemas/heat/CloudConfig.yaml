description: A cloud-config document for cloud-init, written as a map.
properties:
  cloud_config: {description: The settings., type: map}
attributes:
  config: {type: string, description: The stored config.}
