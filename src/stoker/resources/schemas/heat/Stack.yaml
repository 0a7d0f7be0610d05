properties:
  context:
    type: map
    update: true
    keys:
      region_name: {type: string}
      credential_secret_id: {type: string, update: true}
      ca_cert: {type: string, update: true}
      insecure: {type: boolean, default: false, update: true}
  template: {type: string, required: true, update: true}
  timeout: {type: integer, update: true}
  parameters:
    type: map
    default: {}
    update: true
attributes:
  stack_name: {type: string}
  outputs: {type: map}
