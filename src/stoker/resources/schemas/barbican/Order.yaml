description: Asks Barbican to generate a key or key pair, which is deleted with the order.
properties:
  name:
    type: string
    description: The name of the generated secret.
  payload_content_type:
    type: string
    description: The media type of the generated secret.
  expiration:
    type: string
    description: When the secret expires, in ISO 8601.
    constraints:
    - {custom_constraint: expiration}
  algorithm:
    type: string
    description: The key's algorithm, such as aes or rsa.
  bit_length:
    type: integer
    description: The key's length in bits.
  mode:
    type: string
    description: The cipher's mode, such as cbc.
  type:
    type: string
    description: What to generate. Current releases of Barbican refuse certificate.
    required: true
    constraints:
    - {allowed_values: [key, asymmetric, certificate]}
  request_type:
    type: string
    description: The kind of certificate request.
    constraints:
    - {allowed_values: [stored-key, simple-cmc, custom]}
  subject_dn:
    type: string
    description: The certificate's subject.
  source_container_ref:
    type: string
    description: The URL of the container with the key to certify.
    constraints:
    - {custom_constraint: barbican.container}
  ca_id:
    type: string
    description: The certificate authority.
  profile:
    type: string
    description: The authority's certificate profile.
  request_data:
    type: string
    description: The certificate signing request.
  pass_phrase:
    type: string
    description: Encrypts the private key.
    secret: true
attributes:
  status:
    type: string
    description: The order's status in Barbican.
  order_ref:
    type: string
    description: The order's URL.
  secret_ref:
    type: string
    description: The URL of the generated key.
  container_ref:
    type: string
    description: The URL of the container with the generated key pair.
  public_key:
    type: string
    description: The generated public key.
  private_key:
    type: string
    description: The generated private key.
    secret: true
  certificate:
    type: string
    description: The issued certificate.
  intermediates:
    type: string
    description: The intermediate certificates.
