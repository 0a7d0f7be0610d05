description: A public key for logging in to servers. A reference to it gives its name.
properties:
  name:
    description: The key pair's name, which no other key pair of the user may have.
    type: string
    required: true
    constraints:
    - length: {min: 1, max: 255}
  save_private_key: {description: "Keep the generated private key, as the attribute private_key.",
    type: boolean, default: false}
  public_key: {description: An existing public key. By default an RSA key is generated., type: string}
  type:
    description: An SSH key, or a certificate for Windows.
    type: string
    constraints:
    - allowed_values: [ssh, x509]
  user:
    description: The user who owns the key pair, if not the caller. Needs the admin role.
    type: string
    lookup: user
    constraints:
    - {custom_constraint: keystone.user}
attributes:
  public_key: {description: The public key., type: string}
  private_key: {description: "The private key if it was saved, or else empty.", type: string, secret: true}
