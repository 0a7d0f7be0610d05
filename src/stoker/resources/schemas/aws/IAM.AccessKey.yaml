description: A key with which cfn-hup and cfn-get-metadata read the stack's metadata.
properties:
  Serial: {description: Has no effect., type: integer}
  UserName: {description: A reference to the user., type: string, required: true}
  Status:
    description: Has no effect.
    type: string
    constraints:
    - allowed_values: [Active, Inactive]
attributes:
  UserName: {type: string, description: A reference to the user.}
  SecretAccessKey: {type: string, description: The secret access key., secret: true}
