description: An RSA key pair. Its reference is its URL.
properties:
  name:
    type: string
    description: The container's name. By default, a name is generated.
  private_key_ref:
    type: string
    description: The URL of the secret that holds the private key.
    constraints:
    - {custom_constraint: barbican.secret}
  private_key_passphrase_ref:
    type: string
    description: The URL of the secret that holds the private key's passphrase.
    constraints:
    - {custom_constraint: barbican.secret}
  public_key_ref:
    type: string
    description: The URL of the secret that holds the public key.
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
