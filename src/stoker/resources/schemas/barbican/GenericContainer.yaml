description: A set of named secrets. Its reference is its URL.
properties:
  name:
    type: string
    description: Its name. By default, a generated one.
  secrets:
    type: list
    description: The secrets that it holds.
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
    description: Its status in Barbican.
  container_ref:
    type: string
    description: The container's URL.
  secret_refs:
    type: map
    description: The URL of each secret, by its name in the container.
  consumers:
    type: list
    description: The services that have registered their use of it.
