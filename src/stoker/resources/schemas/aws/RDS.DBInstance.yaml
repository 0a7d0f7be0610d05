description: A MySQL server, made in Trove.
properties:
  AllocatedStorage: {type: string, description: 'The size of its volume, in GB.', required: true, update: true}
  DBInstanceClass: {type: string, description: 'Its flavor, after "db".', required: true, update: true}
  DBName: {type: string, description: The name of its database., required: true, update: true}
  DBSecurityGroups: {type: list, description: Has no effect., update: true}
  Engine:
    type: string
    description: The kind of database.
    required: true
    update: true
    constraints:
    - {allowed_values: [MySQL]}
  MasterUsername: {type: string, description: The name of its user., required: true, update: true}
  MasterUserPassword:
    type: string
    description: That user's password.
    required: true
    update: true
    secret: true
  Port: {type: string, description: 'Its port, which can only be 3306.', update: true}
  KeyName: {type: string, description: Has no effect., update: true}
attributes:
  Endpoint.Address: {type: any, description: Its host name or address.}
  Endpoint.Port: {type: any, description: Its port.}
