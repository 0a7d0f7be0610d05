properties:
  name: {type: string}
  secrets:
    type: list
    items:
      type: map
      keys:
        name: {type: string, required: true}
        ref:
          type: string
          required: true
          constraints:
          - {custom_constraint: barbican.secret}
attributes:
  status: {type: string}
  container_ref: {type: string}
  secret_refs: {type: map}
  consumers: {type: list}
