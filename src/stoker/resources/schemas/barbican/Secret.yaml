description: A secret kept by Barbican. Its reference is its URL.
properties:
  name:
    type: string
    description: The secret's name. By default, a name is generated.
  payload:
    type: string
    description: The secret's value. Leading and trailing white space is removed.
    secret: true
  secret_type:
    type: string
    description: The kind of secret.
    default: opaque
    constraints:
    - {allowed_values: [symmetric, public, private, certificate, passphrase, opaque]}
  payload_content_type:
    type: string
    description: The payload's media type. By default, text/plain.
    constraints:
    - {allowed_values: [text/plain, application/octet-stream]}
  payload_content_encoding:
    type: string
    description: How a binary payload is written in the template.
    constraints:
    - {allowed_values: [base64]}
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
    constraints:
    - {range: {min: 0}}
  mode:
    type: string
    description: The cipher's mode, such as cbc.
attributes:
  status:
    type: string
    description: The secret's status in Barbican.
  decrypted_payload:
    type: string
    description: The payload, in base64 if it is not text.
    secret: true
