properties:
  AllowedResources: {type: list, required: true}
