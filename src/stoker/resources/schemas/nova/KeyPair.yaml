description: A public key for logging in to servers. A reference to it gives its name.
properties:
  name:
    description: Its name, which no other key pair of the user may have.
    type: string
    required: true
    constraints:
    - length: {min: 1, max: 255}
  save_private_key: {description: 'Keep the private half of a generated key, as the attribute private_key.',
    type: boolean, default: false}
  public_key: {description: An existing public key. By default an RSA key is generated., type: string}
  type:
    description: An SSH key, or a certificate for Windows.
    type: string
    constraints:
    - allowed_values: [ssh, x509]
  user:
    description: Whose it is, if not the caller's. This takes an admin.
    type: string
    lookup: user
    constraints:
    - {custom_constraint: keystone.user}
attributes:
  public_key: {description: The public half., type: string}
  private_key: {description: 'The private half if it was saved, or else empty.', type: string, secret: true}
