description: A set of named secrets. Its reference is its URL.
properties:
  name:
    type: string
    description: The container's name. By default, a name is generated.
  secrets:
    type: list
    description: The secrets that the container holds.
    items:
      type: map
      keys:
        name:
          type: string
          description: The secret's name in the container.
          required: true
        ref:
          type: string
          description: The secret's URL.
          required: true
          constraints:
          - {custom_constraint: barbican.secret}
attributes:
  status:
    type: string
    description: The container's status in Barbican.
  container_ref:
    type: string
    description: The container's URL.
  secret_refs:
    type: map
    description: The URL of each secret, by its name in the container.
  consumers:
    type: list
    description: The services that are registered as the container's consumers.
