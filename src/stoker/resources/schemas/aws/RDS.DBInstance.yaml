properties:
  AllocatedStorage: {type: string, required: true, update: true}
  DBInstanceClass: {type: string, required: true, update: true}
  DBName: {type: string, required: true, update: true}
  DBSecurityGroups: {type: list, update: true}
  Engine:
    type: string
    required: true
    update: true
    constraints:
    - allowed_values: [MySQL]
  MasterUsername: {type: string, required: true, update: true}
  MasterUserPassword: {type: string, required: true, update: true}
  Port: {type: string, update: true}
  KeyName: {type: string, update: true}
attributes:
  Endpoint.Address: {type: any}
  Endpoint.Port: {type: any}
