properties:
  Serial: {type: integer}
  UserName: {type: string, required: true}
  Status:
    type: string
    constraints:
    - allowed_values: [Active, Inactive]
attributes:
  UserName: {type: string}
  SecretAccessKey: {type: string}
