properties:
  name: {type: string}
  payload_content_type: {type: string}
  expiration:
    type: string
    constraints:
    - {custom_constraint: expiration}
  algorithm: {type: string}
  bit_length: {type: integer}
  mode: {type: string}
  type:
    type: string
    required: true
    constraints:
    - allowed_values: [key, asymmetric, certificate]
  request_type:
    type: string
    constraints:
    - allowed_values: [stored-key, simple-cmc, custom]
  subject_dn: {type: string}
  source_container_ref:
    type: string
    constraints:
    - {custom_constraint: barbican.container}
  ca_id: {type: string}
  profile: {type: string}
  request_data: {type: string}
  pass_phrase: {type: string}
attributes:
  status: {type: string}
  order_ref: {type: string}
  secret_ref: {type: string}
  container_ref: {type: string}
  public_key: {type: string}
  private_key: {type: string}
  certificate: {type: string}
  intermediates: {type: string}
