description: A nested stack, which may be in another region.
properties:
  context:
    description: Where the stack is created.
    type: map
    update: true
    keys:
      region_name: {description: The region., type: string}
      credential_secret_id:
        description: Credentials for another cloud. Not supported.
        type: string
        update: true
      ca_cert:
        description: Has no effect. The cloud's TLS settings apply.
        type: string
        update: true
      insecure:
        description: Has no effect. The cloud's TLS settings apply.
        type: boolean
        default: false
        update: true
  template:
    description: The template's text.
    type: string
    required: true
    update: true
  timeout:
    description: Minutes that the nested stack may take.
    type: integer
    update: true
  parameters:
    description: Values for the nested stack's parameters.
    type: map
    default: {}
    update: true
attributes:
  stack_name: {type: string, description: The nested stack's name.}
  outputs: {type: map, description: "The nested stack's outputs, by name."}
