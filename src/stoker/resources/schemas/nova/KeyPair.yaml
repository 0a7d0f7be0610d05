properties:
  name:
    type: string
    required: true
    constraints:
    - length: {min: 1, max: 255}
  save_private_key: {type: boolean, default: false}
  public_key: {type: string}
  type:
    type: string
    constraints:
    - allowed_values: [ssh, x509]
  user:
    type: string
    lookup: user
    constraints:
    - {custom_constraint: keystone.user}
attributes:
  public_key: {type: string}
  private_key: {type: string}
