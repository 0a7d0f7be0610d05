description: The resources whose metadata an IAM user's keys may read.
properties:
  AllowedResources:
    description: Names of resources in the same template.
    type: list
    required: true
    update: true
